"""What labels teach the correction in a new disaster. Crowd workers' labels play a volunteer's."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import typer
from matplotlib.figure import Figure

from benchmarks.common import judge_for, judged
from benchmarks.learning import volunteer
from benchmarks.learning.disasters import TO_REPORT, Disaster, disaster
from benchmarks.learning.volunteer import Habits
from model.head.correction import Correction, Evidence, score_of
from model.head.file import Head
from training.evaluate.metrics import measure

_COUNTS = (25, 100, 400)
_VOLUNTEERS = {
    "asked by Teach": Habits(),
    "at random": Habits(follows_teach=False),
    "asked, a tenth wrong": Habits(share_wrong=0.1),
}
# Each seed sees another part of the stream, no larger than a worker's pool.
_SHARE_SEEN, _POOL = 0.9, 3000

# By the number of labels: the mean F1 and recall.
Curve = dict[int, tuple[float, float]]


def main(
    event: list[str] | None = None,
    seeds: int = 3,
    head: Path | None = None,
    chart: Path | None = None,
) -> None:
    """Choose settings with --event harvey, and report the others."""
    live = Head.load(head)
    judge, asked = judge_for(live), {}
    for name in event or TO_REPORT:
        posts = disaster(name)
        stream, measured = (judged(judge, live, part).evidence for part in posts)
        requests = sum(post.is_request for post in posts.measured)
        print(f"{name}: F1 (recall) on {len(measured):,} posts, of which {requests} are requests")
        for who, habits in _VOLUNTEERS.items():
            found = curve(posts, stream, measured, live.manifest.threshold, habits, seeds)
            cells = (f"{n}: {f1:.3f} ({recall:.3f})" for n, (f1, recall) in found.items())
            print(f"  {who:22}", *cells, sep="  ", flush=True)
            if habits == Habits():
                asked[name] = found
    if chart:
        _draw(asked).savefig(chart, dpi=110)


def curve(
    posts: Disaster,
    stream: Sequence[Evidence],
    measured: Sequence[Evidence],
    threshold: float,
    habits: Habits,
    seeds: int,
    counts: Sequence[int] = _COUNTS,
) -> Curve:
    def figures(correction: Correction | None) -> dict[str, float]:
        return measure(posts.measured, [score_of(post, correction) for post in measured], threshold)

    runs = defaultdict(list, {0: [figures(None)]})
    for seed in range(seeds):
        size = min(_POOL, int(_SHARE_SEEN * len(stream)))
        seen = random.Random(seed).sample(range(len(stream)), size)
        pool, evidence = [posts.stream[n] for n in seen], [stream[n] for n in seen]
        for labels, correction in volunteer.label(pool, evidence, threshold, habits, seed):
            if len(labels) in counts:
                runs[len(labels)].append(figures(correction))
            if len(labels) >= max(counts):
                break
    return {
        count: (mean(run["f1"] for run in found), mean(run["recall"] for run in found))
        for count, found in runs.items()
    }


def _draw(curves: dict[str, Curve]) -> Figure:
    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    for column, (axes, title) in enumerate(
        zip(figure.subplots(1, 2, sharey=True), ("F1", "Recall"), strict=True)
    ):
        for name, found in curves.items():
            values = [pair[column] for pair in found.values()]
            axes.plot(list(map(str, found)), values, marker="o", label=name)
        axes.set(title=title, xlabel="labels that Teach asked for", ylim=(0, 1))
    axes.legend()
    return figure


if __name__ == "__main__":
    typer.run(main)
