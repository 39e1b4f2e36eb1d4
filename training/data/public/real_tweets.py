"""Real crisis tweets in JSON Lines. docs/training.md gives each set's source and terms."""

import hashlib
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from training.data.examples import Example, Marks, Span, text_key
from training.data.public.crisislex import PLEA
from training.data.public.tables import find_files, read_json_lines
from training.data.public.tweets import Split

IDRISI_FILES = "places-??.jsonl"
ECUADOR_FILE = "ecuador.jsonl"
CHATTER_FILE = "chatter.jsonl"
_MEASURING_FILES = ("trec-is.jsonl", "nepal-needs.jsonl", "harvey-addresses.jsonl")
# Nothing is trained on these. Two of them are also HumAID's training files.
HELD_OUT_EVENTS = (
    "hurricane_harvey_2017",
    "kerala_floods_2018",
    "kaikoura_earthquake_2016",
    "cyclone_idai_2019",
    "midwestern_us_floods_2019",
)
_ARABIC_NON_REQUESTS = ("caution_advice_and_crisis_updates", "infrastructure_and_utilities_damage")
_MAY_HOLD_REQUESTS = ("donation_", "missing_")
_ADDRESSES = (
    "Road/street",
    "ST",
    "STREET",
    "ADDRESS",
    "INTERSECTION",
    "HIGHWAY",
    "ROAD_SEGMENT",
    "EXIT",
)
_LANDMARKS = ("POI", "HUMAN_MADE", "NATURAL", "ORGANISATION")
_SAMPLE: dict[str | None, int] = {"en": 2500, "ar": 1200, "es": 1500}
_CHATTER_SAMPLE = 4000


def idrisi(folder: Path) -> list[Example]:
    """A sample of the tweets that are no requests, with their places."""
    rows = [row for path in find_files(folder, IDRISI_FILES) for row in read_json_lines(path)]
    return _sample(
        Example(row["text"], False, "idrisi", row["lang"], marks=marks_of(row["spans"]))
        for row in rows
        if row["event"] not in HELD_OUT_EVENTS
        and row.get("category", _ARABIC_NON_REQUESTS[0]) in _ARABIC_NON_REQUESTS
    )


def ecuador(folder: Path) -> list[Example]:
    """A sample of the tweets that are no requests."""
    return _sample(
        Example(row["text"], False, "ecuador", "es")
        for row in _rows(folder, ECUADOR_FILE)
        if not row["category"].startswith(_MAY_HOLD_REQUESTS)
    )


def chatter(folder: Path) -> list[Example]:
    """A sample of everyday posts, which come from no disaster."""
    others = [Example(r["text"], False, "chatter", r["lang"]) for r in _rows(folder, CHATTER_FILE)]
    return random.Random(0).sample(others, min(len(others), _CHATTER_SAMPLE))


def keys_that_measure(folder: Path) -> set[str]:
    """Some of these tweets are in the training sets too."""
    paths = [path for name in _MEASURING_FILES for path in folder.rglob(name)]
    return {text_key(row["text"]) for path in paths for row in read_json_lines(path)}


def harvey_addresses(folder: Path) -> list[Example]:
    """In the file's order. They have no request label, and all count as other."""
    return [
        Example(row["text"], False, "harvey", "en", marks=marks_of(row["spans"]))
        for row in _rows(folder, "harvey-addresses.jsonl")
    ]


def nepal(folder: Path, split: Split) -> list[Example]:
    return _labelled(_rows(folder, "nepal-needs.jsonl"), "nepal", split)


def trec(folder: Path, split: Split) -> list[Example]:
    return _labelled(_rows(folder, "trec-is.jsonl"), "trec-is", split)


def trec_priorities(folder: Path) -> dict[str, str]:
    """By text."""
    return {row["text"]: row["priority"] for row in _rows(folder, "trec-is.jsonl")}


def half_of(text: str) -> Split:
    """A text and its copies fall in the same half."""
    return "test" if hashlib.sha256(text_key(text).encode()).digest()[1] % 2 else "validation"


def marks_of(spans: Iterable[tuple[int, int, str]]) -> Marks:
    """Gives each set's own types of place the nearest of our three kinds."""

    def kind(name: str) -> str:
        if name in _ADDRESSES or name == "address":
            return "address"
        return "landmark" if name.endswith(_LANDMARKS) or name == "landmark" else "area"

    return Marks(tuple(Span(start, end, kind(name)) for start, end, name in spans), True)


def _rows(folder: Path, name: str) -> list[Any]:
    return read_json_lines(find_files(folder, name)[0])


def _labelled(rows: list[Any], origin: str, split: Split) -> list[Example]:
    return [
        Example(row["text"], row["label"] == "request", origin, row["lang"])
        for row in rows
        if half_of(row["text"]) == split
    ]


def _sample(examples: Iterable[Example]) -> list[Example]:
    safe = list({text_key(e.text): e for e in examples if not PLEA.search(e.text)}.values())
    random.Random(0).shuffle(safe)
    room = dict(_SAMPLE)
    sample = []
    for example in safe:
        room[example.lang] -= 1
        if room[example.lang] >= 0:
            sample.append(example)
    return sample
