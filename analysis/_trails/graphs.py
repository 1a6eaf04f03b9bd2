"""The S-box and trails as networkx graphs."""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING

from luffa import spec
from luffa._checks import flag, integer
from luffa.analysis._trails.crumbs import crumb_weights
from luffa.analysis._trails.mixword import mix_pair
from luffa.analysis._trails.model import Trail, TruncatedTrail, boxes, halves, join
from luffa.variant import LUFFA, Variant, as_variant

if TYPE_CHECKING:
    from networkx import DiGraph


def transition_graph(variant: Variant = LUFFA, *, linear: bool = False, group: int | None = None) -> "DiGraph":
    """Return the graph of what SubCrumb can do to a word pattern: which of the four word pairs hold a difference.

    MixWord keeps word patterns, so a walk in this graph lifts any word of the MixWord code. With `group` 0 or 1 an
    edge's `weight` is that of one S-box of the group; group 0 gives the S-box's own graph. By default an edge must be
    possible in both groups; `weights` holds the two weights and `weight` is their mean.

    >>> transition_graph(group=0).has_edge(1, 1), transition_graph().has_edge(1, 1), transition_graph()[2][2]["weight"]
    (True, False, 2.0)
    """
    import networkx

    table, orders = crumb_weights(as_variant(variant).sbox, flag("linear", linear)), spec.crumb_words(variant)
    graph = networkx.DiGraph()
    graph.add_nodes_from(range(1, 16))
    crumbs = [
        [sum((words >> k % 4 & 1) << i for i, k in enumerate(order)) for words in range(16)]
        for order in (orders if group is None else [orders[integer("group", group, 0, 1)]])
    ]
    for a in range(1, 16):
        for b in range(1, 16):
            if all((read[a], read[b]) in table for read in crumbs):
                weights = tuple(table[read[a], read[b]] for read in crumbs)
                graph.add_edge(a, b, weights=weights, weight=sum(weights) / len(weights))
    return graph


@dataclass(frozen=True, order=True)
class Cycle:
    """Word patterns that repeat for ever, and the mean weight of an active S-box on the way."""

    weight: float
    patterns: tuple[int, ...]


def iterative_cycles(variant: Variant = LUFFA, *, linear: bool = False, max_length: int = 3) -> list[Cycle]:
    """List the cycles of `transition_graph` of up to `max_length` steps (at most 6), lightest and then shortest first.

    >>> iterative_cycles()[0]
    Cycle(weight=2.0, patterns=(2,))
    """
    import networkx

    graph, cycles = transition_graph(variant, linear=linear), []
    for nodes in networkx.simple_cycles(graph, length_bound=integer("max_length", max_length, 1, 6)):
        lowest = nodes.index(min(nodes))
        mean = networkx.path_weight(graph, [*nodes, nodes[0]], "weight") / len(nodes)
        cycles.append(Cycle(mean, tuple(nodes[lowest:] + nodes[:lowest])))
    return sorted(cycles, key=lambda cycle: (cycle.weight, len(cycle.patterns), cycle.patterns))


def trail_graph(trail: Trail | TruncatedTrail) -> "DiGraph":
    """Return a graph with a node (step, group, position) for each active S-box, and an edge to each one that it feeds.

    Nodes of a bit-level trail carry `crumbs`, the pair of crumbs in and out. `cancelled` counts the inactive S-boxes of
    the next step that a node would have activated on its own.

    >>> sorted(trail_graph(TruncatedTrail([1, 0x00004401_00008002]))[0, 1, 0])
    [(1, 0, 0), (1, 0, 10), (1, 0, 14), (1, 1, 1), (1, 1, 15)]
    """
    import networkx

    graph, variant, patterns = networkx.DiGraph(), trail.variant, trail.patterns

    def node(row: int, box: int) -> tuple[int, int, int]:
        return variant.first_step + row, int(box < 32), box % 32

    for row, pattern in enumerate(patterns):
        graph.add_nodes_from((node(row, box) for box in boxes(pattern)), cancelled=0)
        if isinstance(trail, Trail):
            graph.add_nodes_from((node(row, box), {"crumbs": crumbs}) for box, crumbs in trail.transitions(row).items())
    for row, (pattern, following) in enumerate(itertools.pairwise(patterns)):
        for box in boxes(pattern):
            reached = join(*mix_pair(*halves(1 << box), variant, trail.linear))
            graph.add_edges_from((node(row, box), node(row + 1, other)) for other in boxes(reached & following))
            graph.nodes[node(row, box)]["cancelled"] = (reached & ~following).bit_count()
    return graph
