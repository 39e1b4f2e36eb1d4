"""How much a retraining job reads. Encoding is most of its time, so this is what bounds it."""

import hashlib
import random
from collections.abc import Iterable
from itertools import accumulate, takewhile
from typing import NamedTuple, Protocol, TypeVar

from training.data.live_data import LiveData
from training.data.sources import Source

# A text costs the encoder this much more than its length.
_OVERHEAD_CHARACTERS = 20


class Budget(NamedTuple):
    """In characters. A tweet has about 130."""

    # Encoded by the first job, and cached.
    train: int = 330_000
    validation: int = 150_000
    # The part of `train` that the second teacher learns from.
    teacher: int = 220_000
    # Labels and pooled posts, which every job encodes. The newest labels get up to half.
    live: int = 450_000


# Model-written posts alone are worth less time.
WITHOUT_REAL_DATA = Budget(train=60_000, validation=30_000)


class _HasText(Protocol):
    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=_HasText)


def first_within(items: Iterable[T], characters: int) -> list[T]:
    items = list(items)
    spent = accumulate(map(_cost, items))
    return items[: sum(1 for _ in takewhile(lambda total: total <= characters, spent))]


def of_source(source: Source, budget: Budget) -> Source:
    """The same examples in every job, so that only the first encodes them."""
    train, validation = (sorted(part, key=_rank) for part in (source.train, source.validation))
    return Source(first_within(train, budget.train), first_within(validation, budget.validation))


def of_stream(data: LiveData, budget: Budget, sampler: random.Random) -> LiveData:
    room = budget.live // 2 if data.posts else budget.live
    labels = first_within(reversed(data.labels), room)[::-1]
    shuffled = sampler.sample(data.posts, len(data.posts))
    return LiveData(first_within(shuffled, budget.live - sum(map(_cost, labels))), labels)


def _cost(item: _HasText) -> int:
    return len(item.text) + _OVERHEAD_CHARACTERS


def _rank(item: _HasText) -> bytes:
    return hashlib.blake2b(item.text.encode(), digest_size=8).digest()
