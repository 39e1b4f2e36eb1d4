"""The events that Tanpri publishes. docs/events.md describes them."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

import orjson

from model.keywords import Keyword
from stream.posts import Post

if TYPE_CHECKING:
    from model.classifier import Verdict

SCHEMA = 1


@dataclass(frozen=True, kw_only=True)
class Event:
    schema: int = SCHEMA
    event_id: str
    platform: str
    id: str
    text: str
    lang: str | None
    created_at: str | None
    url: str | None = None
    place: str | None = None
    coordinates: tuple[float, float] | None = None
    repost_of: str | None = None
    label: Literal["request", "other"]
    score: float
    keywords: list[Keyword]
    needs: list[str] | None
    model: str
    classified_at: str

    def to_json(self) -> bytes:
        return orjson.dumps(self)


def event_for(post: Post, verdict: "Verdict", model: str, classified_at: str) -> Event:
    identity = orjson.dumps([post.platform, post.id, post.text])
    return Event(
        event_id=hashlib.sha256(identity).hexdigest()[:16],
        platform=post.platform,
        id=post.id,
        text=post.text,
        lang=post.lang,
        created_at=post.created_at,
        label="request" if verdict.is_request else "other",
        score=verdict.score,
        keywords=verdict.keywords,
        needs=verdict.needs,
        model=model,
        classified_at=classified_at,
    )


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
