"""The parts of `luffa.analysis.trails`, which is the way in."""
