"""The fast tables against their definitions, written out as plain loops."""

import csv
import json
import math
import random
from fractions import Fraction
from functools import reduce
from operator import xor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from luffa import spec
from luffa.analysis import anf, bct, ddt, lat
from luffa.analysis.sbox import LUFFA_V1, LUFFA_V2, SBox
from luffa.analysis.sbox_profile import profile
from luffa.lab import plots


@st.composite
def boxes(draw):
    n, m = draw(st.integers(1, 4)), draw(st.integers(1, 5))
    return SBox(draw(st.lists(st.integers(0, 2**m - 1), min_size=2**n, max_size=2**n)), m)


def dot(a, x):
    return (a & x).bit_count() % 2


def cells(box, count):
    return [[count(a, b) for b in range(2**box.output_bits)] for a in range(len(box))]


def lightest(table):
    return min(a.bit_count() + b.bit_count() for a, row in enumerate(table) for b, n in enumerate(row) if n and a | b)


def shuffled(bits, seed=0):
    return random.Random(seed).sample(range(2**bits), 2**bits)


def side_by_side(low, high):
    return [h * len(low) + y for h in high for y in low]


@given(boxes())
def test_ddt(box):
    expected = cells(box, lambda a, b: sum(box[x] ^ box[x ^ a] == b for x in range(len(box))))
    assert ddt.table(box).values.tolist() == expected == cells(box, lambda a, b: len(ddt.inputs(box, a, b)))
    assert np.allclose(cells(box, lambda a, b: 2 ** -ddt.weight(box, a, b)), ddt.table(box, "probability"))
    found = profile(box)
    assert ddt.uniformity(box) == found.differential_uniformity == max(map(max, expected[1:]))
    assert ddt.branch_number(box) == found.differential_branch_number == lightest(expected)


@given(boxes())
def test_lat(box):
    size = len(box)
    matches = np.array(cells(box, lambda a, b: sum(dot(a, x) == dot(b, y) for x, y in enumerate(box))))
    walsh = 2 * matches - size
    scales = {"matches": matches, "matches-half": walsh / 2, "walsh": walsh, "bias": matches / size - 0.5}
    for scale, expected in {**scales, "correlation": walsh / size, "squared-correlation": (walsh / size) ** 2}.items():
        assert np.array_equal(lat.table(box, scale), expected)
    assert cells(box, lambda a, b: len(lat.inputs(box, a, b))) == matches.tolist()
    assert np.allclose(cells(box, lambda a, b: 2 ** -lat.weight(box, a, b)), (walsh / size) ** 2)
    found = profile(box)
    assert lat.linearity(box) == found.linearity == abs(walsh[:, 1:]).max()
    assert lat.nonlinearity(box) == found.nonlinearity == np.minimum(matches, size - matches)[:, 1:].min()
    assert lat.branch_number(box) == found.linear_branch_number == lightest(walsh)


@given(boxes())
def test_autocorrelation_and_linear_structures(box):
    derivatives = cells(box, lambda a, b: [dot(b, box[x] ^ box[x ^ a]) for x in range(len(box))])
    assert lat.autocorrelation(box).values.tolist() == cells(box, lambda a, b: len(box) - 2 * sum(derivatives[a][b]))
    constant = [
        [b, a, bits[0]]
        for a, row in enumerate(derivatives)
        for b, bits in enumerate(row)
        if a and b and len(set(bits)) == 1
    ]
    assert lat.linear_structures(box).tolist() == sorted(constant)
    assert profile(box).linear_structures == len(constant)


@given(boxes())
def test_polynomials_evaluate_to_the_box(box):
    for mask, degree in enumerate(anf.degrees(box)):
        terms = anf.monomials(box, mask)
        assert [reduce(xor, (x & u == u for u in terms), 0) for x in range(len(box))] == [dot(mask, y) for y in box]
        assert degree == max((u.bit_count() for u in terms), default=0)


@pytest.mark.parametrize(
    "values",
    [
        *(shuffled(bits, seed) for bits in range(1, 7) for seed in range(2)),
        LUFFA_V2.values,
        range(64),  # one class holds every pair
        side_by_side(LUFFA_V2, shuffled(3)),  # crowded and small classes in one column
        side_by_side(range(8), LUFFA_V1),
    ],
)
def test_bct(values):
    s, x = np.array(values), np.arange(len(values))
    back = np.argsort(s)[s ^ x[:, None]]  # [b][x]
    expected = np.array([(back ^ back[:, x ^ a] == a).sum(axis=1) for a in x])
    assert np.array_equal(bct.table(values), expected)
    assert bct.uniformity(values) == expected[1:, 1:].max()
    assert [len(bct.inputs(values, 1, b)) for b in x] == expected[1].tolist()


