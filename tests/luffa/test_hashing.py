import copy
import hashlib
import hmac
import io
import signal
import subprocess
import sys
import threading
import time
from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import blocks, variants

import luffa
from luffa import Variant, _engines, backend, spec

SIZES = (224, 256, 384, 512)
NATIVE = backend.available()[:-1]
V1 = Variant(version=1)
needs_c = pytest.mark.skipif(not NATIVE, reason="needs the C build")


def pattern(length):
    return (np.arange(length) % 251).astype(np.uint8).tobytes()


def every_layout(bits, variant):
    return {(name, layout): h for name in NATIVE for layout, h in _engines.layouts(name, bits, variant).items()}


@pytest.mark.parametrize(
    ("bits", "variant", "message", "start"),
    [
        (224, Variant(), b"", "dbb8665871f4154d3e4396aefbba417cb7837dd683c332ba6be87e02"),
        (256, Variant(), b"abc", "f29311b87e9e40de7699be23fbeb5a47cb16ea4f5556d47ca40c12ad764a73bd"),
        (384, Variant(), b"abc", "9a7abb797a840e2d423c34c91f559f6809bdb2916fb2e9effec2fa0a7a69881be9872480c635d20d"),
        (512, Variant(), b"abc", "f40245973e80d79d0f4b9b202ddd4505b81b8830501bea31612b5817aae387921dcefd808ca2c780"),
        (256, V1, b"", "d69dcfd468dc331d5159c5c40cd1877e9b8ea2a50e6a7245630286edb5924b2e"),
        (256, V1, b"a" * 32, "83ee1573b3e3f09230b3e5e89647fd3bebfc0525a0997cfbe5634b4f883726b0"),
        (512, V1, b"abc", "4c1faae4bda064ee9c50b6952eb95c3e1026c6840b9e498c2514eb9378377fe9ef2d6d1e17bc3953"),
    ],
)
def test_check_values(every_backend, bits, variant, message, start):
    h = getattr(luffa, f"luffa{bits}")(message, variant=variant)
    assert h.hexdigest().startswith(start)
    assert h.hexdigest() == h.digest().hex()
    assert (h.name, h.digest_size, h.block_size, len(h.digest())) == (f"luffa{bits}", bits // 8, 32, bits // 8)


@needs_c
@pytest.mark.parametrize("variant", [Variant(), V1, Variant(steps=64, first_step=2)], ids=str)
@pytest.mark.parametrize("bits", SIZES[1:])
def test_every_layout_at_the_block_boundaries(bits, variant):
    for length in (0, 1, 31, 32, 33, 64, 95) if variant.steps == 8 else (33,):
        expected = spec.digest(pattern(length), bits, variant=variant)
        for where, empty in every_layout(bits, variant).items():
            assert empty._extended(pattern(length)).digest() == expected, (where, length)


@needs_c
@settings(max_examples=60)
@given(variants(), st.sampled_from(SIZES), st.binary(max_size=100))
def test_every_layout_on_random_variants(variant, bits, message):
    expected = spec.digest(message, bits, variant=variant)
    for where, empty in every_layout(bits, variant).items():
        assert empty._extended(message).digest() == expected, where


@needs_c
@pytest.mark.parametrize("bits", SIZES[1:])
def test_long_updates_agree_with_short_ones(bits):
    message, pieces = pattern(2**17 + 77), luffa.new(bits)
    for at in range(0, len(message), 1000):
        pieces.update(message[at : at + 1000])
    for where, empty in every_layout(bits, Variant()).items():
        assert empty._extended(message[:5])._extended(message[5:]).digest() == pieces.digest(), where


@given(variants(4, word_bits=(32, 32, 1, 3, 8, 13)), st.sampled_from(SIZES), st.binary(max_size=70), st.data())
def test_any_bit_length_iv_and_cut(variant, bits, message, data):
    bit_length, cut = data.draw(st.integers(0, 8 * len(message))), data.draw(st.integers(0, len(message)))
    iv = data.draw(st.none() | st.tuples(*[blocks(variant.word_bits)] * spec.width(bits)))
    whole, part = (spec.digest(message, bits, length, variant, iv) for length in (None, bit_length))
    for name in backend.available():
        with backend.use(name):
            assert luffa.digest(message, bits, bit_length, variant, iv) == part
            h = luffa.new(bits, message[:cut], variant, iv)
            h.digest()
            h.update(message[cut:])
            assert (h.digest(), h.digest_size) == (whole, len(whole))


def test_copies_are_independent(every_backend):
    h = luffa.luffa256(b"a")
    for twin in (h.copy(), copy.copy(h), copy.deepcopy(h)):
        twin.update(b"bc")
        assert (h.digest(), twin.digest()) == (spec.digest(b"a"), spec.digest(b"abc"))


def test_hmac_and_file_digest(every_backend):
    inner, outer = (bytes(byte ^ pad for byte in b"key".ljust(32, b"\0")) for pad in (0x36, 0x5C))
    expected = spec.digest(outer + spec.digest(inner + b"text"))
    assert (
        hmac.new(b"key", b"text", luffa.luffa256).digest() == hmac.digest(b"key", b"text", luffa.luffa256) == expected
    )
    assert hashlib.file_digest(io.BytesIO(b"abc"), luffa.luffa384).digest() == spec.digest(b"abc", 384)


def test_any_contiguous_buffer(every_backend):
    for data in (bytearray(b"ab"), memoryview(b"ab"), array("I", [1, 2]), np.eye(2), np.zeros((0, 3))):
        assert luffa.digest(data, np.int64(256)) == spec.digest(memoryview(data).tobytes())


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"message": "abc"}, TypeError, "encoded"),
        ({"message": 5}, TypeError, "bytes-like"),
        ({"message": np.arange(8)[::2]}, ValueError, "contiguous"),
        ({"bits": 255}, ValueError, "224, 256, 384 or 512"),
        ({"bits": 256.0}, TypeError, "integer"),
        ({"bit_length": 25}, ValueError, "from 0 to 24"),
        ({"variant": 2}, TypeError, "Variant"),
        ({"iv": [[0] * 8] * 4}, ValueError, "3 blocks"),
        ({"iv": [[2**32] * 8] * 3}, ValueError, "IV block"),
    ],
)
def test_bad_input(every_backend, arguments, error, cause):
    with pytest.raises(error, match=cause):
        luffa.digest(**{"message": b"abc", **arguments})


