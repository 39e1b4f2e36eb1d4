import json
import random

import pytest
from typer.testing import CliRunner

from benchmarks import tiny
from model.head.file import Head
from tanpri.cli import app
from training.data.examples import Example
from training.data.marked import unmark
from training.features.cache import Features
from training.features.encoded import Encoded
from training.fit.tagger import fit_tagger


def marked_examples(count, seed):
    """A number before "street" is an address, and any other is a head count."""
    chooser, made = random.Random(seed), []
    for _ in range(count):
        parts = [
            f"{{address|{chooser.randint(2, 9)} street}}",
            f"{{count|{chooser.randint(2, 9)}}}",
        ]
        parts += ["{trapped|boat}", "water", *chooser.choices(["we", "are", "here", "now"], k=3)]
        chooser.shuffle(parts)
        text, marks = unmark(" ".join(parts))
        made.append(Example(text, True, "toy", marks=marks))
    return made


@pytest.fixture(scope="module")
def head_file(tiny_classifier, tmp_path_factory):
    folder, head = tmp_path_factory.mktemp("tagger"), tiny_classifier.head
    data = Encoded.of(marked_examples(300, 0), Features.of_words(tiny_classifier.encoder, folder))
    tagger = fit_tagger(tiny_classifier.encoder, data)
    Head.create(head.network, head.manifest, head.exit, tagger).save(folder / "head")
    return folder / "head"


def evaluate(head_file, folder, posts, *flags):
    (folder / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    arguments = ["evaluate", folder / "posts.jsonl", "--head", head_file, *flags]
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_a_fitted_tagger_travels_in_the_head_file_and_reads_context(head_file, tiny_classifier):
    head = Head.load(head_file)
    [verdict] = tiny_classifier.with_head(head).classify(["we are 3 here 7 street water boat"])
    assert head.manifest.format_version == 3
    assert [(place.text, place.kind) for place in verdict.locations] == [("7 street", "address")]
    assert (verdict.people, verdict.signs) == (3, ["trapped"])


def test_evaluate_scores_places_without_labels(head_file, tmp_path):
    posts = [
        {"text": "we are 4 street water", "spans": [[7, 15, "STREET"]]},
        {"text": "lunch here now 5 street", "spans": [[6, 23, "ADDRESS"]]},
    ]
    places = json.loads(evaluate(head_file, tmp_path, posts, "--json").stdout)["places"]
    assert places == {"place_words": 6, "precision": 1, "recall": 0.6667, "f1": 0.8}


@pytest.mark.parametrize("spans", [[[0, 99, "area"]], [[0]], "street"])
def test_evaluate_names_a_line_with_bad_spans(head_file, tmp_path, spans):
    posts = [{"text": tiny.REQUEST, "label": 1}, {"text": "4 street", "spans": spans}]
    result = evaluate(head_file, tmp_path, posts)
    assert result.exit_code == 1
    assert "posts.jsonl:2" in result.stderr
    assert '"spans"' in result.stderr


def test_evaluate_shows_the_worst_mistakes_that_a_worker_would_make(head_file, tmp_path):
    labels = {tiny.REQUEST: 1, tiny.OTHER: 1, "tents in our town": 0, "the music is here": 0}
    posts = [{"text": text, "label": label} for text, label in labels.items()]
    figures = json.loads(evaluate(head_file, tmp_path, posts, "--json").stdout)
    assert (figures["precision"], figures["recall"]) == (0.5, 0.5)
    assert [post["text"] for post in figures["worst_misses"]] == [tiny.OTHER]
    assert [post["text"] for post in figures["worst_false_alarms"]] == ["tents in our town"]


def test_evaluate_counts_what_the_exit_loses(head_file, tmp_path):
    head = Head.load(head_file)
    Head.create(head.network, head.manifest, head.exit._replace(threshold=1)).save(tmp_path / "bad")
    posts = [{"text": e.text, "label": e.is_request} for e in tiny.examples(100, seed=9)]
    on, off = (
        json.loads(evaluate(tmp_path / "bad", tmp_path, posts, "--json", flag).stdout)
        for flag in ("--early-exit", "--no-early-exit")
    )
    assert on["recall"] < 0.2 < 0.9 < off["recall"]
