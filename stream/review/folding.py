"""Decides which requests are copies of one plea. In doubt, they are not."""

import hashlib
import html
import unicodedata
from typing import Any

import orjson
import regex

_RETWEET_PREFIX = regex.compile(r"\A(?:\s*+RT\s++@[\w.@-]++:?)++")
# Unlike the encoder's reading, this keeps links (a map pin), mentions (a name), and the
# punctuation inside a number ("1-23" is not "12-3").
_TELLING = regex.compile(
    r"(?P<link>https?://\S++)|-?\p{N}(?:[^\s\p{L}\p{N}]?\p{N})*+|[\p{L}\p{M}]++|\p{So}"
)


def fold_key(event: dict[str, Any]) -> str:
    text = unicodedata.normalize("NFC", _RETWEET_PREFIX.sub("", _unescape(event["text"])))
    parts = [m[0] if m["link"] else m[0].casefold() for m in _TELLING.finditer(text)]
    identity = orjson.dumps([parts, event.get("place"), event.get("coordinates")])
    return hashlib.sha256(identity).hexdigest()[:16]


def _unescape(text: str) -> str:
    return regex.sub(r"&(?:amp|lt|gt|quot);", lambda entity: html.unescape(entity[0]), text)
