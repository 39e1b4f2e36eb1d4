"""Turns confident scores on unlabelled posts into training examples."""

import random

from torch import Tensor

from training.encoded import Encoded, Unlabelled
from training.examples import Example


def pseudo_label(target: Unlabelled, scores: Tensor, confidence: float, seed: int) -> Encoded:
    """As many confident requests as confident others. The larger class is sampled."""
    requests = (scores > confidence).nonzero().flatten().tolist()
    others = (1 - scores > confidence).nonzero().flatten().tolist()
    count = min(len(requests), len(others))
    sampler = random.Random(seed)
    chosen = sampler.sample(requests, count) + sampler.sample(others, count)
    return Encoded(
        [
            Example(target.texts[index], rank < count, "pseudo-label", target.langs[index])
            for rank, index in enumerate(chosen)
        ],
        [target.features[index] for index in chosen],
    )
