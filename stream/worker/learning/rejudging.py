"""Judges recent posts again under a new correction, and says which must be published."""

from collections.abc import Sequence
from typing import NamedTuple

from model.classifier import Classifier
from model.head.correction import Evidence, score_of
from stream import events
from stream.events import Event
from stream.learning.pool import Pooled
from stream.process import judge
from stream.worker.learning.recent import RecentPost

# New posts come first, so one round encodes only this many old ones.
_ENCODED_AT_ONCE = 32
_DISMISSED_FOR_ONE = 6
# Every label moves every score a little, and subscribers should not hear of each.
_WORTH_PUBLISHING = 0.15
_WORTH_POOLING = 0.05
_POOLED_AT_ONCE = 1000


class Settled(NamedTuple):
    recent: RecentPost
    score: float
    # None if subscribers need not hear of it.
    event: Event | None


def rejudge(stale: Sequence[RecentPost], classifier: Classifier) -> list[Settled]:
    """Settles as many of the posts as one round has time for, the first ones first."""
    correction = classifier.correction
    _gather_evidence(stale, classifier)
    settled, found = [], []
    for recent in stale:
        if (evidence := _evidence(recent, classifier)) is None:
            continue
        score, event = round(score_of(evidence, correction), 4), None
        confirmed = correction is not None and correction.confirms(evidence)
        if recent.request is None and score >= classifier.threshold:
            found.append(recent)
            continue
        if recent.request and _has_changed(recent.request, score, confirmed):
            event = events.rescored(recent.request, score, classifier.correction_version, confirmed)
        settled.append(Settled(recent, score, event))
    # These need their details, and so the encoder.
    found = found[:_ENCODED_AT_ONCE]
    for recent, judged in zip(found, judge([r.post for r in found], classifier), strict=True):
        if isinstance(judged, Event) and judged.label == "request":
            settled.append(Settled(recent, judged.score, judged))
        else:
            settled.append(Settled(recent, recent.pooled_score, None))
    return settled


def for_the_pool(settled: Sequence[Settled], threshold: float) -> list[Pooled]:
    """The new scores that Teach needs most: of posts that were doubtful, or that now are."""
    moved = [
        (recent, score)
        for recent, score, _ in settled
        if abs(score - recent.pooled_score) >= _WORTH_POOLING and not recent.is_deleted
    ]
    moved.sort(key=lambda m: min(abs(m[0].pooled_score - threshold), abs(m[1] - threshold)))
    for recent, score in moved[:_POOLED_AT_ONCE]:
        recent.pooled_score = score
    return [Pooled.of(recent.post, score, threshold) for recent, score in moved[:_POOLED_AT_ONCE]]


def _evidence(recent: RecentPost, classifier: Classifier) -> Evidence | None:
    """The scout's estimate will do for as long as it would still dismiss the post."""
    if recent.evidence is None or recent.evidence[0] != classifier.head.version:
        return None
    known = recent.evidence[1]
    may_pass = (
        known.margin and score_of(known.at_best, classifier.correction) >= classifier.threshold
    )
    return None if may_pass else known


def _gather_evidence(stale: Sequence[RecentPost], classifier: Classifier) -> None:
    head = classifier.head.version
    lacking = [r for r in stale if _evidence(r, classifier) is None]
    encoded = 0
    for first in range(0, len(lacking), _ENCODED_AT_ONCE):
        some = lacking[first : first + _ENCODED_AT_ONCE]
        before = classifier.routes.copy()
        found = classifier.evidence([recent.post.text for recent in some], estimated=True)
        for recent, evidence in zip(some, found, strict=True):
            recent.evidence = head, evidence
        # Those in the cache cost little, and do not count in full.
        read = classifier.routes - before
        encoded += 1 + read["full"] + read["dismissed"] // _DISMISSED_FOR_ONE
        if encoded >= _ENCODED_AT_ONCE:
            return


def _has_changed(published: Event, score: float, confirmed: bool) -> bool:
    newly_confirmed = confirmed and not published.confirmed
    return newly_confirmed or abs(score - published.score) >= _WORTH_PUBLISHING
