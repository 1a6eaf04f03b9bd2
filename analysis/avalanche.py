"""Diffusion step by step: which output bits can depend on which input bits, and how often they really flip."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from luffa import spec
from luffa._checks import flag, integer
from luffa.analysis import _masks
from luffa.analysis._target_sums import sums
from luffa.analysis.targets import Target
from luffa.lab import plots
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.results import Evidence, Result
from luffa.lab.statistics import random_blocks
from luffa.lab.tables import Table
from luffa.variant import LUFFA, Variant, as_variant

if TYPE_CHECKING:
    import networkx
    from matplotlib.axes import Axes

__all__ = ["Avalanche", "AvalancheStep", "avalanche", "dependency_graph", "dependency_matrices"]

MAX_SAMPLES = 1 << 24
_BATCH = 255  # so that a byte holds the count
_SIGNIFICANCE = 1e-6


@dataclass(frozen=True)
class AvalancheStep:
    """The state of diffusion after some steps, over all pairs of an input bit and an output bit.

    Attributes:
        possible: the share of pairs that a path of wires joins.
        seen: the share in which flipping the input bit was seen to flip the output bit.
        mean_flips: how many output bits one flipped input bit changes on average.
        worst_bias: the greatest distance of any pair's flip rate from 1/2.
        p_value: a bound on the probability that a random function has so great a `worst_bias`. None if a toy has
            too few states for the samples to be different, as the bound assumes.
    """

    steps: int
    possible: float
    seen: float
    mean_flips: float
    worst_bias: float
    p_value: float | None


@dataclass(frozen=True, kw_only=True)
class Avalanche(Result):
    """Diffusion after each step. A step count is None if it lies beyond the variant's steps.

    Attributes:
        complete_in_structure: the first step count at which every pair is joined; no earlier one can be complete.
        complete: the first at which every pair was seen to flip. If the two agree, the figure is exact.
        looks_random: the first with a `p_value` above 10^−6.
        control_worst_bias: `worst_bias` of a random function, from as many samples.
        flips: in how many samples each pair flipped, as [steps − 1][input bit][output bit].
    """

    j: int
    inverse: bool
    samples: int
    rows: tuple[AvalancheStep, ...]
    complete_in_structure: int | None
    complete: int | None
    looks_random: int | None
    control_worst_bias: float
    flips: NDArray[np.int64] = field(repr=False, compare=False)

    def matrix(self, steps: int) -> NDArray[np.float64]:
        """Return the avalanche matrix after some steps: how often flipping bit [row] flips bit [column]."""
        rates: NDArray[np.float64] = self.flips[integer("steps", steps, 1, len(self.rows)) - 1] / self.samples
        return rates

    def tables(self) -> list[Table]:
        """One row for each step count, then the verdicts."""
        header = ("steps", "pairs joined", "pairs seen", "mean flips", "worst bias", "p-value")
        title = f"Avalanche of {'the inverse of ' * self.inverse}Q{self.j} over {self.samples} states"
        beyond = f"over {len(self.rows)}"
        facts: dict[str, object] = {
            "steps until every pair is joined": self.complete_in_structure or beyond,
            "steps until every pair is seen": self.complete or beyond,
        }
        if self.rows[0].p_value is not None:
            facts[f"steps until the p-value passes {_SIGNIFICANCE:g}"] = self.looks_random or beyond
            facts["worst bias of a random function"] = self.control_worst_bias
        return [Table(title, header, [tuple(vars(row).values()) for row in self.rows]), Table.facts("Diffusion", facts)]

    def plot(self, ax: "Axes | None" = None, *, steps: int | None = None) -> "Axes":
        """Draw the avalanche matrix after some steps; by default, the last that does not look random."""
        if steps is None:
            steps = max(self.looks_random - 1, 1) if self.looks_random else len(self.rows)
        matrix = self.matrix(steps)
        with plots.axes(ax, size=(5.2, 4.4)) as ax:
            image = ax.imshow(matrix, vmin=0, vmax=1, cmap=plots.DIVERGING, interpolation="nearest")
            ax.figure.colorbar(image, ax=ax, label="flip rate", shrink=0.8)
            ticks, words = (np.arange(8) + 0.5) * len(matrix) / 8 - 0.5, [f"a{k}" for k in range(8)]
            ax.set_xticks(ticks, words)
            ax.set_yticks(ticks, words)
            ax.set(xlabel="output bit", ylabel="flipped input bit", title=f"After {steps} step{'s' * (steps > 1)}")
        return ax


def dependency_matrices(variant: Variant = LUFFA, j: int = 0, *, inverse: bool = False) -> NDArray[np.bool_]:
    """Return whether a path of wires joins each pair, as [steps − 1][input bit][output bit].

    This is exact for one step. Over more, paths could cancel, so it bounds the true dependency from above. The inverse
    counts its steps from the output, and undoes the tweak after the last.

    >>> dependency_matrices(Variant(steps=4)).all(axis=(1, 2)).tolist()
    [False, False, False, True]
    """
    reach, matrices = np.eye(8 * as_variant(variant).word_bits, dtype=np.float32), []
    for wires in _step_wires(variant, j, inverse):
        matrices.append(reach @ wires > 0)
        reach = matrices[-1].astype(np.float32)
    return np.array(matrices)


def dependency_graph(variant: Variant = LUFFA, j: int = 0, *, inverse: bool = False) -> "networkx.DiGraph":
    """Return the graph with a node (steps done, bit) for each state bit, and an edge for each dependency within a step.

    >>> import networkx
    >>> networkx.has_path(dependency_graph(Variant(steps=1)), (0, 0), (1, 0))
    True
    """
    import networkx

    graph, bits = networkx.DiGraph(), _masks.bit_numbers(8, as_variant(variant).word_bits)
    for done, wires in enumerate(_step_wires(variant, j, inverse)):
        graph.add_edges_from(((done, bits[a]), (done + 1, bits[b])) for a, b in np.argwhere(wires))
    return graph


def avalanche(
    variant: Variant = LUFFA,
    j: int = 0,
    *,
    inverse: bool = False,
    samples: int = 1024,
    seed: int = 0,
    runner: Runner = THREADS,
) -> Avalanche:
    """Flip each input bit of Q_j, or of its inverse, in random states, and count the flips after each step.

    >>> avalanche(Variant(steps=1), samples=16).rows[0].possible * 256
    26.0
    """
    from scipy.special import bdtr

    structure, n = dependency_matrices(variant, j, inverse=inverse), variant.word_bits
    samples, seed = integer("samples", samples, 1, MAX_SAMPLES), integer("seed", seed, 0)
    j, inverse = int(j), bool(inverse)

    def merge(total: Any, part: NDArray[np.uint8]) -> Any:
        return (np.array(total, np.int64) + part).tolist()

    with as_runner(runner).start("avalanche", variant=variant, j=j, inverse=inverse, samples=samples, seed=seed) as job:
        work = partial(_count_flips, tuple(_prefixes(variant, j, inverse)), samples, seed)
        flips = np.array(job.fold("Flipping bits", work, -(-samples // _BATCH), merge, 0), np.int64)

    def rarest(counts: Any) -> int:
        return int(np.minimum(counts, samples - counts).min())

    def p_value(counts: Any) -> float | None:
        if samples > 1 << 4 * n - 1:  # past the birthday bound, pairs repeat
            return None
        return min(1.0, float(2 * counts.size * bdtr(rarest(counts), samples, 0.5)))

    rows = tuple(
        AvalancheStep(
            steps=index + 1,
            possible=float(structure[index].mean()),
            seen=float((counts > 0).mean()),
            mean_flips=float(counts.sum() / samples / len(counts)),
            worst_bias=0.5 - rarest(counts) / samples,
            p_value=p_value(counts),
        )
        for index, counts in enumerate(flips)
    )
    flips.flags.writeable = False
    return Avalanche(
        evidence=Evidence.MEASURED,
        variant=variant,
        seed=seed,
        j=j,
        inverse=inverse,
        samples=samples,
        rows=rows,
        complete_in_structure=next((row.steps for row in rows if row.possible == 1), None),
        complete=next((row.steps for row in rows if row.seen == 1), None),
        looks_random=next((row.steps for row in rows if (row.p_value or 0) > _SIGNIFICANCE), None),
        control_worst_bias=0.5 - rarest(np.random.default_rng(seed).binomial(samples, 0.5, flips[0].shape)) / samples,
        flips=flips,
    )


def _count_flips(targets: tuple[Target, ...], samples: int, seed: int, batch: int) -> NDArray[np.uint8]:
    """Return one batch's flips, as [target][input bit][output bit]."""
    n, first = targets[0].variant.word_bits, batch * _BATCH
    states, units = random_blocks(seed, min(_BATCH, samples - first), n, first)[:, None], _masks.unit_vectors(8, n)
    inputs = np.concatenate([states, states ^ units], axis=1)
    outputs = (sums(target, inputs.reshape(-1, 8), units[:0]).reshape(inputs.shape) for target in targets)
    return np.array([_masks.unpack(out[:, 1:] ^ out[:, :1], n).sum(axis=0, dtype=np.uint8) for out in outputs])


