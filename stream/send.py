"""Puts posts on a topic, and returns only when the broker has confirmed them."""

import json
import time
from collections import deque
from collections.abc import Iterable
from typing import Any

from stream import clients, topics
from stream.posts import Post, Record
from stream.settings import KafkaSettings

_MAX_UNCONFIRMED = 2000


def send(
    settings: KafkaSettings,
    topic: str,
    messages: Iterable[tuple[bytes | None, bytes]],
    rate: float | None = None,
) -> int:
    """Sends keys and values, at most `rate` a second, and returns their number."""
    topics.ensure(settings, [topic])
    unconfirmed: deque[Any] = deque()
    count, started = 0, time.monotonic()
    with clients.producer(settings) as producer:
        for key, value in messages:
            if rate:
                time.sleep(max(0.0, started + count / rate - time.monotonic()))
            unconfirmed.append(producer.send(topic, value, key))
            count += 1
            if len(unconfirmed) > _MAX_UNCONFIRMED:
                unconfirmed.popleft().get()
        for delivery in unconfirmed:
            delivery.get()
    return count


def as_message(record: Record, post: Post) -> tuple[bytes, bytes]:
    """The record as it is, unless the post took its id from the file: that id must travel."""
    if post.id != record.origin and record.value:
        return post.id.encode(), record.value
    fields = {"id": post.id, "text": post.text, "platform": post.platform}
    fields |= {"lang": post.lang, "created_at": post.created_at}  # type: ignore[dict-item]
    return post.id.encode(), json.dumps(fields, ensure_ascii=False).encode()
