"""Chooses where the encoder runs, and in which number format."""

from typing import Literal

import torch

from model.errors import TanpriError

Device = Literal["auto", "cpu", "cuda"]


def choose(wanted: Device) -> tuple[torch.device, torch.dtype]:
    if wanted != "cpu" and torch.cuda.is_available():
        return torch.device("cuda"), torch.float16
    if wanted == "cuda":
        raise TanpriError("the device is set to cuda, but PyTorch finds no GPU")
    # PyTorch accepts bf16 on any processor, but emulating it is far slower than fp32.
    features = torch.cpu.get_capabilities()
    native_bf16 = features.get("avx512_bf16") or features.get("amx_bf16")
    return torch.device("cpu"), torch.bfloat16 if native_bf16 else torch.float32
