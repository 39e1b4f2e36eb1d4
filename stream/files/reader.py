"""The one reader behind every command that takes files of posts."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from model.errors import TanpriError
from stream import posts
from stream.files.lines import Line, check, read_lines
from stream.files.tables import read_rows
from stream.posts import MAX_RECORD_BYTES, Post, Record, Unreadable
from stream.settings import FileSettings
from training.examples import Example

_FORMATS = {".csv": "csv", ".tsv": "csv", ".jsonl": "json", ".ndjson": "json", ".json": "json"}


class FileReader:
    """Reports each bad line on standard error and goes on. `finish` fails if there were any."""

    def __init__(self, settings: FileSettings) -> None:
        self._settings = settings
        self._bad_lines = 0

    def records(self, paths: Iterable[Path]) -> Iterator[Record]:
        for path in paths:
            name = "stdin" if str(path) == "-" else path.name.encode(errors="replace").decode()
            for number, content in self._contents(path):
                origin = f"{name}:{number}"
                if isinstance(content, Unreadable):
                    self.reject(origin, content)
                else:
                    yield Record(content.encode(errors="backslashreplace"), origin)

    def posts(self, paths: Iterable[Path], labelled: bool = False) -> Iterator[tuple[Record, Post]]:
        for record in self.records(paths):
            try:
                post = posts.parse(record)
                if post and labelled:
                    posts.require_label(post)
            except Unreadable as reason:
                self.reject(record.origin, reason)
            else:
                if post:
                    yield record, post

    def examples(self, paths: Iterable[Path], origin: str) -> list[Example]:
        labelled = self.posts(paths, labelled=True)
        return [
            Example(post.text, bool(post.is_request), origin, post.lang) for _, post in labelled
        ]

    def reject(self, origin: str, reason: Unreadable) -> None:
        self._bad_lines += 1
        print(f"{origin}: {reason}", file=sys.stderr)

    def finish(self) -> None:
        if self._bad_lines:
            raise TanpriError(f"{self._bad_lines} of the lines could not be read; see above")

    def _contents(self, path: Path) -> Iterator[tuple[int, str | Unreadable]]:
        kind: str | None = self._settings.format
        if kind == "auto":
            kind = _FORMATS.get(path.suffix.lower())
        lines = read_lines(path, self._settings.encoding)
        if kind == "csv":
            for number, row in read_rows(lines):
                yield number, row if isinstance(row, Unreadable) else _to_json(row)
        elif kind == "json" and (items := self._document(path)) is not None:
            yield from enumerate(map(_to_json, items), 1)
        else:
            yield from ((line.number, _line(line, kind)) for line in lines if line.text.strip())

    def _document(self, path: Path) -> list[Any] | None:
        """The posts of a file that is one JSON value, or None if it may be JSON Lines."""
        text = ""
        for line in read_lines(path, self._settings.encoding):
            text += line.text
            if len(text) > MAX_RECORD_BYTES:
                return None
        try:
            value = json.loads(check(text))
        except (ValueError, RecursionError, Unreadable):
            return None
        return value if isinstance(value, list) else [value]


def _to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _line(line: Line, kind: str | None) -> str | Unreadable:
    try:
        # Files that were joined with `cat` keep a byte-order mark in the middle.
        text = check(line.text).removesuffix("\n").removeprefix("\ufeff")
    except Unreadable as reason:
        return reason
    if kind == "text":
        return _to_json({"text": text})
    if kind in ("json", "jsonl") and not text.lstrip().startswith('{"') and not _is_json(text):
        return Unreadable("not JSON Lines: each line must be one whole JSON object")
    return text


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False), dict | None)
    except (ValueError, RecursionError):
        return False
