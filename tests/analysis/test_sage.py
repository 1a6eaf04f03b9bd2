"""Sage as a second opinion on the tables, the linear layers and the cube sums."""

import itertools
import json
import random
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import blocks, variants

from luffa import Variant, spec
from luffa.analysis import anf, bct, ddt, lat, sage
from luffa.analysis.cubes import Cube, cube_sum, cube_sums
from luffa.analysis.sbox import LUFFA_V1, LUFFA_V2, SBox
from luffa.analysis.sbox_profile import profile
from luffa.analysis.sbox_reader import parse
from luffa.lab.extras import MissingExtraError

BASE = [random.Random(k).getrandbits(32) for k in range(8)]


def test_names_the_extra_when_sage_is_absent(monkeypatch):
    for name in ("passagemath_modules", "sage", "sage.all"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[sage\]"'):
        sage.mixword_matrix()


def bits_of(words, n):
    return [word >> i & 1 for word in words for i in range(n)]


def times(matrix, bits):
    return [int(bit) for bit in matrix * matrix.row_ambient_module()(bits)]


@pytest.fixture(scope="module")
def catalogue():
    return sage._load("crypto.sboxes", "sboxes")


@pytest.mark.slow
class TestSBoxes:
    def test_luffas_boxes_are_the_ones_in_sage(self, catalogue):
        assert (sage.from_sage(catalogue["Luffa_v1"]), sage.from_sage(catalogue["Luffa"])) == (LUFFA_V1, LUFFA_V2)
        assert sage.to_sage() == catalogue["Luffa"]

    def test_tables_of_the_boxes_that_sage_knows(self, catalogue):
        names = [name for name, box in catalogue.items() if box.input_size() < 8] + ["AES", "SKINNY_8", "Kuznyechik"]
        assert len(names) > 200
        for name in names:
            theirs = catalogue[name]
            assert np.ravel(ddt.table(theirs)).tolist() == theirs.difference_distribution_table().list(), name
            assert np.ravel(lat.table(theirs)).tolist() == theirs.linear_approximation_table().list(), name
            if theirs.is_permutation():
                assert np.ravel(bct.table(theirs)).tolist() == theirs.boomerang_connectivity_table().list(), name

    @pytest.mark.parametrize("name", ["Luffa", "PRESENT", "PRINTcipher", "Ascon", "APN_6", "SKINNY_8", "6 to 4"])
    def test_polynomials_and_figures(self, catalogue, name):
        theirs = catalogue.get(name) or sage.to_sage(random.Random(0).choices(range(16), k=64))
        ours, sums = profile(theirs), lat.autocorrelation(theirs)
        for mask in range(1, 2**ours.output_bits):
            component = theirs.component_function(mask)  # an integer mask: a list would put the top bit first
            form = component.algebraic_normal_form()
            terms = sorted(sum(1 << i for i in term.iterindex()) for term in form)
            assert (list(anf.monomials(theirs, mask)), ours.degrees[mask]) == (terms, form.deg())
            assert sums[:, mask].tolist() == list(component.autocorrelation())
        assert ours.nonlinearity == theirs.nonlinearity()
        assert ours.differential_uniformity == theirs.differential_uniformity()
        assert list(ours.fixed_points) == theirs.fixed_points()
        assert ours.differential_branch_number == theirs.differential_branch_number()
        assert ours.linear_branch_number == theirs.linear_branch_number()

    def test_widths_and_bit_order(self):
        with pytest.raises(ValueError, match="2 output bits, not 3"):
            sage.to_sage(SBox([0, 1, 2, 3], 3))
        assert sage.to_sage()([0, 0, 0, 1]) == [1, 1, 1, 0]  # S(1) = 14, top bit first
        assert sage.from_sage(type(sage.to_sage())(list(LUFFA_V2), big_endian=False)) == LUFFA_V2
        assert parse(repr(sage.to_sage())).sbox == LUFFA_V2


@pytest.mark.slow
class TestLinearLayers:
    @settings(max_examples=8)
    @given(variants(word_bits=(32, 5)), blocks())
    def test_mixword(self, variant, block):
        n, pair = variant.word_bits, [word & variant.word_mask for word in block[:2]]
        matrix = sage.mixword_matrix(variant)
        assert times(matrix, bits_of(pair, n)) == bits_of(spec.mix_word(*pair, variant), n)
        assert (sage.mixword_matrix(variant, linear=True).transpose() * matrix).is_one()

    def test_code(self):
        variant = Variant(steps=3)
        code, pairs = sage.mixword_code(variant), [tuple(BASE[:2])]
        pairs += [spec.mix_word(*pairs[0]), spec.mix_word(*spec.mix_word(*pairs[0]))]
        word = code.ambient_space()(bits_of(itertools.chain(*pairs), 32))
        assert (code.length(), code.dimension()) == (192, 64)
        assert word in code
        assert word + code.ambient_space().gen(100) not in code

    @pytest.mark.parametrize("bits", [224, 256, 384, 512])
    def test_injection(self, bits):
        *state, message = np.random.default_rng(bits).integers(2, size=(spec.width(bits) + 1, 8)).tolist()
        expected = list(itertools.chain(*spec.inject(state, message)))
        assert times(sage.injection_matrix(bits), list(itertools.chain(*state, message))) == expected

    def test_injection_over_the_field(self):
        try:
            matrix = sage.injection_field_matrix(512)
        except MissingExtraError as missing:
            pytest.skip(str(missing))
        field, data = matrix.base_ring(), np.random.default_rng(0).integers(2, size=(6, 8)).tolist()
        image = matrix * matrix.row_ambient_module()([field(block) for block in data])
        assert list(image) == [field(list(block)) for block in spec.inject(data[:5], data[5])]


@pytest.mark.slow
class TestPolynomials:
    @settings(max_examples=12)
    @given(variants(max_steps=3, word_bits=(32, 6)), blocks(), st.integers(0, 4), st.randoms(use_true_random=True))
    def test_agree_with_the_reference_and_the_cube_sums(self, variant, base, j, rng):
        chosen = rng.sample([32 * k + i for k in range(8) for i in range(2)], 7)
        base, free = [word & variant.word_mask for word in base], chosen[4:]
        cube = Cube.of_bits(base, chosen[:4])
        cube = Cube(base, [spec.add(*cube.directions[:2]), *cube.directions[1:]])  # one direction of two bits
        found = sage.polynomials(cube, j, variant, free)
        assert found.cube_sum() == cube_sum(cube, j, variant)
        values = [rng.getrandbits(1) for _ in free]
        for bit, value in zip(free, values, strict=True):
            base[bit // 32] = base[bit // 32] & ~(1 << bit % 32) | value << bit % 32
        assert found.cube_sum(values) == cube_sum(Cube(base, cube.directions), j, variant)
        output = spec.permute(spec.add(base, cube.directions[0]), j, variant)
        evaluated = [int(bit(1, 0, 0, 0, *values)) for word in found.words for bit in word]
        assert evaluated == bits_of(output, variant.word_bits)

    def test_degrees_are_those_of_the_truth_table(self):
        cube, variant = Cube.of_order(BASE, 10), Variant(steps=3)
        found, x = sage.polynomials(cube, variant=variant), np.arange(1024, dtype=np.uint32)
        for steps, degrees in enumerate(found.degrees, 1):
            outputs = spec.permute([BASE[0] ^ x, *(word + 0 * x for word in BASE[1:])], 0, Variant(steps=steps))
            for word, degree in zip(outputs, degrees, strict=True):
                boxes = [SBox(word >> shift & 255, 8) for shift in range(0, 32, 8)]
                assert degree == max(anf.degrees(box)[1 << i] for box in boxes for i in range(8))
            assert not cube_sums(cube, variant=variant)[steps - 1, max(degrees) + 1 :].any()
        term = max(found.words[0][0], key=lambda term: term.deg())
        assert cube_sum(Cube.of_bits(BASE, term.iterindex()), variant=variant)[0] & 1
        assert json.loads(found.to_json())["degrees"] == [list(row) for row in found.degrees]

    @pytest.mark.parametrize(
        ("order", "options", "cause"),
        [
            (0, {}, "no variables"),
            (1, {"free_bits": [256]}, "free bit"),
            (9, {"variant": Variant(word_bits=8)}, "out of range"),
            (12, {"max_terms": 100}, "after 3 steps"),
        ],
    )
    def test_bad_input(self, order, options, cause):
        with pytest.raises(ValueError, match=cause):
            sage.polynomials(Cube.of_order([1] * 8, order), **options)
