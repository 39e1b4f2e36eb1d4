"""Turns posts into word vectors in context."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from model import passages, words
from model.passages import Passage
from model.transformer import Transformer


class EncodedPassage(NamedTuple):
    words: list[words.Word]
    vectors: Tensor


class Encoder:
    """A word's vector is the mean of its sub-words, in a weighted mix of the layers."""

    def __init__(self, transformer: Transformer, layer_mix: Sequence[float] | None = None) -> None:
        self.transformer = transformer
        states = transformer.depth + 1
        self.layer_mix = tuple(layer_mix or [1 / states] * states)

    def encode(self, texts: Sequence[str]) -> list[list[EncodedPassage]]:
        """One list of passages for each text. It is empty for a text without words."""
        return self._encode(texts, keep_layers=False)

    def encode_layers(self, texts: Sequence[str]) -> list[list[EncodedPassage]]:
        """As `encode`, but unmixed: each word's vector is all its layers, end to end."""
        return self._encode(texts, keep_layers=True)

    def _encode(self, texts: Sequence[str], keep_layers: bool) -> list[list[EncodedPassage]]:
        posts = list(self._cut(texts))
        flat = [passage for post in posts for passage in post]
        vectors: dict[int, Tensor] = {}
        lengths = [len(passage.token_ids) + 2 for passage in flat]
        for batch in passages.batches_by_length(lengths, self.transformer.token_budget):
            chosen = [flat[index] for index in batch]
            states = self.transformer.hidden_states([passage.token_ids for passage in chosen])
            tokens = torch.cat(list(states), dim=-1).float() if keep_layers else self._mix(states)
            vectors.update(zip(batch, _pool_words(tokens, chosen), strict=True))
        in_order = (vectors[index] for index in range(len(flat)))
        return [[EncodedPassage(part.words, next(in_order)) for part in post] for post in posts]

    def _cut(self, texts: Sequence[str]) -> Iterator[list[Passage]]:
        readings = [words.read(text) for text in texts]
        encodings = self.transformer.tokenizer.encode_batch(
            [reading.text for reading in readings], add_special_tokens=False
        )
        for reading, encoding in zip(readings, encodings, strict=True):
            yield passages.cut(reading.words, encoding.ids, encoding.offsets)

    def _mix(self, states: Iterator[Tensor]) -> Tensor:
        mixed = next(states).float() * self.layer_mix[0]
        for weight, state in zip(self.layer_mix[1:], states, strict=True):
            mixed.add_(state, alpha=weight)
        return mixed


def _pool_words(tokens: Tensor, batch: Sequence[Passage]) -> Sequence[Tensor]:
    row_length = tokens.shape[1]
    positions = [
        row * row_length + 1 + token
        for row, passage in enumerate(batch)
        for word in passage.word_tokens
        for token in word
    ]
    sizes = [len(word) for passage in batch for word in passage.word_tokens]
    pooled = embedding_bag(
        torch.tensor(positions, device=tokens.device),
        tokens.flatten(0, 1),
        torch.tensor([0, *accumulate(sizes[:-1])], device=tokens.device),
        mode="mean",
    )
    return torch.split(pooled, [len(passage.words) for passage in batch])
