"""Scores a classifier, as it is set up, on posts whose labels or places are known."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from model.classifier import Classifier
from training.data.examples import Example, Marks
from training.evaluate import metrics
from training.evaluate.behaviours import Behaviour, Suite
from training.evaluate.places import PlaceScore


class Scorecard:
    """Holds no more texts than the worst mistakes, so that a file of any size fits in memory."""

    def __init__(self, classifier: Classifier, worst: int) -> None:
        self._classifier, self._worst = classifier, worst
        self._in_full = classifier.in_full()
        # Only requests are tagged, and at this threshold every post is one.
        self._tagging = classifier.in_full(threshold=0)
        self.examples: list[Example] = []
        self.scores: list[float] = []
        self.misses: list[tuple[float, str]] = []
        self.false_alarms: list[tuple[float, str]] = []
        self.places = PlaceScore()
        self._kept_by_exit: list[bool] = []

    def add_labelled(self, examples: Sequence[Example]) -> None:
        verdicts = self._classifier.classify([example.text for example in examples])
        wrong = [
            (example.is_request, (verdict.score, example.text))
            for example, verdict in zip(examples, verdicts, strict=True)
            if verdict.is_request != example.is_request
        ]
        misses = {*self.misses, *(post for is_request, post in wrong if is_request)}
        alarms = {*self.false_alarms, *(post for is_request, post in wrong if not is_request)}
        self.misses = heapq.nsmallest(self._worst, misses)
        self.false_alarms = heapq.nlargest(self._worst, alarms)
        # A post that was dismissed, or that has no words, is no request whatever its score.
        threshold = self._classifier.threshold
        self.scores += [v.score * (v.is_request or v.score < threshold) for v in verdicts]
        self.examples += [replace(example, text="", marks=None) for example in examples]
        requests = [(e.text, v) for e, v in zip(examples, verdicts, strict=True) if e.is_request]
        in_full = self._in_full.classify([text for text, _ in requests])
        pairs = zip(requests, in_full, strict=True)
        self._kept_by_exit += [
            verdict.is_request for (_, verdict), full in pairs if full.is_request
        ]

    def add_marked(self, posts: Sequence[tuple[str, Marks]]) -> None:
        verdicts = self._tagging.classify([text for text, _ in posts])
        for (text, marks), verdict in zip(posts, verdicts, strict=True):
            self.places.add(text, marks, verdict.locations)

    def overall(self) -> dict[str, float]:
        figures = metrics.counts(self.examples)
        figures |= metrics.measure(self.examples, self.scores, self._classifier.threshold)
        if self._kept_by_exit:
            figures["kept_by_exit"] = round(sum(self._kept_by_exit) / len(self._kept_by_exit), 4)
        return figures

    def languages(self) -> dict[str, dict[str, float]]:
        return metrics.by_language(self.examples, self.scores, self._classifier.threshold)

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self._classifier.head.version,
            "threshold": self._classifier.threshold,
            **self.overall(),
            "languages": self.languages(),
            "worst_misses": [{"score": score, "text": text} for score, text in self.misses],
            "worst_false_alarms": [{"score": s, "text": text} for s, text in self.false_alarms],
            "places": self.places.figures() or None,
        }


def behaviours_of(classifier: Classifier, suite: Suite) -> list[Behaviour]:
    flagged = [verdict.is_request for verdict in classifier.classify(suite.texts)]
    return suite.results(np.array(flagged)).behaviours
