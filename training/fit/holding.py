"""Shifts a retrained head's scores, so that it finds as many requests as earlier heads did."""

import copy
from collections.abc import Sequence

import numpy as np

from model.head.correction import logit_of
from model.head.file import Head
from model.head.manifest import JointRecord
from training.correction.regression import Vector
from training.data.examples import Example
from training.evaluate.judge import Judge
from training.fit.calibration import rescale
from training.scout.placing import with_record

_ROUNDING = 1e-3


def holding_recall(
    candidate: Head,
    earlier: Sequence[Head],
    judge: Judge,
    validation: Sequence[Example],
    sample: Sequence[str],
    labels: Sequence[Example],
) -> Head:
    """`earlier` ends with the live head, whose spread of scores the candidate also gets.

    Most labels correct false alarms, and most pseudo-labels say "other". Left alone, either would
    teach it to flag less.
    """
    live, texts = earlier[-1], [example.text for example in validation]
    spreads = [judge.read(head, texts).logits.std() for head in (live, candidate)]
    slope = float(spreads[0] / max(spreads[1], _ROUNDING))

    # Each set of posts, with the chance that each is a request.
    sets = [(texts, np.array([float(example.is_request) for example in validation]))]
    if sample and len({label.is_request for label in labels}) == 2:
        sets.append((list(sample), judge.read(live, sample).scores(judge.correction(live, labels))))
    cuts = []
    for posts, chances in sets:
        found = max(chances[judge.read(h, posts).logits >= _origin(h)].sum() for h in earlier)
        logits = slope * judge.read(candidate, posts).logits
        cuts.append(_cut(logits, chances, found, _origin(live)))
    return _rescaled(candidate, slope, _origin(live) - min(cuts))


def _cut(logits: Vector, chances: Vector, found: float, origin: float) -> float:
    """The logit above which that many requests are found."""
    order = np.argsort(-logits)
    enough = np.searchsorted(chances[order].cumsum(), found - _ROUNDING)
    # Half way to the next request, so that no rounding moves a post across.
    below = logits[order[enough + 1 :]][chances[order[enough + 1 :]] > 0]
    last = logits[order[enough]]
    return float((last + below[0]) / 2 if len(below) else min(last - 1, origin))


def _rescaled(head: Head, slope: float, bias: float) -> Head:
    if head.scout:
        old = head.scout.record.joint
        weights = {"scout": slope * old.scout, "head": slope * old.head}
        return with_record(head, joint=JointRecord(**weights, bias=slope * old.bias + bias))
    network = copy.deepcopy(head.network)
    rescale(network, slope, bias)
    return head.changed(network)


def _origin(head: Head) -> float:
    return logit_of(min(max(head.manifest.threshold, _ROUNDING), 1 - _ROUNDING))
