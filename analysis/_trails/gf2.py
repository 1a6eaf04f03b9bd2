"""Linear systems over GF(2), with an integer for each vector."""

from collections.abc import Iterable, Sequence


def combine(vectors: Sequence[int], choice: int) -> int:
    """XOR the vectors that the bits of `choice` select."""
    total = 0
    for i, vector in enumerate(vectors):
        if choice >> i & 1:
            total ^= vector
    return total


def solve(columns: Iterable[int], target: int = 0) -> tuple[int | None, list[int]]:
    """Return a choice of columns whose XOR is `target`, or None, and a basis of the choices whose XOR is 0.

    >>> solve([0b01, 0b10, 0b11], 0b10)
    (2, [7])
    """
    pivots: dict[int, tuple[int, int]] = {}

    def eliminate(vector: int, choice: int) -> tuple[int, int]:
        while pivot := pivots.get(vector.bit_length()):
            vector, choice = vector ^ pivot[0], choice ^ pivot[1]
        return vector, choice

    kernel = []
    for i, column in enumerate(columns):
        rest, choice = eliminate(column, 1 << i)
        if rest:
            pivots[rest.bit_length()] = rest, choice
        else:
            kernel.append(choice)
    rest, choice = eliminate(target, 0)
    return None if rest else choice, kernel
