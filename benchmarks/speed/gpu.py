"""Checks a GPU against fp32 on the CPU, and times it beside `transformers` in fp16.

Exits 1 if the GPU's answers differ. docs/speed.md says how to run it offline.
"""

import shutil
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

import numpy as np
import torch
import typer

from benchmarks.common import DATA, TRAINING_DATA, pipeline
from model.classifier import Classifier
from model.encoder.download import folder_of
from model.encoder.transformer import Transformer
from model.head.file import Head
from model.loading import encoder_for, transformer_for
from tanpri.output import display
from tanpri.services import programs
from training.data import seed

_FEWEST_SAME_LABELS, _LARGEST_MEAN_CHANGE = 0.995, 0.005
_PEER_BATCH = 256
Run = Callable[[Sequence[str]], object]


def main(
    kit: Path | None = None,
    pack: bool = False,
    posts: int = 100_000,
    compared: int = 1000,
    batch_size: int = 1024,
    device: Literal["cuda", "cpu"] = "cuda",
    head: Path | None = None,
) -> None:
    """--pack fills the folder --kit with all that a later run would download."""
    loaded = Head.load(head)
    if pack:
        return _pack(loaded, kit or Path("kit"))
    folders = {name: str(kit / name if kit else path()) for name, path in _models(loaded).items()}
    encoder, scout = folders["encoder"], folders.get("scout")
    sample = (kit / "posts.txt").read_text().split("\n") if kit else _sample()
    # Numbered, so that none is in the cache.
    texts = [f"{text} {n}" for n, text in enumerate(islice(cycle(sample), posts))]
    transformer = transformer_for(loaded, encoder, device, "float16")
    print("On", torch.cuda.get_device_name() if device == "cuda" else "the CPU", flush=True)
    exact = transformer_for(loaded, encoder, "cpu", "float32")
    slow, fast = (Classifier(one, loaded, scout=scout) for one in (exact, transformer))
    agrees = _compare(slow, fast, sample[:compared])

    def classifier(early_exit: bool) -> Run:
        return Classifier(transformer, loaded, early_exit=early_exit, scout=scout).classify

    rates = {}
    uses_cudnn = torch.backends.cuda.cudnn_sdp_enabled()
    for is_on in (False, True):
        torch.backends.cuda.enable_cudnn_sdp(is_on)
        # With it on, each new shape may take a tenth of a second.
        some, state = texts[: posts // 10] if is_on else texts, "on" if is_on else "off"
        contenders = {
            "transformers fp16": _peer(transformer),
            "encoder": encoder_for(loaded, transformer).encode,
            "classifier, exit off": classifier(early_exit=False),
            "classifier": classifier(early_exit=True),
        }
        for name, run in contenders.items():
            rates[f"{name}; cuDNN attention {state}"] = _rate(run, some, batch_size)
    torch.backends.cuda.enable_cudnn_sdp(uses_cudnn)
    settings = folders | {"device": device, "precision": "float16", "head": head}
    with pipeline(kit or DATA.cache, batch_size=batch_size, **settings) as running:
        running.stream(sample[:batch_size])
        rates["one worker, Kafka to Kafka"] = len(texts) / running.stream(texts)
    peer = max(rate for name, rate in rates.items() if name.startswith("transformers"))
    rows = ([name, f"{rate:,.0f}", f"{rate / peer:.2f}"] for name, rate in rates.items())
    display.table(f"{posts:,} posts, {exact.depth} layers", ["", "posts/s", "× transformers"], rows)
    raise typer.Exit(not agrees)


def _compare(exact: Classifier, fast: Classifier, texts: list[str]) -> bool:
    pairs = list(zip(exact.classify(texts), fast.classify(texts), strict=True))
    same = np.mean([a.is_request == b.is_request for a, b in pairs])
    changes = np.abs([a.score - b.score for a, b in pairs])
    agrees = bool(same >= _FEWEST_SAME_LABELS and changes.mean() <= _LARGEST_MEAN_CHANGE)
    print(
        f"fp16 {'agrees' if agrees else 'DOES NOT AGREE'} with fp32 on {len(texts):,} posts:"
        f" {same:.1%} have the same label, and a score moves by {changes.mean():.4f}"
        f" on average and {changes.max():.4f} at most.",
        flush=True,
    )
    return agrees


def _peer(ours: Transformer) -> Run:
    """The bare encoder, at the same depth, on posts that are sorted by length."""
    import transformers

    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(ours.name)
    options = {"num_hidden_layers": ours.depth, "dtype": torch.float16, "add_pooling_layer": False}
    model = transformers.AutoModel.from_pretrained(ours.name, **options).to(ours.device)

    @torch.inference_mode()
    def run(texts: Sequence[str]) -> None:
        texts = sorted(texts, key=len)
        for first in range(0, len(texts), _PEER_BATCH):
            batch = texts[first : first + _PEER_BATCH]
            ids = tokenizer(
                batch, padding=True, truncation=True, max_length=128, return_tensors="pt"
            )
            model(**ids.to(ours.device))

    return run


def _rate(run: Run, texts: list[str], batch_size: int) -> float:
    run([f"warm {text}" for text in texts[:batch_size]])
    _wait_for_the_gpu()
    started = time.perf_counter()
    for first in range(0, len(texts), batch_size):
        run(texts[first : first + batch_size])
    _wait_for_the_gpu()
    return len(texts) / (time.perf_counter() - started)


def _wait_for_the_gpu() -> None:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()


def _sample() -> list[str]:
    """Real tweets if TANPRI_CORPUS has them, or else the seed posts."""
    texts = TRAINING_DATA.crisislex.reserved if DATA.corpus else [e.text for e in seed.load().train]
    order = np.random.default_rng(0).permutation(len(texts))
    return [" ".join(texts[index].split()) for index in order]


def _models(head: Head) -> dict[str, Callable[[], Path]]:
    """What finds each model's folder, by the setting that names it."""
    wanted = {"encoder": head.manifest.encoder, "scout": head.manifest.scout}
    return {name: partial(folder_of, w.name, w.revision) for name, w in wanted.items() if w}


def _pack(head: Head, kit: Path) -> None:
    for name, path in _models(head).items():
        shutil.copytree(path(), kit / name, dirs_exist_ok=True)
    (kit / "posts.txt").write_text("\n".join(_sample()))
    jars = programs.kafka_jars(DATA.cache)
    shutil.copytree(jars, kit / jars.name, dirs_exist_ok=True)
    # The other machine may lack what this one has on its path.
    programs.install("openjdk 21.*", "lib/jvm/bin/java", kit)
    programs.install("redis-server", "bin/redis-server", kit)
    print(f"Carry {kit} and this checkout to the GPU, and run this again with --kit {kit}.")


if __name__ == "__main__":
    typer.run(main)
