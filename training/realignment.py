"""The paper's M1: a task network and a language network that push each other's attention apart."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn.functional import normalize

from model.network import AttentionNetwork


@dataclass(frozen=True)
class Realignment:
    gamma: float = 0.01
    beta: float = 0.01
    zeta: float = 0.1
    # The authors' code multiplies every message's attention with every other's in the batch.
    across_batch: bool = False


def attention_difference(own: Tensor, other: Tensor, gamma: float) -> Tensor:
    """unit(own - gamma * clip(other, 0, 1)), with both first scaled to unit length."""
    return normalize(normalize(own) - gamma * normalize(other).clamp(0, 1))


def attention_loss(own: Tensor, other: Tensor, across_batch: bool) -> Tensor:
    """Is 0 when the two networks attend to different words. Padding has no attention to add."""
    overlaps = normalize(own) @ normalize(other).T
    return overlaps.square().sum() if across_batch else overlaps.diagonal().square().mean()


class RealignedNetworks(nn.Module):
    def __init__(self, task: AttentionNetwork, language: AttentionNetwork, settings: Realignment):
        super().__init__()
        self.task, self.language, self.settings = task, language, settings
        self.shape = task.shape

    def forward(self, vectors: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        logits, attention, _ = self.run(self.task, self.language, vectors, mask)
        return logits, attention

    def run(
        self, own: AttentionNetwork, other: AttentionNetwork, vectors: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One side's logits and attention, and its attention loss times beta."""
        states, attention = own.attend(vectors, mask)
        _, other_attention = other.attend(vectors, mask)
        realigned = attention_difference(attention, other_attention, self.settings.gamma)
        overlap = attention_loss(attention, other_attention, self.settings.across_batch)
        return own.decide(states, realigned), realigned, self.settings.beta * overlap
