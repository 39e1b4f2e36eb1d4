"""Runs a network over posts that are already encoded."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from model.head.manifest import Shape
from model.head.network import pad
from model.text.passages import batches_by_length

WORD_BUDGET = 4096
# Far enough below zero to round to a score of 0.
_NO_WORDS_LOGIT = -20.0


class Network(Protocol):
    shape: Shape

    def __call__(self, vectors: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]: ...


class Scored(NamedTuple):
    """A post's outputs, from its passage that is most like a request."""

    logits: list[float]
    passage: int | None
    attention: list[float]


@torch.no_grad()
def score(network: Network, posts: Sequence[Sequence[Tensor]]) -> list[Scored]:
    best = [Scored([_NO_WORDS_LOGIT] * network.shape.outputs, None, [])] * len(posts)
    places = [(post, part) for post, parts in enumerate(posts) for part in range(len(parts))]
    flat = [posts[post][part] for post, part in places]
    for batch in batches_by_length([len(passage) for passage in flat], WORD_BUDGET):
        logits, attention = network(*pad([flat[index] for index in batch]))
        if not logits.isfinite().all():
            raise FloatingPointError("the model gave a score that is not a number")
        for index, row, weights in zip(batch, logits.tolist(), attention.tolist(), strict=True):
            post, part = places[index]
            if best[post].passage is None or row[0] > best[post].logits[0]:
                best[post] = Scored(row, part, weights[: len(flat[index])])
    return best


def logits(network: Network, posts: Sequence[Sequence[Tensor]]) -> Tensor:
    return stack(network, score(network, posts))


def stack(network: Network, results: Sequence[Scored]) -> Tensor:
    rows = [scored.logits for scored in results]
    return torch.tensor(rows).reshape(len(rows), network.shape.outputs)
