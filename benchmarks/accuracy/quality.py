"""A head's accuracy, thresholds, needs and keywords: the model card's figures."""

import random
from pathlib import Path
from statistics import mean
from typing import Literal

import regex
import typer
from sklearn.metrics import f1_score

from benchmarks.accuracy.evaluation_sets import evaluation_sets
from benchmarks.common import judge_for, judged
from model.classifier import Classifier
from model.head import scoring
from model.head.file import Head
from model.text.keywords import Keyword
from tanpri.output import display
from training.evaluate.metrics import by_language, measure
from training.features.encoded import Encoded

_THRESHOLDS = (0.2, 0.35, 0.5, 0.7, 0.9)
# Water, food and tents, in English, Haitian Creole and French.
_NEED_WORDS = {
    "corpus translations": r"water|foods?|tents?",
    "corpus originals": r"dlo|(?:[dl]')?eau|manje|nourritures?|tant|tentes?",
}


def main(head: Path | None = None, split: Literal["validation", "test"] = "test") -> None:
    loaded = Head.load(head)
    judge, sets = judge_for(loaded), evaluation_sets(split)
    encoded = {name: Encoded.of(examples, judge.features) for name, examples in sets.items()}
    outputs = {n: scoring.logits(loaded.network, e.features).sigmoid() for n, e in encoded.items()}
    scores = {name: judged(judge, loaded, some).scores().tolist() for name, some in sets.items()}
    threshold = loaded.manifest.threshold

    sizes = {n: f"{n} ({sum(e.is_request for e in s)} of {len(s)})" for n, s in sets.items()}
    display.figures(
        loaded.version, {sizes[n]: measure(sets[n], scores[n], threshold) for n in sets}
    )
    for name in sets:
        display.figures(name, {f"{t}": measure(sets[name], scores[name], t) for t in _THRESHOLDS})
    for name in ("everyday tweets", "seed, unseen languages"):
        display.figures(name, by_language(sets[name], scores[name], threshold))

    rows = []
    for name in (name for name in sets if sets[name][0].needs is not None):
        requests = encoded[name].labels == 1
        truths, guesses = encoded[name].needs[requests].T, outputs[name][requests, 1:].T
        cuts = loaded.manifest.need_thresholds.values()
        cells = [
            f"{100 * f1_score(truth, guess >= cut, zero_division=0):.0f} ({truth.sum():.0f})"
            for truth, guess, cut in zip(truths, guesses, cuts, strict=True)
        ]
        rows.append([name, *cells])
    display.table(
        "Needs among true requests: F1 (cases)", ["", *loaded.manifest.need_thresholds], rows
    )

    classifier = Classifier(judge.encoder.transformer, loaded)
    for name, pattern in _NEED_WORDS.items():
        _keywords(classifier, name, [e.text for e in sets[name] if e.is_request], pattern)


def _keywords(classifier: Classifier, name: str, texts: list[str], pattern: str) -> None:
    def has_need(words: list[Keyword]) -> bool:
        return any(regex.fullmatch(pattern, word.word, regex.IGNORECASE) for word in words)

    verdicts = classifier.classify(texts)
    hits = [has_need(v.keywords[:3]) for v in verdicts if has_need(v.attention)]
    print(f"{name}: the need word is in the top three for {mean(hits):.1%} of {len(hits)}")

    found = [
        (t, v) for t, v in zip(texts, verdicts, strict=True) if v.is_request and v.attention[3:]
    ]
    chooser = random.Random(0)
    for removed, shortened in {
        "the top three keywords": [_without(t, v.keywords[:3]) for t, v in found],
        "three random words": [_without(t, chooser.sample(v.attention, 3)) for t, v in found],
    }.items():
        drop = mean(v.score for _, v in found) - mean(
            v.score for v in classifier.classify(shortened)
        )
        print(f"{name}: removing {removed} lowers the score by {drop:.3f} ({len(found)} requests)")


def _without(text: str, words: list[Keyword]) -> str:
    for word in sorted(words, key=lambda word: -word.start):
        text = text[: word.start] + text[word.end :]
    return text


if __name__ == "__main__":
    typer.run(main)
