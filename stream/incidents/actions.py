"""The message on the `actions` topic: something that a person did about an incident."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_POSTS = 2000
Id = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Team = Annotated[str, Field(max_length=40)]
Kind = Literal["take", "release", "close", "dismiss", "reopen", "note", "pin", "merge", "split"]


class Seen(BaseModel):
    """An incident as it stood on someone's screen."""

    incident_id: Id
    # The id of the last action that changed its state, if any did.
    revision: Id | None = None
    posts: list[Id] = Field(min_length=1, max_length=MAX_POSTS)


class Pin(BaseModel):
    coordinates: tuple[Longitude, Latitude]
    radius_m: int = Field(ge=0, le=20_000_000)
    name: str | None = Field(None, max_length=200)


class Action(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, serialize_by_alias=True)

    schema_: Literal[1] = Field(1, alias="schema")
    # Made by whoever acts, so that sending an action twice does it once.
    action_id: Id
    kind: Kind
    at: str = Field("", max_length=40)
    team: Team = ""
    seen: Seen
    # A note, or an outcome.
    text: str = Field("", max_length=1000)
    pin: Pin | None = None
    # The incident to merge into this one.
    other: Seen | None = None
    # The posts to split off.
    moved: list[Id] = Field([], max_length=MAX_POSTS)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        needed = {"note": self.text, "pin": self.pin, "merge": self.other, "split": self.moved}
        if not needed.get(self.kind, True):
            raise ValueError(f"a {self.kind} lacks what it is about")
        if self.kind == "split" and not set(self.moved) < set(self.seen.posts):
            raise ValueError("a split moves some of the posts, and leaves some")
        return self
