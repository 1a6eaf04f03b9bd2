import itertools

import numpy as np
import pytest
from hypothesis import given
from strategies import blocks, variants

from luffa import Variant, spec
from luffa.analysis import trails

TOYS = [
    Variant(word_bits=3, rotations=(1, 2, 0, 1)),
    Variant(word_bits=4),
    Variant(word_bits=5, rotations=(1, 3, 2, 4)),
]


def dot(a, b):
    return sum((x & y).bit_count() for x, y in zip(a, b, strict=True)) % 2


@given(variants(), blocks(), blocks())
def test_a_propagated_mask_reads_the_same_parity_after_mixword(variant, mask, value):
    assert dot(mask, value) == dot(trails.propagate(mask, variant, linear=True), spec.mix_words(value, variant))


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("variant", TOYS)
def test_branch_number_is_the_least_weight_of_the_two_step_code(variant, linear):
    matrix = trails.generator_matrix(variant.replace(steps=2), linear=linear)
    messages = np.array(list(itertools.product((0, 1), repeat=len(matrix)))[1:])
    assert trails.branch_number(variant, linear=linear) == (messages @ matrix % 2).sum(axis=1).min()


def test_generator_matrix_holds_the_powers_of_mixword():
    identity, a, square = np.hsplit(trails.generator_matrix(Variant(steps=3)), 3)
    assert (identity == np.eye(64)).all()
    assert (a @ a % 2 == square).all()
    assert list(np.flatnonzero(a[32])) == [0, 10, 14, 32 + 1, 32 + 15]


@pytest.mark.parametrize("sigma", range(8))
def test_right_kernel_spans_the_words_that_rotation_fixes(sigma):
    basis = trails.right_kernel(Variant(word_bits=8, rotations=(2, sigma, 2, 1)))
    assert 2 ** len(basis) == sum(spec.rol(b, sigma, 8) == b for b in range(256))
    assert all(b and spec.rol(b, sigma, 8) == b for b in basis)
