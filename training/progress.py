"""Progress on standard error: bars on a terminal, and one line a stage elsewhere."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")
_console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def say(message: str) -> None:
    _console.print(message)


def track(steps: Iterable[T], description: str) -> Iterator[T]:
    if not _console.is_terminal:
        say(f"{description}...")
    with Progress(console=_console, transient=True, disable=not _console.is_terminal) as progress:
        yield from progress.track(steps, description=description)
