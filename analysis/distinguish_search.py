"""Experiments made of several distinguishers: the search for a small cube, and zero-sums from the middle."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from luffa._checks import integer
from luffa.analysis._masks import describe_directions
from luffa.analysis.cubes import MAX_DIMENSION, Cube
from luffa.analysis.distinguish import Distinguisher, Scope, run_in_job
from luffa.analysis.targets import Target
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.progress import track
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.variant import LUFFA, Variant

__all__ = ["SmallestCube", "ZeroSum", "smallest_cube", "zero_sum"]

MAX_ATTEMPTS = 10_000
_ZERO = (0,) * 8


@dataclass(frozen=True, kw_only=True)
class SmallestCube(Result):
    """The smallest distinguishing cube that the search met; smaller ones may exist.

    Attributes:
        best: its experiment, or None if no cube of up to `max_order` dimensions that was tried distinguishes.
        log2_false_positive: as in `Distinguisher`, but for the whole search and so for all `cubes_tried` together.
        control: how many balanced sums the random function showed over all those cubes.
    """

    target: Target
    max_order: int
    cubes_tried: int
    order: int | None
    best: Distinguisher | None
    control: int
    log2_false_positive: int

    def tables(self) -> list[Table]:
        """The search, then the best cube's experiment."""
        facts = {
            "smallest order found": self.order or f"none up to {self.max_order}",
            "cubes tried": self.cubes_tried,
            "random function": f"{self.control} balanced sums",
            "false positive": f"below 2^{self.log2_false_positive}",
        }
        return [
            Table.facts(f"Search for a small cube on {self.target}", facts),
            *(self.best.tables() if self.best else ()),
        ]


@dataclass(frozen=True, kw_only=True)
class ZeroSum(Result):
    """Sets of inputs of Q_j whose sums vanish together with those of their outputs.

    Attributes:
        backward: how many steps lie before the cube.
        inputs, outputs: the experiments from the cube back to Q_j's input, and on to its output, at the same bases.
        complete: whether every bit is balanced on both sides.
        partial: whether some sum of bits is balanced on each side.
    """

    j: int
    backward: int
    complete: bool
    partial: bool
    inputs: Distinguisher
    outputs: Distinguisher

    def tables(self) -> list[Table]:
        """The verdict, then both sides."""
        facts = {
            "cube": f"{describe_directions(self.inputs.cube.directions)}, after {self.backward} of the steps",
            "verdict": "zero-sum" if self.complete else "partial zero-sum" if self.partial else "no zero-sum",
        }
        return [Table.facts(f"Q{self.j} from the middle", facts), *self.inputs.tables(), *self.outputs.tables()]


def smallest_cube(
    target: Target,
    *,
    max_order: int = 14,
    attempts: int = 8,
    scope: Scope | None = None,
    seed: int = 0,
    runner: Runner = THREADS,
) -> SmallestCube:
    """Search for the cube of least order on which `distinguish` succeeds.

    At each order from 1 up, it tries neighbouring and alternate bits of each of four words, whole S-boxes, and
    `attempts` random cubes. From the first that distinguishes it drops directions for as long as that still holds.

    >>> smallest_cube(Target("permutation", Variant(steps=2))).order
    1
    """
    if not isinstance(target, Target):
        raise TypeError(f"target must be a Target, not {type(target).__name__}")
    max_order = integer("max_order", max_order, 1, MAX_DIMENSION)
    attempts, seed = integer("attempts", attempts, 0, MAX_ATTEMPTS), integer("seed", seed, 0)
    tried: dict[Cube, Distinguisher] = {}
    identity = {"max_order": max_order, "attempts": attempts, "scope": scope, "seed": seed}

    with as_runner(runner).start("smallest cube", target=target, variant=target.variant, **identity) as job:

        def first_success(cubes: list[Cube], description: str) -> Distinguisher | None:
            for cube in track(cubes, description):
                if cube not in tried:
                    tried[cube] = run_in_job(job, f"cube {len(tried) + 1}", target, cube, scope, None, seed)
                    if tried[cube].distinguishes:
                        return tried[cube]
            return None

        best, chance = None, random.Random(seed)
        for order in range(1, min(max_order, 2 * target.variant.word_bits - 1) + 1):
            if best := first_success(list(_candidates(target, order, attempts, chance)), f"Cubes of order {order}"):
                break
        while best and (smaller := first_success(_faces(best.cube), "Dropping a direction")):
            best = smaller

    return SmallestCube(
        evidence=Evidence.FOUND,
        variant=target.variant,
        seed=seed,
        target=target,
        max_order=max_order,
        cubes_tried=len(tried),
        order=best.cube.dimension if best else None,
        best=best,
        control=sum(found.control for found in tried.values()),
        log2_false_positive=max(found.log2_false_positive for found in tried.values()) + (len(tried) - 1).bit_length(),
    )


