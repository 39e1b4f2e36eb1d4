"""Follows a topic without joining a consumer group."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from kafka import TopicPartition

from model.errors import TanpriError
from stream import clients, topics
from stream.settings import KafkaSettings


def follow(
    settings: KafkaSettings,
    topic: str,
    from_beginning: bool,
    is_done: Callable[[float], bool],
) -> Iterator[Any]:
    """Yields records until `is_done`, given the seconds since the last one, says to stop."""
    if topic in topics.known_topics(settings):
        topics.ensure(settings, [topic])
    start = "earliest" if from_beginning else "latest"
    with clients.consumer(settings, auto_offset_reset=start) as consumer:
        if topic not in consumer.topics():
            raise TanpriError(f"there is no topic {topic} at {settings.brokers}")
        consumer.assign([TopicPartition(topic, p) for p in consumer.partitions_for_topic(topic)])
        last_record = time.monotonic()
        while True:
            batches = consumer.poll(timeout_ms=200)
            for records in batches.values():
                yield from records
                last_record = time.monotonic()
            if not batches and is_done(time.monotonic() - last_record):
                return
