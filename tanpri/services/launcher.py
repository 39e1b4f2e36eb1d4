"""Starts one Kafka node and one Redis server, with their data in a temporary folder."""

import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from model.errors import TanpriError
from tanpri.services import programs
from tanpri.services.processes import LOOPBACK, Child, claim_port, is_listening

_KAFKA_STARTED = "Kafka Server started"
_JAVA_OPTIONS = [
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
]


@dataclass(frozen=True)
class Services:
    brokers: str
    redis_url: str
    kafka: Child
    redis: Child
    folder: Path

    def watch(self) -> None:
        """Returns only by raising, when a service stops."""
        while True:
            self.kafka.check()
            self.redis.check()
            time.sleep(0.5)

    def restart_kafka(self, grace_seconds: float = 0, down_seconds: float = 0) -> None:
        self.kafka.stop(grace_seconds)
        time.sleep(down_seconds)
        self.kafka.log.unlink()
        self.kafka.start()
        self.kafka.wait_for_output(_KAFKA_STARTED)


@contextmanager
def local_services(
    cache: Path,
    kafka_port: int = 0,
    redis_port: int = 0,
    kafka_properties: Mapping[str, object] = {},
    redis_options: Sequence[str] = (),
) -> Iterator[Services]:
    """A "listeners" property adds to the plain listener."""
    redis_server = programs.redis_server(cache)
    java = [str(programs.java(cache)), *_JAVA_OPTIONS, "-cp", f"{programs.kafka_jars(cache)}/*"]
    kafka_port, redis_port = claim_port(kafka_port), claim_port(redis_port)
    with tempfile.TemporaryDirectory(prefix="tanpri-") as name:
        folder = Path(name)
        with (
            _redis(redis_server, redis_port, folder, redis_options) as redis,
            _kafka(java, kafka_port, folder, kafka_properties) as kafka,
        ):
            redis.wait_until(lambda: is_listening(redis_port))
            kafka.wait_for_output(_KAFKA_STARTED)
            redis_url = f"redis://{LOOPBACK}:{redis_port}"
            yield Services(f"{LOOPBACK}:{kafka_port}", redis_url, kafka, redis, folder)


def _redis(program: Path, port: int, folder: Path, more: Sequence[str]) -> Child:
    options = ["--bind", LOOPBACK, "--port", str(port), "--dir", str(folder), "--save", ""]
    return Child("Redis", [program, *options, "--appendonly", "yes", *more], folder / "redis.log")


def _kafka(java: list[str], port: int, folder: Path, more: Mapping[str, object]) -> Child:
    controller = f"{LOOPBACK}:{claim_port()}"
    listeners = f"PLAINTEXT://{LOOPBACK}:{port},CONTROLLER://{controller}"
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "log.dirs": folder / "kafka",
        "auto.create.topics.enable": "false",
        "group.initial.rebalance.delay.ms": 0,
        "offsets.topic.num.partitions": 1,
        "offsets.topic.replication.factor": 1,
        "transaction.state.log.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "log.cleaner.dedupe.buffer.size": 8 * 2**20,
        **more,
        "listeners": f"{listeners},{more.get('listeners', '')}".rstrip(","),
    }
    config = folder / "kafka.properties"
    config.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
    cluster = uuid.uuid4().hex[:21] + "A"
    command = [*java, "kafka.tools.StorageTool", "format", "-t", cluster, "-c", str(config)]
    formatted = subprocess.run(command, capture_output=True, text=True)
    if formatted.returncode:
        reason = (formatted.stderr + formatted.stdout).strip().partition("\n")[0]
        raise TanpriError(f"could not prepare Kafka's storage: {reason}")
    return Child("Kafka", [*java, "kafka.Kafka", config], folder / "kafka.log")
