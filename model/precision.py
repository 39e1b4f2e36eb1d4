"""Chooses where the encoder runs, and in which number format."""

from typing import Literal

import torch

from model.errors import TanpriError

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["float32", "float16", "bfloat16", "int8"]
# Training takes "float", the fastest without int8, so that a head suits every back end.
Wanted = Literal["auto", "float"] | Precision

# Without these PyTorch emulates bf16, which is far slower than fp32, and int8 sums overflow.
_NATIVE: dict[Precision, tuple[str, ...]] = {
    "int8": ("avx512_vnni", "avx_vnni", "amx_int8"),
    "bfloat16": ("avx512_bf16", "amx_bf16", "bf16"),
}


def choose(device: Device, wanted: Wanted) -> tuple[torch.device, Precision]:
    if device == "cuda" and not torch.cuda.is_available():
        raise TanpriError("the device is set to cuda, but PyTorch finds no GPU")
    on_gpu = device != "cpu" and torch.cuda.is_available()
    available: list[Precision] = ["float16"] if on_gpu else on_this_processor()
    if wanted == "int8" and wanted not in available:
        raise TanpriError("int8 needs --device cpu, and an x86 processor with VNNI")
    if wanted == "auto" or wanted == "float":
        wanted = next(p for p in available if wanted == "auto" or p != "int8")
    return torch.device("cuda" if on_gpu else "cpu"), wanted


def on_this_processor() -> list[Precision]:
    """Fastest first."""
    features = torch.cpu.get_capabilities()
    return [*(p for p, needs in _NATIVE.items() if any(map(features.get, needs))), "float32"]
