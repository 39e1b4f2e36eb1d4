"""Picks a post's keywords from its attention."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import regex

from model.text.words import PREPROCESSING_VERSION, Word

KEYWORDS_PER_POST = 5
_LETTER = regex.compile(r"\p{L}")
_DIGIT = regex.compile(r"\p{N}")
_LONGEST_KEYWORD = 40


@dataclass(frozen=True)
class Keyword:
    word: str
    weight: float
    start: int
    end: int


def weigh(text: str, words: Sequence[Word], attention: Mapping[int, float]) -> list[Keyword]:
    """`attention` is by where each word starts in the reading."""
    return [
        Keyword(
            text[word.start : word.end], round(attention[word.read_start], 4), word.start, word.end
        )
        for word in words
        if word.read_start in attention
    ]


def top(
    weighed: Sequence[Keyword], words: Sequence[Word], preprocessing: int = PREPROCESSING_VERSION
) -> list[Keyword]:
    """The most attended words, each once, heaviest first.

    The hashtags around a post are those that every post carries, and tell no request from the
    next. They count only in a post that says little else. From preprocessing 3, so do
    function words.
    """
    around = _hashtags_around(words)
    plain = [keyword for keyword in weighed if keyword.start not in around]
    chosen = weighed if around and len(_heaviest(plain)) < KEYWORDS_PER_POST else plain
    if preprocessing < 3:
        return _heaviest(chosen)
    return _heaviest([k for k in chosen if not is_function_word(k.word)]) or _heaviest(chosen)[:1]


def is_function_word(word: str) -> bool:
    """Such as "at" or "and", in any of the commonest languages."""
    return word.lower() in _function_words()


@cache
def _function_words() -> frozenset[str]:
    lines = Path(__file__).with_name("function_words.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines for word in line.split()[1:])


def _hashtags_around(words: Sequence[Word]) -> set[int]:
    """Where those start that do not stand between two plain words."""
    tags = [True, *(word.in_hashtag for word in words), True]
    return {w.start for n, w in enumerate(words) if w.in_hashtag and (tags[n] or tags[n + 2])}


def _heaviest(weighed: Sequence[Keyword]) -> list[Keyword]:
    chosen: dict[str, Keyword] = {}
    for keyword in sorted(weighed, key=lambda keyword: -keyword.weight):
        if len(chosen) == KEYWORDS_PER_POST:
            break
        if _is_fit(keyword.word):
            chosen.setdefault(keyword.word.casefold(), keyword)
    return list(chosen.values())


def _is_fit(word: str) -> bool:
    # Three digits can be part of a phone number, as in "tel555". "COVID-19" is still a word.
    return (
        len(word) <= _LONGEST_KEYWORD
        and _LETTER.search(word) is not None
        and len(_DIGIT.findall(word)) < 3
    )
