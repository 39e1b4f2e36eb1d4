"""The whole pipeline on local services, from posts to requests to a retrained head."""

import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice, takewhile
from pathlib import Path

from pydantic import SecretStr

from model.errors import TanpriError
from stream.formats.files.reader import FileReader
from stream.kafka import send
from stream.kafka.lag import lag_meter
from stream.kafka.subscribe import follow
from stream.learning import feedback
from stream.settings import (
    CacheSettings,
    DataSettings,
    FileSettings,
    JobSettings,
    KafkaSettings,
    RedisSettings,
    ServingSettings,
)
from tanpri.commands.arguments import load_classifier
from tanpri.output import display, reports
from tanpri.services.launcher import Services, local_services
from tanpri.services.processes import Child, interrupt_on_signals
from tanpri.services.tanpri_child import start_review, tanpri_child
from training.progress import say

SAMPLE = Path(__file__).with_name("sample_posts.jsonl")
_SAMPLE_RATE = 6
_SAMPLE_LABELS = 12
_GROUP = "demo"


def run_demo(
    file: Path | None, cache: CacheSettings, model: ServingSettings, reading: FileSettings
) -> None:
    interrupt_on_signals()
    reader = FileReader(reading if file else FileSettings.model_construct())
    with ExitStack() as running:
        try:
            say("Loading the two readers (a 1.6 GB download, the first time)...")
            load_classifier(model)
            say("Starting Kafka and Redis...")
            services = running.enter_context(local_services(cache.cache))
        except TanpriError as error:
            raise TanpriError(f"{error}. `tanpri classify FILE` needs no broker") from error
        say("Starting a worker...")
        worker = running.enter_context(
            tanpri_child(services, "worker", group=_GROUP, **dict(model))
        )
        page = f"http://127.0.0.1:{start_review(services, running)}/"
        worker.wait_for_output("partitions assigned")
        say(f"The responders' page is at {page}")
        say(f"Streaming {file or 'sample posts, which a language model wrote for this demo'}.\n")
        messages = send.messages_from(reader, [file or SAMPLE])
        sent, requests = _stream(services, worker, messages, None if file else _SAMPLE_RATE)
        say(f"\n{requests:,} of {sent:,} posts were requests.")
        _retrain(services, worker, cache, model, with_labels=file is None)
        if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            offline = {"cache": cache.cache, "corpus": "none", "teacher": "none"}
            running.enter_context(tanpri_child(services, "trainer", **dict(model), **offline))
            say(f"\nTry the page at {page}, and press Enter here to stop everything.")
            sys.stdin.readline()
    reader.finish()


def _retrain(
    services: Services,
    worker: Child,
    cache: CacheSettings,
    model: ServingSettings,
    with_labels: bool,
) -> None:
    """Without the corpus and the second teacher, so that the demo downloads nothing more."""
    from stream.learning.jobs.job import Job
    from stream.learning.jobs.live import run_live
    from training.data.sources import NO_CORPUS

    kafka = KafkaSettings.model_construct(brokers=services.brokers)
    redis = RedisSettings.model_construct(redis_url=SecretStr(services.redis_url))
    reading = FileSettings.model_construct()
    say("\nRetraining on the pooled posts. This takes a minute or two.")
    if with_labels:
        say("The first few sample posts' model-written labels stand in for human ones.")
        labelled = islice(FileReader(reading).posts([SAMPLE], labelled=True), _SAMPLE_LABELS)
        send.send(kafka, kafka.feedback_topic, map(feedback.as_message, labelled))
    data = DataSettings.model_construct(cache=cache.cache, corpus=NO_CORPUS, teacher="none")
    job = Job(JobSettings.model_construct(min_new_posts=1), model, data, reading)
    report = run_live(job, kafka, redis)
    reports.show(report)
    if report.decision == "promoted":
        worker.wait_for_output("head changed")
        say(f"The worker now scores with head {report.candidate}, without a restart.")


def _stream(
    services: Services, worker: Child, messages: Iterable[tuple[bytes, bytes]], rate: float | None
) -> tuple[int, int]:
    kafka = KafkaSettings.model_construct(brokers=services.brokers)
    leaving = threading.Event()
    until_leaving: Iterator[tuple[bytes, bytes]] = takewhile(
        lambda _: not leaving.is_set(), messages
    )
    requests = 0
    with ThreadPoolExecutor() as pool, lag_meter(kafka, _GROUP, kafka.input_topics) as lag:
        sending = pool.submit(send.send, kafka, kafka.input_topics[0], until_leaving, rate)
        caught_up = False

        def is_done(_: float) -> bool:
            # One more empty poll follows the last commit, so that no request goes unshown.
            nonlocal caught_up
            worker.check()
            was_caught_up, caught_up = caught_up, sending.done() and lag() == 0
            return was_caught_up

        try:
            for record in follow(kafka, kafka.requests_topic, True, is_done):
                display.show(record)
                requests += 1
        finally:
            leaving.set()
    return sending.result(), requests
