"""What stands behind a hash object: the fastest C layout for this processor, or the reference."""

import threading
import time
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from luffa import spec
from luffa._packing import pack
from luffa.variant import LUFFA, Variant

if TYPE_CHECKING:
    from luffa._native.hashing import Hasher

Engine: TypeAlias = "Hasher | ReferenceHasher"

_TRIAL = bytes(1024)


def as_bytes(data: Any) -> memoryview:
    """Return a flat view of a bytes-like object, refusing what hashlib refuses."""
    if isinstance(data, str):
        raise TypeError("text must be encoded before it is hashed")
    try:
        view = memoryview(data)
    except TypeError:
        raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}") from None
    if not view.c_contiguous:
        raise ValueError("the buffer is not C-contiguous")
    return view.cast("B") if view.nbytes else memoryview(b"")


class ReferenceHasher:
    """The same interface as the C hasher, on `spec`. It serves small words, and installs without a compiler."""

    def __init__(self, bits: int, variant: Variant, iv: spec.State) -> None:
        self.name = f"luffa{bits}"
        self.block_size = variant.word_bits  # eight words of that many bits
        self.digest_size = (bits // 32 * variant.word_bits + 7) // 8
        self._bits, self._variant = bits, variant
        # State, unabsorbed bytes, whether a block came before: replaced together, so that readers need no lock.
        self._stream = iv, b"", False
        self._lock = threading.RLock()

    def update(self, data: Any, /) -> None:
        view, size = as_bytes(data), self.block_size
        with self._lock:
            state, pending, multi_block = self._stream
            for start in range(0, len(view), size):
                pending += view[start : start + size]
                if len(pending) >= size:
                    block = spec.pad(pending[:size], None, self._variant)[0]
                    state, pending, multi_block = spec.round_function(state, block, self._variant), pending[size:], True
            self._stream = state, pending, multi_block

    def digest(self) -> bytes:
        return self._digest_with(0x80)

    def hexdigest(self) -> str:
        return self.digest().hex()

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _lock=threading.RLock())
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def _extended(self, data: Any, /) -> Self:
        longer = self.copy()
        longer.update(data)
        return longer

    def _digest_with(self, last_byte: int, /) -> bytes:
        state, pending, multi_block = self._stream
        bit_length = 8 * len(pending) + 8 - (last_byte & -last_byte).bit_length()
        blocks = spec.pad(pending + bytes([last_byte]), bit_length, self._variant)
        variant = after_first_block(self._variant) if multi_block else self._variant
        return spec.to_bytes(spec.hash_blocks(blocks, self._bits, variant, state), variant)


@lru_cache
def after_first_block(variant: Variant) -> Variant:
    """Return the variant that finishes a message of which some blocks are already absorbed."""
    return variant.replace(blank_round="always") if variant.blank_round == "multi-block" else variant


def is_native(backend: str, variant: Variant) -> bool:
    """Return whether the C kernels serve this back end and variant."""
    return backend != "numpy" and variant.word_bits == 32


def layouts(backend: str, bits: int, variant: Variant = LUFFA) -> dict[str, "Hasher"]:
    """Return an empty hash in each layout of a C back end that serves the variant."""
    from luffa._native import hashing

    found, iv = {}, _iv_bytes(spec.initial_state(bits))
    for layout in hashing.layouts(backend):
        with suppress(NotImplementedError):
            found[layout] = hashing.Hasher(backend, layout, pack(variant), bits, iv)
    return found


def _iv_bytes(iv: spec.State) -> bytes:
    return b"".join(map(spec.to_bytes, iv))


@lru_cache(maxsize=256)
def empty(backend: str, bits: int, variant: Variant = LUFFA) -> Engine:
    """Return a shared hash of the empty message, for copying only.

    Which layout is fastest depends on more than the instruction set, so they race once, for some 50 µs.
    """
    if not is_native(backend, variant):
        return ReferenceHasher(bits, variant, spec.initial_state(bits, variant))
    times = []
    for hasher in [*layouts(backend, bits, variant).values()] * 6:
        started = time.perf_counter_ns()
        hasher._extended(_TRIAL)
        times.append((time.perf_counter_ns() - started, hasher))
    return min(times, key=lambda entry: entry[0])[1]


def with_iv(backend: str, bits: int, variant: Variant, iv: spec.State) -> Engine:
    """Return an empty hash that starts from a checked IV."""
    usual = empty(backend, bits, variant)
    if isinstance(usual, ReferenceHasher):
        return ReferenceHasher(bits, variant, iv)
    return type(usual)(backend, usual._layout, pack(variant), bits, _iv_bytes(iv))
