"""A post as incidents know it: all the events about it, in whatever order they came, as one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import orjson
import regex
from pydantic import TypeAdapter

from model.details.phones import find_phones
from model.details.records import Details, Position
from model.details.urgency import urgency
from stream.events import Event
from stream.incidents.grouping.facts import digest
from stream.incidents.grouping.spelling import REPOST_PREFIX

_EVENT = TypeAdapter(Event)
_ID = regex.compile(r"[A-Za-z0-9_-]{1,64}")
# A later event that lacks one of these does not take it away.
_KEPT = (
    *("author", "reply_to", "lang", "created_at", "url", "place", "coordinates", "keywords"),
    *("needs", "locations", "position", "phones", "people", "signs", "confirmed"),
)
_GPS_METRES = 100


@dataclass(frozen=True)
class KnownPost:
    """All the reposts of one post count as one, which stands in for it if it never came."""

    id: str
    event: Event
    first_seen: str
    # When Kafka last took an event about it, in Unix time.
    received: float
    count: int

    @property
    def is_repost(self) -> bool:
        return bool(self.event.repost_of or REPOST_PREFIX.match(self.event.text))

    @property
    def name(self) -> str:
        """The platform's name for the post, or for the one that it reposts."""
        return f"{self.event.platform}:{self.event.repost_of or self.event.id}"


def read_event(value: bytes) -> Event:
    """Raises ValueError for anything but a request event."""
    event = _EVENT.validate_json(value)
    points = [event.coordinates, event.position and event.position.coordinates]
    counts = [event.people or 0, event.position.radius_m if event.position else 0]
    if not (
        event.id
        and _ID.fullmatch(event.event_id)
        and math.isfinite(event.score + event.urgency)
        and all(abs(point[0]) <= 180 and abs(point[1]) <= 90 for point in points if point)
        and all(0 <= count < 2**31 for count in counts)
    ):
        raise ValueError("an event with an impossible field")
    return event


def id_of(event: Event) -> str:
    return repost_id(f"{event.platform}:{event.repost_of}") if event.repost_of else event.event_id


def repost_id(name: str) -> str:
    return digest("reposts of", name)


def in_utc(time: str) -> str:
    """One form for every time, so that they sort. Raises ValueError if it is no time."""
    if len(time) == 24 and time.endswith("Z") and datetime.fromisoformat(time):
        return time
    parsed = datetime.fromisoformat(time)
    try:
        exact = parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except OverflowError as error:
        raise ValueError("a time outside the calendar") from error
    return exact.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def merge(versions: Sequence[Event]) -> Event:
    """The latest judgement of a post, with every detail that any judgement found."""
    latest, *earlier = (
        sorted(versions, key=lambda e: (in_utc(e.classified_at), orjson.dumps(e)), reverse=True)
        if len(versions) > 1
        else versions
    )
    kept = {
        name: value
        for event in reversed(earlier)
        for name in _KEPT
        if (value := getattr(event, name)) and not getattr(latest, name)
    }
    if latest.urgency and not kept:
        return latest
    # The first release gave no phones, position or urgency.
    event = replace(latest, **kept)
    if not (event.urgency or event.phones):
        event = replace(event, phones=find_phones(event.text, ()))
    position = event.position or (
        Position(event.coordinates, _GPS_METRES, None, "platform") if event.coordinates else None
    )
    details = Details(
        locations=event.locations,
        position=position,
        phones=event.phones,
        people=event.people,
        signs=event.signs,
    )
    sureness = 1 if event.confirmed else event.score
    return replace(event, position=position, urgency=urgency(sureness, event.needs, details))
