"""The bundled head on the real encoder."""

import json

import pytest

from model.head import BUNDLED
from training.data import corpus
from training.metrics import measure

PLEAS = {
    "Tanpri nou bezwen tant avek dlo nou zon silo mesi": {"tant", "dlo"},
    "Please, we need tents and water. We are in Silo, Thank you!": {"tents", "water"},
    "Llevamos tres días sin agua ni comida en el barrio La Ceiba, ayúdennos": {"agua", "comida"},
}
CHATTER = "The match last night was great, and the band played until late. "


def test_the_head_is_small():
    assert BUNDLED.stat().st_size < 5_000_000


def test_pleas_go_from_send_to_tail_with_the_need_among_their_keywords(cluster, run_tanpri):
    cluster.worker(head=None)
    flags = ["--brokers", cluster.kafka.brokers, "--topic"]
    run_tanpri("send", "-", *flags, cluster.kafka.tweets_topic, stdin="\n".join([*PLEAS, CHATTER]))
    cluster.drain()
    tail = ["tail", *flags, cluster.kafka.requests_topic, "--from-beginning", "--idle-exit", 2]
    events = [json.loads(line) for line in run_tanpri(*tail, "--json").stdout.splitlines()]
    assert {event["text"] for event in events} == PLEAS.keys()
    for event in events:
        assert PLEAS[event["text"]] & {keyword["word"] for keyword in event["keywords"][:3]}
        assert "water" in event["needs"]


def test_a_verdict_does_not_depend_on_its_batch(bundled_classifier):
    texts = [*PLEAS, CHATTER * 4, "ok", "We may need more chairs"]
    together = [verdict.score for verdict in bundled_classifier.classify(texts)]
    alone = [bundled_classifier.classify([text])[0].score for text in texts]
    is_fp32 = bundled_classifier.encoder.transformer.dtype.itemsize == 4
    assert together == pytest.approx(alone, abs=2e-4 if is_fp32 else 0.03)


def test_a_plea_at_the_end_of_a_long_post_is_found(bundled_classifier):
    plea = "We are trapped on the roof at 4 Mill Lane, please send a boat and drinking water."
    quiet, long = bundled_classifier.classify([CHATTER * 60, CHATTER * 60 + plea])
    assert not quiet.is_request
    assert long.is_request
    assert long.keywords[0].start >= len(CHATTER) * 60


@pytest.mark.parametrize(
    "post",
    [
        "我们被困在屋顶上已经两天了请快点送来饮用水和食物",
        "家族が瓦礫の下に閉じ込められています早く助けに来てください",
        "ติดอยู่บนหลังคาสองวันแล้วต้องการน้ำดื่มและอาหารด่วน",
    ],
)
def test_scripts_without_spaces_give_short_keywords(bundled_classifier, post):
    [verdict] = bundled_classifier.classify([post])
    assert verdict.is_request
    assert len(verdict.keywords) >= 3
    assert max(len(keyword.word) for keyword in verdict.keywords) <= 8


def test_posts_without_words_are_not_requests(bundled_classifier):
    verdicts = bundled_classifier.classify(["", "?!", "@a https://example.org"])
    assert [(v.is_request, v.keywords) for v in verdicts] == [(False, [])] * 3


def test_accuracy_on_a_part_of_the_validation_split(bundled_classifier, corpus_folder):
    examples = corpus.load(corpus_folder).validation.original[::3]
    scores = [verdict.score for verdict in bundled_classifier.classify([e.text for e in examples])]
    assert measure(examples, scores, bundled_classifier.threshold)["balanced_accuracy"] > 0.75
