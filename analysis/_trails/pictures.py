"""Trails as pictures: a row of cells for each step, laid out as the designers' table is, top bit first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from luffa.analysis._trails.graphs import trail_graph, transition_graph
from luffa.analysis._trails.model import Trail, TruncatedTrail
from luffa.lab import plots
from luffa.variant import LUFFA, Variant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Point = tuple[float, float]


class _Layout:
    """Where everything goes, in units of one cell, with y growing downwards. Both kinds of picture draw this."""

    def __init__(self, trail: Trail | TruncatedTrail, edges: bool) -> None:
        self.n, self.steps, self.graph = trail.variant.word_bits, trail.variant.step_numbers, trail_graph(trail)
        self.height = 2 if isinstance(trail, Trail) else 1  # crumb in above crumb out
        self.pitch = self.height + (3 if edges else 0.6)
        self.width = 2 * self.n + 1
        self.rows = [(step, self.top(step), p.bit_count()) for step, p in zip(self.steps, trail.patterns, strict=True)]
        self.lines = [(self.port(a, self.height), self.port(b, 0)) for a, b in self.graph.edges] if edges else []

    def top(self, step: int) -> float:
        return (step - self.steps[0]) * self.pitch

    def port(self, node: tuple[int, int, int], depth: float) -> _Point:
        step, group, position = node
        return group * (self.n + 1) + self.n - position - 0.5, self.top(step) + depth

    def cells(self) -> Iterator[tuple[_Point, bool, tuple[int, ...]]]:
        """Yield each S-box's top left corner, whether it is active, and its crumbs."""
        for node in ((step, group, i) for step in self.steps for group in (0, 1) for i in range(self.n)):
            x, y = self.port(node, 0)
            yield (x - 0.5, y), node in self.graph, self.graph.nodes.get(node, {}).get("crumbs", ())

    def labels(self) -> Iterator[tuple[_Point, str]]:
        yield from (((-2, -1), "step"), ((self.width + 2.2, -1), "active"))
        for left, name in ((0, "a0–a3"), (self.n + 1, "a4–a7")):
            yield (left + self.n / 2, -1), name
            if self.n >= 12:
                yield from (((left + 0.5, -1), str(self.n - 1)), ((left + self.n - 0.5, -1), "0"))
        for step, top, count in self.rows:
            middle = top + self.height / 2
            yield from (((-2, middle), str(step)), ((self.width + 2.2, middle), str(count)))


def plot_trail(trail: Trail | TruncatedTrail, ax: "Axes | None" = None, *, edges: bool = False) -> "Axes":
    """Draw a trail's active S-boxes; a bit-level trail shows each crumb going in above the one coming out.

    With `edges`, lines join each active S-box to those that it feeds.

    >>> plot_trail(TruncatedTrail([1, 0x00004401_00008002])).get_title()
    'Differential trail, 6 active S-boxes'
    """
    from matplotlib.collections import LineCollection, PatchCollection
    from matplotlib.patches import Rectangle

    layout = _Layout(trail, edges)
    cells, bottom = list(layout.cells()), layout.rows[-1][1] + layout.height
    with plots.axes(ax, size=(max(3.5, 0.135 * (layout.width + 8)), 0.135 * (bottom + 2) + 0.5)) as ax:
        squares = [Rectangle(corner, 1, layout.height) for corner, _, _ in cells]
        colours = [plots.COLOURS[0] if active else "#e8e8e8" for _, active, _ in cells]
        ax.add_collection(PatchCollection(squares, facecolors=colours, edgecolors="white", linewidths=0.6))
        ax.add_collection(LineCollection(layout.lines, colors=plots.COLOURS[1], linewidths=0.5, alpha=0.7))
        for (x, y), _, crumbs in cells:
            for depth, value in enumerate(crumbs):
                ax.text(x + 0.5, y + depth + 0.55, f"{value:x}", ha="center", va="center", color="white", size=7)
        for (x, y), text in layout.labels():
            ax.text(x, y, text, ha="center", va="center", size=8)
        title = f"{'Linear' if trail.linear else 'Differential'} trail, {len(layout.graph)} active S-boxes"
        ax.set(xlim=(-3.5, layout.width + 4.5), ylim=(bottom + 0.3, -2), aspect="equal", title=title)
        ax.set_axis_off()
        return ax


