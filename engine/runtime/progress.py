"""Long jobs report here between short chunks of work; whoever watches may stop them."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Gets what is being done and how much of it. With no words, it is only asked whether to stop.
Watcher = Callable[[str, float], None]


class Cancelled(Exception):
    """Raised by a watcher to end the job."""


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(doing: str, fraction: float) -> None:
    if watcher := _watcher.get():
        watcher(doing, fraction)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def stage(doing: str, index: int, count: int) -> Iterator[None]:
    """Report the work inside as one of `count` equal parts of a larger job."""
    report(doing, index / count)
    outer = _watcher.get()
    with watched_by(outer and (lambda said, fraction: outer(said and doing, (index + fraction) / count))):
        yield


@contextmanager
def watched_quietly() -> Iterator[None]:
    """For one of several parts that run together: it can be stopped, but its own progress means nothing."""
    outer = _watcher.get()
    with watched_by(outer and (lambda _doing, _fraction: outer("", math.nan))):
        yield
