"""Progress on standard error: a bar in a terminal or a notebook, a line now and then in a log. Quick work is silent."""

import html
import math
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from typing import TypeVar

__all__ = ["duration", "notify", "progress", "track"]

T = TypeVar("T")
_Show = Callable[[float | None, str], None]

_SILENT_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 10.0


def duration(seconds: float) -> str:
    """Write a time in the unit that suits it.

    >>> duration(4.26), duration(754), duration(1e6)
    ('4.3 s', '13 min', '12 days')
    """
    for unit, size in (("years", 31557600), ("days", 86400), ("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= 1.5 * size or size == 1:
            amount = float(seconds) / size
            text = f"{amount:.0f} {unit}" if 10 <= amount < 1e5 else f"{amount:.2g} {unit}"
            break
    return text


def notify(message: str) -> None:
    """Tell the user something on standard error, apart from the results."""
    print(message, file=sys.stderr, flush=True)


def _notebook(stack: ExitStack) -> _Show:
    from IPython.display import display

    handle = display({"text/html": ""}, raw=True, display_id=True)
    stack.callback(handle.update, {"text/html": ""}, raw=True)

    def show(share: float | None, text: str) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        handle.update({"text/html": f"<progress{value}></progress> {html.escape(text)}"}, raw=True)

    return show


def _terminal(stack: ExitStack) -> _Show:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False))
    task = bar.add_task("", total=None)
    return lambda share, text: bar.update(task, description=text, completed=share, total=None if share is None else 1)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of work done. Work of over a minute announces its estimate at once.

    >>> with progress("counting", total=3) as advance:
    ...     for _ in range(3):
    ...         advance(1)
    """
    in_notebook = "ipykernel" in sys.modules
    live = in_notebook or sys.stderr.isatty()
    started = time.monotonic()
    due, done, announced = started + _SILENT_SECONDS, 0.0, False
    if threading.current_thread() is not threading.main_thread():  # a shard: its job already shows progress
        due = math.inf
    show: _Show | None = None

    def advance(amount: float) -> None:
        nonlocal due, done, announced, show
        done += amount
        if (now := time.monotonic()) < due:
            return
        elapsed = now - started
        share = min(done / total, 1) if total and done else None
        left = elapsed * (1 - share) / share if share else 0
        if left > 60 and not announced:
            announced = True
            notify(f"{description}: expected to take about {duration(elapsed + left)}")
        text = f"{description}: " + (f"{share:.0%}, about {duration(left)} left" if share else duration(elapsed))
        due = now + (_REDRAW_SECONDS if live else _LOG_SECONDS)
        if live:
            show = show or (_notebook if in_notebook else _terminal)(stack)
            show(share, text)
        elif elapsed >= _LOG_SECONDS:
            notify(text)

    with ExitStack() as stack:
        yield advance


def track(items: Iterable[T], description: str) -> Iterator[T]:
    """Iterate with progress.

    >>> sum(track(range(4), "adding"))
    6
    """
    with progress(description, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)
