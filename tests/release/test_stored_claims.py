"""Row states from the first release, which kept them in Redis and in labels."""

import json
import time

from benchmarks.incidents.client import PageClient
from stream.formats.posts import Post
from stream.kafka.send import send
from stream.learning import feedback
from tests.release.stored import FIRST
from tests.support.cluster import wait_for


def states(page):
    wait_for(page.rows)
    return {row["post"]: (row["state"], row["team"]) for row in page.table()}


def label_other(cluster, *events):
    posts = (Post(e["platform"], e["id"], e["text"], is_request=False) for e in events)
    send(cluster.kafka, cluster.kafka.feedback_topic, map(feedback.as_message, posts))


def test_released_requests_keep_their_state_and_team(cluster, store):
    FIRST.restore_redis(cluster, store)
    FIRST.restore_topics(cluster, "requests", "retractions")
    taken, _, still_open = (json.loads(r["value"]) for r in FIRST.read("topics.json")["requests"])
    wrong = still_open | {"id": "8", "event_id": "8" * 16, "text": "lovely weather"}
    cluster.send([wrong], cluster.kafka.requests_topic)
    label_other(cluster, taken, wrong)
    expected = {
        "sms:1": ("taken", "Boat 2"),
        "plain:2": ("done", "Truck 1"),
        "plain:3": ("open", ""),
        "plain:8": ("dismissed", ""),
    }
    page = PageClient(cluster.review(), "Boat 2")
    assert states(page) == expected

    # From now on Kafka is the record, and neither an old claim nor a new label changes a state.
    time.sleep(0.01)
    label_other(cluster, still_open)
    assert page.act("release", page.rows(state="taken")[0])["status"] == "saved"
    assert states(PageClient(cluster.review())) == expected | {"sms:1": ("open", "")}
