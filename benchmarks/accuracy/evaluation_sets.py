"""The labelled sets that a head is measured on: validation to choose, test to report."""

from dataclasses import replace
from pathlib import Path

from benchmarks.common import DATA, TRAINING_DATA
from training.data import marked, seed
from training.data.examples import Example
from training.data.public import real_tweets, tweets


def evaluation_sets(split: tweets.Split) -> dict[str, list[Example]]:
    pairs, posts = getattr(TRAINING_DATA.corpus, split), seed.load()
    assert DATA.corpus
    unseen = posts.in_unseen_languages(getattr(posts, split))
    return {
        "corpus originals": pairs.original,
        "corpus translations": pairs.english,
        "HumAID": tweets.humaid(DATA.corpus / "humaid", split),
        "Nepal": real_tweets.nepal(DATA.corpus, split),
        "TREC-IS": real_tweets.trec(DATA.corpus, split),
        "everyday tweets": tweets.everyday(DATA.corpus / "everyday-tweets", split),
        "seed, unseen languages": unseen,
        "seed, unseen scenarios": [e for e in getattr(posts, split) if e not in unseen],
        "marked, unseen languages": [replace(e, weight=1) for e in getattr(marked.load(), split)],
    }


def rescue_calls(split: tweets.Split) -> list[Example]:
    """Real ones, from Hurricane Harvey. Which tweets they are is model-labelled."""
    assert DATA.corpus
    harvey = real_tweets.harvey_addresses(DATA.corpus)
    lines = Path(__file__).with_name("harvey_rescue_calls.txt").read_text().split("\n", 1)[1]
    calls = (replace(harvey[int(line) - 1], is_request=True) for line in lines.split())
    return [call for call in calls if real_tweets.half_of(call.text) == split]
