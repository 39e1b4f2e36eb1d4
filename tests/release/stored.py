"""Reads what a release stored, and puts it back into Kafka and Redis."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path

from stream.kafka import clients, send, topics


@dataclass(frozen=True)
class Release:
    name: str

    def __truediv__(self, file):
        return Path(__file__).with_name(self.name) / file

    def read(self, file):
        return json.loads((self / file).read_text(encoding="utf-8"))

    def restore_redis(self, cluster, store):
        for key, (command, *arguments) in self.read("redis.json").items():
            own_key = cluster.redis.redis_prefix + key.removeprefix("tanpri")
            store.redis.execute_command(command, own_key, *map(_unpacked, arguments))

    def restore_topics(self, cluster, *names):
        for name in names:
            topic = getattr(cluster.kafka, f"{name.replace('-', '_')}_topic")
            topics.ensure(cluster.kafka, [topic])
            with clients.producer(cluster.kafka) as producer:
                send.confirm(
                    producer.send(
                        topic,
                        _bytes(record["value"]),
                        _bytes(record["key"]),
                        headers=[(h, value.encode()) for h, value in record["headers"].items()],
                    )
                    for record in self.read("topics.json")[name]
                )


FIRST, SECOND = RELEASES = Release("0.1.0"), Release("571f77c")


def _unpacked(value):
    return base64.b64decode(value[7:]) if value.startswith("base64:") else value


def _bytes(text):
    return None if text is None else text.encode()
