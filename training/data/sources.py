"""The labelled data that a head is trained on, by the names that its manifest records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from model.errors import TanpriError
from training.data import marked, seed
from training.data.augmentation import (
    among_tweets,
    as_typed,
    tweet_style,
    with_noise,
    with_padding,
)
from training.data.examples import Example, is_held_out, text_key
from training.data.public import corpus, crisislex, download, real_tweets

NO_CORPUS = Path("none")
FILE_PREFIX = "file:"
_NEGATIVES_FOR_VALIDATION = 250
# Real tweets are all negatives. At full weight, looking like a real tweet would count against a
# plea, and the corpus's own hard negatives would be drowned. Seed posts are the plainest.
_WEIGHTS = {"crisislex": 0.5, "idrisi": 0.25, "ecuador": 0.25, "chatter": 0.5}
_WEIGHTS |= {"augmented": 0.3, "seed": 1.5}
# The sets of real tweets, which are never downloaded, by the files that show them to be there.
_REAL_TWEETS = {
    "crisislex": crisislex.FILES,
    "idrisi": real_tweets.IDRISI_FILES,
    "ecuador": real_tweets.ECUADOR_FILE,
    "chatter": real_tweets.CHATTER_FILE,
}
_CRISIS_TWEETS = ("crisislex", "idrisi", "ecuador")


@dataclass(frozen=True)
class Source:
    train: list[Example] = field(default_factory=list)
    validation: list[Example] = field(default_factory=list)

    def __add__(self, other: "Source") -> "Source":
        return Source(self.train + other.train, self.validation + other.validation)

    @classmethod
    def split(cls, examples: Sequence[Example]) -> "Source":
        source = cls()
        for example in examples:
            (source.validation if is_held_out(example.text) else source.train).append(example)
        return source


@dataclass
class TrainingData:
    """Where the data lies on this machine. A data set is read when first needed."""

    corpus_folder: Path | None
    crisislex_folder: Path | None
    cache: Path
    read_file: Callable[[Path], list[Example]]
    _found: dict[str, Source] = field(default_factory=dict, init=False)

    @cached_property
    def corpus(self) -> corpus.Corpus:
        if self.corpus_folder == NO_CORPUS:
            raise TanpriError("the corpus is turned off")
        return corpus.load(self.corpus_folder or download.fetch_corpus(self.cache))

    @cached_property
    def crisislex(self) -> crisislex.CrisisLex:
        folder = self.crisislex_folder or self.corpus_folder
        if folder is None or folder == NO_CORPUS:
            raise TanpriError("--crisislex is not set")
        return crisislex.load(folder)

    @cached_property
    def _keys_that_measure(self) -> set[str]:
        return real_tweets.keys_that_measure(self.corpus_folder) if self.corpus_folder else set()

    def unlabelled(self, names: Sequence[str]) -> tuple[list[str], list[str]]:
        """The default target of a head with these sources, and more real tweets besides."""
        if "crisislex" not in names:
            return [], []
        target, spare = self.crisislex.unlabelled, self.crisislex.spare
        return list(filter(self._is_free, target)), list(filter(self._is_free, spare))

    def has(self, name: str) -> bool:
        """False of real tweets that the corpus folder lacks. A wrong --crisislex fails later."""
        if name == "among-tweets":
            return any(map(self.has, _CRISIS_TWEETS))
        if name not in _REAL_TWEETS or (name == "crisislex" and self.crisislex_folder):
            return True
        return bool(self.corpus_folder and any(self.corpus_folder.rglob(_REAL_TWEETS[name])))

    def source(self, name: str) -> Source:
        found = self._found[name] = self._found.get(name) or self._read(name)
        train = [replace(e, weight=e.weight * _WEIGHTS.get(e.origin, 1)) for e in found.train]
        return Source(train, found.validation)

    def _read(self, name: str) -> Source:
        match name:
            case "corpus-english":
                return Source(self.corpus.train.english, self.corpus.validation.english)
            case "corpus-original":
                return Source(self.corpus.train.original, self.corpus.validation.original)
            case "crisislex":
                return self._of_negatives(self.crisislex.negatives)
            case "idrisi" | "ecuador" | "chatter":
                if not (self.corpus_folder and self.has(name)):
                    raise TanpriError(f"the --corpus folder holds no {_REAL_TWEETS[name]}")
                return self._of_negatives(getattr(real_tweets, name)(self.corpus_folder))
            case "marked":
                posts = marked.load()
                copies = as_typed(posts.train) + with_padding(posts.train)
                return Source(posts.train + copies, posts.validation)
            case "seed":
                posts = seed.load()
                return Source(posts.train, posts.validation)
            case "among-tweets":
                if not self.has(name):
                    raise TanpriError("the --corpus folder holds no real tweets")
                tweets = self.sources(list(filter(self.has, _CRISIS_TWEETS))).train
                return Source(among_tweets(marked.load().train + seed.load().train, tweets))
            case "noisy":
                names = ["seed", "marked", *filter(self.has, _REAL_TWEETS)]
                originals = [e for e in self.sources(names).train if e.origin != "augmented"]
                return Source(with_noise(originals))
            case "augmented":
                return Source(tweet_style(self.corpus.train.english + seed.load().train))
            case _ if name.startswith(FILE_PREFIX):
                return Source.split(self.read_file(Path(name.removeprefix(FILE_PREFIX))))
        raise TanpriError(f"there is no source named {name}; docs/training.md lists them")

    def sources(self, names: Sequence[str]) -> Source:
        return sum(map(self.source, names), Source())

    def _of_negatives(self, tweets: list[Example]) -> Source:
        free = [replace(e, is_safe=False) for e in tweets if self._is_free(e.text)]
        return Source(free[_NEGATIVES_FOR_VALIDATION:], free[:_NEGATIVES_FOR_VALIDATION])

    def _is_free(self, text: str) -> bool:
        return text_key(text) not in self._keys_that_measure
