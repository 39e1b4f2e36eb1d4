"""Finds the pooled posts that the readers can hardly read, which alone need the second teacher."""

from collections import Counter
from collections.abc import Sequence

import py3langid

from model.text import words
from training.data.examples import Example
from training.data.live_data import PoolPost

# XLM-R's (Conneau and others, 2020), then near relatives, and codes that name no language.
_PRETRAINED = (
    "af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he"
    " hi hr hu hy id is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no om"
    " or pa pl ps pt ro ru sa sd si sk sl so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh"
    " an ary arz ext fil in iw nb nn pcm wuu yue und zxx"
)
_KNOWN = frozenset(_PRETRAINED.split())
# A language is often misnamed in a short post, so a few posts in one prove nothing.
_LEAST_SHARE, _FEWEST_POSTS = 0.05, 20
# With this share of a head's own examples, it has been taught the language.
_TAUGHT_SHARE = 0.05


def hard_to_read(posts: Sequence[PoolPost], source: Sequence[Example]) -> list[int]:
    """The posts, by number, in a language that neither the encoder nor the `source` knows."""
    languages = [_language(post.text, post.lang) for post in posts]
    least = max(_FEWEST_POSTS, _LEAST_SHARE * len(posts))
    rare = {lang for lang, n in Counter(languages).items() if n >= least and lang not in _KNOWN}
    if rare:
        taught = Counter(_language(example.text, example.lang) for example in source)
        rare = {lang for lang in rare if taught[lang] < _TAUGHT_SHARE * len(source)}
    return [number for number, lang in enumerate(languages) if lang in rare]


def _language(text: str, given: str | None) -> str:
    if given and given != "und":
        return given.lower().partition("-")[0]
    return str(py3langid.classify(words.read(text).text)[0])
