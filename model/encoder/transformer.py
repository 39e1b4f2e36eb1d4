"""A frozen BERT-style transformer with its tokenizer, run one layer at a time."""

import copy
import os
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from model.encoder import checkpoint
from model.encoder.lanes import thread_limit
from model.encoder.layers import Embedding, Layer, Layout, dtype_of, mask_of
from model.encoder.precision import Device, Wanted, choose

# On a CPU, larger batches are no faster, and their memory is mapped afresh at every step.
_TOKEN_BUDGET = {"cpu": 256, "cuda": 16_384}
_FINGERPRINT_TEXT = "Tanpri, water! 水 ماء вода"


class Transformer:
    def __init__(
        self,
        name: str,
        revision: str | None = None,
        depth: int | None = None,
        device: Device = "auto",
        precision: Wanted = "float",
    ) -> None:
        """Loads the first `depth` layers of a model on huggingface.co or in a folder."""
        self.name = name
        # Rises for as long as the encoder works, however long one batch takes.
        self.passes = 0
        torch.set_num_threads(thread_limit())
        _keep_few_kernels()
        self.device, self.precision = choose(device, precision)
        self.token_budget = _TOKEN_BUDGET[self.device.type]
        model = checkpoint.load(name, revision, depth)
        self.revision, self.depth = model.revision, model.depth
        self.vocabulary = model.vocabulary()
        self.tokenizer = self.vocabulary.tokenizer
        self.fingerprint = model.fingerprint(str(self.tokenizer.encode(_FINGERPRINT_TEXT).ids))
        # On a CPU this table stays memory-mapped, and mostly unread.
        self.embeddings = model.weights["embeddings.word_embeddings.weight"]
        self.width = self.embeddings.shape[1]
        self._embed = Embedding(model, self.device)
        self._layers = [Layer(model, n, self.device, self.precision) for n in range(self.depth)]

    @cached_property
    def finer(self) -> "Transformer | None":
        """The same in floating point, if this one is in int8."""
        if self.precision != "int8":
            return None
        model, finer = checkpoint.load(self.name, self.revision, self.depth), copy.copy(self)
        _, finer.precision = choose("cpu", "float")
        finer._layers = [Layer(model, n, self.device, finer.precision) for n in range(self.depth)]
        return finer

    @torch.no_grad()
    def hidden_states(self, rows: Sequence[list[int]]) -> Iterator[Tensor]:
        """Yields the embeddings, then each layer's output, with the rows' tokens end to end."""
        self.passes += 1
        ids, mask = self.framed(rows)
        layout = Layout.of(mask, self.device)
        hidden = self._embed(ids, mask).to(dtype_of(self.precision))
        yield hidden
        for layer in self._layers:
            hidden = layer(hidden, layout)
            yield hidden

    def framed(self, rows: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """The rows side by side, each between a start and an end token, and their mask."""
        _, start, end, pad = self.vocabulary
        mask = mask_of([len(row) + 2 for row in rows])
        ids = np.full(mask.shape, pad)
        ids[mask.numpy()] = [token for row in rows for token in (start, *row, end)]
        return torch.from_numpy(ids), mask


def _keep_few_kernels() -> None:
    """oneDNN keeps a kernel for each shape, and unpadded batches rarely share one.

    Its two caches, of 1,024 by default, would grow by 300 MB and save no time.
    """
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, "32")
