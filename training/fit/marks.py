"""What the marks on a post say of each word: the truth for the tagger, the scout and attention."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from model.details.records import PART_KINDS, PLACE_KINDS, SIGNS
from model.details.tagger import (
    KINDS,
    OUTPUTS,
    PARTS,
    PLACE,
    ROLE_OUTPUTS,
    ROLES,
    SIGN_OUTPUTS,
    STARTS,
)
from model.encoder.word_vectors import Encoder
from model.text.keywords import is_function_word
from model.text.words import Word
from training.data.examples import Example, Marks, Span

# People and signs are rare, and one that is missed costs more than one too many.
_WHEN_TRUE = torch.ones(OUTPUTS)
_WHEN_TRUE[ROLE_OUTPUTS], _WHEN_TRUE[SIGN_OUTPUTS] = 1.5, 3.0


def truth_of(words: Sequence[Word], marks: Marks) -> Tensor:
    """A row of the tagger's outputs for each word. NaN is what the marks do not say."""
    rows = np.full((len(words), OUTPUTS), math.nan, np.float32)
    previous = None
    for word, row in zip(words, rows, strict=True):
        span = marks.span_at(word)
        names = span.names if span else []
        # The sets disagree on whether "#KeralaFloods" names a place.
        if span or not word.in_hashtag:
            row[PLACE] = bool(span and span.place)
            if not marks.only_places:
                row[ROLE_OUTPUTS] = [role in names for role in ROLES]
                row[SIGN_OUTPUTS] = [sign in names for sign in SIGNS]
        if span and span.place:
            row[STARTS] = not _goes_on(previous, span)
            row[KINDS] = [kind == span.place for kind in PLACE_KINDS]
            if any(part in names for part in PART_KINDS):
                row[PARTS] = [part in names for part in PART_KINDS]
        previous = span
    return torch.from_numpy(rows)


def marks_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """For each word of which anything is known."""
    known = ~truth.isnan()
    when_true = _WHEN_TRUE.to(logits.device)
    losses = cross_entropy(logits, truth.nan_to_num(), known, pos_weight=when_true, reduction="sum")
    return losses / known[..., PLACE].sum().clamp_min(1)


def with_telling_words(examples: Sequence[Example], encoder: Encoder) -> list[Example]:
    def telling(text: str, marks: Marks) -> tuple[int, ...]:
        spans = ((word, marks.span_at(word)) for word in encoder.read(text).words)
        return tuple(
            number
            for number, (word, span) in enumerate(spans)
            if span and span.is_telling and not is_function_word(text[word.start : word.end])
        )

    return [
        replace(e, telling=telling(e.text, e.marks)) if e.marks and e.is_request else e
        for e in examples
    ]


def _goes_on(previous: Span | None, span: Span) -> bool:
    """The parts of an address make one place."""
    return previous is not None and (
        previous == span or (previous.place == span.place == "address" and span.kind != "address")
    )
