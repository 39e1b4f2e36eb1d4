"""Reads one record's bytes as a post."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC
from typing import Any, NamedTuple

from pydantic import AwareDatetime, TypeAdapter

from model.errors import TanpriError
from model.words import MAX_CHARACTERS

PLAIN = "plain"
MAX_RECORD_BYTES = 4 * 2**20
MAX_FIELD_CHARACTERS = 512
# UTF-16 read as UTF-8 has a NUL beside each Latin letter. A stray NUL is harmless.
WIDE_TEXT = re.compile("\0[^\0]\0|^\0\n?$")
_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_TIME = TypeAdapter(AwareDatetime)
_LABELS = {
    **dict.fromkeys(("request", "1", "1.0", "1,0", "yes", "y", "true"), True),
    **dict.fromkeys(("other", "0", "0.0", "0,0", "no", "n", "false"), False),
}


class Unreadable(TanpriError):
    """The reason goes into logs and headers, so it never quotes the post."""


class Record(NamedTuple):
    value: bytes | None
    # Such as "tweets:3:1041" or "posts.csv:17". It is the id of a post that has none.
    origin: str


@dataclass(frozen=True)
class Post:
    platform: str
    id: str
    text: str
    lang: str | None = None
    created_at: str | None = None
    # A person's verdict, where the record has one that is understood.
    is_request: bool | None = None


def parse(record: Record) -> Post | None:
    """Returns None for a record that holds nothing, such as a keep-alive."""
    if len(record.value or b"") > MAX_RECORD_BYTES:
        raise Unreadable(f"the record is over {MAX_RECORD_BYTES:,} bytes")
    try:
        content = (record.value or b"").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unreadable(f"not UTF-8, at byte {error.start}") from error
    fields = _fields(content)
    return None if fields is None else _post(fields, record.origin)


def from_argument(text: str) -> str:
    """Holds a text from the command line to the limits of any other post."""
    return _post({"text": text}, "argument").text


def require_label(post: Post) -> bool:
    if post.is_request is None:
        raise Unreadable('"label" must be request or other (or 1 or 0, yes or no)')
    return post.is_request


def _fields(content: str) -> Mapping[str, Any] | None:
    if not content.strip():
        return None
    if WIDE_TEXT.search(content):
        raise Unreadable("binary data, or text that is not UTF-8")
    try:
        # Not orjson: it rounds very long ids, and refuses a post cut in the middle of an emoji.
        value = json.loads(content, strict=False)
    except RecursionError as error:
        raise Unreadable("the JSON is nested too deeply") from error
    except ValueError as error:
        if _STARTS_AS_JSON.match(content):
            raise Unreadable(f"broken JSON: {error}") from error
        return {"text": content}
    if isinstance(value, list):
        raise Unreadable("a JSON array: send each post as a record of its own")
    if value is None or isinstance(value, dict):
        return value
    return {"text": value if isinstance(value, str) else content}


def _post(fields: Mapping[str, Any], origin: str) -> Post:
    text = fields.get("text")
    if not isinstance(text, str):
        raise Unreadable('no "text" field that holds a string')
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"the text is over {MAX_CHARACTERS:,} characters")
    return Post(
        platform=_short(fields.get("platform")) or PLAIN,
        id=_short(fields.get("id")) or origin,
        text=_LONE_SURROGATE.sub("\ufffd", text),
        lang=_short(fields.get("lang")),
        created_at=_timestamp(fields.get("created_at")),
        is_request=_LABELS.get(str(fields.get("label")).strip().lower()),
    )


def _short(value: object) -> str | None:
    """An odd side field is dropped, so that it cannot cost a request."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = _LONE_SURROGATE.sub("\ufffd", str(value).strip())
    return text if 0 < len(text) <= MAX_FIELD_CHARACTERS else None


def _timestamp(value: object) -> str | None:
    """UTC where the time zone is known. Any other time stays as written, since it is ambiguous."""
    written = _short(value)
    if written and re.fullmatch(r"[\d.]{1,8}|\d{12}|\d{14,}", written):
        return written  # Such as 20100117, which is no Unix time in seconds or milliseconds.
    try:
        moment = _TIME.validate_python(written).astimezone(UTC)
    except (ValueError, OverflowError):
        return written
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
