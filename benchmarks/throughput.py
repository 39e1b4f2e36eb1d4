"""The worker, Kafka to Kafka, against transformers.pipeline on the same tweets. Linux only."""

import random
import re
import time
from collections.abc import Callable
from pathlib import Path

import torch
import transformers
import typer

from benchmarks.common import LIBRARY, pipeline
from model.head import Head

_WARM_UP = 32


def main(posts: int = 1024) -> None:
    texts = random.Random(0).sample(LIBRARY.crisislex.reserved, posts + _WARM_UP)

    def rate(classify: Callable[[list[str]], object]) -> float:
        classify(texts[:_WARM_UP])
        started = time.perf_counter()
        classify(texts[_WARM_UP:])
        return posts / (time.perf_counter() - started)

    with pipeline() as running:
        ours = rate(running.stream)
        assert running.worker.process
        status = Path(f"/proc/{running.worker.process.pid}/status").read_text()
        print(running.worker.output().partition("\n")[0])
    # The peer's classification layer is random, which costs the same time as a trained one.
    transformers.logging.set_verbosity_error()
    name = Head.load().manifest.encoder.name
    peer = transformers.pipeline("text-classification", name, dtype=torch.float32)
    theirs = rate(lambda batch: peer(batch, batch_size=32))
    peak_kb = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    print(f"transformers.pipeline, fp32, batch 32: {theirs:.1f} posts/s")
    print(f"worker, Kafka to Kafka: {ours:.1f} posts/s, {ours / theirs:.2f} times the pipeline")
    print(f"worker's peak memory: {peak_kb * 1024 / 1e9:.2f} GB")


if __name__ == "__main__":
    typer.run(main)
