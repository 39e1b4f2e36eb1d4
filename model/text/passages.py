"""Cuts posts into passages that the encoder reads at once, and groups them into batches."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from model.text.words import Word

PASSAGE_TOKENS = 126
# A plea that one passage cuts in two is whole in the next.
OVERLAP_TOKENS = 32


class Passage(NamedTuple):
    # Which of the post's windows it is.
    window: int
    token_ids: list[int]
    words: list[Word]
    word_tokens: list[range]


def cut(
    words: Sequence[Word], token_ids: list[int], offsets: Sequence[tuple[int, int]]
) -> list[Passage]:
    """Every word that has tokens lands in a passage. Most posts make exactly one."""
    starts = [start for start, _ in offsets]
    ends = [end for _, end in offsets]
    spans = [
        (word, range(bisect_right(ends, word.read_start), bisect_left(starts, word.read_end)))
        for word in words
    ]
    spans = [(word, tokens[:OVERLAP_TOKENS]) for word, tokens in spans if tokens]
    firsts = [tokens.start for _, tokens in spans]
    passages = []
    for number, window in enumerate(windows(len(token_ids))):
        first, last = window.start, window.stop
        near = spans[bisect_left(firsts, first) : bisect_left(firsts, last)]
        inside = [span for span in near if span[1].stop <= last]
        if inside:
            shifted = [range(tokens.start - first, tokens.stop - first) for _, tokens in inside]
            own = [word for word, _ in inside]
            passages.append(Passage(number, token_ids[first:last], own, shifted))
    return passages


def windows(
    tokens: int, size: int = PASSAGE_TOKENS, overlap: int = OVERLAP_TOKENS
) -> Iterator[slice]:
    for first in range(0, tokens, size - overlap):
        yield slice(first, first + size)
        if first + size >= tokens:
            return


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Yields indices, shortest first, so that a padded batch holds at most `budget` positions."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
