"""Whether a retraining job on a volunteer's labels costs pleas, with the correction on or off."""

import random
from pathlib import Path

import typer

from benchmarks.common import judged, retraining_for
from benchmarks.learning import volunteer
from benchmarks.learning.disasters import disaster
from model.head.file import Head
from training.data.examples import Example
from training.data.live_data import LiveData, PoolPost
from training.evaluate.metrics import measure

_POOL = 3000


def main(
    event: str = "kerala",
    labels: int = 100,
    seeds: int = 3,
    head: Path | None = None,
    teacher: str = "none",
) -> None:
    live, posts = Head.load(head), disaster(event)
    retraining, threshold = retraining_for(live, teacher), live.manifest.threshold
    judge = retraining.judge

    def describe(one: Head, given: list[Example]) -> str:
        measured = judged(judge, one, posts.measured)
        alone, corrected = (
            measure(posts.measured, measured.scores(correction).tolist(), threshold)
            for correction in (None, judge.correction(one, given))
        )
        cell = "{f1:.3f} ({recall:.3f})".format
        return f"F1 (recall) {cell(**alone)} alone, {cell(**corrected)} corrected"

    for seed in range(seeds):
        stream = random.Random(seed).sample(posts.stream, min(_POOL, len(posts.stream)))
        evidence = judged(judge, live, stream).evidence
        hands = volunteer.label(stream, evidence, threshold, volunteer.Habits(), seed)
        given = next(so_far for so_far, _ in hands if len(so_far) >= labels)
        data = LiveData.of([PoolPost(post.text, post.lang, True) for post in stream], given)
        candidate, report = retraining.run(live, live, data, seed)
        print(f"seed {seed}, before: {describe(live, given)}")
        print(f"seed {seed}, after:  {describe(candidate, given)}")
        print(f"  {report.decision}. {report.reason}", flush=True)


if __name__ == "__main__":
    typer.run(main)
