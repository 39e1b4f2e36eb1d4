"""How well the places that were found agree with those that were marked."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel, Json, ValidationError

from model.details.records import Location
from model.errors import TanpriError
from model.text import words
from training.data.examples import Marks
from training.data.public.real_tweets import marks_of

_Spans = list[tuple[int, int, str]]


class _Spanned(BaseModel):
    # A table's cell holds them as JSON.
    spans: Json[_Spans] | _Spans | None = None


def marks_in(record: bytes, text: str) -> Marks | None:
    """The places in a record's "spans", if it has that field."""
    if b'"spans"' not in record:
        return None
    try:
        spans = _Spanned.model_validate_json(record).spans
    except ValidationError:
        raise TanpriError('"spans" must be a list of [start, end, kind]') from None
    if any(not 0 <= start < end <= len(text) for start, end, _ in spans or ()):
        raise TanpriError('one of the "spans" lies outside the text: count in code points')
    return None if spans is None else marks_of(spans)


class PlaceScore:
    """Counts words, hashtags aside, so that a span with another end is partly right."""

    def __init__(self) -> None:
        self._words: Counter[tuple[bool, bool]] = Counter()

    def add(self, text: str, marks: Marks, found: Sequence[Location]) -> None:
        for word in words.read(text).words:
            if not word.in_hashtag:
                span = marks.span_at(word)
                is_found = any(place.start <= word.start < place.end for place in found)
                self._words[bool(span and span.place), is_found] += 1

    def figures(self) -> dict[str, float]:
        """Empty if no place was marked."""
        right = self._words[True, True]
        marked, found = right + self._words[True, False], right + self._words[False, True]
        if not marked:
            return {}
        return {
            "place_words": marked,
            "precision": round(right / max(found, 1), 4),
            "recall": round(right / marked, 4),
            "f1": round(2 * right / (marked + found), 4),
        }
