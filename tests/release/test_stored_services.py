from benchmarks import tiny
from stream.kafka import dead_letters
from stream.learning import feedback
from stream.learning.deleted import Deleted
from stream.learning.jobs.log import JobLog, text_digest
from stream.learning.pool import Pool
from stream.learning.registry import Registry
from tests.release.stored import FIRST


def test_the_released_registry_opens_and_rolls_back(cluster, store):
    FIRST.restore_redis(cluster, store)
    registry = Registry(store)
    assert (registry.live(), registry.serving()) == ("f2e40637", "4ac5f513")
    assert not registry.auto_promotes()
    first, second = registry.versions()
    assert (first.report, second.report.decision) == (None, "promoted")
    assert second.report.checks[0].passed
    assert registry.head("f2e40637").manifest.parent == "4ac5f513"
    assert registry.rollback() == "4ac5f513"


def test_the_released_pool_deletions_and_job_log_open(cluster, store):
    FIRST.restore_redis(cluster, store)
    assert {post.id for post in Pool(store).read("request")} == {"1", "2", "3"}
    assert Pool(store).sizes() == {"request": 3, "other": 1, "uncertain": 0, "sample": 4}
    assert Deleted(store).among([["twitter:9"], ["twitter:8"]]) == [True, False]
    jobs = JobLog(store)
    assert jobs.last_outcome()["decision"] == "promoted"
    assert text_digest(tiny.REQUEST, True) in jobs.seen()


def test_released_labels_and_dead_letters_open(cluster):
    FIRST.restore_topics(cluster, "feedback", "dead-letters")
    labels, problems = feedback.read(cluster.kafka)
    assert problems == []
    assert [(e.text, e.is_request) for e in labels] == [(tiny.REQUEST, True), (tiny.OTHER, False)]
    [letter] = dead_letters.letters(cluster.kafka, cluster.group, with_replayed=True)
    assert letter.origin == "tweets:6:0"
