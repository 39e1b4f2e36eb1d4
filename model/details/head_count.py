"""Reads how many people need help, from the words that the tagger took for people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import regex
from icu4py.messageformat import MessageFormat

from model.details.tagger import Role
from model.text.words import Reading, Word

_LANGUAGES = (
    "am ar az bg cs da de el en es fa fi fil fr he hi hr hu hy id it ja ka kk km ko lo ms my ne nl"
    " no pl pt ro ru sk sq sr sv sw ta th tr uk vi zh"
)
_NUMBERS = (*range(1, 21), *range(25, 101, 5))
_GENDERS = ("", ", %spellout-cardinal-masculine", ", %spellout-cardinal-feminine")
# With its thousands, as in "1,200". Of a range such as "15-20", the higher number counts.
_DIGITS = regex.compile(r"(?:[0-9]{1,6}-)?([0-9]{1,3}(?:[.,][0-9]{3})+(?![0-9])|[0-9]+)")
# The word for "people" that Chinese, Japanese, Korean and Thai write on to the number.
_COUNTER = regex.compile(r"(?:[人名个個口位명]|คน).*")
# A larger number is a phone number or a postcode.
_MOST_PEOPLE = 50_000
_PEOPLE_IN = {"person": 1, "pair": 2}
# From here on, two groups of one size are less likely than one group that is named twice.
_CROWD = 6
_NEXT_WORD = regex.compile(r" ?([\p{L}\p{M}]{1,12})")


class HeadCount(NamedTuple):
    people: int | None
    # The post speaks of more people than it counts.
    at_least: bool


class _Number(NamedTuple):
    value: int
    # The word after it.
    noun: str


def head_count(reading: Reading, roles: Sequence[tuple[Word, Role]]) -> HeadCount:
    """The sum of the numbers and the single people, as in "mother, two aunts and 3 children"."""
    numbers = list(dict.fromkeys(_numbers(reading, [w for w, role in roles if role == "count"])))
    if any(number.value == 0 for number in numbers):
        return HeadCount(None, False)
    values = [number.value for number in numbers]
    named = {_text(reading, word): _PEOPLE_IN[role] for word, role in roles if role in _PEOPLE_IN}
    total, most = sum(values) + sum(named.values()), max(values, default=0)
    # "5 people, 2 adults and 3 children" gives the same people twice, and so does a repeat.
    if (len(values) > 2 and sum(values) == 2 * most) or (most >= _CROWD and total == 2 * most):
        total = most
    return HeadCount(total or None, bool(total) and any(role == "more" for _, role in roles))


def _numbers(reading: Reading, counts: Sequence[Word]) -> Iterator[_Number]:
    """A value of 0 is a word that cannot be read, without which the sum would be too low."""
    read_to = 0
    for word in counts:
        if word.read_start < read_to:
            continue
        read_to = word.read_end
        if digits := _DIGITS.match(reading.text, word.read_start):
            read_to = max(read_to, digits.end())
            figure = regex.sub("[.,]", "", digits[1])
            if len(figure) > len(str(_MOST_PEOPLE)) or not 0 < int(figure) <= _MOST_PEOPLE:
                continue
            value = int(figure)
        else:
            value = _number_words().get(_COUNTER.sub("", _text(reading, word)), 0)
        noun = _NEXT_WORD.match(reading.text, digits.end() if digits else read_to)
        yield _Number(value, noun[1].lower() if noun else str(read_to))


def _text(reading: Reading, word: Word) -> str:
    return reading.text[word.read_start : word.read_end].lower()


@cache
def _number_words() -> dict[str, int]:
    """Without those that mean different numbers in two languages."""
    meanings = defaultdict(set, {"两": {2}, "兩": {2}})
    for language in _LANGUAGES.split():
        for gender in _GENDERS:
            spell = MessageFormat(f"{{n, spellout{gender}}}", language)
            for number in _NUMBERS:
                meanings[regex.sub(r"\p{Cf}", "", spell.format({"n": number})).lower()].add(number)
    return {word: numbers.pop() for word, numbers in meanings.items() if len(numbers) == 1}
