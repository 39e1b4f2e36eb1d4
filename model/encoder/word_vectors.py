"""Turns posts into word vectors in context."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from model.encoder.layers import to_device
from model.encoder.transformer import Transformer
from model.text import passages, words
from model.text.passages import Passage


class EncodedPassage(NamedTuple):
    passage: Passage
    vectors: Tensor

    @property
    def words(self) -> list[words.Word]:
        return self.passage.words


class Encoder:
    """A word's vector is the mean of its sub-words, in a weighted mix of the layers."""

    def __init__(
        self,
        transformer: Transformer,
        layer_mix: Sequence[float] | None = None,
        preprocessing: int = words.PREPROCESSING_VERSION,
    ) -> None:
        self.transformer, self.preprocessing = transformer, preprocessing
        states = transformer.depth + 1
        self.layer_mix = tuple(layer_mix or [1 / states] * states)

    def read(self, text: str) -> words.Reading:
        return words.read(text, self.preprocessing, self._pieces)

    def encode(self, texts: Sequence[str], keep_layers: bool = False) -> list[list[EncodedPassage]]:
        """One list of passages for each text. It is empty for a text without words.

        With `keep_layers` each word's vector is unmixed: all its layers, end to end.
        """
        readings = list(map(self.read, texts))
        return self.encode_tokens(readings, self.tokenise(readings), keep_layers)

    def tokenise(self, readings: Sequence[words.Reading]) -> list[Any]:
        texts = [reading.text for reading in readings]
        return list(self.transformer.tokenizer.encode_batch(texts, add_special_tokens=False))

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenise(list(map(self.read, texts)))]

    def cut(
        self, readings: Sequence[words.Reading], encodings: Sequence[Any]
    ) -> list[list[Passage]]:
        return [
            passages.cut(reading.words, encoding.ids, encoding.offsets)
            for reading, encoding in zip(readings, encodings, strict=True)
        ]

    def encode_tokens(
        self, readings: Sequence[words.Reading], encodings: Sequence[Any], keep_layers: bool = False
    ) -> list[list[EncodedPassage]]:
        posts = self.cut(readings, encodings)
        flat = [passage for post in posts for passage in post]
        vectors: dict[int, Tensor] = {}
        lengths = [len(passage.token_ids) + 2 for passage in flat]
        for batch in passages.batches_by_length(lengths, self.transformer.token_budget):
            chosen = [flat[index] for index in batch]
            states = self.transformer.hidden_states([passage.token_ids for passage in chosen])
            tokens = torch.cat(list(states), dim=-1).float() if keep_layers else self._mix(states)
            vectors.update(zip(batch, pool_words(tokens, chosen), strict=True))
        in_order = (vectors[index] for index in range(len(flat)))
        return [[EncodedPassage(part, next(in_order)) for part in post] for post in posts]

    def _pieces(self, word: str) -> list[int]:
        return list(self.transformer.tokenizer.encode(word, add_special_tokens=False).ids)

    def _mix(self, states: Iterator[Tensor]) -> Tensor:
        mixed = next(states).float() * self.layer_mix[0]
        for weight, state in zip(self.layer_mix[1:], states, strict=True):
            mixed.add_(state, alpha=weight)
        return mixed


def pool_words(tokens: Tensor, batch: Sequence[Passage]) -> Sequence[Tensor]:
    """For each passage, a row for each word: the mean of its tokens, which lie end to end."""
    firsts = accumulate((len(passage.token_ids) + 2 for passage in batch), initial=1)
    spans = [
        (first + word.start, len(word))
        for first, passage in zip(firsts, batch, strict=False)
        for word in passage.word_tokens
    ]
    starts, sizes = torch.tensor(spans).T
    bags = sizes.cumsum(0) - sizes
    positions = (starts - bags).repeat_interleave(sizes) + torch.arange(int(sizes.sum()))
    device = tokens.device
    pooled = embedding_bag(to_device(positions, device), tokens, to_device(bags, device))
    return torch.split(pooled, [len(passage.words) for passage in batch])
