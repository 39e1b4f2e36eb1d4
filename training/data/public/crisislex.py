"""CrisisLexT26 (Olteanu, Vieweg and Castillo, 2015): real crisis tweets, with no request label."""

import random
from dataclasses import dataclass
from pathlib import Path

import regex

from training.data.examples import Example, distinct, text_key
from training.data.public.tables import find_files, read_table

FILES = "*-tweets_labeled.csv"
_RESERVED_EVENTS = ("Costa_Rica", "Alberta", "Bohol", "Megantic")
# TREC-IS measures heads on the calls for rescue from this one.
_LEFT_OUT_EVENT = "Philipinnes_floods"
_MAY_HOLD_REQUESTS = ("Donations and volunteering", "Affected individuals", "Not labeled")
# Crowd workers also filed some pleas under other types. Those must not become negatives.
PLEA = regex.compile(
    r"rescueph|reliefph|tracingph|\bsos\b|trapped|stranded|\bneed(?:s|ed)\b|in need|urgent"
    r"|(?:please|pls|plz|need|send) (?:help|send|rescue)|tulong|saklolo|kailangan"
    r"|necesit|se solicita|precisa|servono|\bserve\b",
    regex.IGNORECASE,
)
_NEGATIVES = 2500
_UNLABELLED = 2000


@dataclass(frozen=True)
class CrisisLex:
    negatives: list[Example]
    unlabelled: list[str]
    # The rest, on which an early exit learns what its head dismisses.
    spare: list[str]
    # The benchmark workload. Nothing is trained on these events.
    reserved: list[str]


def load(folder: Path) -> CrisisLex:
    reserved_rows: list[dict[str, str]] = []
    rows: list[dict[str, str]] = []
    for path in find_files(folder, FILES):
        if _LEFT_OUT_EVENT in path.name:
            continue
        is_reserved = any(event in path.name for event in _RESERVED_EVENTS)
        table = read_table(path, ["Tweet Text", "Information Type"])
        (reserved_rows if is_reserved else rows).extend(table)
    reserved = distinct(row["Tweet Text"] for row in reserved_rows)
    reserved_text_keys = {text_key(text) for text in reserved}
    kinds = {row["Tweet Text"]: row["Information Type"] for row in rows}
    texts = [text for text in distinct(kinds) if text_key(text) not in reserved_text_keys]
    random.Random(0).shuffle(texts)
    unlabelled, rest = texts[:_UNLABELLED], texts[_UNLABELLED:]
    safe = [t for t in rest if kinds[t] not in _MAY_HOLD_REQUESTS and not PLEA.search(t)]
    negatives = [Example(text, False, "crisislex") for text in safe[:_NEGATIVES]]
    used = set(safe[:_NEGATIVES])
    return CrisisLex(negatives, unlabelled, [t for t in rest if t not in used], reserved)
