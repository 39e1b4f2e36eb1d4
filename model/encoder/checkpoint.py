"""Reads a BERT-style model's files. Importing `transformers` for this would take seconds."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from torch import Tensor

from model.encoder import download
from model.encoder.tokenizer import Vocabulary, read_vocabulary
from model.errors import TanpriError

_FAMILY = ("xlm-roberta", "roberta", "camembert", "bert")
_DEFAULTS = {"hidden_act": "gelu", "layer_norm_eps": 1e-12, "num_attention_heads": 12}
_EMBEDDINGS = [f"{kind}_embeddings.weight" for kind in ("word", "position", "token_type")]
_LAYER_PARTS = (
    *(f"attention.self.{part}" for part in ("query", "key", "value")),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    config: dict[str, Any]
    # The commit on huggingface.co, unless the model was named by its folder.
    revision: str | None
    depth: int
    # In fp32. Those stored that way stay memory-mapped.
    weights: dict[str, Tensor]

    def weight_and_bias(self, part: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{part}.weight"], self.weights[f"{part}.bias"]

    def vocabulary(self) -> Vocabulary:
        with _loading(self.name):
            return read_vocabulary(self.folder, self.config)

    def fingerprint(self, salt: str = "") -> str:
        """Identifies the weights, wherever they were loaded from."""
        digest = hashlib.sha256(salt.encode())
        for _, weights in sorted(self.weights.items()):
            digest.update(weights.flatten()[:4096].numpy().astype("<f4").tobytes())
        return digest.hexdigest()[:16]


def load(name: str, revision: str | None, depth: int | None) -> Checkpoint:
    folder = download.folder_of(name, revision)
    with _loading(name):
        config = _DEFAULTS | json.loads((folder / "config.json").read_bytes())
        if config["model_type"] not in _FAMILY:
            raise ValueError(f"it is a {config['model_type']}, and not one of {', '.join(_FAMILY)}")
        layers = config.get("num_hidden_layers", 12)
        depth = min(depth or layers, layers)
        commit = None if folder == Path(name) else folder.name
        return Checkpoint(name, folder, config, commit, depth, _read_weights(folder, depth))


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError, KeyError, SafetensorError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise TanpriError(f"could not download or load the model {name}: {reason}") from error


def _read_weights(folder: Path, depth: int) -> dict[str, Tensor]:
    parts = [f"encoder.layer.{layer}.{part}" for layer in range(depth) for part in _LAYER_PARTS]
    names = [f"embeddings.{name}" for name in _EMBEDDINGS]
    names += [f"{p}.{end}" for p in ("embeddings.LayerNorm", *parts) for end in ("weight", "bias")]
    matrices = [f"{part}.weight" for part in parts if not part.endswith("LayerNorm")]
    # A mapping of their own, so that its 230 MB leave memory once they have been converted.
    return _mapped(folder, [n for n in names if n not in matrices]) | _mapped(folder, matrices)


def _mapped(folder: Path, names: list[str]) -> dict[str, Tensor]:
    is_sharded = (folder / download.SHARD_INDEX).exists()
    files = download.shards_in(folder / download.SHARD_INDEX) if is_sharded else [download.WEIGHTS]
    stored: dict[str, tuple[Any, str]] = {}
    for file in files:
        opened: Any = safe_open(folder / file, "pt")
        stored |= {_usual_name(name): (opened, name) for name in opened.offset_keys()}
    return {name: stored[name][0].get_tensor(stored[name][1]).float() for name in names}


def _usual_name(name: str) -> str:
    """A model saved with a task's layers has a prefix, and the first BERTs use other words."""
    name = re.sub(r"^(bert|roberta)\.", "", name)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
