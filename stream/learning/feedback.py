"""Human labels. The `feedback` topic is their only store, so losing Redis loses none."""

import hashlib
from typing import Any, NamedTuple

import orjson

from stream import posts
from stream.posts import Post, Record, Unreadable
from stream.settings import KafkaSettings
from stream.subscribe import read_to_end
from training.examples import Example


class Feedback(NamedTuple):
    # Oldest first.
    labels: list[Example]
    problems: list[str]


def as_message(record: Record, post: Post) -> tuple[bytes, bytes]:
    post_id = post.id
    if post_id == record.origin:
        # Tomorrow's labels.csv has a line 2 as well, and must not replace today's.
        post_id += ":" + hashlib.sha256(post.text.encode()).hexdigest()[:8]
    fields = {
        "schema": 1,
        "platform": post.platform,
        "id": post_id,
        "text": post.text,
        "lang": post.lang,
        "label": "request" if posts.require_label(post) else "other",
    }
    return f"{post.platform}:{post_id}".encode(), orjson.dumps(fields)


def read(settings: KafkaSettings) -> Feedback:
    latest: dict[tuple[str, str], tuple[bytes | None, Post]] = {}
    problems = []
    for record in _in_order(read_to_end(settings, settings.feedback_topic)):
        origin = f"{record.topic}:{record.partition}:{record.offset}"
        if record.value is None and record.key is not None:
            latest = {name: entry for name, entry in latest.items() if entry[0] != record.key}
        try:
            if post := posts.parse(Record(record.value, origin)):
                posts.require_label(post)
                latest.pop((post.platform, post.id), None)
                latest[post.platform, post.id] = record.key, post
        except Unreadable as reason:
            problems.append(f"{origin}: {reason}")
    labels = [Example(p.text, bool(p.is_request), "human", p.lang) for _, p in latest.values()]
    return Feedback(labels, problems)


def _in_order(records: list[Any]) -> list[Any]:
    """Offsets order one partition, whatever the senders' clocks say. Time orders several."""
    clocks: dict[int, int] = {}
    timed = []
    for record in records:
        clocks[record.partition] = max(clocks.get(record.partition, 0), record.timestamp)
        timed.append((clocks[record.partition], record))
    return [record for _, record in sorted(timed, key=lambda pair: pair[0])]
