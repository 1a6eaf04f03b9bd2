"""The rivals behind hashlib's protocol, and the choice of implementation."""

import copy
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Self

from luffa import backend
from luffa._checks import integer
from luffa.evaluation.rivals._algorithms import ALGORITHMS, Algorithm

_CHUNK = 1 << 22  # Ctrl-C is seen between calls of a kernel


def _algorithm(name: str) -> Algorithm:
    if not isinstance(name, str) or name not in ALGORITHMS:
        raise ValueError(f"unknown algorithm {name!r}: choose from {', '.join(ALGORITHMS)}")
    return ALGORITHMS[name]


def implementations(name: str) -> tuple[str, ...]:
    """Return the implementations of a rival that run here, the default first.

    Fugue has "aesni", "shuffle" (Çalık's, on SSSE3) and "portable" (table-based C); the others have "portable".

    >>> implementations("bmw256")[-1]
    'reference'
    """
    family = _algorithm(name).family
    if backend.available() == ("numpy",):
        return ("reference",)
    from luffa._native import rivals

    return (*rivals.implementations(family), "reference")


def _choose(name: str, implementation: str | None) -> str:
    choices = implementations(name)
    if implementation is None:
        return {"numpy": "reference", "portable": "portable"}.get(backend.current(), choices[0])
    if implementation not in choices:
        raise ValueError(f"{name} has no implementation {implementation!r} here: choose from {', '.join(choices)}")
    return implementation


@cache
def _kernel(algorithm: Algorithm, implementation: str) -> Callable[[bytes, bytes | memoryview, bool], bytes]:
    if implementation == "reference":
        return algorithm._advance
    from luffa._native import rivals

    return partial(rivals.advance, algorithm.family, implementation, algorithm.bits, algorithm._tables(implementation))


def _bytes_of(data: Any) -> memoryview:
    try:
        view = memoryview(data)
    except TypeError:
        raise TypeError(f"the message must be bytes, not {type(data).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


class Hash:
    """A running hash with the attributes and methods of hashlib's objects, and `implementation`. `new` makes one."""

    def __init__(self, name: str, implementation: str | None = None) -> None:
        self._algorithm = algorithm = _algorithm(name)
        self.name, self.digest_size, self.block_size = name, algorithm.digest_size, algorithm.block_size
        self.implementation = _choose(name, implementation)
        self._advance = _kernel(algorithm, self.implementation)
        # The state, the bytes short of a block and the length, replaced together so that readers need no lock.
        self._progress = algorithm._start(), b"", 0
        self._updating = threading.Lock()

    def update(self, data: Any) -> None:
        """Append bytes to the message."""
        view = _bytes_of(data)
        with self._updating:
            state, pending, length = self._progress
            length += len(view)
            if pending and len(view) >= (missing := self.block_size - len(pending)):
                state, pending, view = self._advance(state, pending + view[:missing], False), b"", view[missing:]
            while whole := min(len(view), _CHUNK) // self.block_size * self.block_size:
                state, view = self._advance(state, view[:whole], False), view[whole:]
            self._progress = state, pending + view, length

    def digest(self) -> bytes:
        """Return the digest of the message so far."""
        state, pending, length = self._progress
        return self._algorithm._output(self._advance(state, pending + self._algorithm.padding(length), True))

    def hexdigest(self) -> str:
        """Return `digest` in lower-case hex."""
        return self.digest().hex()

    def copy(self) -> Self:
        """Return an independent hash of the same message."""
        twin = copy.copy(self)
        twin._updating = threading.Lock()
        return twin


def new(name: str, data: Any = b"", implementation: str | None = None) -> Hash:
    """Start a hash. The implementation is by default the first that Luffa's back end allows.

    >>> new("fugue256", b"\\xcc").hexdigest()[:16]
    'b894eb2df58162f6'
    """
    running = Hash(name, implementation)
    running.update(data)
    return running


def digest(name: str, message: Any, bit_length: int | None = None, implementation: str | None = None) -> bytes:
    """Hash a message, or its first `bit_length` bits, which must be whole bytes.

    >>> digest("keccak256", b"\\xcc", bit_length=0).hex()[:16]
    'ceddacf81dfbd0f4'
    """
    title, view = _algorithm(name).title, _bytes_of(message)
    if bit_length is not None:
        length, spare = divmod(integer("bit_length", bit_length, 0, 8 * len(view)), 8)
        if spare:
            raise ValueError(f"{title} hashes whole bytes only: the bit length {bit_length} is not a multiple of 8")
        view = view[:length]
    return new(name, view, implementation).digest()