@pytest.mark.parametrize(("name", "length"), [*((name, 50001) for name in NATIVE[:1]), ("numpy", 41)])
def test_threads_may_share_a_hash(name, length):
    with backend.use(name):
        shared = luffa.luffa256()

        def feed():
            for size in (length, 7) * 4:
                shared.update(b"x" * size)

        threads = [threading.Thread(target=feed) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert shared.digest() == luffa.digest(b"x" * 16 * (length + 7))


@pytest.mark.parametrize("name", backend.available()[-2:])
@pytest.mark.parametrize("threads", [None, 1, 2])
def test_an_interrupt_stops_hours_of_work_and_changes_nothing(name, threads):
    slow = Variant(steps=64, sbox=range(16))
    with backend.use(name):
        h, zeros = luffa.new(512, b"abc", slow), np.zeros((2, 2**29), np.uint8)
        before = h.digest()
        # The timer's thread gets to run only if the work releases the GIL.
        timer = threading.Timer(0.02, signal.raise_signal, [signal.SIGINT])
        previous, started = signal.signal(signal.SIGINT, signal.default_int_handler), time.process_time()
        try:
            with pytest.raises(KeyboardInterrupt):  # noqa: PT012
                timer.start()
                luffa.hash_many(zeros, 512, slow, threads) if threads else h.update(zeros)
        finally:
            signal.signal(signal.SIGINT, previous)
    assert time.process_time() - started < 20  # not a timing: finishing would take many minutes
    assert h.digest() == before


def test_import_is_light():
    code = "import sys, luffa; luffa.luffa256().digest(); print({'numpy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