def _prefixes(variant: Variant, j: int, inverse: bool) -> Iterator[Target]:
    """Yield the first 1, 2, … steps that Q_j or its inverse runs."""
    for steps in range(1, variant.steps + 1):
        skipped = (variant.steps - steps) * inverse
        part = variant.replace(
            steps=steps, first_step=variant.first_step + skipped, tweak=variant.tweak and not skipped
        )
        yield Target("inverse" if inverse else "permutation", part, j=j)


def _step_wires(variant: Variant, j: int, inverse: bool) -> list[NDArray[np.float32]]:
    """Return each step's matrix of dependencies, in the order run."""
    j, inverse, n = Target("permutation", variant, j=j).j, flag("inverse", inverse), variant.word_bits
    units = _masks.unit_vectors(8, n)

    def linear(layer: Any, *arguments: int) -> NDArray[np.float32]:
        return _masks.unpack(np.stack(layer(list(units.T), *arguments, variant), axis=1), n).astype(np.float32)

    substitute = spec.sub_crumb_inverse if inverse else spec.sub_crumb
    changed = np.zeros_like(units)
    for crumb in range(16):  # every S-box takes every value
        block = np.array([[variant.word_mask * (crumb >> k % 4 & 1) for k in range(8)]], np.uint32)
        before, after = (np.stack(substitute(list(words.T), variant), axis=1) for words in (block, block ^ units))
        changed |= before ^ after
    boxes = _masks.unpack(changed, n).astype(np.float32)
    if inverse:
        step = linear(spec.mix_words_inverse) @ boxes
        return [step] * (variant.steps - 1) + [step @ linear(spec.tweak_inverse, j)]
    step = boxes @ linear(spec.mix_words)
    return [linear(spec.tweak, j) @ step] + [step] * (variant.steps - 1)
