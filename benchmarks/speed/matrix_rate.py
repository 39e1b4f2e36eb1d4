"""How near the encoder comes to the rate of this machine's bare matrix products."""

import time

import torch

from model import words
from model.classifier import encoder_for, transformer_for
from model.head import Head


def describe(texts: list[str]) -> str:
    head = Head.load()
    transformer = transformer_for(head, None, "cpu", "auto")
    encoder, width = encoder_for(head, transformer), transformer.width
    tokens = sum(len(e.ids) + 2 for e in encoder.tokenise([words.read(text) for text in texts]))
    encoder.encode(texts)
    started = time.perf_counter()
    encoder.encode(texts)
    ours = tokens * transformer.depth * 24 * width**2 / (time.perf_counter() - started)

    is_int8 = transformer.precision == "int8"
    left, right = (
        torch.ones(n, width, dtype=getattr(torch, transformer.precision)) for n in (2048, 3072)
    )
    fastest = float("inf")
    for _ in range(20):
        started = time.perf_counter()
        (torch._int_mm if is_int8 else torch.mm)(left, right.T)
        fastest = min(fastest, time.perf_counter() - started)
    best = 2 * len(left) * right.numel() / fastest
    return (
        f"The encoder in {transformer.precision} does {ours / 1e9:.0f} billion operations a second,"
        f" {ours / best:.0%} of a bare product's {best / 1e9:.0f}."
    )
