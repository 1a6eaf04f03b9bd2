import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import blocks, variants

from luffa import Variant, spec
from luffa.notation import format_block, parse_block

V1, V2 = Variant(version=1), Variant()

# For the empty message and abc, the full variants agree with sphlib (v2) and with RPM5's tests of Hitachi's code (v1).
DIGESTS = [
    (V2, b"", "dbb8665871f4154d3e4396aefbba417cb7837dd683c332ba6be87e02a2712d6f"),
    (V2, b"abc", "f29311b87e9e40de7699be23fbeb5a47cb16ea4f5556d47ca40c12ad764a73bd"),
    (V2, b"abc", "9a7abb797a840e2d423c34c91f559f6809bdb2916fb2e9effec2fa0a7a69881be9872480c635d20d2fd6e95d046601a7"),
    (
        V2,
        b"abc",
        "f40245973e80d79d0f4b9b202ddd4505b81b8830501bea31612b5817aae38792"
        "1dcefd808ca2c78020aff59345d6f91f0ee6b2eee113f0cbcf22b64381387e8a",
    ),
    (V1, b"", "d69dcfd468dc331d5159c5c40cd1877e9b8ea2a50e6a7245630286edb5924b2e"),
    (V1, b"abc", "f1d566a4b469a38ea31717dbb35d1bb9ac184ec2c08ee58c31bfcbc641645526"),
    (V1, b"abc", "b13b97f6739ad0d575972c1c81a242f747ac1029f19a87f35e1ce16568b4e73054a962fade288e43452395cf05737ff9"),
    (
        V1,
        b"abc",
        "4c1faae4bda064ee9c50b6952eb95c3e1026c6840b9e498c2514eb9378377fe9"
        "ef2d6d1e17bc395346982d1cbb8ce6855f4602c8bf2ed11bfcd3e453314b1feb",
    ),
    (V1, b"a" * 32, "83ee1573b3e3f09230b3e5e89647fd3bebfc0525a0997cfbe5634b4f883726b0"),
    (Variant(steps=2, tweak=False), b"abc", "79d86963c27b455ce31f9269f24a7e2bc0b9ed401d54ab694900aa71caf3f5a6"),
]


@pytest.mark.parametrize(("variant", "message", "expected"), DIGESTS, ids=range(len(DIGESTS)))
def test_check_values(variant, message, expected):
    assert spec.digest(message, 4 * len(expected), variant=variant).hex() == expected


def test_luffa_224_is_a_prefix_of_luffa_256():
    assert spec.digest(b"abc", 224) == spec.digest(b"abc")[:28]


@pytest.mark.parametrize(("length", "start"), [(31, "f986525c"), (32, "916220cd"), (33, "36b8ddd9")])
def test_lengths_around_a_block(length, start):
    assert spec.digest(bytes(range(length))).hex().startswith(start)


@pytest.mark.parametrize("byte", [b"\xa0", b"\xbf"])
def test_unused_bits_are_ignored(byte):
    assert spec.digest(byte, bit_length=3).hex().startswith("9a8ae66b")


def test_generated_constants():
    assert [spec.step_constants(j, 1)[1] for j in range(5)] == [
        0x441BA90D,
        0x05A17CF4,
        0xE623BB72,
        0x44756F91,
        0x2D1925AB,
    ]


@given(variants(), blocks())
def test_sub_crumb_is_the_table_at_every_position(variant, block):
    image = spec.sub_crumb(block, variant)
    for words in ((0, 1, 2, 3), (5, 6, 7, 4) if variant.shuffle else (4, 5, 6, 7)):
        for i in range(32):
            x, y = (sum((a[k] >> i & 1) << n for n, k in enumerate(words)) for a in (block, image))
            assert y == variant.sbox[x]


@given(variants(word_bits=(32, 8, 3, 1)), st.lists(blocks(), min_size=4, max_size=6))
def test_a_round_inverts(variant, random):
    message, *state = (tuple(word & variant.word_mask for word in block) for block in random)
    assert spec.round_inverse(spec.round_function(state, message, variant), message, variant) == tuple(state)


@given(variants(), blocks())
def test_steps_continue_from_a_first_step(variant, block):
    head, tail = variant.replace(first_step=0, steps=3), variant.replace(first_step=3, tweak=False)
    whole = head.replace(steps=3 + tail.steps)
    assert spec.permute(spec.permute(block, 2, head), 2, tail) == spec.permute(block, 2, whole)


@given(variants(), blocks())
def test_arrays_give_what_integers_give(variant, block):
    words = np.array([block, block], np.uint32).T
    assert tuple(np.array(spec.permute(list(words), 3, variant))[:, 1]) == spec.permute(block, 3, variant)


def test_without_constants_a_step_commutes_with_rotation():
    variant, block = Variant(constants=False), spec.IV[0]
    rotated = spec.permute([spec.rol(word, 5) for word in block], 1, variant)
    assert rotated == tuple(spec.rol(word, 5) for word in spec.permute(block, 1, variant))


@pytest.mark.parametrize(("rule", "rounds"), [("always", (2, 3)), ("multi-block", (1, 3)), ("never", (1, 2))])
def test_blank_round_rules(rule, rounds):
    for message, expected in zip((bytes(31), bytes(32)), rounds, strict=True):
        names = []
        spec.digest(message, variant=Variant(blank_round=rule), observe=lambda name, _, seen=names: seen.append(name))
        assert names.count("message") == expected


def test_toy_words_make_short_blocks_and_digests():
    toy = Variant(word_bits=4)
    assert spec.pad(b"\x12\x34\x56\x78", variant=toy) == [(1, 2, 3, 4, 5, 6, 7, 8), (8, 0, 0, 0, 0, 0, 0, 0)]
    assert [len(spec.digest(b"", bits, variant=toy)) for bits in spec.WIDTHS] == [4, 4, 6, 8]


@given(blocks())
def test_blocks_read_back(block):
    assert parse_block(format_block(block)) == parse_block(format_block(block, " ").upper()) == block


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"bits": 128}, "digest size"), ({"bit_length": 25}, "bit_length"), ({"iv": spec.IV}, "3 blocks, not 5")],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        spec.digest(b"abc", **arguments)


@pytest.mark.parametrize("layer", [spec.permute, spec.permute_inverse])
@pytest.mark.parametrize(("word", "word_bits"), [(-1, 32), (2**32, 32), (16, 4)])
def test_a_number_that_is_not_a_word_is_refused(layer, word, word_bits):
    with pytest.raises(ValueError, match=f"not a word of {word_bits} bits"):
        layer([0] * 7 + [word], 0, Variant(word_bits=word_bits))