@pytest.mark.parametrize("table", [ddt.table, bct.table, lat.autocorrelation, lambda box: lat.table(box, "walsh")])
@pytest.mark.parametrize("bits", [5, pytest.param(8, marks=pytest.mark.slow)])
def test_a_wide_box_made_of_two_has_the_product_of_their_tables(table, bits):
    high = shuffled(bits)
    assert np.array_equal(table(side_by_side(LUFFA_V2, high)), np.kron(table(high), table(LUFFA_V2)))


def test_luffa():
    assert [lat.table()[cell] for cell in ((1, 1), (1, 2), (2, 1))] == [-4, 0, -2]
    assert anf.degrees() == (0, *(2 if mask in (3, 12, 15) else 3 for mask in range(1, 16)))
    assert anf.coefficients(LUFFA_V1) == spec.normal_form(LUFFA_V1.values)
    assert [LUFFA_V2.inverse()(y) for y in LUFFA_V2] == list(range(16))


def test_weights_are_not_rounded():
    found = profile([0, 1, 1, 3, 2, 0, 3, 3])
    assert found.differential_probability == Fraction(3, 4)
    assert found.differential_weight == pytest.approx(2 - math.log2(3))


def test_every_format_names_the_scale():
    table = lat.table(scale="walsh")
    assert all("Walsh coefficient" in text for text in (table.to_text(), table.to_latex(), table.to_html()))
    assert json.loads(table.to_json()) | {"package_version": 0} == {
        **{"format": 1, "evidence": "proved", "variant": None, "seed": None, "package_version": 0},
        **{"sbox": list(LUFFA_V2), "kind": "lat", "scale": "walsh", "values": table.values.tolist()},
        "output_bits": 4,
    }
    header, *rows = csv.reader(table.to_csv().splitlines())
    assert header[:3] == ["lat (walsh)", "0x0", "0x1"]
    assert [[int(cell) for cell in row[1:]] for row in rows] == table.values.tolist()


def test_tables_are_values():
    assert ddt.table() == ddt.table(np.array(LUFFA_V2.values, np.uint8)) != ddt.table(LUFFA_V1)
    with pytest.raises(ValueError, match="read-only"):
        ddt.table().values[0, 0] = 1
    assert "Too large" in ddt.table(range(128))._repr_html_()


def test_a_large_heat_map_keeps_the_peaks():
    table = lat.table(shuffled(9))
    ax = table.plot()
    assert abs(ax.images[0].get_array()).max() == abs(table[:, 1:]).max()
    assert plots.render(ax, "png").startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: SBox(range(15)), ValueError, "15 is not a power of two"),
        (lambda: SBox([]), ValueError, "at least 2"),
        (lambda: SBox(range(2**40)), ValueError, "limit of 12 input bits"),
        (lambda: SBox([0, 4096]), ValueError, "limit of 12 output bits"),
        (lambda: SBox([0, -1]), ValueError, "at least 0"),
        (lambda: SBox([0, 4], 2), ValueError, "does not fit"),
        (lambda: SBox([0, 1.0]), TypeError, "integer"),
        (lambda: SBox(np.eye(4, dtype=int)), TypeError, "flat"),
        (lambda: SBox({0: 1, 1: 0}), TypeError, "not dict"),
        (lambda: SBox("0123"), TypeError, "sbox_reader"),
        (lambda: SBox([0, 0, 0, 2]).inverse(), ValueError, r"inverse needs a permutation, but S\(0\) = S\(1\)"),
        (lambda: bct.table([0, 1, 1, 0]), ValueError, r"BCT\) needs a permutation, not 2 bits to 1"),
        (lambda: ddt.inputs(LUFFA_V2, 16, 0), ValueError, "input difference"),
        (lambda: lat.inputs(LUFFA_V2, 0, -1), ValueError, "output mask"),
        (lambda: lat.table(scale="log"), ValueError, "scale"),
        (lambda: ddt.table(scale="walsh"), ValueError, "scale"),
    ],
)
def test_bad_input_is_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
