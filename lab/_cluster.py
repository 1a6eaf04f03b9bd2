"""Dask behind the interface of `concurrent.futures`."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from typing import Any

from luffa.lab.extras import require
from luffa.lab.progress import notify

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
        if not (threads := sum(client.nthreads().values())):
            notify("the Dask scheduler has no workers yet: waiting for one")
        try:
            yield client.get_executor(pure=False).submit, max(1, threads)
        except distributed.KilledWorker:
            raise ConnectionError("Dask gave up on a shard after several workers died running it") from None
        except Exception as error:
            if isinstance(error, CancelledError) or client.status != "running":
                raise ConnectionError("the Dask scheduler went away, or cancelled the job") from None
            raise
