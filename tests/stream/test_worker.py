"""The worker as a real process, on real Kafka."""

import json
import signal

import pytest
from kafka import KafkaProducer

from stream import clients, topics
from stream.lag import lag_meter
from tests import tiny
from tests.cluster import numbered_requests, wait_for

BACKLOG = 3000
ALL_IDS = set(map(str, range(BACKLOG)))


def test_requests_are_published_and_unreadable_records_are_dead_lettered(cluster):
    worker = cluster.worker()
    unreadable = [b"\xff\xfe not text", b'{"text": "secret cut sho', b'{"id": 7}']
    request = {"id": 1622000000000000001, "text": tiny.REQUEST}
    cluster.send([*unreadable, None, b"", {"id": "2", "text": tiny.OTHER}, request])
    cluster.drain()

    [record] = cluster.records(cluster.kafka.requests_topic)
    assert record.key == b"1622000000000000001"
    assert json.loads(record.value)["keywords"][0]["word"] == "water"

    letters = cluster.records(cluster.kafka.dead_letters_topic)
    assert sorted(letter.value for letter in letters) == sorted(unreadable)
    sources = {
        (r.partition, r.offset): r.value for r in cluster.records(cluster.kafka.tweets_topic)
    }
    for letter in letters:
        headers = dict(letter.headers)
        assert headers["reason"]
        assert headers["topic"].decode() == cluster.kafka.tweets_topic
        assert sources[int(headers["partition"]), int(headers["offset"])] == letter.value

    assert worker.stop(grace_seconds=60) == 0
    logs = [json.loads(line) for line in worker.output().splitlines()]
    assert logs[0]["precision"] in ("float32", "bfloat16", "float16")
    assert "secret" not in worker.output()
    assert "water" not in worker.output()


def _start_and_get_midway(cluster):
    cluster.send(numbered_requests(range(BACKLOG)))
    worker = cluster.worker(batch_size=16)
    with lag_meter(cluster.kafka, cluster.group, cluster.kafka.input_topics) as lag:
        wait_for(lambda: lag() < BACKLOG)
    return worker


def test_no_request_is_missing_after_sigkill_in_mid_stream(cluster):
    assert _start_and_get_midway(cluster).stop() == -signal.SIGKILL
    assert set() < cluster.request_ids() < ALL_IDS

    cluster.worker()
    cluster.drain()
    assert cluster.request_ids() == ALL_IDS


def test_sigterm_finishes_the_batches_in_flight_so_nothing_repeats(cluster):
    assert _start_and_get_midway(cluster).stop(grace_seconds=60) == 0
    assert set() < cluster.request_ids() < ALL_IDS

    cluster.worker()
    cluster.drain()
    assert sorted(event["id"] for event in cluster.requests()) == sorted(ALL_IDS)


def test_commits_cross_gaps_in_offsets_and_aborted_posts_are_not_read(cluster):
    topic = cluster.kafka.tweets_topic
    topics.ensure(cluster.kafka, [topic])
    producer = KafkaProducer(
        bootstrap_servers=cluster.kafka.brokers, transactional_id=cluster.group
    )
    producer.init_transactions()
    for post in numbered_requests(range(20)):
        producer.begin_transaction()
        producer.send(topic, json.dumps(post).encode(), partition=0).get()
        producer.abort_transaction() if int(post["id"]) % 2 else producer.commit_transaction()
    producer.close()
    with clients.producer(cluster.kafka) as plain:
        plain.send(topic, b"null", partition=0).get()

    cluster.worker()
    cluster.drain()
    assert cluster.request_ids() == set(map(str, range(0, 20, 2)))


@pytest.mark.parametrize("refusing", ["too large", "every record"])
def test_a_request_that_the_broker_refuses_is_never_just_committed(cluster, refusing):
    # A compacted topic refuses the dead letter too, because it has no key.
    with clients.admin(cluster.kafka) as admin:
        admin.create_topics(
            {cluster.kafka.requests_topic: {"configs": {"max.message.bytes": "200"}}}
        )
        if refusing == "every record":
            config = {"configs": {"cleanup.policy": "compact"}}
            admin.create_topics({cluster.kafka.dead_letters_topic: config})
    worker = cluster.worker()
    with clients.producer(cluster.kafka) as producer:
        producer.send(cluster.kafka.tweets_topic, tiny.REQUEST.encode()).get()

    if refusing == "too large":
        cluster.drain()
        [letter] = cluster.records(cluster.kafka.dead_letters_topic)
        assert letter.value == tiny.REQUEST.encode()
    else:
        assert worker.process.wait(60) == 1
        assert "Kafka refused a record" in worker.output()
        with lag_meter(cluster.kafka, cluster.group, cluster.kafka.input_topics) as lag:
            assert lag() == 1


def test_a_fatal_group_error_ends_the_worker(cluster):
    # The broker refuses a session timeout of over half an hour when the worker joins.
    worker = cluster.start(session_timeout_seconds=4000)
    assert worker.process.wait(90) == 1
    assert "InvalidSessionTimeout" in worker.output()


def test_no_request_is_missing_when_the_broker_restarts_and_a_worker_joins(cluster, services):
    _start_and_get_midway(cluster)
    services.kafka.stop()
    services.kafka.log.unlink()
    services.kafka.start()
    services.kafka.wait_for_output("Kafka Server started")
    cluster.worker()
    cluster.drain(seconds=180)
    assert cluster.request_ids() == ALL_IDS
