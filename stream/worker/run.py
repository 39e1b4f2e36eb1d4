"""The worker: a Faust agent feeds batches to the model, and results go out before offsets do."""

import asyncio
import gc
import os
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import get_args

import structlog
from faust.types import Message

from model.errors import TanpriError
from model.judging.findings import Route
from stream.events import Event
from stream.formats.posts import Record
from stream.kafka import topics
from stream.monitoring import metrics
from stream.monitoring.probes import Probes
from stream.process import Outcome, process
from stream.settings import FieldSettings, KafkaSettings, WorkerSettings
from stream.worker.batching import Batcher, cost_of
from stream.worker.consuming import make_app
from stream.worker.delivery import Delivery, origin_of
from stream.worker.faust_internals import LedgerApp
from stream.worker.learning.client import LearningClient
from stream.worker.ledger import Ledger
from stream.worker.vitals import Vitals

log = structlog.get_logger()
_STOP_TIMEOUT_SECONDS = 15
_REPORT_SECONDS = 60
_PROBE_SECONDS = 2
# So that a run of very long posts cannot pass for a stall.
_BATCH_BYTES = 128 * 1024
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_Classified = tuple[list[Message], list[list[Outcome]]]


class Worker:
    def __init__(
        self,
        kafka: KafkaSettings,
        settings: WorkerSettings,
        fields: FieldSettings,
        learning: LearningClient,
    ) -> None:
        self._kafka = kafka
        self._settings = settings
        self._fields = fields
        self._learning = learning
        self._ledger = Ledger()
        self.vitals = Vitals(self._ledger, settings.stall_timeout_seconds, time.monotonic())
        self._batcher = Batcher[Message](
            settings.batch_size, settings.batch_deadline_ms / 1000, _BATCH_BYTES
        )
        self._classified = asyncio.Queue[_Classified | None](maxsize=1)
        self._totals: Counter[str] = Counter()

    async def run(self) -> None:
        """Returns after SIGTERM or SIGINT. Anything else that ends the work raises."""
        app = make_app(self._kafka, self._settings, self._ledger, self._take)
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, lambda: loop.create_task(self._batcher.close()))
        try:
            async with asyncio.TaskGroup() as tasks:
                background = [tasks.create_task(job(app)) for job in (self._run_faust, self._probe)]
                tasks.create_task(self._classify())
                await self._deliver(Delivery(app.producer, self._kafka, self._totals))
                for task in background:
                    task.cancel()
        except ExceptionGroup as group:
            raise _first(group) from None
        finally:
            # Stopping commits what is finished. Without a broker it could wait for ever.
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(app.stop()), _STOP_TIMEOUT_SECONDS)
            log.info("worker stopped", **self._totals)

    def watch(self) -> None:
        """Ends a stalled process from outside its event loop, which may be what is stuck."""
        reported_at = time.monotonic()
        while not (problem := self.vitals.why_dead(now := time.monotonic())):
            self.vitals.saw_model(self._learning.classifier.encoder.transformer.passes, now)
            metrics.STALLED.set(self.vitals.stalled_for(now))
            if now - reported_at > _REPORT_SECONDS:
                log.info("totals", **self._totals)
                reported_at = now
            time.sleep(1)
        log.error(f"{problem}. Unfinished posts stay in Kafka")
        os._exit(1)

    async def _take(self, message: Message) -> None:
        await self._batcher.put(message, cost_of(message.value, self._fields))

    async def _run_faust(self, app: LedgerApp) -> None:
        await app.start()
        await app.wait_until_stopped()
        raise TanpriError(f"the Kafka consumer stopped: {app.crash_reason!r}")

    async def _probe(self, app: LedgerApp) -> None:
        while True:
            if (lag := await app.lag()) is not None:
                self.vitals.heard(lag, time.monotonic())
                metrics.LAG.set(lag)
            await asyncio.sleep(_PROBE_SECONDS)

    async def _classify(self) -> None:
        while messages := await self._batcher.take():
            metrics.BATCH_SIZE.observe(len(messages))
            metrics.STAGE.labels("wait").observe(self._batcher.waited_seconds)
            records = [Record(message.value, origin_of(message)) for message in messages]
            with metrics.STAGE.labels("classify").time():
                classifier = self._learning.classifier
                outcomes = await asyncio.to_thread(process, records, classifier, self._fields)
            for route, count in classifier.routes.items():
                metrics.ROUTES.labels(route).inc(count)
            classifier.routes.clear()
            self._learning.offer([o for found in outcomes for o in found if isinstance(o, Event)])
            await self._classified.put((messages, outcomes))
        await self._classified.put(None)

    async def _deliver(self, delivery: Delivery) -> None:
        while batch := await self._classified.get():
            messages, outcomes = batch
            with metrics.STAGE.labels("deliver").time():
                await delivery.deliver(messages, outcomes)
            now = time.monotonic()
            self._ledger.finished(((m.tp, m.offset) for m in messages), now)
            self.vitals.finished_batch(now)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error


def run_worker(
    kafka: KafkaSettings,
    settings: WorkerSettings,
    fields: FieldSettings,
    learning: LearningClient,
    probes: Probes,
) -> None:
    outputs = [kafka.requests_topic, kafka.retractions_topic, kafka.dead_letters_topic]
    if set(outputs) & set(kafka.input_topics):
        raise TanpriError("the worker would read its own output: give each topic its own name")
    topics.ensure(kafka, [*kafka.input_topics, *outputs])
    for route in get_args(Route):
        metrics.ROUTES.labels(route)
    transformer = learning.classifier.encoder.transformer
    log.info(
        "worker starting",
        model=learning.classifier.head.version,
        device=transformer.device.type,
        precision=transformer.precision,
        topics=kafka.input_topics,
    )
    with learning:
        worker = Worker(kafka, settings, fields, learning)
        probes.live = lambda: worker.vitals.why_dead(time.monotonic())
        probes.ready = lambda: worker.vitals.why_unready(time.monotonic())
        threading.Thread(target=worker.watch, daemon=True).start()
        # Each batch's many small objects would make the collector walk all of PyTorch's.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        asyncio.run(worker.run())
