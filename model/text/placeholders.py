"""The figures that preprocessing 3 reads as one sign, so that their digits cannot sway a verdict.

Heads depend on these patterns, so they never change. The finders of phone numbers and
coordinates, which do, read the post as it was typed.
"""

import regex

SIGNS = {"position": "📍", "phone": "☎"}

_DEGREES = r"""[-−]?\d{1,3}(?:
    [°º]\ ?\d{1,2}(?:\.\d{1,8})?['′’](?:\ ?\d{1,2}(?:\.\d{1,8})?(?:["″”]|'')?)?
  | (?:\.\d{4,17}+|,\d{5,17}+)[°º]?
)(?:\ ?[NSEW]\b)?"""
POSITION = rf"(?i:geo:)[-\d][!-~]*+ | (?<![\d.,]){_DEGREES}(?:[\ ,;/]{{1,3}}{_DEGREES})?"

_NEXT_DIGIT = r"(?:[-\ .()]{0,2}\d)"
# It stops with the group that makes a number long enough, since a house number may follow.
PHONE = rf"""(?=[+(\d])(?<![\d.,]\d|\d[.,])
(?!\d\d[-.]\d\d[-.]\d{{4}}|(?:19|20)\d\d[-\ ](?:19|20))(?:
    \(?(?:\+\ ?|00)\d{_NEXT_DIGIT}{{7,10}}\d{{0,4}}
  | \(?0\d{_NEXT_DIGIT}{{6,8}}\d{{0,4}}
  | (?:1-)?(?:\(\d{{2,3}}\)|\d{{3}}|\d\d-)[-\ .]?\d{{3,5}}[-.]\d{{4}}
  | \(?\d{{3}}\)?\ ?\d{{3,4}}\ \d{{4}}
  | \d{{3}}\ \d{{3}}\ (?:\d\d\ \d\d|\d{{3}})
  | \d{{4,5}}[-\ ]\d{{4,6}} | \d{{3}}-\d{{4}} | \d{{7,15}}
)(?!\d)"""

_EITHER = regex.compile(rf"{POSITION}|{PHONE}", regex.VERBOSE | regex.V1)


def covered(text: str) -> set[int]:
    """The positions in `text` that a placeholder would stand for."""
    return {place for found in _EITHER.finditer(text) for place in range(*found.span())}
