"""Real disasters, each split into a stream to label and posts that only measure."""

from typing import NamedTuple

from benchmarks.common import DATA, TRAINING_DATA
from training.data.examples import Example, text_key
from training.data.public import real_tweets, tweets

TO_REPORT = ("kerala", "nepal", "trec-is")
TO_CHOOSE = ("harvey",)


class Disaster(NamedTuple):
    stream: list[Example]
    # No text of the stream recurs here, so a label never answers its own question.
    measured: list[Example]


def disaster(name: str) -> Disaster:
    assert DATA.corpus, "set TANPRI_CORPUS"
    humaid = DATA.corpus / "humaid"
    match name:
        case "kerala":
            files = (humaid / f"kerala_floods_2018_{split}.tsv" for split in ("train", "dev"))
            stream, measured = map(tweets.humaid_file, files)
        case "harvey":
            posts = tweets.humaid_file(humaid / "hurricane_harvey_2017_train.tsv")
            stream, measured = (
                [post for post in posts if real_tweets.half_of(post.text) == half]
                for half in ("validation", "test")
            )
        case "nepal" | "trec-is":
            read = real_tweets.nepal if name == "nepal" else real_tweets.trec
            stream, measured = read(DATA.corpus, "validation"), read(DATA.corpus, "test")
        case "creole":
            # The head was trained on the rest, and calibrated on these.
            corpus = TRAINING_DATA.corpus
            stream, measured = corpus.validation.original, corpus.test.original
        case _:
            raise ValueError(f"choose among creole, {', '.join(TO_REPORT + TO_CHOOSE)}")
    distinct = {text_key(post.text): post for post in stream}
    reserved = {text_key(post.text) for post in measured}
    return Disaster([post for key, post in distinct.items() if key not in reserved], measured)
