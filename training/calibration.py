"""Makes a network's score a probability, and sets the thresholds for its needs."""

import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from model import scoring
from model.manifest import NEEDS
from model.network import AttentionNetwork
from training.encoded import Encoded

# With equal classes in calibration, this is where balanced accuracy peaks.
THRESHOLD = 0.5
_MIN_SLOPE = 0.1


@torch.no_grad()
def calibrate(network: AttentionNetwork, validation: Encoded) -> None:
    """Platt scaling with both classes weighted alike, folded into the output layer."""
    logits = scoring.logits(network, validation.features)[:, :1]
    platt = LogisticRegression().fit(logits, validation.labels, validation.weights.numpy())
    # A tiny validation set can fit a slope that would turn the network upside down.
    slope = max(float(platt.coef_[0, 0]), _MIN_SLOPE)
    network.output.weight[0] *= slope
    network.output.bias[0] = slope * network.output.bias[0] + float(platt.intercept_[0])


def need_thresholds(network: AttentionNetwork, validation: Encoded) -> dict[str, float]:
    """For each need, the threshold with the best F1 on the validation requests."""
    if network.shape.outputs == 1:
        return {}
    scores = scoring.logits(network, validation.features)[:, 1:].sigmoid()
    known = (validation.labels == 1) & ~validation.needs[:, 0].isnan()
    thresholds = dict.fromkeys(NEEDS, 0.5)
    for need, truth, score in zip(NEEDS, validation.needs[known].T, scores[known].T, strict=True):
        if truth.any():
            precision, recall, cuts = precision_recall_curve(truth, score)
            f1 = precision * recall / (precision + recall).clip(min=1e-9)
            thresholds[need] = round(float(cuts[f1[:-1].argmax()]), 4)
    return thresholds
