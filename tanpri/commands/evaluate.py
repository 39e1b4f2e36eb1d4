"""The command that measures a model on labelled posts."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from model.errors import TanpriError
from stream.settings import FileSettings, ServingSettings
from tanpri.catalogue import Purpose, command
from tanpri.commands.arguments import BATCH_SIZE, Labels, check_writable, load_corrected

if TYPE_CHECKING:
    from stream.formats.files.reader import FileReader
    from stream.formats.posts import Post
    from training.data.examples import Marks
    from training.evaluate.behaviours import Behaviour
    from training.evaluate.scorecard import Scorecard


@command(Purpose.IMPROVE)
def evaluate(
    model: ServingSettings,
    reading: FileSettings,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Labelled posts, or - for standard input. Default: only check the behaviours.",
            exists=True,
            dir_okay=False,
            allow_dash=True,
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    worst: Annotated[
        int, typer.Option(min=0, help="How many of the worst misses, and false alarms, to show.")
    ] = 5,
    plot: Annotated[
        Path | None, typer.Option(help="Draw precision against recall, as .png, .svg or .pdf.")
    ] = None,
    labels: Labels = None,
) -> None:
    """Measure what a worker would make of labelled posts, and check its behaviours."""
    from stream.formats.files.reader import FileReader
    from training.data.examples import Example
    from training.evaluate.behaviours import Suite
    from training.evaluate.scorecard import Scorecard, behaviours_of
    from training.progress import track

    if plot and not files:
        raise TanpriError("--plot needs a file of labelled posts")
    if plot:
        check_writable(plot)
    reader = FileReader(reading)
    unread = _known_posts(reader, files or [])
    classifier = load_corrected(model, labels, reading)
    card, left_out = Scorecard(classifier, worst), 0
    for batch in track(iter(lambda: list(islice(unread, BATCH_SIZE)), []), "Classifying"):
        examples = [
            Example(post.text, post.is_request, "file", post.lang)
            for post, _ in batch
            if post.is_request is not None
        ]
        # The correction was told the answer to these, and to their copies.
        untaught = [example for example in examples if classifier.label_of(example.text) is None]
        left_out += len(examples) - len(untaught)
        card.add_labelled(untaught)
        card.add_marked([(post.text, marks) for post, marks in batch if marks])
    if left_out and not card.examples:
        raise TanpriError("every labelled post is also in --labels, so none is left to measure on")
    if files and not (card.examples or card.places.figures()):
        raise TanpriError('there are no labelled posts: each needs a "text" and a "label"')
    behaviours = behaviours_of(classifier, Suite())
    if as_json:
        checked = [behaviour._asdict() | {"passed": behaviour.passed} for behaviour in behaviours]
        taught = {"correction": classifier.correction_version, "left_out": left_out}
        print(json.dumps(card.as_json() | taught | {"behaviours": checked}))
    else:
        corrected = f" with correction {classifier.correction_version}" if labels else ""
        head = f"Head {classifier.head.version}{corrected}"
        _show(card, f"{head} at threshold {classifier.threshold:g}")
        _show_behaviours(behaviours)
        if labels and files:
            print(f"Left out {left_out:,} posts whose texts are in --labels.")
    if plot:
        from training.evaluate.plots import precision_recall

        precision_recall(card.examples, card.scores, classifier.threshold, plot)
    reader.finish()
    if not files and not all(behaviour.passed for behaviour in behaviours):
        raise typer.Exit(1)


def _known_posts(
    reader: "FileReader", files: list[Path]
) -> Iterator[tuple["Post", "Marks | None"]]:
    """Those with a label, with the spans of their places, or with both."""
    from stream.formats.posts import Post, Unreadable, require_label
    from training.evaluate.places import marks_in

    for record, items in reader.items(files):
        for post in (item for item in items if isinstance(item, Post)):
            try:
                marks = marks_in(record.value or b"", post.text)
                if marks is None:
                    require_label(post)
            except TanpriError as reason:
                reader.reject(record.origin, Unreadable(reason))
            else:
                yield post, marks


def _show(card: "Scorecard", title: str) -> None:
    from tanpri.output import display

    if card.examples:
        languages = card.languages()
        rows = {"all posts": card.overall(), **(languages if len(languages) > 1 else {})}
        display.figures(title, rows)
    if places := card.places.figures():
        display.figures("Places, word by word", {"all posts with spans": places})
    for heading, posts in {
        "Worst misses": card.misses,
        "Worst false alarms": card.false_alarms,
    }.items():
        if posts:
            display.table(heading, ["score", "text"], [[f"{s:.2f}", text] for s, text in posts])


def _show_behaviours(behaviours: "list[Behaviour]") -> None:
    from tanpri.output import display

    rows = [
        [one.name, f"{one.wrong} of {one.tried}", "passed" if one.passed else "FAILED"]
        for one in behaviours
    ]
    display.table("Behaviours, on model-written posts", ["the head", "wrong", ""], rows)
