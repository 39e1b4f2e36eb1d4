"""All that is known of one incident: its posts, and its case if people have acted on it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from model.details.records import SIGNS, Position
from stream.incidents.cases import CLOSED, Case
from stream.incidents.event import Incident, IncidentPost, Note
from stream.incidents.grouping.facts import phone_key, sender_number
from stream.incidents.grouping.spelling import words_and_links
from stream.incidents.posts import KnownPost

_POSTS_IN_EVENT = 50
_CHARACTERS_IN_EVENT = 100_000
_KIND_WEIGHTS = {"address": 100, "landmark": 10, "area": 1}


@dataclass
class Dossier:
    case: Case
    # Oldest first.
    posts: Sequence[KnownPost]
    # The ids of the posts that a closer saw.
    closed: Collection[str]

    @cached_property
    def shown(self) -> list[KnownPost]:
        """A repost is only counted, unless it says something that no other post does."""
        originals = [post for post in self.posts if not post.is_repost]
        reposts = [post for post in self.posts if post.is_repost]
        for repost in sorted(reposts, key=lambda post: -len(post.event.text)):
            if not _repeats(repost, originals):
                originals.append(repost)
        return sorted(originals, key=lambda post: (post.first_seen, post.id))

    @cached_property
    def unseen(self) -> list[KnownPost]:
        """The posts of a closed case that no closer saw. They make it open again."""
        if self.case.state not in CLOSED:
            return []
        closed = [post for post in self.posts if post.id in self.closed]
        late = (post for post in self.shown if post.id not in self.closed)
        return [post for post in late if not (post.is_repost and _repeats(post, closed))]

    @cached_property
    def lead(self) -> KnownPost:
        """The post that stands for the incident in a list."""
        if self.unseen:
            return self.unseen[-1]
        return max(self.shown, key=lambda post: (not post.is_repost, post.event.urgency))

    @property
    def copies(self) -> int:
        return sum(post.count for post in self.posts)

    @cached_property
    def incident(self) -> Incident:
        case = Case(id=self.case.id) if self.unseen else self.case
        events = [post.event for post in self.posts]
        signs = {sign for event in events for sign in event.signs}
        notes = (step for step in self.case.history if step.kind == "note")
        return Incident(
            incident_id=case.id,
            state=case.state,
            team=case.team or None,
            outcome=case.outcome or None,
            urgency=max(event.urgency for event in events),
            needs=sorted({need for event in events for need in event.needs or ()}),
            signs=[sign for sign in SIGNS if sign in signs],
            people=(people := max((e.people for e in events if e.people), default=None)),
            people_at_least=bool(people)
            and all(event.people_at_least for event in events if event.people == people),
            phones=self._phones(),
            address=self._address(),
            position=self._position(),
            notes=[Note(text=step.text, team=step.team, at=step.at) for step in notes][-100:],
            opened_at=self.posts[0].first_seen,
            taken_at=case.taken_at,
            done_at=case.done_at,
            posts=self._first_posts(),
            reposts=self.copies - len(self.shown),
        )

    def _first_posts(self) -> list[IncidentPost]:
        """As many as a Kafka record surely holds."""
        posts, characters = [], 0
        for e in (post.event for post in self.shown[:_POSTS_IN_EVENT]):
            text = e.text[: _CHARACTERS_IN_EVENT - characters]
            posts.append(
                IncidentPost(
                    platform=e.platform,
                    id=e.id,
                    text=text,
                    author=e.author,
                    url=e.url,
                    created_at=e.created_at,
                )
            )
            if (characters := characters + len(text)) >= _CHARACTERS_IN_EVENT:
                break
        return posts

    def _phones(self) -> list[str]:
        numbers = [phone.number for post in self.posts for phone in post.event.phones]
        numbers += filter(None, (sender_number(post.event) for post in self.shown))
        fullest: dict[str, str] = {}
        for number in numbers:
            key = phone_key(number)
            fullest[key] = max(fullest.get(key, ""), number, key=len)
        return list(fullest.values())[:100]

    def _address(self) -> str | None:
        def precision(post: KnownPost) -> tuple[int, int]:
            kinds = {place.kind for place in post.event.locations}
            length = sum(len(place.text) for place in post.event.locations)
            return sum(_KIND_WEIGHTS[kind] for kind in kinds), length

        best = max(self.posts, key=precision).event
        written = ", ".join(dict.fromkeys(place.text for place in best.locations))
        return written[:500] or self.lead.event.place

    def _position(self) -> Position | None:
        if pin := self.case.pin:
            return Position(pin.coordinates, pin.radius_m, pin.name, "person")
        positions = [post.event.position for post in self.posts if post.event.position]
        # A platform says where the writer is, who may be passing on another's plea.
        return min(positions, key=lambda p: (p.source == "platform", p.radius_m), default=None)


def _repeats(repost: KnownPost, posts: Sequence[KnownPost]) -> bool:
    if repost.event.repost_of and any(post.name == repost.name for post in posts):
        return True
    words = _words(repost)
    return any(words <= _words(post) for post in posts)


def _words(post: KnownPost) -> set[str]:
    words = [word.text for word in words_and_links(post.event.text)[0]]
    return set(words[:-1] if post.event.text.endswith("…") else words)
