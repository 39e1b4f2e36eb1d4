"""A plea that came by phone or radio becomes a request like any other."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from model.details.phones import find_phones
from model.details.records import Details, Location, Position, Sign
from model.details.urgency import urgency
from model.places.locator import Locator
from model.verdict import Verdict
from stream import events
from stream.events import Event
from stream.formats.posts import Post
from stream.incidents.actions import Id, Pin


class Plea(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    # Made by the page, so that sending a plea twice enters it once.
    id: Id
    by: Literal["phone", "radio", "in-person"]
    text: str = Field(min_length=1, max_length=2000)
    address: str = Field("", max_length=300)
    phone: str = Field("", max_length=60)
    people: int | None = Field(None, ge=1, le=100_000)
    needs: list[Literal["rescue", "medical", "water", "food", "shelter"]] = Field([], max_length=5)
    signs: list[Sign] = Field([], max_length=20)
    pin: Pin | None = None


def event_for(plea: Plea, locator: Locator) -> Event:
    text = "\n".join(filter(None, (plea.text, plea.address, plea.phone and f"Tel: {plea.phone}")))
    start, pin = len(plea.text) + 1, plea.pin
    address = Location(plea.address, start, start + len(plea.address), "address")
    locations = [address] if plea.address else []
    found = locator.locate(text, locations, pin.coordinates if pin else None, None)
    pinned = pin and Position(pin.coordinates, pin.radius_m, pin.name, "person")
    details = Details(
        locations=locations,
        position=pinned or found.position,
        phones=find_phones(text, found.countries),
        people=plea.people,
        signs=plea.signs,
    )
    details = replace(details, urgency=urgency(1, plea.needs, details))
    now = events.now()
    post = Post(plea.by, plea.id, text, created_at=now)
    verdict = Verdict(True, 1.0, keywords=[], needs=list(plea.needs), attention=[])
    return replace(events.event_for(post, verdict, "person", now, details), confirmed=True)
