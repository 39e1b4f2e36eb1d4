"""An English-only head meets unlabelled Haitian Creole, and gets one retraining job."""

import random
from statistics import mean
from typing import Literal

import typer

from benchmarks.common import DATA, TRAINING_DATA, figures_of
from model.encoder.word_vectors import Encoder
from model.head.file import Head
from model.loading import transformer_for
from training.data.job_sample import Budget, first_within
from training.data.live_data import LiveData, PoolPost
from training.evaluate.judge import Judge
from training.features.cache import Features
from training.features.encoded import Encoded, Unlabelled
from training.fit import method, teacher
from training.fit.networks import new_network
from training.fit.recipe import Recipe
from training.retrain import Retraining

_SOURCE = "corpus-english"


def english_head(encoder: Encoder, features: Features, seed: int) -> Head:
    source, recipe = TRAINING_DATA.source(_SOURCE), Recipe()
    train, validation = (Encoded.of(part, features) for part in (source.train, source.validation))
    task = method.Task(train, validation, Unlabelled([], [], []), recipe, seed)
    network = method.fit_baseline(new_network(train, recipe, seed), task)
    return method.make_head(network, encoder, validation, (_SOURCE,))


def creole_pool(seed: int) -> list[PoolPost]:
    """As many as a job reads."""
    originals = TRAINING_DATA.corpus.train.original
    shuffled = random.Random(seed).sample(originals, len(originals))
    return [PoolPost(post.text, None, True) for post in first_within(shuffled, Budget().live)]


def main(seeds: int = 3, split: Literal["validation", "test"] = "test") -> None:
    encoder = Encoder(transformer_for(Head.load(), None, "auto"))
    features, pairs = Features.of_words(encoder, DATA.cache), getattr(TRAINING_DATA.corpus, split)
    sentences = teacher.load(DATA.teacher, "auto", DATA.cache, "auto")
    assert sentences, "this needs the second teacher"
    judge = Judge(encoder, features)
    retraining, results = Retraining(judge, lambda: sentences, TRAINING_DATA), []

    def accuracy(head: Head, column: str) -> float:
        return 100 * figures_of(head, getattr(pairs, column), judge)["balanced_accuracy"]

    for seed in range(seeds):
        english, pool = english_head(encoder, features, seed), creole_pool(seed)
        # Public posts, so unlike a stream's they may be cached.
        sentences.get([post.text for post in pool])
        candidate, report = retraining.run(english, english, LiveData.of(pool, []), seed)
        chosen = candidate if report.decision == "passed" else english
        results.append(accuracy(chosen, "original"))
        print(
            f"seed {seed}: Creole {accuracy(english, 'original'):.1f} -> {results[-1]:.1f},"
            f" English {accuracy(english, 'english'):.1f} -> {accuracy(chosen, 'english'):.1f};"
            f" {report.decision}. {report.reason}",
            flush=True,
        )
    print(f"balanced accuracy on the {split} originals, of the gate's choice: {mean(results):.1f}")


if __name__ == "__main__":
    typer.run(main)
