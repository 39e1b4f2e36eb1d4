"""How far a consumer group is behind."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from kafka import TopicPartition

from stream import clients
from stream.settings import KafkaSettings


@contextmanager
def lag_meter(
    settings: KafkaSettings, group: str, topics: Sequence[str]
) -> Iterator[Callable[[], int]]:
    """Yields a function that counts the offsets which the group has yet to commit."""
    with clients.admin(settings) as admin, clients.consumer(settings) as consumer:
        partitions = [
            TopicPartition(topic, number)
            for topic in topics
            for number in consumer.partitions_for_topic(topic)
        ]

        def lag() -> int:
            done = admin.list_group_offsets(group)[group]
            return sum(
                end - (max(0, done[partition].offset) if partition in done else 0)
                for partition, end in consumer.end_offsets(partitions).items()
            )

        yield lag
