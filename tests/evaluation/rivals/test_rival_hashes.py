import hashlib
import hmac
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from luffa import backend
from luffa.evaluation import rivals
from luffa.evaluation.rivals import _fugue_tables, _hashing, fugue, keccak

# The SHA-3 competition's digests of the empty message and of the byte cc.
CHECK_VALUES = {
    "fugue224": (
        "e2cd30d51a913c4ed2388a141f90caa4914de43010849e7b8a7a9ccd",
        "34602ea95b2b9936b9a04ba14b5dc463988df90b1a46f90dd716b60f",
    ),
    "fugue256": (
        "d6ec528980c130aad1d1acd28b9dd8dbdeae0d79eded1fca72c2af9f37c2246f",
        "b894eb2df58162f6c48d495f156e73bd086dd13db407ee38781177bb23d129bb",
    ),
    "fugue384": (
        "466d05f6812b58b8628e53816b2a99d173b804a964de971829159c3791ac8b524eebbf5fc73ba40ea8eea446d5424a30",
        "436868cd6804b803dac432ed561bb40f91f624a10f2a368702359841cfda6909115628ca4977b3f8063a3b87fc7a0984",
    ),
    "fugue512": (
        "3124f0cbb5a1c2fb3ce747ada63ed2ab3bcd74795cef2b0e805d5319fcc360b4"
        "617b6a7eb631d66f6d106ed0724b56fa8c1110f9b8df1c6898e7ca3c2dfccf79",
        "2ef4115479b060fc64a4d6f6913a39e326afc81deb4e39d71c573df5ed132200"
        "e7c784bab1804930cad16847f16cbda59a865bbd928ebc17d33689fef233c10b",
    ),
    "keccak256": (
        "ceddacf81dfbd0f45367e3ee10caf61008e81f1b86d987a0b6f814197fced240",
        "5748b75afe2f9fbb9c7afe58c82df81a5d439f0f605e6064d82f3ed926d2fb5e",
    ),
    "bmw256": (
        "82cac4bf6f4c2b41fbcc0e0984e9d8b76d7662f8e1789cdfbd85682acc55577a",
        "f71289cd66d22657801ae25f5db946f6d2cc9884d70080d84282a5ef083cb70f",
    ),
}
EVERY = [(name, implementation) for name in rivals.ALGORITHMS for implementation in rivals.implementations(name)]
needs_c = pytest.mark.skipif(backend.available() == ("numpy",), reason="needs the C build")


def pattern(length):
    return bytes(i % 251 for i in range(length))


@pytest.mark.parametrize(("name", "implementation"), EVERY)
def test_check_values(name, implementation):
    found = tuple(rivals.new(name, message, implementation).hexdigest() for message in (b"", b"\xcc"))
    assert found == CHECK_VALUES[name]


@pytest.mark.parametrize("name", rivals.ALGORITHMS)
def test_c_matches_the_reference_around_every_boundary(name):
    # Fugue's state reaches the end of its window after 16 to 48 words.
    lengths = {"keccak256": (132, 133, 135, 136, 137, 269), "bmw256": (55, 56, 63, 64, 65, 120)}.get(name, (2, 3, 4, 5))
    for message in map(pattern, (*lengths, 777)):
        assert len({rivals.digest(name, message, implementation=i) for i in rivals.implementations(name)}) == 1


@needs_c
@pytest.mark.parametrize("name", ["fugue224", "fugue256", "fugue384", "fugue512"])
def test_the_forms_of_fugue_agree_wherever_the_window_stands(name):
    message = random.Random(1).randbytes(20_000)
    for length in (*range(0, 420, 3), len(message)):
        assert len({rivals.digest(name, message[:length], None, i) for i in rivals.implementations(name)[:-1]}) == 1


@given(st.binary(max_size=134))
def test_keccak_with_the_final_padding_is_sha3(message):
    block = message + b"\x06" + bytes(134 - len(message)) + b"\x80"
    lanes = keccak.absorb([0] * 25, struct.unpack("<17Q", block))
    assert struct.pack("<4Q", *lanes[:4]) == hashlib.sha3_256(message).digest()