def to_tikz(trail: Trail | TruncatedTrail, *, edges: bool = False, standalone: bool = False) -> str:
    r"""Write `plot_trail`'s picture as a `tikzpicture` that fits an article's line, or as a whole document.

    >>> to_tikz(TruncatedTrail([1])).splitlines()[-1]
    '\\end{tikzpicture}'
    """
    layout = _Layout(trail, edges)
    lines = [
        r"\begin{tikzpicture}[x=1.62mm, y=-1.62mm, font=\tiny, inner sep=0pt,",
        r"  idle/.style={fill=black!10, draw=white}, active/.style={fill=blue!60!black, draw=white},",
        r"  crumb/.style={text=white}, feeds/.style={orange!80!black, very thin}]",
    ]
    for (x, y), active, crumbs in layout.cells():
        lines.append(rf"\path[{'active' if active else 'idle'}] ({x:g},{y:g}) rectangle ++(1,{layout.height});")
        lines += [rf"\node[crumb] at ({x + 0.5:g},{y + i + 0.5:g}) {{{value:x}}};" for i, value in enumerate(crumbs)]
    lines += [rf"\draw[feeds] ({a[0]:g},{a[1]:g}) -- ({b[0]:g},{b[1]:g});" for a, b in layout.lines]
    lines += [rf"\node at ({x:g},{y:g}) {{{text.replace('–', '--')}}};" for (x, y), text in layout.labels()]
    lines.append(r"\end{tikzpicture}")
    return _document(lines, standalone)


def to_latex(trail: Trail | TruncatedTrail, *, standalone: bool = False) -> str:
    r"""Write a trail's table in a fixed-width font that fits an article's line, or as a whole document.

    >>> to_latex(TruncatedTrail([1])).splitlines()[-1]
    '\\end{table}'
    """
    opening = r"\begin{tabular}"
    table = trail.table().to_latex().replace(opening, r"\scriptsize\ttfamily\setlength{\tabcolsep}{3pt}" + opening)
    return _document([table], standalone)


def _document(lines: list[str], standalone: bool) -> str:
    opening = [r"\documentclass{article}", r"\usepackage{tikz}", r"\pagestyle{empty}", r"\begin{document}\noindent"]
    return "\n".join([*opening, *lines, r"\end{document}"] if standalone else lines) + "\n"


def plot_transitions(
    variant: Variant = LUFFA, ax: "Axes | None" = None, *, linear: bool = False, group: int | None = None
) -> "Axes":
    """Draw `transition_graph`, with its lightest edges in bold.

    >>> plot_transitions(group=0).get_title()
    'Group 0: weight 2 in bold'
    """
    import networkx

    graph = transition_graph(variant, linear=linear, group=group)
    weights, places = networkx.get_edge_attributes(graph, "weight"), networkx.circular_layout(graph)
    least = min(weights.values(), default=0)
    with plots.axes(ax, size=(4.6, 4.6)) as ax:
        for bold, colour, width in ((False, "#cccccc", 0.6), (True, plots.COLOURS[1], 1.8)):
            chosen = [edge for edge, weight in weights.items() if (weight == least) == bold]
            style = {"edge_color": colour, "width": width, "connectionstyle": "arc3,rad=0.08"}
            networkx.draw_networkx_edges(graph, places, chosen, ax=ax, **style)
        networkx.draw_networkx_nodes(graph, places, ax=ax, node_color=plots.COLOURS[0])
        labels = {node: f"{node:x}" for node in graph}
        networkx.draw_networkx_labels(graph, places, labels, ax=ax, font_color="white", font_size=10)
        ax.set(
            aspect="equal", title=f"{'Both groups' if group is None else f'Group {group}'}: weight {least:.3g} in bold"
        )
        ax.set_axis_off()
        return ax
