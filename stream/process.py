"""The one path from raw records to events. It does no I/O."""

from collections.abc import Sequence

from model.classifier import Classifier
from stream import events, posts
from stream.events import Event
from stream.posts import Post, Record, Unreadable

# None is a record that held nothing.
Outcome = Event | Unreadable | None


def process(records: Sequence[Record], classifier: Classifier) -> list[Outcome]:
    """One outcome for each record, in order."""
    parsed = [_parse(record) for record in records]
    verdicts = iter(classifier.classify([post.text for post in parsed if isinstance(post, Post)]))
    version, now = classifier.head.version, events.now()
    return [
        events.event_for(post, next(verdicts), version, now) if isinstance(post, Post) else post
        for post in parsed
    ]


def _parse(record: Record) -> Post | Unreadable | None:
    try:
        return posts.parse(record)
    except Unreadable as reason:
        return reason
