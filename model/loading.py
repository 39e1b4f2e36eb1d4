"""Finds the encoder, the scout and the tagger that go with a head."""

from functools import cache

from model.details.tagger import Tagger
from model.encoder import checkpoint
from model.encoder.checkpoint import Checkpoint
from model.encoder.precision import Device, Wanted
from model.encoder.transformer import Transformer
from model.encoder.word_vectors import Encoder
from model.errors import TanpriError
from model.head.file import Head
from model.head.manifest import ScoutRecord
from model.scout.reader import ScoutReader


def transformer_for(
    head: Head, location: str | None, device: Device, precision: Wanted = "float"
) -> Transformer:
    """Loads the head's encoder from `location`, or else from where its manifest says."""
    wanted = head.manifest.encoder
    name = location or wanted.name
    revision = wanted.revision if name == wanted.name else None
    return Transformer(name, revision, len(wanted.layer_mix) - 1, device, precision)


def encoder_for(head: Head, transformer: Transformer) -> Encoder:
    wanted = head.manifest.encoder
    if wanted.fingerprint != transformer.fingerprint:
        raise TanpriError(
            f"head {head.version} was trained on the encoder {wanted.name} ({wanted.fingerprint}),"
            f" and cannot read {transformer.name} ({transformer.fingerprint})"
        )
    return Encoder(transformer, wanted.layer_mix, head.manifest.preprocessing_version)


def scout_for(head: Head, transformer: Transformer, location: str | None) -> ScoutReader | None:
    """Loads the scout's base model from `location`, or else from where the manifest says."""
    if head.scout is None:
        return None
    return ScoutReader(head.scout, base_of(head.scout.record, location), transformer)


def base_of(wanted: ScoutRecord, location: str | None) -> Checkpoint:
    name = location or wanted.name
    revision = wanted.revision if name == wanted.name else None
    base = checkpoint.load(name, revision, wanted.stages[-1].layers)
    if base.fingerprint() != wanted.fingerprint:
        raise TanpriError(f"this head's scout was trained from {wanted.name}, and not from {name}")
    return base


def tagger_for(head: Head) -> Tagger | None:
    """A head without a tagger borrows the bundled one, if both read the same word vectors."""
    if head.tagger:
        return head.tagger
    own, bundled = head.manifest.encoder, _bundled().manifest.encoder
    is_alike = (own.fingerprint, own.layer_mix) == (bundled.fingerprint, bundled.layer_mix)
    return _bundled().tagger if is_alike else None


@cache
def _bundled() -> Head:
    return Head.load()
