"""Text in, verdict out: an encoder and the head that was trained on it."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from model import keywords, scoring
from model.encoder import Encoder
from model.errors import TanpriError
from model.head import Head
from model.keywords import Keyword
from model.precision import Device
from model.transformer import Transformer

# Bounds the word vectors held at once, when a batch is all long posts.
_CHARACTERS_AT_ONCE = 100_000
_HARMLESS_POST = "we need water and a boat in our street " * 20


@dataclass(frozen=True)
class Verdict:
    is_request: bool
    score: float
    keywords: list[Keyword]
    needs: list[str] | None
    # Every word of the passage that decided, in order.
    attention: list[Keyword]


class Classifier:
    def __init__(self, transformer: Transformer, head: Head, threshold: float | None = None):
        self.encoder = encoder_for(head, transformer)
        self.head = head
        self.threshold = head.manifest.threshold if threshold is None else threshold
        self._network = copy.deepcopy(head.network).to(transformer.device)

    def classify(self, texts: Sequence[str]) -> list[Verdict]:
        verdicts: list[Verdict] = []
        first = characters = 0
        for last, text in enumerate(texts, 1):
            characters += len(text)
            if characters >= _CHARACTERS_AT_ONCE or last == len(texts):
                verdicts += self._classify(texts[first:last])
                first, characters = last, 0
        return verdicts

    def self_test(self) -> None:
        """Raises if the model cannot classify a harmless post."""
        self._classify([_HARMLESS_POST])

    def _classify(self, texts: Sequence[str]) -> list[Verdict]:
        posts = self.encoder.encode(texts)
        results = scoring.score(self._network, [[part.vectors for part in post] for post in posts])
        verdicts = []
        for text, post, scored in zip(texts, posts, results, strict=True):
            words = [] if scored.passage is None else post[scored.passage].words
            verdicts.append(self._verdict(scored, keywords.weigh(text, words, scored.attention)))
        return verdicts

    def _verdict(self, scored: scoring.Scored, attention: list[Keyword]) -> Verdict:
        score, *need_scores = torch.tensor(scored.logits).sigmoid().tolist()
        score = round(score, 4)
        is_request = score >= self.threshold and bool(attention)
        thresholds = self.head.manifest.need_thresholds
        needs = [
            need
            for (need, threshold), need_score in zip(thresholds.items(), need_scores, strict=True)
            if is_request and need_score >= threshold
        ]
        top = keywords.top(attention)
        return Verdict(is_request, score, top, needs if thresholds else None, attention)


def transformer_for(head: Head, location: str | None, device: Device) -> Transformer:
    """Loads the head's encoder from `location`, or else from where its manifest says."""
    wanted = head.manifest.encoder
    name = location or wanted.name
    revision = wanted.revision if name == wanted.name else None
    return Transformer(name, revision, len(wanted.layer_mix) - 1, device)


def encoder_for(head: Head, transformer: Transformer) -> Encoder:
    wanted = head.manifest.encoder
    if wanted.fingerprint != transformer.fingerprint:
        raise TanpriError(
            f"head {head.version} was trained on the encoder {wanted.name} ({wanted.fingerprint}),"
            f" and cannot read {transformer.name} ({transformer.fingerprint})"
        )
    return Encoder(transformer, wanted.layer_mix)
