"""What several commands take, and how they open it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from model.errors import TanpriError
from stream.settings import FileSettings, ModelSettings, ServingSettings

if TYPE_CHECKING:
    from model.classifier import Classifier

BATCH_SIZE = 256
Files = Annotated[
    list[Path],
    typer.Argument(
        help="JSON Lines, CSV or text files, or - for standard input.",
        exists=True,
        dir_okay=False,
        allow_dash=True,
    ),
]
Labels = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="Labelled posts to correct the model with."),
]


def load_classifier(settings: ModelSettings) -> "Classifier":
    from model.classifier import Classifier
    from model.details.describer import Describer
    from model.head.file import Head
    from model.loading import transformer_for

    head, describer = Head.load(settings.head), Describer(settings.places, settings.region)
    transformer = transformer_for(head, settings.encoder, settings.device, settings.precision)
    early_exit = isinstance(settings, ServingSettings) and settings.early_exit
    return Classifier(transformer, head, settings.threshold, early_exit, describer, settings.scout)


def load_corrected(
    settings: ModelSettings, labels: Path | None, reading: FileSettings
) -> "Classifier":
    """The classifier that a worker would have after those labels."""
    from stream.formats.files.reader import FileReader
    from training.correction.teachable import Teachable

    if labels is None:
        return load_classifier(settings)
    reader = FileReader(reading)
    examples = list(reader.examples([labels], "human"))
    reader.finish()
    taught = Teachable(load_classifier(settings)).taught(examples) if examples else None
    if taught is None or taught.correction is None:
        raise TanpriError(f'{labels} holds no labelled post: each needs a "text" and a "label"')
    return taught


def check_writable(out: Path) -> None:
    """Fails before minutes of work, not after them."""
    if not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise TanpriError(f"cannot write {out}: {out.parent} is not a writable folder")
