"""Signs, head counts and keywords, against model-labelled answers for real and written calls."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from benchmarks.common import DATA
from model.classifier import Classifier
from model.verdict import Verdict
from training.data.public import real_tweets
from training.data.public.tables import find_files, read_json_lines, read_table
from training.data.public.tweets import Split

_HERE = Path(__file__).parent
_FILES = {"harvey": "harvey-addresses.jsonl", "trec-is": "trec-is.jsonl"}
_COLUMNS = ["people", "at_least", "signs"]


class Call(NamedTuple):
    text: str
    people: int | None
    at_least: bool
    signs: set[str]
    # Where the words lie that name the danger or the need.
    danger: list[tuple[int, int]]


def calls(split: Split) -> dict[str, list[Call]]:
    written = read_table(_HERE / "written_details.tsv", [*_COLUMNS, "text"])
    sets = {"real": _real_calls(), "written": (_call(row["text"], row) for row in written)}
    return {
        name: [call for call in some if real_tweets.half_of(call.text) == split]
        for name, some in sets.items()
    }


def figures(classifier: Classifier, known: Sequence[Call]) -> dict[str, float]:
    """Of every call, whether or not the head flags it."""
    verdicts = classifier.in_full(threshold=0).classify([call.text for call in known])
    pairs = list(zip(known, verdicts, strict=True))
    right = sum(len(call.signs & set(verdict.signs)) for call, verdict in pairs)
    counted = [(call, verdict) for call, verdict in pairs if call.people or verdict.people]
    trapped = ["trapped" in verdict.signs for call, verdict in pairs if "trapped" in call.signs]
    named = [_names_danger(call, verdict) for call, verdict in pairs if call.danger]
    found = {
        "calls": len(known),
        "signs_F1": 2 * right / sum(len(c.signs) + len(v.signs) for c, v in pairs),
        "trapped_found": _share(trapped),
        "head_counts_right": _share([call.people == verdict.people for call, verdict in pairs]),
        "right_where_either_counts": _share([c.people == v.people for c, v in counted]),
        "at_least_right": _share([c.at_least == v.people_at_least for c, v in counted if c.people]),
    }
    return found | ({"danger_in_top_three_keywords": _share(named)} if named else {})


def _real_calls() -> Iterator[Call]:
    assert DATA.corpus
    rows = {
        name: read_json_lines(find_files(DATA.corpus, file)[0]) for name, file in _FILES.items()
    }
    for row in read_table(_HERE / "real_details.tsv", [*_COLUMNS, "set", "line", "danger"]):
        yield _call(rows[row["set"]][int(row["line"]) - 1]["text"], row)


def _call(text: str, row: dict[str, str]) -> Call:
    words = [word.span() for word in regex.finditer(r"\S+", text)]
    return Call(
        text,
        int(row["people"]) if row["people"] else None,
        row["at_least"] == "1",
        set(filter(None, row["signs"].split(","))),
        [words[int(number)] for number in row.get("danger", "").split()],
    )


def _names_danger(call: Call, verdict: Verdict) -> bool:
    return any(start <= k.start < end for k in verdict.keywords[:3] for start, end in call.danger)


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / max(len(flags), 1)
