"""Three other round-2 SHA-3 candidates, for comparison with Luffa: Fugue, Keccak and Blue Midnight Wish."""

from luffa.evaluation.rivals._algorithms import ALGORITHMS, Algorithm
from luffa.evaluation.rivals._hashing import Hash, digest, implementations, new

__all__ = ["ALGORITHMS", "Algorithm", "Hash", "digest", "implementations", "new"]
