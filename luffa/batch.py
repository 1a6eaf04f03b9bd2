"""Many messages or blocks at once, on every lane and every core."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from luffa import _engines, backend, spec
from luffa._checks import flag, integer
from luffa._packing import pack
from luffa.hashing import _IV, _start
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["hash_many", "permute"]

_Work = Callable[[slice, bytearray], None]

_SHARD_STEPS = 1 << 19  # steps on one block: about a millisecond in C
_NUMPY_ROWS = 1 << 13  # keeps the reference's temporaries in the cache
_WIDEST_GROUP = 32  # a multiple of what any kernel takes at once


def _in_shards(work: _Work, rows: int, steps_per_row: int, threads: int) -> None:
    """Cover the rows with short shards, which this thread and a pool take in turn until `stop` is set."""
    size = max(_SHARD_STEPS // steps_per_row // _WIDEST_GROUP, 1) * _WIDEST_GROUP
    if rows * steps_per_row > _SHARD_STEPS:  # a few long messages should still reach every thread
        size = min(size, -(-rows // threads))
    stop, starts = bytearray(1), range(0, rows, size)
    waiting = iter(starts)

    def drain() -> None:
        while not stop[0] and (start := next(waiting, None)) is not None:
            work(slice(start, start + size), stop)

    if (others := min(threads, len(starts)) - 1) < 1:
        return drain()
    with ThreadPoolExecutor(others) as pool:
        try:
            futures = [pool.submit(drain) for _ in range(others)]
            drain()
            for future in futures:
                future.result()
        finally:
            stop[0] = 1
    return None


def _matrix(name: str, values: Any, dtype: type[np.unsignedinteger[Any]], shape: str) -> NDArray[Any]:
    """Return `values` as a 2-D array. An array must have the right type already; lists need only fit it."""
    if not isinstance(values, np.ndarray):
        try:
            array = np.array(values)
        except ValueError:
            raise ValueError(f"{name} must have shape {shape}, but its rows differ in length") from None
        if array.size and array.dtype.kind not in "iu":
            raise TypeError(f"{name} must be a {dtype.__name__} array of shape {shape}, not {type(values).__name__}")
        if ((values := array.astype(dtype)) != array).any():
            raise ValueError(f"{name} must hold values from 0 to {np.iinfo(dtype).max}")
    if values.dtype.newbyteorder("=") != dtype:
        raise TypeError(f"{name} must be a {dtype.__name__} array, not {values.dtype}")
    if values.ndim != 2:
        raise ValueError(f"{name} must have shape {shape}, not {values.shape}")
    return np.asarray(values)


def hash_many(
    messages: ArrayLike | Sequence[bytes],
    bits: int = 256,
    variant: Variant = LUFFA,
    threads: int | None = None,
    iv: _IV = None,
) -> NDArray[np.uint8]:
    """Hash each row of a uint8 array of shape (n, length), or each of a list of equally long byte strings.

    The result has shape (n, bits // 8), and is the same for any number of threads (by default, one for each core).

    >>> hash_many([b"abc", b"abd"])[0].tobytes().hex()[:16]
    'f29311b87e9e40de'
    """
    start, threads = _start(bits, variant, iv), backend.thread_count(threads)
    if isinstance(messages, list | tuple) and all(isinstance(message, bytes | bytearray) for message in messages):
        if len(lengths := set(map(len, messages))) > 1:
            raise ValueError(f"messages must be equally long, not from {min(lengths)} to {max(lengths)} bytes")
        messages = np.frombuffer(b"".join(messages), np.uint8).reshape(len(messages), max(lengths, default=0))
    rows = _matrix("messages", messages, np.uint8, "(n, length)")
    digests = np.empty((len(rows), start.digest_size), np.uint8)
    if isinstance(start, _engines.ReferenceHasher):
        for first in range(0, len(rows), _NUMPY_ROWS):
            shard = slice(first, first + _NUMPY_ROWS)
            digests[shard] = _hash_with_numpy(rows[shard], int(bits), variant, spec.initial_state(bits, variant, iv))
        return digests

    def work(shard: slice, stop: bytearray) -> None:
        start._hash_each(np.ascontiguousarray(rows[shard]), digests[shard], stop)

    _in_shards(work, len(rows), (rows.shape[1] // 32 + 3) * spec.width(bits) * variant.steps, threads)
    return digests


def _hash_with_numpy(rows: NDArray[np.uint8], bits: int, variant: Variant, iv: spec.State) -> NDArray[np.uint8]:
    n, length = variant.word_bits, rows.shape[1]  # a block of eight n-bit words is n bytes
    places = np.arange(n - 1, -1, -1, dtype=np.uint32)

    def block_of(data: NDArray[np.uint8]) -> spec.Block:
        return tuple((np.unpackbits(data, axis=1).reshape(-1, 8, n) << places).sum(axis=2, dtype=np.uint32).T.copy())

    state: spec.State = tuple(tuple(np.full(len(rows), word, np.uint32) for word in block) for block in iv)
    for at in range(0, length - n + 1, n):
        state = spec.round_function(state, block_of(rows[:, at : at + n]), variant)
    last = np.zeros((len(rows), n), np.uint8)
    last[:, : length % n], last[:, length % n] = rows[:, length - length % n :], 0x80
    finishing = _engines.after_first_block(variant) if length >= n else variant
    words = np.stack(spec.hash_blocks([block_of(last)], bits, finishing, state), axis=1)
    return np.packbits((words[:, :, None] >> places & 1).astype(np.uint8).reshape(len(rows), -1), axis=1)


def permute(
    states: ArrayLike, j: int = 0, variant: Variant = LUFFA, inverse: bool = False, threads: int | None = None
) -> NDArray[np.uint32]:
    """Apply Q_j, or its inverse, to each row of a uint32 array of shape (n, 8), and return a new array.

    >>> permute(permute([range(8)], j=2), j=2, inverse=True)
    array([[0, 1, 2, 3, 4, 5, 6, 7]], dtype=uint32)
    """
    j, inverse, threads = integer("j", j, 0, 4), flag("inverse", inverse), backend.thread_count(threads)
    as_variant(variant)
    blocks = _matrix("states", states, np.uint32, "(n, 8)")
    if blocks.shape[1] != 8:
        raise ValueError(f"states must have shape (n, 8), not {blocks.shape}")
    if variant.word_bits < 32 and blocks.max(initial=0) > variant.word_mask:
        raise ValueError(f"states must hold words of {variant.word_bits} bits")
    result, name = np.empty(blocks.shape, np.uint32), backend.current()
    if not _engines.is_native(name, variant):
        reference = spec.permute_inverse if inverse else spec.permute
        for first in range(0, len(blocks), _NUMPY_ROWS):
            words = np.ascontiguousarray(blocks[first : first + _NUMPY_ROWS].T, np.uint32)
            result[first : first + _NUMPY_ROWS] = np.stack(reference(list(words), j, variant), axis=1)
        return result

    from luffa._native import hashing

    packed = pack(variant)

    def work(shard: slice, stop: bytearray) -> None:
        result[shard] = blocks[shard]
        hashing.permute(name, packed, j, inverse, result[shard])

    _in_shards(work, len(blocks), variant.steps + 2, threads)
    return result
