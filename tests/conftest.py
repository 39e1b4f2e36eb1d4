import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks import tiny
from model.classifier import Classifier
from model.head.file import Head
from model.loading import transformer_for
from stream.learning.store import connect
from stream.settings import CacheSettings
from tanpri.services.launcher import local_services
from tests.support.cluster import Cluster
from tests.support.public_data import CORPUS, has_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["pytester", "tests.support.selection"]

ROOT = Path(__file__).parents[1]
CACHE = CacheSettings().cache
for name in [name for name in os.environ if name.startswith("TANPRI_")]:
    del os.environ[name]
# A running `tanpri up` announces itself there, and no test may find the developer's own.
_STATE = tempfile.TemporaryDirectory(prefix="tanpri-state-")
os.environ["XDG_STATE_HOME"] = _STATE.name


@pytest.fixture(scope="session")
def corpus_folder():
    if not has_corpus():
        pytest.skip("needs the public data: set TANPRI_CORPUS (see docs/training.md)")
    return CORPUS


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return tiny.save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_head(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("head")
    tiny.train_head(tiny_encoder, folder).save(folder / "tiny.safetensors")
    return folder / "tiny.safetensors"


@pytest.fixture(scope="session")
def scouted_head(tiny_head, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scouted")
    tiny.with_scout(Head.load(tiny_head), folder).save(folder / "scouted.safetensors")
    return folder / "scouted.safetensors"


def _classifier(path):
    head = Head.load(path)
    return Classifier(transformer_for(head, None, "auto"), head)


@pytest.fixture(scope="session")
def tiny_classifier(tiny_head):
    return _classifier(tiny_head)


@pytest.fixture(scope="session")
def scouted_classifier(scouted_head):
    return _classifier(scouted_head)


@pytest.fixture(scope="session")
def bundled_classifier():
    return _classifier(None)


@pytest.fixture(scope="session")
def start_services():
    """For a test that needs a Kafka or a Redis set up in a way of its own."""
    return partial(local_services, CACHE)


@pytest.fixture(scope="session")
def services(start_services):
    with start_services(kafka_properties={"log.cleaner.backoff.ms": 500}) as running:
        yield running


@pytest.fixture
def cluster(services, tiny_head):
    with Cluster(services, tiny_head) as made:
        yield made


@pytest.fixture
def store(cluster):
    with connect(cluster.redis) as connected:
        yield connected


@pytest.fixture
def run_python():
    """For what a process decides once, as it starts. Returns what the program printed."""

    def run(program, *arguments, **variables):
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.check_output(command, env=os.environ | variables, text=True)

    return run


@pytest.fixture
def run_tanpri():
    """Runs the real program, in a process of its own."""

    def run(*arguments, stdin=None):
        command = [sys.executable, "-m", "tanpri", *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=400)

    return run
