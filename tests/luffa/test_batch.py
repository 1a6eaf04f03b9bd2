import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import variants

import luffa
from luffa import Variant, backend, spec

COUNTS = st.sampled_from([1, 2, 7, 8, 9, 16, 17, 33, 70])
WORD_BITS = (32, 32, 32, 2, 7)


def random(shape, dtype=np.uint8, top=255):
    return np.random.default_rng(shape).integers(0, top, shape, dtype, endpoint=True)


def check_on_every_backend(messages, bits, variant, iv=None):
    results = []
    for name in backend.available():
        with backend.use(name):
            results.append(luffa.hash_many(messages, bits, variant, iv=iv))
        assert np.array_equal(results[-1], results[0]), name
    assert results[0][-1].tobytes() == spec.digest(messages[-1].tobytes(), bits, None, variant, iv)


@given(variants(4, WORD_BITS), st.sampled_from([224, 256, 384, 512]), COUNTS, st.integers(0, 70))
def test_hash_many_on_random_variants(variant, bits, count, length):
    check_on_every_backend(random((count, length)), bits, variant)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("bits", "length"), [(224, 0), (256, 31), (256, 32), (384, 65), (512, 64), (512, 1)])
def test_hash_many_on_the_real_functions(version, bits, length):
    check_on_every_backend(random((70, length)), bits, Variant(version))


def test_hash_many_from_another_iv():
    check_on_every_backend(random((40, 5)), 384, Variant(steps=2), random((4, 8)).tolist())


@given(variants(word_bits=WORD_BITS), st.integers(0, 4), COUNTS)
def test_permute_on_random_variants(variant, j, count):
    states = random((count, 8), np.uint32, variant.word_mask)
    expected = np.stack(spec.permute(list(states.T), j, variant), axis=1)
    assert expected[-1].tolist() == list(spec.permute(states[-1].tolist(), j, variant))
    for name in backend.available():
        with backend.use(name):
            assert np.array_equal(luffa.permute(states, j, variant), expected), name
            assert np.array_equal(luffa.permute(expected, j, variant, inverse=True), states), name


@pytest.mark.skipif(backend.current() == "numpy", reason="needs the C build")
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_any_thread_count(threads):
    for messages in (random((20011, 40)), random((3, 300001)), random((41, 70001))):
        digests = luffa.hash_many(messages, threads=threads)
        assert digests.tobytes() == b"".join(map(luffa.digest, messages))
    states = random((120001, 8), np.uint32)
    assert np.array_equal(luffa.permute(states, threads=threads).T, spec.permute(list(states.T)))


def test_any_memory_order_and_lists(every_backend):
    messages, states = random((6, 40))[::2, ::-2], random((8, 5), np.uint32).T
    expected = [list(spec.digest(row.tobytes())) for row in messages]
    for form in (messages, messages.tolist(), [row.tobytes() for row in messages]):
        assert luffa.hash_many(form).tolist() == expected
    expected = [list(spec.permute(row)) for row in states.tolist()]
    for form in (states, states.tolist(), states.astype(">u4")):
        assert luffa.permute(form).tolist() == expected


def test_empty_batches(every_backend):
    assert luffa.hash_many(np.empty((0, 9), np.uint8)).shape == luffa.hash_many([]).shape == (0, 32)
    assert luffa.permute(np.empty((0, 8), np.uint32)).shape == (0, 8)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: luffa.hash_many(np.zeros((2, 3))), TypeError, "uint8"),
        (lambda: luffa.hash_many(np.zeros(3, np.uint8)), ValueError, "shape"),
        (lambda: luffa.hash_many(b"abc"), TypeError, "uint8"),
        (lambda: luffa.hash_many(["abc"]), TypeError, "uint8"),
        (lambda: luffa.hash_many([b"a", b"bc"]), ValueError, "equally long"),
        (lambda: luffa.hash_many([[1], [2, 3]]), ValueError, "differ in length"),
        (lambda: luffa.hash_many([[256]]), ValueError, "0 to 255"),
        (lambda: luffa.hash_many([b"a"], threads=0), ValueError, "threads"),
        (lambda: luffa.permute(np.zeros((2, 8), np.int64)), TypeError, "uint32"),
        (lambda: luffa.permute([[0] * 7]), ValueError, "shape"),
        (lambda: luffa.permute([[-1] * 8]), ValueError, "from 0 to"),
        (lambda: luffa.permute([[0] * 8], j=5), ValueError, "j must"),
        (lambda: luffa.permute([[0] * 8], inverse="no"), TypeError, "inverse"),
        (lambda: luffa.permute([[16] * 8], variant=Variant(word_bits=4)), ValueError, "4 bits"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
