"""Places, rescue calls, urgency, spellings and long posts, as a worker would give them."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import typer
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.accuracy.evaluation_sets import rescue_calls
from benchmarks.common import DATA
from model.classifier import Classifier
from stream.events import Event
from stream.formats.posts import Record
from stream.process import process
from stream.settings import FieldSettings, ServingSettings
from tanpri.commands.arguments import load_classifier
from tanpri.output import display
from training.data import marked
from training.data.examples import Example
from training.data.public import real_tweets, tweets
from training.data.public.tables import read_json_lines, read_table
from training.data.public.tweets import Split
from training.evaluate.scorecard import Scorecard

_HERE = Path(__file__).parent
_PRIORITIES = ("Low", "Medium", "High", "Critical")


def main(head: Path | None = None, split: Split = "test") -> None:
    assert DATA.corpus, "set TANPRI_CORPUS"
    classifier = load_classifier(ServingSettings(head=head))
    harvey = real_tweets.harvey_addresses(DATA.corpus)
    own_half = [e for e in harvey if real_tweets.half_of(e.text) == split]
    written = getattr(marked.load(), split)
    _places(classifier, own_half, written)
    _rescue_calls(classifier, DATA.corpus, rescue_calls(split), split)
    _priorities(classifier, DATA.corpus, split)
    _spellings(classifier, DATA.corpus)
    _long_posts(classifier, split)


def _events(classifier: Classifier, texts: Sequence[str]) -> list[Event]:
    records = [Record(json.dumps({"text": text}).encode(), "post") for text in texts]
    events = [event for [event] in process(records, classifier, FieldSettings())]
    return [event for event in events if isinstance(event, Event)]


def _places(classifier: Classifier, harvey: list[Example], written: list[Example]) -> None:
    sets = {"Harvey addresses": harvey, "written, held-out languages": written}
    for lang in sorted({str(example.lang) for example in written}):
        sets[f"  {lang}"] = [example for example in written if example.lang == lang]
    rows = {}
    for name, examples in sets.items():
        card = Scorecard(classifier, worst=0)
        card.add_marked([(example.text, example.marks) for example in examples if example.marks])
        rows[name] = card.places.figures()
    display.figures("Place words", rows)


def _rescue_calls(classifier: Classifier, data: Path, calls: list[Example], split: Split) -> None:
    name = f"hurricane_harvey_2017_{'dev' if split == 'test' else 'train'}.tsv"
    others = [e for e in tweets.humaid_file(data / "humaid" / name) if not e.is_request][:1000]
    found, rest = (_events(classifier, [e.text for e in part]) for part in (calls, others))
    truth = [True] * len(found) + [False] * len(rest)
    figures = {
        "calls": len(found),
        "other_tweets": len(rest),
        "flagged": mean(event.label == "request" for event in found) * 1.0,
        "rescue_is_set": mean("rescue" in (event.needs or ()) for event in found) * 1.0,
        "water_is_set": mean("water" in (event.needs or ()) for event in found) * 1.0,
        "urgency_AP": average_precision_score(truth, [e.urgency for e in found + rest]),
        "score_AP": average_precision_score(truth, [e.score for e in found + rest]),
    }
    display.figures("Harvey's rescue calls (model-labelled)", {"": figures})


def _priorities(classifier: Classifier, data: Path, split: Split) -> None:
    priorities = real_tweets.trec_priorities(data)
    texts = [example.text for example in real_tweets.trec(data, split)]
    events = list(zip(_events(classifier, texts), texts, strict=True))
    flagged = [(event, text) for event, text in events if event.label == "request"]
    rows = {}
    for name, some in {"all posts": events, "flagged posts": flagged}.items():
        ranks = [_PRIORITIES.index(priorities[text]) for _, text in some]
        urgencies = [event.urgency for event, _ in some]
        rows[name] = {
            "posts": len(some),
            "rank_correlation": spearmanr(ranks, urgencies).statistic,
            "AUC_for_high_or_critical": roc_auc_score([rank > 1 for rank in ranks], urgencies),
        }
    display.figures("Urgency against TREC-IS's priorities", rows)
    tops = Counter(keyword.word.lower() for event, _ in flagged for keyword in event.keywords[:1])
    [(word, posts)] = tops.most_common(1)
    print(f"The commonest top keyword, {word!r}, leads {posts} of {len(flagged)} flagged posts.")


def _spellings(classifier: Classifier, data: Path) -> None:
    rows = read_json_lines(data / "odd-inputs" / "spellings.jsonl")
    events = _events(classifier, [row["text"] for row in rows])
    labels = {row["id"]: event.label for row, event in zip(rows, events, strict=True)}
    wrong = [name for name in labels if labels[name] != labels[f"{name.split('/')[0]}/plain"]]
    print(f"Of {len(labels)} spellings, {len(wrong)} differ from their plain form: {wrong}")
    print(f"{Counter(labels.values())['request']} of them are requests.")


def _long_posts(classifier: Classifier, split: Split) -> None:
    rows = read_table(_HERE / "long_posts.tsv", ["label", "text"])
    for label in ("request", "other"):
        texts = [row["text"] for row in rows if row["label"] == label][split == "test" :: 2]
        flagged = sum(event.label == "request" for event in _events(classifier, texts))
        print(f"Long posts labelled {label}: {flagged} of {len(texts)} are flagged.")


if __name__ == "__main__":
    typer.run(main)
