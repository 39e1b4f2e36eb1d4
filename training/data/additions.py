"""What people add to a post without changing what it says. Every number here is invented."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex


class Stock(NamedTuple):
    names: Sequence[str]
    hashtags: Sequence[str]


_POSITIONS = (
    "geo:{0:.5f},{1:.5f}",
    "{0:.5f}, {1:.5f}",
    "📍 {0:.6f},{1:.6f}",
    "GPS {0:.4f} {1:.4f}",
    "lat {0:.5f} lon {1:.5f}",
    "Location: {0:.5f},{1:.5f}",
    "https://maps.google.com/?q={0:.5f},{1:.5f}",
)
_PHONES = (
    *("###-555-01##", "(###) 555-01##", "+1 ### 555 01##", "07700 900###", "05## 555 ## ##"),
    *("+90 5## 555 ####", "9#### 555##", "+91 9####555##", "06 39 98 ## ##", "138555#####"),
)
_PHONE_CUES = ("", "", "", "Tel: ", "call ", "📞 ", "Contact ", "WhatsApp ")


def _position(chooser: random.Random, _: Stock) -> str:
    return chooser.choice(_POSITIONS).format(chooser.uniform(-45, 60), chooser.uniform(-120, 140))


def _phone(chooser: random.Random, _: Stock) -> str:
    number = regex.sub("#", lambda _: str(chooser.randint(1, 9)), chooser.choice(_PHONES))
    return chooser.choice(_PHONE_CUES) + number


def _hashtags(chooser: random.Random, stock: Stock) -> str:
    return " ".join(chooser.choices(stock.hashtags, k=chooser.randint(2, 7)))


def _name(chooser: random.Random, stock: Stock) -> str:
    return chooser.choice(("- ", "", "")) + chooser.choice(stock.names)


ADDED: dict[str, Callable[[random.Random, Stock], str]] = {
    "position": _position,
    "phone": _phone,
    "hashtags": _hashtags,
    "name": _name,
}
CASES: tuple[Callable[[str], str], ...] = (str.lower, str.upper, str.title)
