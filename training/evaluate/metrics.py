"""How well scores agree with labels."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score

from model.head import scoring
from training.data.examples import Example
from training.features.encoded import Encoded
from training.fit.calibration import THRESHOLD


def measure(
    examples: Sequence[Example], scores: Sequence[float], threshold: float
) -> dict[str, float]:
    """Leaves out each figure that needs a class which the examples lack."""
    truth = np.array([example.is_request for example in examples], dtype=bool)
    weights = np.array([example.weight for example in examples])
    flagged = np.array(scores) >= threshold
    found, requests = weights[truth & flagged].sum(), weights[truth].sum()
    alarms, others = weights[~truth & flagged].sum(), weights[~truth].sum()
    figures = {}
    if requests:
        figures["recall"] = found / requests
    if others:
        figures["false_alarms"] = alarms / others
    if requests and others:
        figures["balanced_accuracy"] = (figures["recall"] + 1 - figures["false_alarms"]) / 2
        figures["auc"] = roc_auc_score(truth, scores, sample_weight=weights)
        figures["average_precision"] = average_precision_score(truth, scores, sample_weight=weights)
        figures["f1"] = 2 * found / (requests + found + alarms)
        if flagged.any():
            figures["precision"] = found / (found + alarms)
    return {name: round(float(value), 4) for name, value in figures.items()}


def measure_network(network: scoring.Network, data: Encoded, threshold: float) -> dict[str, float]:
    scores = scoring.logits(network, data.features)[:, 0].sigmoid().tolist()
    return measure(data.examples, scores, threshold)


def for_manifest(validation: Encoded, scores: NDArray[np.float64]) -> dict[str, float]:
    figures = measure(validation.examples, scores.tolist(), THRESHOLD)
    return {f"validation_{name}": value for name, value in figures.items()}


def by_language(
    examples: Sequence[Example], scores: Sequence[float], threshold: float
) -> dict[str, dict[str, float]]:
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        groups[example.lang or "unknown"].append(index)
    return {
        lang: counts(own := [examples[i] for i in indices])
        | measure(own, [scores[i] for i in indices], threshold)
        for lang, indices in sorted(groups.items())
    }


def counts(examples: Sequence[Example]) -> dict[str, float]:
    return {"posts": len(examples), "requests": sum(example.is_request for example in examples)}
