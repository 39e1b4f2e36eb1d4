"""A labelled text, and the rule for when two texts count as the same."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from model.details.records import PLACE_KINDS, SIGNS, PlaceKind
from model.text import words

_PLACE_OF: dict[str, PlaceKind] = {
    **{kind: kind for kind in PLACE_KINDS},
    **dict.fromkeys(("flat", "floor", "house", "building", "street"), "address"),
    **dict.fromkeys(("neighbourhood", "town", "region"), "area"),
}


class Span(NamedTuple):
    start: int
    end: int
    # The names of its marks, joined by "+". marked_posts/README.md lists them.
    kind: str

    @property
    def names(self) -> list[str]:
        return self.kind.split("+")

    @property
    def place(self) -> PlaceKind | None:
        return next((_PLACE_OF[name] for name in self.names if name in _PLACE_OF), None)

    @property
    def is_telling(self) -> bool:
        """Whether it names a danger or a need."""
        return any(name == "need" or name in SIGNS for name in self.names)


class Marks(NamedTuple):
    spans: tuple[Span, ...]
    # Whether its labellers left people, needs and signs unmarked.
    only_places: bool

    def span_at(self, word: words.Word) -> Span | None:
        """The first that covers part of the word, which may have an ending, or half a hashtag."""
        least = (word.end - word.start) / 2 if word.in_hashtag else 1
        overlaps = ((min(s.end, word.end) - max(s.start, word.start), s) for s in self.spans)
        return next((span for overlap, span in overlaps if overlap >= least), None)


@dataclass(frozen=True)
class Example:
    text: str
    is_request: bool
    origin: str
    lang: str | None = None
    # None where nobody recorded the needs, which differs from needing nothing.
    needs: frozenset[str] | None = None
    weight: float = 1.0
    # A score to imitate in training, in the place of 0 or 1.
    target: float | None = None
    marks: Marks | None = None
    # Whether it says that people no longer need help. None where nobody recorded that.
    is_safe: bool | None = None
    # Which of its words, by number, should draw the attention.
    telling: tuple[int, ...] = ()


def balanced_weights(examples: Sequence[Example]) -> list[float]:
    """Each example's weight, scaled so that both classes count alike and the mean is 1."""
    totals: dict[bool, float] = defaultdict(float)
    for example in examples:
        totals[example.is_request] += example.weight
    scale = len(examples) / max(len(totals), 1)
    return [scale * example.weight / totals[example.is_request] for example in examples]


def text_key(text: str) -> str:
    """Equal for copies that differ in case, punctuation, links, mentions or "RT"."""
    # Stored digests and the held-out splits rest on it, so it never follows a newer reading.
    return regex.sub(r"[^\p{L}\p{M}\p{N}]+", "", words.read(text, version=1).text).casefold()


def is_held_out(text: str) -> bool:
    """True of one text in five. A text and its copies fall on the same side, every time."""
    return hashlib.sha256(text_key(text).encode()).digest()[0] % 5 == 0


def distinct(texts: Iterable[str]) -> list[str]:
    """The first text with each key, without those that have no words."""
    firsts: dict[str, str] = {}
    for text in texts:
        firsts.setdefault(text_key(text), text)
    return [text for key, text in firsts.items() if key]
