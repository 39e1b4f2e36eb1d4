"""Commands that fit heads."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from model.errors import TanpriError
from stream.settings import DataSettings, EncoderSettings, FileSettings
from tanpri.catalogue import Purpose, command
from tanpri.commands.arguments import check_writable

if TYPE_CHECKING:
    from model.encoder.checkpoint import Checkpoint

ENCODER = "FacebookAI/xlm-roberta-base"
AUTHORS_ENCODER = "FacebookAI/xlm-roberta-large"
SCOUT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = 8
BUNDLED_SOURCES = (
    "corpus-english",
    "corpus-original",
    "crisislex",
    "idrisi",
    "ecuador",
    "chatter",
    "seed",
    "marked",
    "augmented",
    "among-tweets",
    "noisy",
)


@command(Purpose.IMPROVE)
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
    baseline_out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the baseline head here too.")
    ] = None,
    layers: Annotated[int, typer.Option(min=1, help="How many encoder layers to use.")] = LAYERS,
    learn_mix: Annotated[bool, typer.Option(help="Learn the layers' weights.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Seeds every random choice.")] = 0,
) -> None:
    """Train a new head with its scout and its tagger, and write them as a head file."""
    from model.encoder.transformer import Transformer
    from model.encoder.word_vectors import Encoder
    from stream.formats.files.reader import FileReader
    from stream.formats.files.training_data import training_data_for
    from tanpri.output import display
    from training import train as training
    from training.data.sources import FILE_PREFIX
    from training.evaluate.judge import Judge
    from training.features import layer_mix
    from training.features.cache import Features
    from training.fit import teacher
    from training.fit.recipe import MIXED_SOURCES
    from training.progress import say

    check_writable(out)
    check_writable(baseline_out or out)
    reader = FileReader(reading)
    training_data = training_data_for(data, reading)
    names = list(source or (() if files else BUNDLED_SOURCES))
    if not source and (absent := [name for name in names if not training_data.has(name)]):
        say(f"Training without {', '.join(absent)}: docs/training.md says where to get them.")
        names = [name for name in names if name not in absent]
    names += [f"{FILE_PREFIX}{path.resolve()}" for path in files or ()]
    labelled = training_data.sources(names)
    unlabelled, spare = training_data.unlabelled(names)
    if target:
        unlabelled = [post.text for post in reader.posts([target])]
    reader.finish()
    training.check_classes(labelled)

    transformer = Transformer(encoding.encoder or ENCODER, depth=layers, device=encoding.device)
    means = layer_mix.layer_means(transformer, data.cache)
    encoder = Encoder(transformer, layer_mix.learn(labelled.train, means) if learn_mix else None)
    sentences = teacher.load(data.teacher, encoding.device, data.cache) if unlabelled else None
    trained = training.train(
        Judge(encoder, Features.of_words(encoder, data.cache)),
        _scouts_base(encoding),
        labelled,
        names,
        unlabelled,
        spare,
        teacher.Teacher(sentences, labelled.train) if sentences else None,
        MIXED_SOURCES,
        seed,
    )
    trained.head.save(out)
    if baseline_out:
        trained.baseline.save(baseline_out)
    display.figures("On the validation data", trained.stages)
    print(f"Wrote head {trained.head.version} to {out}")


def _scouts_base(encoding: EncoderSettings) -> "Checkpoint | None":
    """The usual one suits the usual encoder only, and training can do without it."""
    from model.encoder import checkpoint
    from training.progress import say
    from training.scout.tuning import LAYERS

    if encoding.scout == "none" or (encoding.encoder and not encoding.scout):
        return None
    try:
        return checkpoint.load(encoding.scout or SCOUT, None, LAYERS)
    except TanpriError as error:
        if encoding.scout:
            raise
        say(f"Going on without a scout: {error}")
        return None


@command(Purpose.IMPROVE)
def reproduce(
    encoding: EncoderSettings,
    data: DataSettings,
    features: Annotated[
        Literal["ours", "authors"],
        typer.Option(help="Ours: XLM-R base, in context. The authors': XLM-R large, word by word."),
    ] = "ours",
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds to average over.")] = 3,
    ablations: Annotated[bool, typer.Option(help="Fit M1 without each of its parts too.")] = True,
    max_epochs: Annotated[
        int | None, typer.Option(min=1, help="Default: the authors' 100, or 8 with our features.")
    ] = None,
) -> None:
    """Print the paper's table beside ours."""
    from model.encoder.transformer import Transformer
    from model.encoder.word_vectors import Encoder
    from stream.formats.files.training_data import training_data_for
    from tanpri.output import display
    from training.features.cache import Features, FeatureSource
    from training.fit import teacher
    from training.fit.recipe import PAPER, Recipe
    from training.paper import reproduction
    from training.paper.words_alone import WordsAlone

    corpus = training_data_for(data, FileSettings()).corpus
    vectors: FeatureSource
    if features == "authors":
        large = Transformer(encoding.encoder or AUTHORS_ENCODER, device=encoding.device)
        vectors, recipe, sentences = WordsAlone(large, PAPER.max_words, data.cache), PAPER, None
    else:
        base = Transformer(encoding.encoder or ENCODER, depth=LAYERS, device=encoding.device)
        vectors, recipe = (
            Features.of_words(Encoder(base), data.cache),
            Recipe(needs_weight=0),
        )
        sentences = teacher.load(data.teacher, encoding.device, data.cache)
    recipe = replace(recipe, max_epochs=max_epochs or recipe.max_epochs)
    results = reproduction.run(corpus, vectors, sentences, recipe, seeds, ablations)
    title = f"Accuracy on the target (and the source) language: mean ± deviation of {seeds} seeds"
    display.table(title, *reproduction.tabulate(results))
