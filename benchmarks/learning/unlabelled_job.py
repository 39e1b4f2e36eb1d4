"""What one retraining job with no labels does, on a real disaster's other posts."""

import random
from pathlib import Path

import typer

from benchmarks.common import DATA, figures_of, retraining_for
from benchmarks.learning.disasters import TO_REPORT, disaster
from model.head.file import Head
from tanpri.output import display
from training.data.live_data import LiveData, PoolPost

_POOL = 3000


def main(event: list[str] | None = None, head: Path | None = None, seeds: int = 1) -> None:
    """Choose settings with --event harvey, and report the others."""
    live = Head.load(head)
    retraining = retraining_for(live, DATA.teacher)
    for name in event or (*TO_REPORT, "creole"):
        posts = disaster(name)
        rows = {"before": figures_of(live, posts.measured, retraining.judge)}
        for seed in range(seeds):
            stream = random.Random(seed).sample(posts.stream, min(_POOL, len(posts.stream)))
            data = LiveData.of([PoolPost(post.text, post.lang, True) for post in stream], [])
            candidate, report = retraining.run(live, live, data, seed)
            title = f"seed {seed}, {report.decision} in {report.seconds:.0f} s"
            rows[title] = figures_of(candidate, posts.measured, retraining.judge)
            print(report.reason, *report.notes, flush=True)
        display.figures(f"{name}, from {len(stream):,} posts", rows)


if __name__ == "__main__":
    typer.run(main)
