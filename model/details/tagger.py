"""Tags the words that name a place, count people or show danger."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from model.details.records import PART_KINDS, PLACE_KINDS, SIGNS, PartKind, Sign
from model.encoder.word_vectors import EncodedPassage
from model.head.manifest import TaggerRecord
from model.head.network import WordReader, pad
from model.head.scoring import WORD_BUDGET
from model.text.passages import batches_by_length
from model.text.words import Word

# What a word says of who needs help: a number, one person, two, or some who are not counted.
Role = Literal["count", "person", "pair", "more"]
ROLES: tuple[Role, ...] = get_args(Role)

# The network's outputs for each word. STARTS tells "Hatay Antakya" from "Port Arthur".
PLACE, STARTS, COUNT = range(3)
KINDS = slice(3, 3 + len(PLACE_KINDS))
SIGN_OUTPUTS = slice(KINDS.stop, KINDS.stop + len(SIGNS))
# The tagger of a head in format 2 has none of the rest.
PARTS = slice(SIGN_OUTPUTS.stop, SIGN_OUTPUTS.stop + len(PART_KINDS))
OUTPUTS = PARTS.stop + len(ROLES) - 1
ROLE_OUTPUTS = [COUNT, *range(PARTS.stop, OUTPUTS)]
_TELLING = [PLACE, *ROLE_OUTPUTS, *range(SIGN_OUTPUTS.start, SIGN_OUTPUTS.stop)]
Outputs = NDArray[np.float32]
# Of a household's words, one that is missed makes the whole count wrong.
_LIKELY_PERSON = 0.35
_LIKELY_SIGN = 0.6
# The scout marks words better than the tagger, and their weighted mean is better than either.
_SCOUT_SHARE = 0.6


class Tag(NamedTuple):
    # How likely each kind of place is. None for a word that names no place.
    kinds: Sequence[float] | None
    starts_place: bool
    role: Role | None
    signs: Sequence[Sign]
    part: PartKind | None = None


# By where each word starts in the reading. Words with nothing to say are left out.
Tags = dict[int, Tag]


class Tagger(WordReader):
    def __init__(
        self, width: int, shape: TaggerRecord, dropout: float = 0.0, word_dropout: float = 0.0
    ) -> None:
        super().__init__(width, shape.projection, shape.units, dropout, word_dropout)
        self.shape = shape
        self.output = nn.Linear(2 * shape.units, shape.outputs)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.output(self.read(vectors, mask))
        return logits

    @torch.no_grad()
    def tag(
        self, posts: Sequence[Sequence[EncodedPassage]], scouted: Sequence[Tensor] = ()
    ) -> list[Tags]:
        """Reads every passage, since the address may stand far from the plea.

        `scouted` has the scout's logits for the words of each passage, if there is a scout.
        """
        flat = [passage.vectors for post in posts for passage in post]
        rows: dict[int, Outputs] = {}
        for batch in batches_by_length(list(map(len, flat)), WORD_BUDGET):
            logits = self(*pad([flat[index] for index in batch]))
            if scouted:
                logits = logits.lerp(pad([scouted[index] for index in batch])[0], _SCOUT_SHARE)
            lacking = 0, OUTPUTS - self.shape.outputs
            chances = nn.functional.pad(logits.sigmoid(), lacking).cpu().numpy()
            rows.update(zip(batch, chances, strict=True))
        least_sign = _LIKELY_SIGN if scouted else 0.5
        in_order = (rows[index] for index in range(len(flat)))
        return [
            tags_of([p.words for p in post], [next(in_order) for _ in post], least_sign)
            for post in posts
        ]


def tags_of(
    passages: Sequence[Sequence[Word]], outputs: Sequence[Outputs], least_sign: float = 0.5
) -> Tags:
    # Where passages overlap, a word is judged in the one that gives it most on both sides.
    best: dict[int, tuple[int, list[float] | None]] = {}
    for words, rows in zip(passages, outputs, strict=True):
        says_something = rows[:, _TELLING].max(1) >= _LIKELY_PERSON
        for index, word in enumerate(words):
            margin = min(index, len(words) - 1 - index)
            if word.read_start not in best or margin > best[word.read_start][0]:
                row = rows[index].tolist() if says_something[index] else None
                best[word.read_start] = margin, row
    return {start: _tag(row, least_sign) for start, (_, row) in best.items() if row}


def _tag(row: list[float], least_sign: float) -> Tag:
    is_place = row[PLACE] >= 0.5
    role_chance, role = max(zip([row[output] for output in ROLE_OUTPUTS], ROLES, strict=True))
    part_chance, part = max(zip(row[PARTS], PART_KINDS, strict=True))
    return Tag(
        row[KINDS] if is_place else None,
        row[STARTS] >= 0.5,
        role if role_chance >= (0.5 if role == "count" else _LIKELY_PERSON) else None,
        [sign for sign, score in zip(SIGNS, row[SIGN_OUTPUTS], strict=True) if score >= least_sign],
        part if is_place and part_chance else None,
    )
