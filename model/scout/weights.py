"""A scout as a head file carries it: only what training changed in its base model, in 8 bits."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from model.encoder.checkpoint import Checkpoint
from model.head.manifest import ScoutRecord
from model.scout.network import ScoutNetwork

_SCALE_SUFFIX = ".scale"
_LARGEST = 127


class Scout(NamedTuple):
    record: ScoutRecord
    network: ScoutNetwork
    # For each weight that changed, the difference in int8, and a scale for each of its rows.
    changes: dict[str, Tensor]

    def applied_to(self, base: Checkpoint) -> Checkpoint:
        tuned = {
            name: torch.addcmul(weights, self.changes[name], self.changes[name + _SCALE_SUFFIX])
            for name, weights in base.weights.items()
            if name in self.changes
        }
        return replace(base, weights=base.weights | tuned)


def changes_from(base: Checkpoint, tuned: Mapping[str, Tensor]) -> dict[str, Tensor]:
    changes = {}
    for name, weights in tuned.items():
        difference = weights.detach().cpu() - base.weights[name]
        scale = difference.abs().amax(-1, keepdim=True).clamp_min(1e-12) / _LARGEST
        changes[name] = (difference / scale).round().to(torch.int8)
        changes[name + _SCALE_SUFFIX] = scale
    return changes
