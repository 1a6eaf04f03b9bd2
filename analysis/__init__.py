"""Cryptanalysis: S-box tables, trails, degrees, distinguishers and attacks on the mode."""
