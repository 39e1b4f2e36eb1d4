"""Fits the tagger on the examples whose words are marked."""

import math
import random

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from model.details.tagger import OUTPUTS, Tagger
from model.encoder.word_vectors import Encoder
from model.head.manifest import TaggerRecord
from model.head.network import pad
from training.features.encoded import Encoded
from training.fit.loop import minimise, shuffled_batches
from training.fit.marks import marks_loss, truth_of
from training.progress import track

_SHAPE = TaggerRecord(projection=96, units=48, outputs=OUTPUTS)
_BATCH_SIZE = 64
_EPOCHS = 8
_MIN_STEPS = 200
_LEARNING_RATE = 0.004
_DROPOUT = 0.25
_WORD_DROPOUT = 0.05


def fit_tagger(encoder: Encoder, data: Encoded, seed: int = 0) -> Tagger | None:
    """None if no example has marks."""
    posts, truths = _passages(encoder, data)
    if not posts:
        return None
    torch.manual_seed(seed)
    shuffler = random.Random(seed)
    tagger = Tagger(encoder.transformer.width, _SHAPE, _DROPOUT, _WORD_DROPOUT)
    tagger.standardise_on(torch.cat(shuffler.sample(posts, min(len(posts), 2000))).float())
    steps = math.ceil(len(posts) / _BATCH_SIZE)
    epochs = max(_EPOCHS, _MIN_STEPS // steps)
    optimiser = torch.optim.AdamW(tagger.parameters(), _LEARNING_RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, total_steps=epochs * steps, pct_start=0.1
    )

    def loss_of(batch: list[int]) -> Tensor:
        logits: Tensor = tagger(*pad([posts[index] for index in batch]))
        return marks_loss(logits, pad_sequence([truths[n] for n in batch], True, torch.nan))

    for _ in track(range(epochs), "Fitting the tagger"):
        minimise(loss_of, shuffled_batches(posts, _BATCH_SIZE, shuffler), optimiser, schedule)
    return tagger.eval()


def _passages(encoder: Encoder, data: Encoded) -> tuple[list[Tensor], list[Tensor]]:
    marked = data.pick([index for index, example in enumerate(data.examples) if example.marks])
    readings = list(map(encoder.read, marked.texts))
    truths = [
        truth_of(passage.words, example.marks)
        for example, post in zip(
            marked.examples, encoder.cut(readings, encoder.tokenise(readings)), strict=True
        )
        for passage in post
        if example.marks
    ]
    return [passage for post in marked.features for passage in post], truths
