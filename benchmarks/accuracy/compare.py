"""Heads side by side in one run, each as a worker would run it."""

from pathlib import Path

import typer

from benchmarks.accuracy import people_and_signs
from benchmarks.accuracy.evaluation_sets import evaluation_sets, rescue_calls
from stream.settings import ServingSettings
from tanpri.commands.arguments import BATCH_SIZE, load_classifier
from tanpri.output import display
from training.data.public.tweets import Split
from training.evaluate.behaviours import Suite
from training.evaluate.metrics import measure
from training.evaluate.scorecard import behaviours_of

# The gate's suite, written again with other posts, on which nothing is chosen.
_SUITE_TO_REPORT = Path(__file__).with_name("behaviours_to_report.tsv")


def main(heads: list[Path], split: Split = "test") -> None:
    sets = evaluation_sets(split) | {"Harvey's calls": rescue_calls(split)}
    suite = Suite(_SUITE_TO_REPORT) if split == "test" else Suite()
    for head in heads:
        classifier, rows = load_classifier(ServingSettings(head=head)), {}
        for name, examples in sets.items():
            texts = [example.text for example in examples]
            batches = (texts[n : n + BATCH_SIZE] for n in range(0, len(texts), BATCH_SIZE))
            scores = [verdict.score for batch in batches for verdict in classifier.classify(batch)]
            title = f"{name} ({sum(e.is_request for e in examples)} of {len(examples)})"
            rows[title] = measure(examples, scores, classifier.threshold)
        display.figures(f"Head {classifier.head.version}", rows)
        wrong = [[b.name, f"{b.wrong} of {b.tried}"] for b in behaviours_of(classifier, suite)]
        display.table("Behaviours", ["the head", "wrong"], wrong)
        calls = people_and_signs.calls(split).items()
        display.figures("Details", {n: people_and_signs.figures(classifier, c) for n, c in calls})


if __name__ == "__main__":
    typer.run(main)
