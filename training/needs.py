"""Fits a network's outputs for the needs, and sets their thresholds."""

import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from model import scoring
from model.manifest import NEEDS
from model.network import AttentionNetwork, pad
from training.encoded import Encoded

_BATCH_SIZE = 128


@torch.no_grad()
def refit(network: AttentionNetwork, train: Encoded) -> None:
    """Early stopping watches only the request, and leaves the needs' last layer half learnt."""
    known = [i for i, e in enumerate(train.examples) if e.is_request and e.needs is not None]
    requests = train.pick(known).with_words()
    if network.shape.outputs == 1 or not len(requests):
        return
    posts = [post[0] for post in requests.features]
    batches = (pad(posts[i : i + _BATCH_SIZE]) for i in range(0, len(posts), _BATCH_SIZE))
    summaries = torch.cat([network.summarise(*network.attend(*batch)) for batch in batches])
    for row, truth in enumerate(requests.needs.T, 1):
        if 0 < truth.sum() < len(truth):
            fitted = LogisticRegression(C=10, max_iter=2000).fit(summaries, truth)
            network.output.weight[row] = torch.tensor(fitted.coef_[0])
            network.output.bias[row] = float(fitted.intercept_[0])


def thresholds(network: AttentionNetwork, validation: Encoded) -> dict[str, float]:
    """For each need, the threshold with the best F1 on the validation requests."""
    if network.shape.outputs == 1:
        return {}
    scores = scoring.logits(network, validation.features)[:, 1:].sigmoid()
    known = (validation.labels == 1) & ~validation.needs[:, 0].isnan()
    chosen = dict.fromkeys(NEEDS, 0.5)
    for need, truth, score in zip(NEEDS, validation.needs[known].T, scores[known].T, strict=True):
        if truth.any():
            precision, recall, cuts = precision_recall_curve(truth, score)
            f1 = precision * recall / (precision + recall).clip(min=1e-9)
            chosen[need] = round(float(cuts[f1[:-1].argmax()]), 4)
    return chosen
