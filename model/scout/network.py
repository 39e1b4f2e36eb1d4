"""The small layers on top of the scout's encoder."""

import torch
from torch import Tensor, nn

from model.details.tagger import OUTPUTS
from model.head.manifest import ScoutRecord

# A stage's outputs.
REQUEST, SAFE = range(2)
_ATTENTION_UNITS = 64


class Stage(nn.Module):
    """Pools one layer's tokens by additive attention, and scores the passage."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Sequential(
            nn.Linear(width, _ATTENTION_UNITS), nn.Tanh(), nn.Linear(_ATTENTION_UNITS, 2, False)
        )
        self.output = nn.Linear(width, 2)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Each output has an attention of its own."""
        attention = self.attention(tokens).masked_fill(~mask[:, :, None], -torch.inf).softmax(1)
        logits: Tensor = (attention * self.output(tokens)).sum(1)
        return logits


class ScoutNetwork(nn.Module):
    summary_mean: Tensor
    summary_scale: Tensor

    def __init__(self, record: ScoutRecord) -> None:
        super().__init__()
        self.stages = nn.ModuleList(Stage(record.width) for _ in record.stages)
        # The tagger's outputs, for each token at the end of the trunk.
        self.marks = nn.Linear(record.width, OUTPUTS)
        self.register_buffer("summary_mean", torch.zeros(record.width))
        self.register_buffer("summary_scale", torch.ones(record.width))

    def summarise(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """What a correction reads of a passage. `tokens` are those of the first stage."""
        standardised = (mean_token(tokens, mask) - self.summary_mean) / self.summary_scale
        return nn.functional.normalize(standardised, dim=1)


def mean_token(tokens: Tensor, mask: Tensor) -> Tensor:
    shares = mask / mask.sum(1, keepdim=True)
    return (shares[:, None, :].to(tokens.dtype) @ tokens)[:, 0]
