"""A frozen BERT-style transformer with its tokenizer, run one layer at a time."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import huggingface_hub.utils
import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from model import precision
from model.errors import TanpriError

_TOKEN_BUDGET = {"cpu": 512, "cuda": 16_384}
_FINGERPRINT_TEXT = "Tanpri, water! 水 ماء вода"


class Transformer:
    def __init__(
        self,
        name: str,
        revision: str | None = None,
        depth: int | None = None,
        device: precision.Device = "auto",
    ) -> None:
        """Loads the first `depth` layers of a model on huggingface.co or in a folder."""
        self.name = name
        self.device, self.dtype = precision.choose(device)
        self.token_budget = _TOKEN_BUDGET[self.device.type]
        tokenizer, self._model = _load(name, revision, depth)
        self.revision: str | None = self._model.config._commit_hash
        self.depth: int = self._model.config.num_hidden_layers
        self.width: int = self._model.config.hidden_size
        self._start, self._end = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._pad = tokenizer.pad_token_id
        self.tokenizer = tokenizer.backend_tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # A post that contains "</s>" is text, not a control token.
        self.tokenizer.encode_special_tokens = True
        self.fingerprint = self._fingerprint()
        # The embeddings stay in fp32: on a CPU they remain memory-mapped, and mostly unread.
        self._model.embeddings.to(self.device)
        self._model.encoder.to(self.device, self.dtype)

    @torch.no_grad()
    def hidden_states(self, rows: Sequence[list[int]]) -> Iterator[Tensor]:
        """Yields the embeddings, then each layer's output. Position 0 is the start token."""
        framed = [torch.tensor([self._start, *row, self._end]) for row in rows]
        ids = pad_sequence(framed, batch_first=True, padding_value=self._pad).to(self.device)
        mask = (ids != self._pad)[:, None, None, :]
        hidden = self._model.embeddings(input_ids=ids).to(self.dtype)
        yield hidden
        for layer in self._model.encoder.layer:
            hidden = layer(hidden, attention_mask=mask)
            yield hidden

    def _fingerprint(self) -> str:
        """Identifies the weights and the vocabulary, wherever they were loaded from."""
        digest = hashlib.sha256(str(self.tokenizer.encode(_FINGERPRINT_TEXT).ids).encode())
        for _, weights in sorted(self._model.named_parameters()):
            digest.update(weights.flatten()[:4096].numpy().astype("<f4").tobytes())
        return digest.hexdigest()[:16]


def _load(name: str, revision: str | None, depth: int | None) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.set_tqdm_hook(_hide_loading_bar)
    huggingface_hub.utils.logging.set_verbosity_error()
    try:
        config = transformers.AutoConfig.from_pretrained(name, revision=revision)
        config.num_hidden_layers = min(depth or config.num_hidden_layers, config.num_hidden_layers)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        model = transformers.AutoModel.from_pretrained(
            name,
            revision=revision,
            config=config,
            add_pooling_layer=False,
            attn_implementation="sdpa",
            dtype=torch.float32,
            use_safetensors=True,
        )
    except (OSError, ValueError, TypeError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise TanpriError(f"could not download or load the model {name}: {reason}") from error
    return tokenizer, model.eval().requires_grad_(False)


def _hide_loading_bar(factory: Any, args: Any, kwargs: Any) -> Any:
    return factory(*args, **{**kwargs, "disable": True})
