"""Commands that run a head without any service."""

import sys
from itertools import islice
from typing import Annotated

import typer

from stream.settings import FileSettings, ModelSettings
from tanpri.commands.arguments import Files, load_classifier

_BATCH_SIZE = 256


def classify(
    files: Files,
    model: ModelSettings,
    reading: FileSettings,
    show_all: Annotated[bool, typer.Option("--all", help="Print the other posts too.")] = False,
) -> None:
    """Print the requests in files as JSON Lines. Needs no services."""
    from stream.files.reader import FileReader
    from stream.posts import Unreadable
    from stream.process import process

    classifier = load_classifier(model)
    reader = FileReader(reading)
    records = reader.records(files)
    typed = sys.stdin is not None and sys.stdin.isatty() and list(map(str, files)) == ["-"]
    while batch := list(islice(records, 1 if typed else _BATCH_SIZE)):
        for record, outcome in zip(batch, process(batch, classifier), strict=True):
            if isinstance(outcome, Unreadable):
                reader.reject(record.origin, outcome)
            elif outcome and (show_all or outcome.label == "request"):
                sys.stdout.buffer.write(outcome.to_json() + b"\n")
        sys.stdout.buffer.flush()
    reader.finish()


def evaluate(
    files: Files,
    model: ModelSettings,
    reading: FileSettings,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Score a head on labelled posts."""
    import json

    from model.errors import TanpriError
    from stream.files.reader import FileReader
    from tanpri import display
    from training.metrics import measure
    from training.progress import track

    reader = FileReader(reading)
    examples = reader.examples(files, "file")
    if not examples:
        raise TanpriError('there are no labelled posts: each needs a "text" and a "label"')
    classifier = load_classifier(model)
    scores = [
        verdict.score
        for first in track(range(0, len(examples), _BATCH_SIZE), "Classifying")
        for verdict in classifier.classify([e.text for e in examples[first : first + _BATCH_SIZE]])
    ]
    counts = {"posts": len(examples), "requests": sum(e.is_request for e in examples)}
    figures = measure(examples, scores, classifier.threshold)
    if as_json:
        about = {"model": classifier.head.version, "threshold": classifier.threshold}
        print(json.dumps({**about, **counts, **figures}))
    else:
        title = f"{counts['requests']:,} requests in {counts['posts']:,} posts"
        display.figures(title, {classifier.head.version: figures})
    reader.finish()


def explain(texts: list[str], model: ModelSettings) -> None:
    """Draw the attention on each word of a text."""
    from stream import posts
    from tanpri import display

    checked = [posts.from_argument(text) for text in texts]
    for text, verdict in zip(checked, load_classifier(model).classify(checked), strict=True):
        display.attention(text, verdict)
