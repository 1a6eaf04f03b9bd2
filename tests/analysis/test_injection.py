import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from luffa import spec
from luffa.analysis import injection
from luffa.analysis.injection import GF256, Field


def as_block(element):
    return [element >> k & 1 for k in range(8)]


def test_field_matches_the_aes_examples():
    assert (GF256.times(0x57, 0x83), GF256.reciprocal(0x53)) == (0xC1, 0xCA)


@given(st.integers(2, 12), st.data())
def test_every_nonzero_element_has_a_reciprocal(bits, data):
    field, a = Field(bits), data.draw(st.integers(1, 2**bits - 1))
    assert field.times(a, field.reciprocal(a)) == 1


@pytest.mark.parametrize(("bits", "number"), [(224, 4), (256, 4), (384, 5), (512, 6)])
def test_properties(bits, number):
    result = injection.analyse(bits)
    assert (result.branch_number, result.keeps_positions_apart) == (number, True)


def test_branch_number_agrees_with_brute_force_in_a_small_field():
    field = Field(2)
    rows = injection.matrix(3, field)

    def weight(vector):
        image = [np.bitwise_xor.reduce(list(map(field.times, row, vector))) for row in rows]
        return np.count_nonzero([*vector, *image])

    lightest = min(weight(vector) for vector in itertools.product(range(4), repeat=4) if any(vector))
    assert injection.branch_number(rows, field) == lightest < 4


def test_an_injection_that_rotates_is_seen_to_mix_positions(monkeypatch):
    inject = spec.inject
    monkeypatch.setattr(spec, "inject", lambda state, message: inject(state, spec.tweak(message, 1)))
    assert not injection.keeps_positions_apart(3)


@pytest.mark.parametrize("w", [3, 4, 5])
def test_inverse_undoes_the_reference(w):
    mixed = [*spec.inject(spec.IV[:w], range(8)), range(8)]
    rows = injection.inverse(injection.matrix(w))
    assert tuple(spec.add(*map(spec.multiply, row, mixed)) for row in rows) == spec.IV[:w]


@pytest.mark.parametrize("w", [3, 4, 5])
def test_cancellations_are_the_whole_kernel(w):
    kernel = injection.cancellations(w)
    assert sorted(message for message, *_ in kernel) == list(range(1, 256))
    for message, *state in kernel:
        assert not np.any(spec.inject(list(map(as_block, state)), as_block(message)))


def test_numpy_integers_are_accepted():
    rows = np.array(injection.matrix(np.int64(3)))
    assert (injection.inverse(rows), injection.branch_number(rows)) == (injection.inverse(injection.matrix(3)), 4)
    assert (GF256.times(np.uint8(0x57), np.int64(0x83)), GF256.reciprocal(np.uint8(0x53))) == (0xC1, 0xCA)


def test_refusals():
    with pytest.raises(ValueError, match="singular"):
        injection.inverse(((1, 1, 1), (1, 1, 2)))
    with pytest.raises(ValueError, match="w must be from 3 to 5"):
        injection.matrix(6)
