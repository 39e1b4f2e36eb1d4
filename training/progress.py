"""Progress on standard error: bars on a terminal, and one line a stage elsewhere."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")
_console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


_listener: Callable[[str], object] | None = None
_copies: list[Callable[[str], object]] = []


def send_to(listener: Callable[[str], object]) -> None:
    """A service logs its stages, and draws no bars."""
    global _listener
    _listener = listener


@contextmanager
def copied_to(listener: Callable[[str], object]) -> Iterator[None]:
    """Tells `listener` of each step, as well."""
    _copies.append(listener)
    try:
        yield
    finally:
        _copies.remove(listener)


def say(message: str) -> None:
    (_listener or _console.print)(message)


def track(steps: Iterable[T], description: str) -> Iterator[T]:
    total = f" of {len(steps)}" if isinstance(steps, Sized) else ""
    draws_bars = _console.is_terminal and not _listener
    if not draws_bars:
        say(f"{description}...")
    with Progress(console=_console, transient=True, disable=not draws_bars) as progress:
        for number, step in enumerate(progress.track(steps, description=description), 1):
            for listener in _copies:
                listener(f"{description}, step {number}{total}")
            yield step
