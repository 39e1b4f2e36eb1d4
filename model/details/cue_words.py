"""Model-written lists of the words that tidy what the tagger marks, by their role."""

from functools import cache
from pathlib import Path


@cache
def cue_words() -> dict[str, set[str]]:
    """A role that is a number lists words for it that ICU does not spell."""
    lines = Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()[1:]
    return {role: set(words.split()) for role, words in (line.split("\t") for line in lines)}
