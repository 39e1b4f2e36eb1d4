"""The paper's method from M1 to M2, and the packing of its result as a head."""

from typing import NamedTuple

from torch import Tensor

from model.encoder.word_vectors import Encoder
from model.head import scoring
from model.head.file import Head
from model.head.manifest import EncoderRecord, Manifest
from model.head.network import AttentionNetwork
from training.features.encoded import Encoded, Unlabelled
from training.fit import calibration, needs
from training.fit.networks import fit_realigned, fit_task
from training.fit.pseudo_labels import blend, pseudo_label
from training.fit.realignment import RealignedNetworks
from training.fit.recipe import Recipe


class Task(NamedTuple):
    """All that a fit may see."""

    train: Encoded
    validation: Encoded
    target: Unlabelled
    recipe: Recipe
    seed: int


def fit_baseline(start: AttentionNetwork, task: Task) -> AttentionNetwork:
    network = fit_task(start, task.train, task.validation, task.recipe, task.seed, "the baseline")
    needs.refit(network, task.train)
    return network


def fit_m1(start: AttentionNetwork, task: Task) -> RealignedNetworks:
    target = task.target.features
    return fit_realigned(start, task.train, target, task.validation, task.recipe, task.seed)


def label_target(m1: RealignedNetworks, task: Task, teacher_logits: Tensor | None) -> Encoded:
    logits = scoring.logits(m1, task.target.features)[:, 0]
    if teacher_logits is not None:
        logits = blend(teacher_logits, logits)
    return pseudo_label(task.target, logits.sigmoid(), task.recipe.confidence, task.seed)


def fit_m2(start: AttentionNetwork, task: Task, pseudo_labelled: Encoded) -> AttentionNetwork:
    train = task.train + pseudo_labelled
    network = fit_task(start, train, task.validation, task.recipe, task.seed, "M2")
    needs.refit(network, train)
    return network


def make_head(
    network: AttentionNetwork, encoder: Encoder, validation: Encoded, source_data: tuple[str, ...]
) -> Head:
    calibration.calibrate(network, validation)
    transformer = encoder.transformer
    manifest = Manifest(
        encoder=EncoderRecord(
            name=transformer.name,
            revision=transformer.revision,
            fingerprint=transformer.fingerprint,
            layer_mix=encoder.layer_mix,
        ),
        preprocessing_version=encoder.preprocessing,
        shape=network.shape,
        threshold=calibration.THRESHOLD,
        need_thresholds=needs.thresholds(network, validation),
        source_data=source_data,
    )
    return Head.create(network, manifest)
