"""A trained network with its manifest, and the single file that stores both."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import safetensors
import safetensors.torch
from pydantic import ValidationError
from torch import Tensor, nn

from model.details.tagger import Tagger
from model.errors import TanpriError
from model.head.early_exit import ExitNetwork
from model.head.header import BUNDLED, read_header
from model.head.manifest import COARSE_TAGGER_OUTPUTS, FORMAT_VERSION, ExitRecord, Manifest
from model.head.network import AttentionNetwork
from model.scout.network import ScoutNetwork
from model.scout.weights import Scout
from model.text.words import PREPROCESSING_VERSION

# Trained on the same data without M1 or M2, for `tanpri explain` to compare with.
BUNDLED_BASELINE = BUNDLED.with_name("baseline.safetensors")
MAX_BYTES = 64 * 2**20
_EXIT_PREFIX = "exit."
_TAGGER_PREFIX = "tagger."
_SCOUT_PREFIX = "scout."
_CHANGES_PREFIX = "changes."
Network = TypeVar("Network", bound=nn.Module)


class Exit(NamedTuple):
    network: ExitNetwork
    threshold: float


@dataclass(frozen=True)
class Head:
    network: AttentionNetwork
    exit: Exit | None
    tagger: Tagger | None
    scout: Scout | None
    manifest: Manifest
    # A hash of the file's contents, so a version can never change.
    version: str
    data: bytes

    @classmethod
    def create(
        cls,
        network: AttentionNetwork,
        manifest: Manifest,
        exit: Exit | None = None,
        tagger: Tagger | None = None,
        scout: Scout | None = None,
    ) -> "Head":
        state = network.state_dict()
        parts: dict[str, object] = {"early_exit": None, "tagger": None, "scout": None}
        if exit:
            state.update(exit.network.state_dict(prefix=_EXIT_PREFIX))
            units = exit.network.project.out_features
            parts["early_exit"] = ExitRecord(units=units, threshold=exit.threshold)
        if tagger:
            state.update(tagger.state_dict(prefix=_TAGGER_PREFIX))
            is_coarse = tagger.shape.outputs == COARSE_TAGGER_OUTPUTS
            parts |= {"format_version": 2 if is_coarse else 3, "tagger": tagger.shape}
        if scout:
            state.update(scout.network.state_dict(prefix=_SCOUT_PREFIX))
            state.update({_CHANGES_PREFIX + name: value for name, value in scout.changes.items()})
            parts |= {"format_version": 3, "scout": scout.record}
        weights = {name: value.cpu().contiguous() for name, value in state.items()}
        described = manifest.model_copy(update=parts).model_dump_json()
        metadata = {"manifest": described, "sha256": _digest(described, weights)}
        return cls.from_bytes(safetensors.torch.save(weights, metadata), "the new head")

    def changed(
        self,
        network: AttentionNetwork | None = None,
        exit: Exit | None = None,
        tagger: Tagger | None = None,
        scout: Scout | None = None,
        **manifest: object,
    ) -> "Head":
        """A new head, with these parts and fields of the manifest in the place of its own."""
        parts = exit or self.exit, tagger or self.tagger, scout or self.scout
        return Head.create(
            network or self.network, self.manifest.model_copy(update=manifest), *parts
        )

    @classmethod
    def load(cls, path: Path | None = None) -> "Head":
        path = path or BUNDLED
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise TanpriError(f"cannot read the head {path}: {error.strerror}") from error
        if len(data) > MAX_BYTES:
            raise TanpriError(f"{path} is not a head: it is over {MAX_BYTES // 2**20} MB")
        return cls.from_bytes(data, str(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "Head":
        try:
            weights = safetensors.torch.load(data)
            described, digest = read_header(data)
            if digest != _digest(described, weights):
                raise TanpriError(f"{name} is damaged: its checksum does not match")
            _check_versions(json.loads(described), name)
            manifest = Manifest.model_validate_json(described)
            network = _filled(AttentionNetwork(manifest.shape), weights)
            exit, tagger = _exit(manifest, weights), _tagger(manifest, weights)
            scout = _scout(manifest, weights)
        except (safetensors.SafetensorError, KeyError, ValidationError, RuntimeError) as error:
            raise TanpriError(f"{name} is damaged, or is not a Tanpri head") from error
        if not all(value.isfinite().all() for value in weights.values()):
            raise TanpriError(f"{name} is damaged: some weights are not numbers")
        return cls(network, exit, tagger, scout, manifest, digest[:8], data)

    def save(self, path: Path) -> None:
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(self.data)
        partial.replace(path)


def _exit(manifest: Manifest, weights: dict[str, Tensor]) -> Exit | None:
    if manifest.early_exit is None:
        return None
    network = ExitNetwork(manifest.shape.width, manifest.early_exit.units)
    return Exit(_filled(network, weights, _EXIT_PREFIX), manifest.early_exit.threshold)


def _tagger(manifest: Manifest, weights: dict[str, Tensor]) -> Tagger | None:
    if manifest.tagger is None:
        return None
    return _filled(Tagger(manifest.shape.width, manifest.tagger), weights, _TAGGER_PREFIX)


def _scout(manifest: Manifest, weights: dict[str, Tensor]) -> Scout | None:
    if manifest.scout is None:
        return None
    changes = {
        name.removeprefix(_CHANGES_PREFIX): value
        for name, value in weights.items()
        if name.startswith(_CHANGES_PREFIX)
    }
    network = _filled(ScoutNetwork(manifest.scout), weights, _SCOUT_PREFIX)
    return Scout(manifest.scout, network, changes)


def _filled(network: Network, weights: dict[str, Tensor], prefix: str = "") -> Network:
    network.load_state_dict({name: weights[prefix + name] for name in network.state_dict()})
    return network.eval().requires_grad_(False)


def _check_versions(manifest: dict[str, int], name: str) -> None:
    known = {"format_version": FORMAT_VERSION, "preprocessing_version": PREPROCESSING_VERSION}
    for field, latest in known.items():
        if manifest[field] > latest:
            raise TanpriError(f"{name} has {field} {manifest[field]}, which needs a newer Tanpri")


def _digest(manifest: str, weights: dict[str, Tensor]) -> str:
    return hashlib.sha256(manifest.encode() + safetensors.torch.save(weights)).hexdigest()
