"""The worker: a Faust agent feeds batches to the model, and results go out before offsets do."""

import asyncio
import signal
import time
from collections import Counter
from contextlib import suppress
from typing import Any

import structlog
from faust.types import Message

from model.errors import TanpriError
from stream import topics
from stream.events import Event
from stream.learning.link import LearningLink
from stream.posts import Record, Unreadable
from stream.process import Outcome, process
from stream.settings import KafkaSettings, WorkerSettings
from stream.worker.batching import Batcher
from stream.worker.delivery import Delivery, origin_of
from stream.worker.faust_internals import LedgerApp
from stream.worker.ledger import Ledger

log = structlog.get_logger()
_STOP_TIMEOUT_SECONDS = 15
_REPORT_SECONDS = 60
# So that a run of very long posts cannot pass for a stall.
_BATCH_BYTES = 128 * 1024


class Worker:
    def __init__(self, kafka: KafkaSettings, settings: WorkerSettings, link: LearningLink):
        self._kafka = kafka
        self._settings = settings
        self._link = link
        self._ledger = Ledger()
        self._batcher = Batcher[Message](
            settings.batch_size, settings.batch_deadline_ms / 1000, _BATCH_BYTES
        )
        self._classified = asyncio.Queue[tuple[list[Message], list[Outcome]] | None](maxsize=1)
        self._counts: Counter[str] = Counter()

    async def run(self) -> None:
        """Returns after SIGTERM or SIGINT. Anything else that ends the work raises."""
        app = self._make_app()
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, lambda: loop.create_task(self._batcher.close()))
        try:
            async with asyncio.TaskGroup() as tasks:
                watchers = [
                    tasks.create_task(self._run_faust(app)),
                    tasks.create_task(self._watch()),
                ]
                tasks.create_task(self._classify())
                await self._deliver(Delivery(app.producer, self._kafka))
                for watcher in watchers:
                    watcher.cancel()
        except ExceptionGroup as group:
            raise _first(group) from None
        finally:
            # Stopping commits what is finished. Without a broker it could wait for ever.
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(app.stop()), _STOP_TIMEOUT_SECONDS)
            log.info("worker stopped", **self._counts)

    def _make_app(self) -> LedgerApp:
        session = self._settings.session_timeout_seconds
        app = LedgerApp(
            self._settings.group,
            ledger=self._ledger,
            broker=[f"kafka://{broker}" for broker in self._kafka.broker_list],
            key_serializer="raw",
            value_serializer="raw",
            web_enabled=False,
            topic_allow_declare=False,
            topic_disable_leader=True,
            table_standby_replicas=0,
            consumer_auto_offset_reset="earliest",
            broker_commit_interval=0.5,
            broker_max_poll_records=self._settings.batch_size,
            broker_session_timeout=session,
            broker_heartbeat_interval=min(3, session / 6),
            broker_request_timeout=max(30, 2 * session),
            broker_rebalance_timeout=max(20, session),
            producer_request_timeout=30,
            stream_buffer_maxsize=self._settings.batch_size,
            stream_wait_empty=False,
            stream_recovery_delay=0,
        )

        @app.agent(app.topic(*self._kafka.input_topics))
        async def read_posts(stream: Any) -> None:
            async for event in stream.noack().events():
                await self._batcher.put(event.message, len(event.message.value or b""))

        @app.on_partitions_assigned.connect  # type: ignore[arg-type]
        async def report(_: Any, assigned: set[Any], **__: Any) -> None:
            log.info("partitions assigned", count=len(assigned))

        return app

    async def _run_faust(self, app: LedgerApp) -> None:
        await app.start()
        await app.wait_until_stopped()
        raise TanpriError(f"the Kafka consumer stopped: {app.crash_reason!r}")

    async def _classify(self) -> None:
        while messages := await self._batcher.take():
            records = [Record(message.value, origin_of(message)) for message in messages]
            outcomes = await asyncio.to_thread(process, records, self._link.classifier)
            self._link.offer([outcome for outcome in outcomes if isinstance(outcome, Event)])
            await self._classified.put((messages, outcomes))
        await self._classified.put(None)

    async def _deliver(self, delivery: Delivery) -> None:
        while batch := await self._classified.get():
            messages, outcomes = batch
            await delivery.deliver(messages, outcomes)
            self._ledger.finished(((m.tp, m.offset) for m in messages), time.monotonic())
            self._counts.update(map(_kind, outcomes))

    async def _watch(self) -> None:
        limit = self._settings.stall_timeout_seconds
        reported_at = time.monotonic()
        while self._ledger.stalled_for(now := time.monotonic()) < limit:
            if now - reported_at > _REPORT_SECONDS:
                log.info("totals", **self._counts)
                reported_at = now
            await asyncio.sleep(1)
        raise TanpriError(f"no progress for {limit:g} seconds; unfinished posts stay in Kafka")


def _kind(outcome: Outcome) -> str:
    if isinstance(outcome, Unreadable):
        return "dead_letters"
    return f"{outcome.label}s" if outcome else "skipped"


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error


def run_worker(kafka: KafkaSettings, settings: WorkerSettings, link: LearningLink) -> None:
    outputs = [kafka.requests_topic, kafka.dead_letters_topic]
    if set(outputs) & set(kafka.input_topics):
        raise TanpriError("the worker would read its own output: give each topic its own name")
    topics.ensure(kafka, [*kafka.input_topics, *outputs])
    transformer = link.classifier.encoder.transformer
    log.info(
        "worker starting",
        model=link.classifier.head.version,
        device=transformer.device.type,
        precision=str(transformer.dtype).removeprefix("torch."),
        topics=kafka.input_topics,
    )
    with link:
        asyncio.run(Worker(kafka, settings, link).run())
