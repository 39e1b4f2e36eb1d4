"""Makes a network's score a probability."""

import torch
from sklearn.linear_model import LogisticRegression

from model.head import scoring
from model.head.network import AttentionNetwork
from training.correction.regression import Vector
from training.features.encoded import Encoded

# With equal classes in calibration, this is where balanced accuracy peaks.
THRESHOLD = 0.5
_MIN_SLOPE = 0.1


def platt(logits: Vector, validation: Encoded) -> tuple[float, float]:
    """The slope and the bias that make the logits a probability, with both classes alike."""
    fit = LogisticRegression().fit(logits[:, None], validation.labels, validation.weights.numpy())
    # A tiny validation set can fit a slope that would turn the network upside down.
    return max(float(fit.coef_[0, 0]), _MIN_SLOPE), float(fit.intercept_[0])


def calibrate(network: AttentionNetwork, validation: Encoded) -> None:
    logits = scoring.logits(network, validation.features)[:, 0].double().numpy()
    rescale(network, *platt(logits, validation))


@torch.no_grad()
def rescale(network: AttentionNetwork, slope: float, bias: float) -> None:
    """Folds them into the output for a request."""
    network.output.weight[0] *= slope
    network.output.bias[0] = slope * network.output.bias[0] + bias
