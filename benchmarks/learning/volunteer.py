"""Plays a volunteer in Teach, who answers with a data set's own labels."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from model.head.correction import Correction, Evidence, score_of
from stream.learning.pool import Pooled
from stream.review.teach.queue import most_helpful
from training.correction.fit import fit_correction
from training.data.examples import Example
from training.data.live_data import digest_of

# About as many as the page fetches at a time.
_HAND = 5


class Habits(NamedTuple):
    # False labels posts at random instead.
    follows_teach: bool = True
    share_wrong: float = 0.0


def label(
    posts: Sequence[Example],
    evidence: Sequence[Evidence],
    threshold: float,
    habits: Habits,
    seed: int,
) -> Iterator[tuple[list[Example], Correction]]:
    """After each hand, the labels so far and the correction that workers would fit on them."""
    chooser = random.Random(seed)
    waiting = {digest_of(f"{seed} {post.text}"): n for n, post in enumerate(posts)}
    period = round(1 / habits.share_wrong) if habits.share_wrong else 0
    given: dict[int, Example] = {}
    correction = None
    while waiting:
        order: Iterator[str] = iter(sorted(waiting))
        if habits.follows_teach:
            scores = [score_of(evidence[n], correction) for n in waiting.values()]
            order = most_helpful(
                {
                    digest: Pooled("plain", "", "", posts[n].lang, None, score, threshold)
                    for (digest, n), score in zip(waiting.items(), scores, strict=True)
                }
            )
        for digest in list(islice(order, _HAND)):
            if period and len(given) % period == 0:
                slip = len(given) + chooser.randrange(period)
            post = posts[number := waiting.pop(digest)]
            is_wrong = bool(period) and len(given) == slip
            given[number] = replace(post, is_request=post.is_request != is_wrong, origin="human")
        answers = {evidence[n].key: answer.is_request for n, answer in given.items()}
        correction = fit_correction("benchmark", [evidence[n] for n in given], answers, threshold)
        yield list(given.values()), correction
