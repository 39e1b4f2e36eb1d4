"""One test's own topics and workers, on the shared Kafka and Redis."""

import json
import time
import uuid
from contextlib import ExitStack
from http.client import HTTPConnection

from benchmarks import tiny
from stream.kafka import clients, topics
from stream.kafka.lag import lag_meter
from stream.kafka.send import send
from stream.kafka.subscribe import read_to_end
from stream.settings import KafkaSettings, RedisSettings
from tanpri.flags import flag_name
from tanpri.services.tanpri_child import start_review, tanpri_child


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def get(child, path):
    """The status and body from a worker's or a trainer's monitoring port."""
    [line] = [line for line in child.output().splitlines() if '"monitoring"' in line]
    connection = HTTPConnection("127.0.0.1", json.loads(line)["port"], timeout=10)
    connection.request("GET", path)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def numbered_requests(numbers):
    return [{"id": str(number), "text": tiny.REQUEST} for number in numbers]


class Cluster(ExitStack):
    def __init__(self, services, head):
        super().__init__()
        self.services, self.head = services, head
        self.group = f"test-{uuid.uuid4().hex[:8]}"
        names = [name for name in KafkaSettings.model_fields if name.endswith("_topic")]
        self.kafka = KafkaSettings(
            brokers=services.brokers,
            partitions=3,
            replicas=1,
            **{name: f"{self.group}-{name}" for name in names},
        )
        self.redis = RedisSettings(redis_url=services.redis_url, redis_prefix=self.group)
        self.kafka_flags = [f"{flag_name(n)}={getattr(self.kafka, n)}" for n in ["brokers", *names]]
        self.redis_flags = ["--redis-url", services.redis_url, "--redis-prefix", self.group]

    def start(self, command="worker", **settings):
        shared = {"head": self.head, "group": self.group, "session_timeout_seconds": 6}
        shared |= {"redis_prefix": self.group, "cache": self.head.parent, "teacher": "none"}
        child = tanpri_child(self.services, command, **{**dict(self.kafka), **shared, **settings})
        self.callback(lambda: print(child.output()))
        return self.enter_context(child)

    def worker(self, **settings):
        worker = self.start(**settings)
        worker.wait_for_output("partitions assigned")
        return worker

    def review(self, **settings):
        settings = {**dict(self.kafka), "redis_prefix": self.group, **settings}
        return start_review(self.services, self, **settings)

    def send(self, values, topic=None, rate=None):
        encoded = [json.dumps(v).encode() if isinstance(v, dict) else v for v in values]
        messages = [(str(number).encode(), value) for number, value in enumerate(encoded)]
        send(self.kafka, topic or self.kafka.tweets_topic, messages, rate)

    def drain(self, seconds=90):
        topics.ensure(self.kafka, self.kafka.input_topics)
        with lag_meter(self.kafka, self.group, self.kafka.input_topics) as lag:
            wait_for(lambda: lag() == 0, seconds)

    def records(self, topic):
        return list(read_to_end(self.kafka, topic))

    def requests(self):
        return [json.loads(record.value) for record in self.records(self.kafka.requests_topic)]

    def request_ids(self):
        return {event["id"] for event in self.requests()}

    def add_partitions(self, topic, total):
        with clients.admin(self.kafka) as admin:
            admin.create_partitions({topic: total})
            wait_for(lambda: len(admin.describe_topics([topic])[0]["partitions"]) == total)
            admin.wait_for_topics([topic])

    def make_again(self, topic):
        with clients.admin(self.kafka) as admin:
            admin.delete_topics([topic])
        wait_for(lambda: topics.ensure(self.kafka, [topic]))
