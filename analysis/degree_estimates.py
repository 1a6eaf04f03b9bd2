"""The recurrences behind the Supporting Document's Tables 5 and 6, and their check against the S-box.

The paper prints the two tables without a derivation. These recurrences are a reconstruction that yields both.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from luffa._checks import integer
from luffa.analysis._word_sums import group_boxes, heaviest_term, name_words, output_degree
from luffa.lab.tables import Table
from luffa.variant import MAX_STEPS, Variant

__all__ = ["TABLE_5", "TABLE_6", "Recurrence"]

_SETTLED_STEPS = 4  # by now different symbols have different values, so the heaviest term is unambiguous


@dataclass(frozen=True)
class Recurrence:
    """How degree bounds grow by one step.

    Attributes:
        variant: the Luffa that it describes; only the S-box and the shuffle matter.
        sums: for each symbol, the sums of words that it bounds, as masks with bit i for a_i and for a_{4+i}.
        rules: for each symbol, the symbols whose sum is its next value. All start at 1.

    >>> TABLE_5.values(2), TABLE_5.holds()
    ({'A': 8, 'B': 7, 'D': 5}, True)
    """

    variant: Variant
    sums: Mapping[str, tuple[int, ...]]
    rules: Mapping[str, str]

    def values(self, steps: int) -> dict[str, int]:
        """Return every symbol's value after some steps."""
        values = dict.fromkeys(self.sums, 1)
        for _ in range(integer("steps", steps, 0, MAX_STEPS)):
            values = {symbol: sum(values[term] for term in rule) for symbol, rule in self.rules.items()}
        return values

    def distinguisher_degree(self, steps: int) -> int:
        """Return the least value after one step fewer: a cube with one varying bit in each S-box passes step 0 freely.

        >>> [TABLE_6.distinguisher_degree(steps) for steps in range(2, 9)]
        [2, 5, 13, 35, 94, 252, 675]
        """
        return min(self.values(integer("steps", steps, 1, MAX_STEPS) - 1).values())

    def holds(self, steps: int = 8) -> bool:
        """Return whether, at each step, every rule is at least what the S-box's algebraic normal form gives."""
        boxes = group_boxes(self.variant)
        return all(
            output_degree(boxes, self.sums[symbol], self._mask_degrees(step)) <= value
            for step in range(integer("steps", steps, 1, MAX_STEPS))
            for symbol, value in self.values(step + 1).items()
        )

    def derived(self) -> "Recurrence":
        """Return the recurrence over the same symbols whose rules are read off the algebraic normal form.

        >>> TABLE_6.rules["B"], TABLE_6.derived().rules["B"]
        ('ABD', 'ADE')
        """
        symbols = {mask: symbol for symbol, masks in self.sums.items() for mask in masks}
        rules = {symbol: "".join(sorted(map(symbols.__getitem__, self._term(symbol)))) for symbol in self.sums}
        return Recurrence(self.variant, self.sums, rules)

    def derivation(self) -> Table:
        """Set each rule beside the heaviest term of the algebraic normal form, and the rule which that term gives."""
        derived = self.derived().rules
        rows = [
            (
                symbol,
                [name_words(mask, "y") for mask in masks],
                "+".join(self.rules[symbol]),
                "".join(f"({name_words(mask, 'x')})" for mask in self._term(symbol)),
                "+".join(derived[symbol]),
            )
            for symbol, masks in self.sums.items()
        ]
        header = ("symbol", "bounds", "rule", "heaviest term", "rule from the term")
        return Table(f"Degree recurrence of {self.variant}", header, rows)

    def _mask_degrees(self, steps: int) -> dict[int, int]:
        return {mask: value for symbol, value in self.values(steps).items() for mask in self.sums[symbol]}

    def _term(self, symbol: str) -> tuple[int, ...]:
        return heaviest_term(group_boxes(self.variant), self.sums[symbol], self._mask_degrees(_SETTLED_STEPS))


TABLE_5 = Recurrence(
    Variant(version=1),
    sums={"A": (0b0001, 0b0010, 0b0100), "B": (0b1000,), "D": (0b0011, 0b0101, 0b0110)},
    rules={"A": "ABD", "B": "ADD", "D": "AD"},
)
"""Luffa v1."""
TABLE_6 = Recurrence(
    Variant(version=2, shuffle=False),
    sums={"A": (0b0001, 0b0010), "B": (0b0100, 0b1000), "D": (0b0011,), "E": (0b1100,)},
    rules={"A": "ABE", "B": "ABD", "D": "AD", "E": "AB"},
)
"""The weakened v2, which has no shuffle."""
