"""Joins the two readers' logits into one score, and sets what the scout's stages dismiss."""

import numpy as np

from model.head.correction import logit_of
from model.head.file import Head
from model.head.manifest import JointRecord, StageRecord
from training.correction.regression import Vector
from training.evaluate.judge import Judged
from training.features.encoded import Encoded
from training.fit.calibration import platt

_SCOUT_SHARE = 0.5
# Calibration takes half of all posts for requests. This much off the logit brings the everyday
# tweets that are flagged to about 1%. Twice as much would lose many text messages.
_CAUTION = 0.25
# Labels may lift a near miss over the threshold, so a margin must hold for those too.
_NEAR_MISS = 1.0
# Of the posts that are requests or near misses, the share that a stage's margin may leave out.
_SHARE_LOST = 0.005
_LEAST_MARGIN = 1.0


def with_joint(validation: Encoded, judged: Judged) -> Head:
    """Each reader is calibrated, and so is their weighted mean."""
    scout, head = judged.scout_logits[:, -1], judged.head_logits
    of_scout = _SCOUT_SHARE * platt(scout, validation)[0]
    of_head = (1 - _SCOUT_SHARE) * platt(head, validation)[0]
    slope, bias = platt(of_scout * scout + of_head * head, validation)
    joint = JointRecord(scout=slope * of_scout, head=slope * of_head, bias=bias - _CAUTION)
    return with_record(judged.head, joint=joint)


def with_margins(judged: Judged) -> Head:
    """`judged` holds posts that the scout has not learnt from, as like the stream's as can be."""
    head = judged.head
    assert head.scout
    has_words = judged.logits > -20
    joint, origin = judged.logits[has_words], logit_of(head.manifest.threshold)
    stages = zip(head.scout.record.stages, judged.scout_logits[has_words].T, strict=True)
    return with_record(
        head, stages=tuple(_placed(s.layers, own, joint, origin) for s, own in stages)
    )


def with_record(head: Head, **fields: object) -> Head:
    assert head.scout
    return head.changed(
        scout=head.scout._replace(record=head.scout.record.model_copy(update=fields))
    )


def _placed(layers: int, logits: Vector, joint: Vector, origin: float) -> StageRecord:
    slope, bias = np.polyfit(logits, joint, 1)
    shortfalls = (np.minimum(joint, origin) - slope * logits - bias)[joint > origin - _NEAR_MISS]
    if not len(shortfalls):
        return StageRecord(layers=layers)
    margin = max(np.quantile(shortfalls, 1 - _SHARE_LOST, method="higher"), _LEAST_MARGIN)
    return StageRecord(layers=layers, slope=slope, bias=bias, margin=margin)
