"""The gate under strain: ten rounds of self-training, flipped pseudo-labels, and no corpus."""

import random
from dataclasses import replace
from unittest.mock import patch

import typer

from benchmarks.common import TRAINING_DATA, figures_of, retraining_for
from model.head.file import Head
from training.data.live_data import LiveData, PoolPost
from training.data.sources import NO_CORPUS
from training.fit import pseudo_labels
from training.fit.pseudo_labels import agreed

_POOL = 1000


def main(rounds: int = 10) -> None:
    first = live = Head.load()
    retraining = retraining_for(first, "none")
    validation = TRAINING_DATA.sources(first.manifest.source_data).validation

    def accuracy(head: Head) -> str:
        return f"{figures_of(head, validation, retraining.judge)['balanced_accuracy']:.2%}"

    def pool(seed: int) -> LiveData:
        texts = random.Random(seed).sample(TRAINING_DATA.crisislex.unlabelled, _POOL)
        return LiveData.of([PoolPost(text, None, True) for text in texts], [])

    print(f"the bundled head, on its validation data: {accuracy(first)}")
    for number in range(1, rounds + 1):
        candidate, report = retraining.run(live, first, pool(number), number)
        live = candidate if report.decision == "passed" else live
        print(
            f"round {number}: {accuracy(candidate)}, {report.decision}; live {accuracy(live)}",
            flush=True,
        )

    with patch.object(pseudo_labels, "agreed", lambda *given: 1 - agreed(*given)):
        report = retraining.run(first, first, pool(0)).report
    print(f"flipped pseudo-labels: {report.decision}.", *(c.finding for c in report.checks))

    offline = replace(
        retraining,
        training_data=replace(TRAINING_DATA, corpus_folder=NO_CORPUS, crisislex_folder=None),
    )
    candidate, report = offline.run(first, first, pool(0))
    print(f"with no corpus: {report.decision}; on the full validation data {accuracy(candidate)}")


if __name__ == "__main__":
    typer.run(main)
