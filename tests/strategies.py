"""Hypothesis strategies that several layers' tests share."""

from hypothesis import strategies as st

from luffa import Variant
from luffa.variant import ROTATIONS, SBOXES


def variants(max_steps=9, word_bits=(32,)):
    return st.builds(
        Variant,
        version=st.sampled_from([2, 1]),
        steps=st.integers(1, max_steps),
        first_step=st.sampled_from([0, 0, 3, 63]),
        tweak=st.booleans(),
        shuffle=st.sampled_from([None, True, False]),
        sbox=st.none() | st.sampled_from(list(SBOXES.values())) | st.permutations(range(16)),
        rotations=st.just(ROTATIONS) | st.tuples(*[st.integers(0, 31)] * 4),
        constants=st.booleans(),
        blank_round=st.sampled_from([None, "always", "multi-block", "never"]),
        word_bits=st.sampled_from(word_bits),
    )


def blocks(word_bits=32):
    return st.tuples(*[st.integers(0, 2**word_bits - 1)] * 8)
