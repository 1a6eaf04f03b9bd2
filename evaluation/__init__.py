"""Implementations under test: software benchmarks, hardware cores and rival hashes."""