def zero_sum(
    cube: Cube,
    backward: int,
    j: int = 0,
    variant: Variant = LUFFA,
    *,
    scope: Scope | None = None,
    confirmations: int | None = None,
    seed: int = 0,
    runner: Runner = THREADS,
) -> ZeroSum:
    """Place a cube after `backward` steps of Q_j, and run `distinguish` from there to both ends.

    Each side has the degree of only its own steps, so the cube reaches about twice as many as it does from the input.

    >>> zero_sum(Cube.of_order([0] * 8, 4), backward=1, variant=Variant(steps=3)).complete
    True
    """
    j = Target("permutation", variant, j=j).j
    if variant.steps < 2:
        raise ValueError("a zero-sum from the middle needs at least 2 steps")
    backward = integer("the number of backward steps", backward, 1, variant.steps - 1)
    after = variant.replace(steps=variant.steps - backward, first_step=variant.first_step + backward, tweak=False)
    sides = {"inputs": Target("inverse", variant.replace(steps=backward), j=j), "outputs": Target(variant=after, j=j)}
    identity = {"cube": cube, "backward": backward, "scope": scope, "confirmations": confirmations, "seed": seed}
    with as_runner(runner).start("zero-sum", j=j, variant=variant, **identity) as job:
        inputs, outputs = (
            run_in_job(job, f"the {name}", side, cube, scope, confirmations, seed) for name, side in sides.items()
        )
    return ZeroSum(
        evidence=Evidence.MEASURED,
        variant=variant,
        seed=inputs.seed,
        j=j,
        backward=backward,
        complete=len(inputs.masks) == len(outputs.masks) == 8 * variant.word_bits,
        partial=inputs.distinguishes and outputs.distinguishes,
        inputs=inputs,
        outputs=outputs,
    )


def _candidates(target: Target, order: int, attempts: int, chance: random.Random) -> Iterator[Cube]:
    n = target.variant.word_bits
    places = [(group, position) for group in (0, 1) for position in range(n)]
    alternate = sorted(places, key=lambda place: (place[0], place[1] % 2))  # MixWord keeps odd and even bits apart
    plans = [[(*place, 1 << k) for place in row[:order]] for row in (places, alternate) for k in range(4)]
    plans.append([(*alternate[i // 4], 1 << i % 4) for i in range(order)])
    for _ in range(attempts):
        crumb = chance.randrange(1, 16)
        plans.append([(*place, crumb) for place in sorted(chance.sample(alternate[: max(order, n // 2)], order))])
    for plan in plans:
        blocks = [[(crumb << 4 * group >> k & 1) << position for k in range(8)] for group, position, crumb in plan]
        if not (target.kind == "hash" and any(block[7] & 1 for block in blocks)):
            yield Cube(_ZERO, blocks)


def _faces(cube: Cube) -> list[Cube]:
    directions = cube.directions
    return [Cube(_ZERO, directions[:i] + directions[i + 1 :]) for i in range(len(directions)) if len(directions) > 1]
