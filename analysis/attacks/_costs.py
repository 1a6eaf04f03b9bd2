"""The attacks' costs as formulas, for any width and block size. All figures are exponents of 2."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from luffa._checks import integer
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table


def exponents(w: int) -> dict[str, tuple[Fraction, Fraction]]:
    """Return each attack's queries and work as multiples of n_b, without polynomial factors (Table 8, and §5).

    The meet-in-the-middle attack's work is a lower bound.

    >>> exponents(3)["long-message"]
    (Fraction(2, 3), Fraction(1, 1))
    """
    w = integer("w", w, 3, 1024)
    subspace, birthday = Fraction(w - 1, w), Fraction(w - 1, 2)
    return {
        "long-message": (subspace, birthday),
        "tree": (subspace, birthday),
        "meet-in-the-middle": (Fraction(w - 1, w + 1), birthday),
        "multicollision": (Fraction(1, 2), Fraction(1, 2)),
        "semi-free-start": (subspace, subspace),
    }


@dataclass(frozen=True)
class TrailAttackCost:
    """§3.2.2's estimate: `repeats` times, find a state in `state_search`, then try `message_trials` messages."""

    active: tuple[int, ...]
    state_search: float
    message_trials: float
    repeats: float
    work: float


def _trail_attack_cost(active: Sequence[int], w: int, block_bits: int) -> TrailAttackCost:
    counts = tuple(integer("each count of active S-boxes", count, 1, block_bits // 4) for count in active)
    if not counts:
        raise ValueError("give the active S-boxes of at least one step")
    # Every S-box passes with probability 1/4. The state meets the first step's conditions, at 4 message bits each.
    state_search, later = 2 * w * counts[0], 2 * w * sum(counts[1:])
    trials = min(block_bits - 4 * counts[0], later)
    repeats = later - trials
    return TrailAttackCost(counts, state_search, trials, repeats, repeats + max(state_search, trials))


@dataclass(frozen=True, kw_only=True)
class Costs(Result):
    """Exponents of 2 for one width and block size.

    Attributes:
        generic: each attack's queries and work.
        digest_birthday, inner_birthday: the cost of a collision by chance, in a digest of (w−1)/2 blocks or the state.
        output_trail_weight, inner_trail_weight: the heaviest trail through one Q_j that could beat those (§3.2.1).
    """

    w: int
    block_bits: int
    generic: dict[str, tuple[float, float]]
    digest_birthday: float
    inner_birthday: float
    output_trail_weight: float
    inner_trail_weight: float
    trail_attack: TrailAttackCost | None

    def tables(self) -> Sequence[Table]:
        """The generic attacks, then the differential ones."""
        rows = [(name, *(f"2^{cost:.1f}" for cost in pair)) for name, pair in self.generic.items()]
        note = (
            "Meet-in-the-middle work is a lower bound. The multicollision needs the XOR-only injection, "
            f"and a further factor of about 2^{(self.w - 2) * math.log2(self.block_bits / 2):.1f}."
        )
        bounds = [
            ("output", f"2^{self.digest_birthday:.1f}", f"2^−{self.output_trail_weight:.1f}"),
            ("inner", f"2^{self.inner_birthday:.1f}", f"2^−{self.inner_trail_weight:.1f}"),
        ]
        tables = [
            Table(
                f"Costs for w = {self.w} and {self.block_bits}-bit blocks", ("attack", "queries", "work"), rows, note
            ),
            Table(
                "What a differential attack must beat", ("collision", "birthday", "trail probability needed"), bounds
            ),
        ]
        if attack := self.trail_attack:
            facts = {name.replace("_", " "): f"2^{cost}" for name, cost in vars(attack).items() if name != "active"}
            tables.append(Table.facts(f"Attack on a trail of {'+'.join(map(str, attack.active))} S-boxes", facts))
        return tables


def costs(w: int = 3, block_bits: int = 256, active: Sequence[int] | None = None) -> Costs:
    """Compute the costs of §3.2.1, §4 and §5; and of §3.2.2's attack, given a trail's `active` S-boxes in each step.

    >>> costs(5).generic["semi-free-start"], costs(3, active=[22, 8, 4, 6, 16]).trail_attack.work
    ((204.8, 204.8), 204)
    """
    shares, n = exponents(w), integer("block_bits", block_bits, 4, 1 << 20)
    w = int(w)
    digest, inner = (w - 1) * n / 4, (w - 1) * n / 2
    return Costs(
        evidence=Evidence.ESTIMATED,
        w=w,
        block_bits=n,
        generic={name: (float(queries * n), float(work * n)) for name, (queries, work) in shares.items()},
        digest_birthday=digest,
        inner_birthday=inner,
        # The w trails together may weigh one message block more than the work allowed.
        output_trail_weight=(digest + n) / w,
        inner_trail_weight=(inner + n) / w,
        trail_attack=None if active is None else _trail_attack_cost(active, w, n),
    )
