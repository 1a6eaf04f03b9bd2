from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from luffa import Variant, spec
from luffa.analysis import attacks

VARIANTS = [Variant(steps=2), Variant(version=1, steps=2), Variant(steps=1, word_bits=3, blank_round=False)]


@pytest.mark.parametrize(("bits", "changed"), [(224, 5), (256, 5), (384, 7), (512, 12)])
def test_collision_with_the_fewest_iv_bits(bits, changed):
    found = attacks.free_start_collision(np.int64(bits), seed=3)
    assert found.messages[0] != found.messages[1]
    assert {spec.digest(m, bits, iv=iv) for m, iv in zip(found.messages, found.ivs, strict=True)} == {found.digest}

    # Bit position p of this block holds the element p + 32·high, so eight inversions list every cancelled difference.
    zeros, weights = [(0,) * 8] * spec.width(bits), []
    for high in range(8):
        block = [sum((p + 32 * high >> k & 1) << p for p in range(32)) for k in range(8)]
        words = np.ravel(spec.inject_inverse(zeros, block))
        weights += [int((words >> p & 1).sum()) for p in range(32)]
    assert found.iv_bits_changed == min(weights[1:]) == changed


@pytest.mark.parametrize("length", [0, 1, 3, 4, 7, 8, 31, 32, 33, 64])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_second_preimage_at_every_padding_boundary(length, variant):
    found = attacks.free_start_second_preimage(message := bytes(length), 384, variant)
    assert found.messages[1] != message
    assert spec.digest(found.messages[1], 384, None, variant, found.ivs[1]) == spec.digest(message, 384, None, variant)
    assert found.iv_bits_changed == 7 or variant.word_bits < 8


@given(st.sampled_from([224, 256]), st.sampled_from(VARIANTS), st.binary(max_size=40), st.integers(0, 9))
def test_preimage(bits, variant, message, seed):
    target = spec.digest(bytes([seed]), bits, None, variant)
    found = attacks.free_start_preimage(target, bits, variant, message, seed)
    assert spec.digest(message, bits, None, variant, found.iv) == target


def test_a_false_result_cannot_be_made():
    collision = attacks.free_start_collision()
    with pytest.raises(ValueError, match="not a collision"):
        replace(collision, messages=(b"a", b"b"))
    with pytest.raises(ValueError, match="not a collision"):
        replace(collision, messages=(b"a", b"a"), ivs=collision.ivs[:1] * 2)
    with pytest.raises(ValueError, match="not a preimage"):
        replace(attacks.free_start_preimage(bytes(28)), message=b"a")


@pytest.mark.parametrize(
    ("length", "bits", "cause"), [(48, None, r"2\^64"), (31, None, "has 31"), (32, 224, "28 bytes")]
)
def test_preimage_refusals(length, bits, cause):
    with pytest.raises(ValueError, match=cause):
        attacks.free_start_preimage(bytes(length), bits)
