"""What runs in one process: each loader takes a number of threads."""

from collections.abc import Callable
from functools import partial

from benchmarks.speed import peers
from benchmarks.speed.peers import Run


def classifier(_: int, early_exit: bool) -> Run:
    from stream.settings import ServingSettings
    from tanpri.commands.arguments import BATCH_SIZE, load_classifier

    loaded = load_classifier(ServingSettings(device="cpu", early_exit=early_exit))

    def run(texts: list[str]) -> None:
        fresh = loaded.afresh()
        for first in range(0, len(texts), BATCH_SIZE):
            fresh.classify(texts[first : first + BATCH_SIZE])

    return run


PEERS: dict[str, Callable[[int], Run]] = {
    "transformers.pipeline": peers.pipeline,
    "ONNX Runtime int8": peers.onnx_runtime,
    "OpenVINO int8": peers.openvino,
    "CTranslate2 int8": peers.ctranslate2,
}
CONTENDERS = PEERS | {
    "classifier, exit off": partial(classifier, early_exit=False),
    "classifier": partial(classifier, early_exit=True),
}
