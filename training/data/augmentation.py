"""Makes copies of examples that look more like tweets."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import regex

from training.data import additions, marked
from training.data.examples import Example, Marks, Span

# A run of text, and its mark if it has one.
Piece = tuple[str, str | None]

_COPIES = 1500
_HASTY_COPIES = 3000
_PADDED_COPIES = 900
_COPIES_AMONG_TWEETS = 1500
_COPIES_WITH_NAMES = 1200
_NOISY_COPIES = 9000
# Training reads only the first passage of a post.
_PASSAGE_CHARACTERS = 380
_HASHTAGS = [
    "#Floods",
    "#earthquake",
    "#HurricaneRelief",
    "#StormUpdate",
    "#wildfire",
    "#terremoto",
    "#inundaciones",
    "#deprem",
    "#banjir",
    "#seisme",
    "#cyclone",
    "#StayStrong",
    "#news",
    "#RiverCity",
    "#NorthCoast",
    "#SOS",
]
_STREETS = ("Mill Road", "Calle Luna", "Rua Nova", "Station St", "Rue du Port", "Jalan Mawar")


def tweet_style(examples: Sequence[Example]) -> list[Example]:
    """Both classes get the same changes, so a hashtag or an address alone proves nothing."""
    chooser = random.Random(0)
    chosen = chooser.sample(list(examples), min(len(examples), _COPIES))
    return [
        replace(example, text=_restyle(example.text, chooser), origin="augmented")
        for example in chosen
    ]


def _restyle(text: str, chooser: random.Random) -> str:
    if chooser.random() < 0.5:
        text = _without_accents(text)
    if chooser.random() < 0.4:
        text = text.upper()
    if chooser.random() < 0.4:
        text += f" {chooser.randint(1, 400)} {chooser.choice(_STREETS)}"
        text += f" 555-{chooser.randint(0, 9999):04}"
    tags = " ".join(chooser.sample(_HASHTAGS, chooser.randint(1, 3)))
    return f"{tags} {text}" if chooser.random() < 0.3 else f"{text} {tags}"


def as_typed(examples: Sequence[Example]) -> list[Example]:
    """Copies of marked examples, typed in haste: without capitals, accents, commas or "#"."""
    chooser = random.Random(0)
    chosen = chooser.sample(list(examples), min(len(examples), _HASTY_COPIES))
    habits = (str.lower, _without_accents, _without_punctuation)
    copies = (_retyped(e, chooser.sample(habits, chooser.randint(1, 3))) for e in chosen)
    known = {example.text for example in examples}
    return [copy for copy in copies if copy.text not in known]


def with_padding(examples: Sequence[Example]) -> list[Example]:
    """Marked examples of both classes among other talk, which must not dilute a plea."""
    chooser = random.Random(0)
    others = defaultdict(list)
    for example in examples:
        if not (example.is_request or example.is_safe):
            others[example.lang].append(example)
    padded = []
    for example in chooser.sample(list(examples), min(len(examples), _PADDED_COPIES)):
        parts = [example]
        for other in chooser.sample(others[example.lang], min(len(others[example.lang]), 6)):
            if sum(len(part.text) for part in [*parts, other]) <= _PASSAGE_CHARACTERS:
                parts.insert(chooser.randint(0, len(parts)), other)
        if len(parts) > 1:
            pieces = [piece for part in parts for piece in [*_pieces(part), (" ", None)]]
            padded.append(_rebuilt(example, pieces))
    return padded


def among_tweets(examples: Sequence[Example], tweets: Sequence[Example]) -> list[Example]:
    """Written examples beside real tweets, or their hashtags, which must not hide a plea."""
    chooser = random.Random(0)
    usable = [e for e in examples if e.is_request or chooser.random() < 0.3]
    copies = []
    for example in chooser.sample(usable, min(len(usable), _COPIES_AMONG_TWEETS)):
        tweet = chooser.choice(tweets).text
        tags = " ".join(regex.findall(r"#\w+", tweet))
        added = chooser.choice([tweet, tags, tags.replace("#", "").lower()]) or tweet
        parts = [example.text, added[: max(0, _PASSAGE_CHARACTERS - len(example.text))]]
        text = " ".join(parts if chooser.random() < 0.7 else parts[::-1])
        copies.append(replace(example, text=text, origin="augmented", marks=None))
    return copies


def with_noise(examples: Sequence[Example]) -> list[Example]:
    """Copies with a position, a phone number, hashtags, a name or another case.

    Both classes get them alike, so none of those can decide a verdict.
    """
    chooser, copies = random.Random(0), []
    names = [f"{a} {b}" for given, family in marked.names().values() for a in given for b in family]
    tags = sorted({tag for e in examples for tag in regex.findall(r"#\w{3,25}", e.text)})
    stock = additions.Stock(names, tags or _HASHTAGS)
    # An addition outweighs a short post most.
    chances = [example.weight / (60 + len(example.text)) for example in examples]
    for example in chooser.choices(examples, chances, k=min(len(examples), _NOISY_COPIES)):
        pieces = _pieces(example)
        kinds = chooser.sample(list(additions.ADDED), chooser.choice([1, 1, 2, 3]))
        for kind in kinds:
            place = 0 if chooser.random() < 0.15 else len(pieces)
            pieces.insert(place, (f" {additions.ADDED[kind](chooser, stock)} ", None))
        copy = replace(_rebuilt(example, pieces, only_places="name" in kinds), weight=1.0)
        is_recased = chooser.random() < 0.4
        copies.append(_retyped(copy, [chooser.choice(additions.CASES)]) if is_recased else copy)
    return copies


def with_names(examples: Sequence[Example]) -> list[Example]:
    """Marked requests with a person's name beside a place, which the tagger must tell from one."""
    chooser, names = random.Random(0), marked.names()
    usable = [e for e in examples if e.origin == "marked" and e.is_request and e.lang in names]
    copies = []
    for example in chooser.choices(usable, k=min(2 * len(usable), _COPIES_WITH_NAMES)):
        given, family = names[str(example.lang)]
        name = " ".join([chooser.choice(given), *chooser.sample(family, chooser.choice([1, 1, 2]))])
        pieces = _pieces(example)
        places = [n for n, (_, kind) in enumerate(pieces) if kind and Span(0, 0, kind).place]
        edges = [places[0], places[-1] + 1] if places else []
        pieces.insert(chooser.choice([0, len(pieces), *edges]), (f" {name} ", None))
        # Whether a name is one more person depends on the rest, so it teaches places alone.
        copy = _rebuilt(example, pieces, only_places=True)
        copies.append(_retyped(copy, [str.lower]) if chooser.random() < 0.3 else copy)
    return copies


def _without_accents(text: str) -> str:
    plain = regex.sub(r"(?<=\p{Latin})\p{M}+", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", plain).replace("ı", "i")


def _without_punctuation(text: str) -> str:
    return regex.sub(r"[,.!:;](?!\S)|#", "", text)


def _retyped(example: Example, habits: Sequence[Callable[[str], str]]) -> Example:
    pieces = _pieces(example)
    for habit in habits:
        pieces = [(habit(text), kind) for text, kind in pieces]
    return _rebuilt(example, pieces)


def _pieces(example: Example) -> list[Piece]:
    pieces: list[Piece] = []
    done = 0
    for start, end, kind in example.marks.spans if example.marks else ():
        pieces += (example.text[done:start], None), (example.text[start:end], kind)
        done = end
    return [*pieces, (example.text[done:], None)]


def _rebuilt(example: Example, pieces: Sequence[Piece], only_places: bool = False) -> Example:
    text, spans = "", []
    for piece, kind in pieces:
        if kind:
            spans.append(Span(len(text), len(text) + len(piece), kind))
        text += piece
    marks = example.marks and Marks(tuple(spans), only_places or example.marks.only_places)
    return replace(example, text=text, origin="augmented", marks=marks)
