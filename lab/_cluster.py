"""Dask behind the interface of `concurrent.futures`."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from typing import Any

from luffa.lab.extras import require

_CONNECT_SECONDS = 10


@contextmanager
def connect(scheduler: Any) -> Iterator[tuple[Callable[..., Future[Any]], int]]:
    """Yield `submit` and the number of worker threads, given an address or a Client. The caller's Client stays open."""
    distributed = require("distributed", "cluster")
    with ExitStack() as stack:
        if isinstance(scheduler, str):
            client = stack.enter_context(distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False))
        elif isinstance(scheduler, distributed.Client):
            client = scheduler
        else:
            raise TypeError(f"scheduler must be an address or a distributed.Client, not {type(scheduler).__name__}")
        yield client.get_executor(pure=False).submit, max(1, sum(client.nthreads().values()))
