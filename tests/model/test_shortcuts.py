"""The cache and the early exit, which let a post skip the encoder."""

import pytest

from benchmarks import tiny
from model.classifier import Classifier
from model.head.file import Head

EXAMPLES = tiny.examples(600, seed=11)
TEXTS = [example.text for example in EXAMPLES]


@pytest.fixture
def make(tiny_classifier):
    def make(head=tiny_classifier.head, **options):
        return Classifier(tiny_classifier.encoder.transformer, head, **options)

    return make


def with_exit_threshold(head, threshold):
    return Head.create(head.network, head.manifest, head.exit._replace(threshold=threshold))


def test_a_retweet_is_answered_from_the_cache_with_its_own_offsets(make):
    classifier = make()
    retweet = f"RT @someone: {tiny.REQUEST.upper()} https://example.org"
    [first], [second] = classifier.classify([tiny.REQUEST]), classifier.classify([retweet])
    assert (classifier.routes["full"], classifier.routes["cached"]) == (1, 1)
    assert second.score == first.score
    top = second.keywords[0]
    assert retweet[top.start : top.end] == top.word == "WATER"

    changed = classifier.with_head(classifier.head)
    changed.classify([tiny.REQUEST])
    assert changed.routes["cached"] == 0


def test_the_cache_is_bounded(make, monkeypatch):
    monkeypatch.setattr("model.judging.findings._CACHED_POSTS", 10)
    classifier, texts = make(), list(dict.fromkeys(TEXTS))[:50]
    classifier.classify(texts)
    classifier.classify(texts)
    assert classifier.routes["cached"] == 10


def test_the_exit_dismisses_most_chatter_and_changes_no_request(make):
    fast, full = make(early_exit=True), make()
    verdicts = list(zip(fast.classify(TEXTS), full.classify(TEXTS), strict=True))
    assert fast.routes["dismissed"] > 200
    assert full.routes["dismissed"] == 0
    for quick, slow in verdicts:
        assert quick.is_request == slow.is_request
        assert not slow.is_request or quick.keywords[0].word == slow.keywords[0].word


def test_the_exit_reads_a_long_post_to_its_end(make):
    [verdict] = make(early_exit=True).classify([f"{tiny.OTHER} " * 200 + f"{tiny.REQUEST} " * 30])
    assert verdict.is_request


def test_the_audit_counts_and_publishes_what_a_bad_exit_would_lose(make, tiny_classifier):
    classifier = make(with_exit_threshold(tiny_classifier.head, 1), early_exit=True)
    distinct = list(dict.fromkeys(TEXTS))
    published = sum(verdict.is_request for verdict in classifier.classify(distinct))
    assert 0 < classifier.routes["missed"] == published < 20
    assert 0 < classifier.routes["audited"] < 20


def test_a_lowered_threshold_turns_the_exit_off(make):
    classifier = make(early_exit=True, threshold=0.2)
    classifier.classify(TEXTS[:50])
    assert classifier.routes["dismissed"] == 0


def test_an_exit_score_does_not_depend_on_the_batch(tiny_classifier):
    network, embeddings = (
        tiny_classifier.head.exit.network,
        tiny_classifier.encoder.transformer.embeddings,
    )
    rows = [[5, 6, 7], [], [8], list(range(5, 40)) * 9]
    alone = [network.scores(embeddings, [row])[0] for row in rows]
    assert network.scores(embeddings, rows) == pytest.approx(alone, abs=1e-6)
