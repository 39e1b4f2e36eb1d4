"""Reads how many people need help, from the words that the tagger took for people."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import regex
from icu4py.messageformat import MessageFormat

from model.details.cue_words import cue_words
from model.details.tagger import Role
from model.text.words import Reading, Word

_LANGUAGES = (
    "am ar az bg cs da de el en es fa fi fil fr he hi hr hu hy id it ja ka kk km ko lo ms my ne nl"
    " no pl pt ro ru sk sq sr sv sw ta th tr uk vi zh"
)
_NUMBERS = range(1, 101)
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
# ICU may cut one into several words.
_HAN_NUMERAL = regex.compile("[一二两兩三四五六七八九十百千万]+")
_HAN = regex.compile(r"\p{Han}")
_NEXT_WORD = regex.compile(r" ?([\p{L}\p{M}]{1,12})")


class HeadCount(NamedTuple):
    people: int | None
    # The post speaks of more people than it counts.
    at_least: bool


class _Number(NamedTuple):
    # 0 for a word that cannot be read, without which a sum would be too low.
    value: int
    # The word after it, which tells a repeat from another group of the same size.
    noun: str
    # As in "8 people" or "a family of 8", and not "8 children".
    counts_everyone: bool
    # As in "stuck with 3 children", where someone else is stuck too.
    accompanies: bool


def head_count(reading: Reading, roles: Sequence[tuple[Word, Role]]) -> HeadCount:
    """The sum of the numbers and the single people, as in "mother, two aunts and 3 children"."""
    numbers = _numbers(reading, [word for word, role in roles if role == "count"])
    groups = {(number.value, number.noun): number for number in numbers}.values()
    values, singles = [group.value for group in groups], _singles(reading, roles)
    total, most = sum(values) + singles, max(values, default=0)
    # "5 people, 2 of them children" gives some people twice, and so does a repeat.
    is_whole = any(group.counts_everyone and group.value == most for group in groups)
    if most and (is_whole or ((len(values) > 2 or most >= _CROWD) and total == 2 * most)):
        total = most
    elif 0 in values:
        total = 0
    leaves_one_out = (
        not singles and not is_whole and len(groups) == 1 and next(iter(groups)).accompanies
    )
    has_more = leaves_one_out or any(role == "more" for _, role in roles)
    return HeadCount(total or None, bool(total) and has_more)


def _singles(reading: Reading, roles: Sequence[tuple[Word, Role]]) -> int:
    """Words side by side, such as "aunt Rosa", are one person."""
    people: dict[str, int] = {}
    last_end = None
    for word, role in roles:
        if role in _PEOPLE_IN:
            if last_end is None or reading.text[last_end : word.read_start].strip():
                name = _text(reading, word)
                people[name] = _PEOPLE_IN["pair" if name in cue_words()["pair"] else role]
            last_end = word.read_end
    return sum(people.values())


def _numbers(reading: Reading, counts: Sequence[Word]) -> Iterator[_Number]:
    read_to, known = 0, cue_words()
    starts = [word.read_start for word in reading.words]
    for word in counts:
        if word.read_start < read_to:
            continue
        if digits := _DIGITS.match(reading.text, word.read_start):
            read_to, figure = digits.end(), regex.sub("[.,]", "", digits[1])
            if len(figure) > len(str(_MOST_PEOPLE)) or not 0 < int(figure) <= _MOST_PEOPLE:
                continue
            value = int(figure)
        elif numeral := _HAN_NUMERAL.match(reading.text, word.read_start):
            read_to, value = numeral.end(), _number_words().get(numeral[0], 0)
        elif name := _COUNTER.sub("", _text(reading, word)):
            read_to, value = word.read_start + len(name), _number_words().get(name, 0)
        else:
            continue
        place = bisect_left(starts, word.read_start)
        before = [_text(reading, one) for one in reading.words[max(0, place - 2) : place]]
        after = _NEXT_WORD.match(reading.text, read_to)
        noun = after[1].lower() if after else str(read_to)
        # In a script without spaces, the noun runs on into the next word.
        nouns = (
            {noun, noun[:1], noun[1:2] if noun[0] in "个個" else ""} if _HAN.match(noun) else {noun}
        )
        if nouns.isdisjoint(known["not people"]):
            is_total = not known["total"].isdisjoint([*nouns, *before[-1:]])
            following = [_text(reading, one) for one in reading.words[place + 1 : place + 3]]
            is_total |= not known["total phrase"].isdisjoint(map("-".join, (before, following)))
            yield _Number(value, noun, is_total, not known["with"].isdisjoint(before[-1:]))


def _text(reading: Reading, word: Word) -> str:
    return reading.text[word.read_start : word.read_end].lower()


@cache
def _number_words() -> dict[str, int]:
    """Without those that mean different numbers in two languages."""
    listed = ((role, words) for role, words in cue_words().items() if role.isdecimal())
    meanings = defaultdict(set, {word: {int(role)} for role, words in listed for word in words})
    for language in _LANGUAGES.split():
        for gender in _GENDERS:
            spell = MessageFormat(f"{{n, spellout{gender}}}", language)
            for number in _NUMBERS:
                meanings[regex.sub(r"\p{Cf}", "", spell.format({"n": number})).lower()].add(number)
    return {word: numbers.pop() for word, numbers in meanings.items() if len(numbers) == 1}
