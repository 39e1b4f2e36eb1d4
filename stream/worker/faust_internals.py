"""Every private name of Faust and aiokafka that the worker relies on.

Faust's own acks can commit past a record that was never processed, so the ledger decides the
commits instead. docs/architecture.md lists the faults that each override is for.
"""

import asyncio
import time
from typing import Any

import faust
import structlog
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from stream.worker.ledger import Ledger, Partition

log = structlog.get_logger()
_TIMEOUT_SECONDS = 5


class LedgerApp(faust.App):
    def __init__(self, *args: Any, ledger: Ledger, **kwargs: Any) -> None:
        self.ledger = ledger
        self.has_joined = False
        super().__init__(*args, **kwargs)

    async def lag(self) -> int | None:
        """Records not yet finished, or None if the broker is away or the group is not settled."""
        if not self.has_joined:
            return None
        consumer: Any = self.consumer
        lag: int | None = await consumer._thread.call_thread(consumer._thread.lag)
        return lag

    def _new_transport(self) -> Any:
        return _Transport(self.conf.broker_consumer, self)


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    app: LedgerApp

    def __post_init__(self) -> None:
        super().__post_init__()
        self._confirmed: dict[Partition, int] = {}

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        consumer = super()._create_worker_consumer(transport)
        # Faust reads aborted transactions, and has no setting against it.
        consumer._isolation_level = "read_committed"
        return consumer

    async def _fetch_records(self, consumer: AIOKafkaConsumer, *args: Any, **kwargs: Any) -> Any:
        fetched = await super()._fetch_records(consumer, *args, **kwargs)
        # In a rebalance the old positions lie past records that the ledger has let go.
        for partition in self._settled_partitions() or ():
            state = consumer._subscription.subscription.assignment.state_value(partition)
            if state.has_valid_position:
                offsets = [record.offset for record in fetched.get(partition, ())]
                self.app.ledger.fetched(partition, offsets, state.position, time.monotonic())
        return fetched

    def _settled_partitions(self) -> list[TopicPartition] | None:
        """None while the group is forming or rebalancing."""
        if self._consumer is None or self._consumer._subscription.reassignment_in_progress:
            return None
        return list(self._consumer.assignment())

    async def lag(self) -> int | None:
        partitions = self._settled_partitions()
        if partitions is None:
            return None
        consumer = self._ensure_consumer()
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                if not partitions:
                    await consumer.topics()
                    return 0
                ends = await consumer.end_offsets(partitions)
        except (KafkaError, TimeoutError):
            return None
        done = self.app.ledger.committable()
        return sum(max(0, end - done.get(partition, 0)) for partition, end in ends.items())

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        await self.commit_finished()
        self.app.ledger.reset()
        self._confirmed.clear()
        await super().on_partitions_revoked(revoked)

    async def check_group(self) -> None:
        # Faust skips this check, which leaves a worker idle and silent after a fatal group error.
        self._ensure_consumer()._coordinator.check_errors()

    async def commit_finished(self) -> None:
        """A commit that fails is tried again on the next call. At worst, records repeat."""
        offsets = {
            TopicPartition(*partition): offset
            for partition, offset in self.app.ledger.committable().items()
            if offset != self._confirmed.get(partition)
        }
        if not offsets:
            return
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                await self._ensure_consumer().commit(offsets)
        except (KafkaError, TimeoutError) as error:
            log.warning("commit failed, and will be tried again", error=type(error).__name__)
        else:
            self._confirmed.update(offsets)


class _Consumer(driver.Consumer):
    _thread: _ConsumerThread

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def force_commit(self, *args: Any, **kwargs: Any) -> bool:
        await self._thread.call_thread(self._thread.commit_finished)
        await self._thread.call_thread(self._thread.check_group)
        return True

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        """Faust's record of gaps serves only its own commits, and can exhaust memory."""

    def on_buffer_full(self, tp: TP) -> None:
        """Backpressure blocks the fetcher. Pausing a partition would drop fetched records."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust would take its unused acks for a stall. The worker watches the ledger instead."""


class _Transport(driver.Transport):
    Consumer = _Consumer
