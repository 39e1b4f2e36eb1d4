import shutil

import pytest
import safetensors.torch
import torch

from benchmarks import tiny
from model.classifier import Classifier
from model.errors import TanpriError
from model.head.file import Head
from model.loading import transformer_for

TEXTS = [example.text for example in tiny.examples(30, seed=9)]


def test_a_head_refuses_an_encoder_that_it_was_not_trained_on(tiny_head, tmp_path):
    head = Head.load(tiny_head)
    other = transformer_for(head, str(tiny.save_encoder(tmp_path, seed=1)), "cpu")
    with pytest.raises(TanpriError, match="was trained on the encoder"):
        Classifier(other, head)


def test_a_head_accepts_its_encoder_from_another_folder(tiny_head, tiny_encoder, tmp_path):
    head, moved = Head.load(tiny_head), shutil.copytree(tiny_encoder, tmp_path / "moved")
    [verdict] = Classifier(transformer_for(head, str(moved), "cpu"), head).classify([tiny.REQUEST])
    assert verdict.is_request


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: data.replace(b'threshold\\":0.5', b'threshold\\":0.9'),
        lambda data: data[: len(data) // 2],
        lambda _: b"",
        lambda _: safetensors.torch.save({"other": torch.zeros(1)}),
    ],
)
def test_a_damaged_head_is_refused(tiny_head, damage):
    with pytest.raises(TanpriError, match="damaged"):
        Head.from_bytes(damage(tiny_head.read_bytes()), "the head")


def test_a_head_of_a_later_format_asks_for_a_newer_tanpri(tiny_head):
    head = Head.load(tiny_head)
    with pytest.raises(TanpriError, match="needs a newer Tanpri"):
        Head.create(head.network, head.manifest.model_copy(update={"format_version": 4}))


@pytest.mark.parametrize("half", ["float16", "bfloat16"])
def test_half_precision_gives_the_labels_of_fp32(tiny_head, half):
    head = Head.load(tiny_head)

    def labels(chosen):
        classifier = Classifier(transformer_for(head, None, "cpu", chosen), head)
        return [verdict.is_request for verdict in classifier.classify(TEXTS)]

    assert labels(half) == labels("float32") == [True, False] * 15
