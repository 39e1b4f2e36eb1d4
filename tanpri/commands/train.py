"""Commands that fit heads."""

from pathlib import Path
from typing import Annotated

import typer

from model.errors import TanpriError
from stream.settings import DataSettings, EncoderSettings, FileSettings

ENCODER = "FacebookAI/xlm-roberta-base"
LAYERS = 8
BUNDLED_SOURCES = ("corpus-english", "corpus-original", "crisislex", "seed")


def train(
    encoding: EncoderSettings,
    data: DataSettings,
    reading: FileSettings,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The head file to write.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Your own labelled posts.", exists=True, dir_okay=False),
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(
            help="A source to train on; repeatable. Default without FILES: the bundled head's."
        ),
    ] = None,
    target: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="Unlabelled posts. Default: CrisisLex's, if it is a source.",
        ),
    ] = None,
    layers: Annotated[int, typer.Option(min=1, help="How many encoder layers to use.")] = LAYERS,
    learn_mix: Annotated[bool, typer.Option(help="Learn the layers' weights.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seeds every random choice.")] = 0,
) -> None:
    """Fit the baseline, M1 and M2, and write M2 as a head file."""
    from model.encoder import Encoder
    from model.transformer import Transformer
    from stream.files.reader import FileReader
    from tanpri import display
    from training import layer_mix, teacher
    from training import train as training
    from training.features import Features
    from training.recipe import Recipe
    from training.sources import FILE_PREFIX, Library

    if not out.parent.is_dir():
        raise TanpriError(f"cannot write {out}: there is no folder {out.parent}")
    reader = FileReader(reading)
    library = Library(data.corpus, data.crisislex, lambda path: reader.examples([path], "file"))
    names = list(source or (() if files else BUNDLED_SOURCES))
    names += [f"{FILE_PREFIX}{path.resolve()}" for path in files or ()]
    labelled = library.sources(names)
    if target:
        unlabelled = [post.text for _, post in reader.posts([target])]
    else:
        unlabelled = library.crisislex.unlabelled if "crisislex" in names else []
    reader.finish()
    training.check_classes(labelled)

    transformer = Transformer(encoding.encoder or ENCODER, depth=layers, device=encoding.device)
    means = layer_mix.layer_means(transformer, data.cache)
    encoder = Encoder(transformer, layer_mix.learn(labelled.train, means) if learn_mix else None)
    sentences = teacher.load(data.teacher, encoding.device, data.cache) if unlabelled else None
    trained = training.train(
        encoder,
        Features.of_words(encoder, data.cache),
        labelled,
        names,
        unlabelled,
        teacher.Teacher(sentences, labelled.train) if sentences else None,
        Recipe(),
        seed,
    )
    trained.head.save(out)
    display.figures("On the validation data", trained.stages)
    print(f"Wrote head {trained.head.version} to {out}")
