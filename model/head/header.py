"""What a head file says of itself, for programs that should not load PyTorch to learn it."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from model.errors import TanpriError
from model.head.manifest import Manifest

BUNDLED = Path(__file__).parents[1] / "bundled.safetensors"


class UnopenedHead(NamedTuple):
    """Its weights are unread, and its checksum unchecked."""

    manifest: Manifest
    version: str
    data: bytes

    @classmethod
    def of(cls, data: bytes) -> "UnopenedHead":
        try:
            manifest, digest = read_header(data)
            return cls(Manifest.model_validate_json(manifest), digest[:8], data)
        except (ValueError, KeyError) as error:
            raise TanpriError("a head is damaged, or is not a Tanpri head") from error

    def succeeds(self, older: Manifest) -> bool:
        """Whether it has parts that the other lacks, and the other's workers can run it."""
        is_later = self.manifest.format_version > older.format_version
        return is_later and self.manifest.encoder.fingerprint == older.encoder.fingerprint


@cache
def bundled() -> UnopenedHead:
    return UnopenedHead.of(BUNDLED.read_bytes())


def read_header(data: bytes) -> tuple[str, str]:
    """The manifest and the checksum. safetensors offers its metadata for files only."""
    metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
    return metadata["manifest"], metadata["sha256"]
