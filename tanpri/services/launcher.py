"""Starts one Kafka node and one Redis server, with their data in a temporary folder."""

import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from model.errors import TanpriError
from tanpri.services import programs
from tanpri.services.processes import LOOPBACK, Child, claim_port, is_listening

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


@contextmanager
def local_services(cache: Path, kafka_port: int = 0, redis_port: int = 0) -> Iterator[Services]:
    redis_server = programs.redis_server(cache)
    java = [str(programs.java(cache)), *_JAVA_OPTIONS, "-cp", f"{programs.kafka_jars(cache)}/*"]
    kafka_port, redis_port = claim_port(kafka_port), claim_port(redis_port)
    with tempfile.TemporaryDirectory(prefix="tanpri-") as name:
        folder = Path(name)
        with (
            _redis(redis_server, redis_port, folder) as redis,
            _kafka(java, kafka_port, folder) as kafka,
        ):
            redis.wait_until(lambda: is_listening(redis_port))
            kafka.wait_for_output("Kafka Server started")
            redis_url = f"redis://{LOOPBACK}:{redis_port}"
            yield Services(f"{LOOPBACK}:{kafka_port}", redis_url, kafka, redis, folder)


def _redis(program: Path, port: int, folder: Path) -> Child:
    options = ["--bind", LOOPBACK, "--port", str(port), "--dir", str(folder), "--save", ""]
    return Child("Redis", [program, *options, "--appendonly", "yes"], folder / "redis.log")


def _kafka(java: list[str], port: int, folder: Path) -> Child:
    controller = f"{LOOPBACK}:{claim_port()}"
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"PLAINTEXT://{LOOPBACK}:{port},CONTROLLER://{controller}",
        "log.dirs": folder / "kafka",
        "auto.create.topics.enable": "false",
        "group.initial.rebalance.delay.ms": 0,
        "offsets.topic.num.partitions": 1,
        "offsets.topic.replication.factor": 1,
        "transaction.state.log.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "log.cleaner.dedupe.buffer.size": 8 * 2**20,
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
