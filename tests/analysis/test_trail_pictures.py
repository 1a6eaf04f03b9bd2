import subprocess
from pathlib import Path

import pytest

from luffa import Variant
from luffa.analysis import ddt, trails
from luffa.lab import plots

PATH = trails.read_trail(Path(__file__).with_name("trail_inputs") / "table-3.txt")


def test_the_first_groups_graph_is_the_ddt():
    graph, table = trails.transition_graph(group=0), ddt.table()
    expected = {(a, b): table[a, b] / 16 for a in range(1, 16) for b in range(16) if table[a, b]}
    assert {(a, b): 2**-weight for a, b, weight in graph.edges(data="weight")} == expected


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("variant", [Variant(), Variant(shuffle=False), Variant(version=1)], ids=str)
def test_a_cycle_lifts_a_code_word_at_its_weight(variant, linear):
    cycles = trails.iterative_cycles(variant, linear=linear)
    assert cycles
    for cycle in cycles[:10]:
        # The same number of S-boxes in both groups of every step, so that the mean weight applies.
        blocks = [[words >> k % 4 & 1 for k in range(8)] for words in cycle.patterns]
        trail = trails.Trail(blocks, blocks[1:] + blocks[:1], variant, linear=linear)
        assert trails.weight(trail) == pytest.approx(2 * len(blocks) * cycle.weight)


def test_the_shuffle_breaks_the_loop_at_pattern_one():
    def loops(variant):
        return [cycle.patterns[0] for cycle in trails.iterative_cycles(variant, max_length=1) if cycle.weight == 2]

    assert (loops(Variant(shuffle=False)), loops(Variant())) == ([1, 2, 4], [2, 4])


@pytest.mark.parametrize("linear", [False, True])
def test_in_a_code_word_every_sbox_is_fed_an_odd_number_of_times(linear):
    word = trails.code_word(PATH.patterns[0], Variant(first_step=1), linear=linear)
    graph = trails.trail_graph(word)
    assert len(graph) == word.active
    assert all(degree % 2 == (step > 1) for (step, _, _), degree in graph.in_degree)


def test_pictures_show_each_active_sbox_in_its_place():
    trail = trails.Trail([[1 << 31, 0, 0, 0, 1, 0, 0, 0]], [[1 << 31, 1 << 31, 0, 0, 0, 0, 1, 0]])
    crumbs = [(text.get_position()[0], text.get_text()) for text in trails.plot_trail(trail).texts[:4]]
    assert crumbs == [(0.5, "1"), (0.5, "3"), (64.5, "8"), (64.5, "2")]
    assert trails.to_tikz(PATH).count(r"\path[active]") == 112
    assert plots.render(trails.plot_trail(PATH, edges=True), "svg").count(b"<path") > 512


@pytest.mark.slow
def test_latex_compiles_and_fits_the_line(tmp_path):
    lifted = trails.lift(PATH).trail
    pieces = [trails.to_tikz(PATH), trails.to_tikz(lifted, edges=True), trails.to_latex(PATH), trails.to_latex(lifted)]
    results = [trails.lift(PATH), trails.check(lifted.part(3, 5)), trails.measure(lifted.part(3, 5), 100)]
    for name, body in (("fitted", pieces), ("results", [result.to_latex() for result in results])):
        whole = trails.to_tikz(PATH, standalone=True)
        (tmp_path / f"{name}.tex").write_text(whole.replace(pieces[0], "\\par\\noindent\n".join(body)), "utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert run.returncode == 0, run.stdout
        assert name == "results" or "Overfull" not in run.stdout