@given(st.binary(min_size=16, max_size=16))
def test_eleven_permutations_make_super_mix(data):
    entering, total = data[12:] + data[:12], 0
    for factor, order in zip(_fugue_tables.MULTIPLES, _fugue_tables.permutations(), strict=True):
        total ^= int.from_bytes(bytes(fugue.multiply(factor, entering[i]) if i < 16 else 0 for i in order))
    assert total.to_bytes(16) == fugue.super_mix(data)


@given(st.sampled_from(list(rivals.ALGORITHMS)), st.lists(st.binary(max_size=150), max_size=5))
def test_any_cutting_of_a_message_gives_one_digest(name, pieces):
    running = rivals.new(name)
    for piece in pieces:
        running.digest()
        running.copy().update(b"elsewhere")
        running.update(piece)
    assert running.digest() == rivals.digest(name, b"".join(pieces))


@pytest.mark.parametrize("name", ["fugue256", "keccak256", "bmw256"])
def test_a_long_update_goes_in_chunks(name, monkeypatch):
    expected = rivals.digest(name, pattern(1000))
    monkeypatch.setattr(_hashing, "_CHUNK", 150)
    assert rivals.digest(name, pattern(1000)) == expected


def test_hashlib_protocol():
    running = rivals.new("bmw256")
    assert (running.name, running.digest_size, running.block_size) == ("bmw256", 32, 64)
    inner = rivals.digest("bmw256", b"\x36" * 64 + b"text")
    assert hmac.digest(b"", b"text", lambda data=b"": rivals.new("bmw256", data)) == rivals.digest(
        "bmw256", b"\x5c" * 64 + inner
    )


def test_any_buffer_is_a_message():
    words = np.arange(60, dtype=np.uint32).reshape(6, 10)
    for message in (words, words[:, ::2], words[:0], bytearray(b"abc")):
        assert rivals.digest("keccak256", message) == rivals.digest("keccak256", bytes(memoryview(message)))


@needs_c
def test_updates_from_several_threads_are_all_kept():
    running, piece = rivals.new("fugue256"), pattern(5001)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(running.update, [piece] * 40))
    assert running.digest() == rivals.digest("fugue256", piece * 40)


def test_the_default_follows_the_back_end(every_backend):
    expected = {"numpy": "reference", "portable": "portable"}.get(every_backend, rivals.implementations("fugue256")[0])
    assert rivals.new("fugue256").implementation == expected


@pytest.mark.parametrize("name", rivals.ALGORITHMS)
def test_only_whole_bytes(name):
    assert rivals.digest(name, b"\xcc\xff", bit_length=np.int64(8)).hex() == CHECK_VALUES[name][1]
    with pytest.raises(ValueError, match=f"{rivals.ALGORITHMS[name].title} hashes whole bytes only.* 13 "):
        rivals.digest(name, b"ab", bit_length=13)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (("skein256", b""), ValueError, "unknown algorithm 'skein256'"),
        (("bmw256", "text"), TypeError, "must be bytes, not str"),
        (("bmw256", 5), TypeError, "must be bytes, not int"),
        (("bmw256", b"a", 16), ValueError, "bit_length must be from 0 to 8"),
        (("bmw256", b"", None, "aesni"), ValueError, "no implementation 'aesni'"),
    ],
)
def test_bad_input_is_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        rivals.digest(*arguments)


@needs_c
@pytest.mark.parametrize(
    "arguments",
    [
        ("bmw", "aesni", 256, b"", bytes(64), b""),
        ("bmw", "portable", 256, b"", bytes(63), b""),
        ("bmw", "portable", 256, b"", bytes(64), b"x"),
        ("keccak", "portable", 256, b"", bytes(200), b""),
        ("fugue", "portable", 512, bytes(16384), bytes(120), b""),
        ("fugue", "portable", 1024, bytes(16384), bytes(144), b""),
    ],
)
def test_the_binding_checks_every_size(arguments):
    from luffa._native import rivals as native

    with pytest.raises(ValueError, match=r"size|no aesni kernel"):
        native.advance(*arguments, True)
