"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

import regex

_COLUMNS = (
    *("state", "team", "copies", "text", "needs", "score", "lang", "place"),
    *("longitude", "latitude", "created_at", "classified_at", "url", "post"),
)
# A spreadsheet set to semicolons or tabs starts a new cell inside our quotes.
_FORMULA_START = regex.compile(
    r"""(?<=\A|[;\t\r\n])(?=[\s\p{C}"]{0,64}+(?:[=+\-@＝＋－＠]|[\s\p{C}"]))"""
)


def to_csv(rows: Iterable[Mapping[str, Any]]) -> bytes:
    """Each row is an event, with its `state`, `team` and `copies`."""
    written = io.StringIO()
    writer = csv.writer(written, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    for row in rows:
        longitude, latitude = row["coordinates"] or (None, None)
        # With its platform in front, no spreadsheet rounds a long id.
        cells = {**row, "longitude": longitude, "latitude": latitude}
        cells |= {"post": f"{row['platform']}:{row['id']}", "needs": " ".join(row["needs"] or ())}
        writer.writerow(_inert(cells[column]) for column in _COLUMNS)
    # The byte-order mark makes Excel read UTF-8.
    return written.getvalue().encode("utf-8-sig")


def _inert(cell: Any) -> Any:
    return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell
