"""Progress on standard error: bars on a terminal, and one line a stage elsewhere."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")
_console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


_listener: Callable[[str], object] | None = None


def send_to(listener: Callable[[str], object]) -> None:
    """A service logs its stages, and draws no bars."""
    global _listener
    _listener = listener


def say(message: str) -> None:
    (_listener or _console.print)(message)


def track(steps: Iterable[T], description: str) -> Iterator[T]:
    draws_bars = _console.is_terminal and not _listener
    if not draws_bars:
        say(f"{description}...")
    with Progress(console=_console, transient=True, disable=not draws_bars) as progress:
        yield from progress.track(steps, description=description)
