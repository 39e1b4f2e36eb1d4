"""What a record can hold, and the limits on it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from model.errors import TanpriError

PLAIN = "plain"
MAX_RECORD_BYTES = 4 * 2**20
MAX_NESTING = 100
# X's largest page has 500 posts.
MAX_POSTS_IN_RECORD = 1000
MAX_CHARACTERS_IN_RECORD = 500_000
MAX_FIELD_CHARACTERS = 512
# UTF-16 read as UTF-8 has a NUL beside each Latin letter. A stray NUL is harmless.
WIDE_TEXT = re.compile("\0[^\0]\0|^\0\n?$")


class Unreadable(TanpriError):
    """The reason goes into logs and headers, so it never quotes the post."""


class TooLarge(Unreadable):
    """The record holds more than a record may. Its posts may be readable one by one."""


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
    url: str | None = None
    place: str | None = None
    coordinates: tuple[float, float] | None = None
    repost_of: str | None = None
    # A person's verdict, where the record has one that is understood.
    is_request: bool | None = None
    # The platform's handle, or the sender's number.
    author: str | None = None
    reply_to: str | None = None


@dataclass(frozen=True)
class Deletion:
    platform: str
    id: str
    deleted_at: str | None = None


def names_of(platform: str, *ids: str | None) -> list[str]:
    """How our stores refer to a post, and to the one that it reposts."""
    return [f"{platform}:{post_id}" for post_id in ids if post_id]


def require_label(post: Post) -> bool:
    if post.is_request is None:
        raise Unreadable('"label" must be request or other (or 1 or 0, yes or no)')
    return post.is_request
