import pickle
from dataclasses import FrozenInstanceError, asdict

import numpy as np
import pytest
from hypothesis import given
from strategies import variants

from luffa import Variant, backend


@given(variants(word_bits=(32, 7)))
def test_reads_back_from_every_form(variant):
    assert Variant(**asdict(variant)) == eval(repr(variant)) == pickle.loads(pickle.dumps(variant)) == variant
    assert variant.replace() == variant


def test_defaults_follow_the_version_and_choices_stay():
    assert Variant(shuffle=False, tweak=False).replace(version=1) == Variant(version=1, tweak=False)
    assert Variant(word_bits=8).rotations == (2, 6, 2, 1)
    assert Variant(word_bits=8).replace(word_bits=32) == Variant()


def test_numpy_integers_make_the_same_value():
    assert repr(Variant(steps=np.uint8(4), rotations=np.array([2, 14, 10, 1]))) == repr(Variant(steps=4))


def test_is_frozen():
    with pytest.raises(FrozenInstanceError):
        Variant().steps = 4


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("steps", value) for value in (0, 65, 4.0, "4", True)],
        *[
            ("sbox", value)
            for value in ([0] * 16, range(15), range(1, 17), 7, set(range(16)), dict.fromkeys(range(16)))
        ],
        *[("rotations", value) for value in ((1, 2, 3), (1, 2, 3, 32), "2,14", {2, 14, 10, 1})],
        ("version", 3),
        ("first_step", -1),
        ("tweak", "no"),
        ("blank_round", "sometimes"),
        ("word_bits", 33),
    ],
)
def test_bad_fields_are_named(field, value):
    with pytest.raises((ValueError, TypeError), match=field):
        Variant(**{field: value})


def test_a_back_end_that_cannot_run_is_an_error():
    absent = next(name for name in backend.BACKENDS if name not in backend.available())
    for name, cause in ((absent, "cannot run here"), ("avx3", "unknown back end")):
        with pytest.raises(ValueError, match=cause), backend.use(name):
            pass
