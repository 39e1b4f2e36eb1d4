"""The `tanpri` program: its commands, and how it reports failure."""

import gc
import io
import sys

import typer

from model.errors import TanpriError
from tanpri.commands import (
    classify,
    dead_letters,
    inspect,
    learning,
    local,
    models,
    review,
    streaming,
    train,
)
from tanpri.flags import with_flags

app = typer.Typer(
    help="Finds requests for help in a multilingual stream of posts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    classify.classify,
    streaming.worker,
    streaming.send,
    streaming.tail,
    dead_letters.dead_letters,
    local.services,
    local.demo,
    train.train,
    inspect.evaluate,
    inspect.explain,
    train.reproduce,
    learning.retrain,
    learning.trainer,
    review.review,
):
    app.command()(with_flags(command))

registry = typer.Typer(help="The head registry.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(registry, name="models")
for name, subcommand in {
    "list": models.list_versions,
    "show": models.show,
    "promote": models.promote,
    "rollback": models.rollback,
    "export": models.export,
    "import": models.import_file,
    "auto-promote": models.auto_promote,
}.items():
    registry.command(name)(with_flags(subcommand))  # type: ignore[arg-type]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that cannot show a script must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    # At its default of 700, the collector sweeps PyTorch's imports over and over.
    gc.set_threshold(20_000)
    try:
        app(prog_name="tanpri")
    except (TanpriError, OSError) as error:
        sys.exit(f"tanpri: {error}")
