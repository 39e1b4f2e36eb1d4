"""Runs the retraining job on a timer, and on any message on the `retrain` topic."""

import math
import time
from collections.abc import Callable

import structlog

from model.errors import TanpriError
from stream import clients, topics
from stream.learning.lock import JobRunning
from stream.learning.store import RedisAway
from stream.settings import KafkaSettings, TrainerSettings
from stream.subscribe import assign_all
from training.report import Report

log = structlog.get_logger()
_RETRY_SECONDS = 10
_ATTEMPTS = 3


def run_trainer(kafka: KafkaSettings, settings: TrainerSettings, job: Callable[[], Report]) -> None:
    """A trigger is committed only after its job, so one that a crash interrupts runs again."""
    topics.ensure(kafka, [kafka.retrain_topic, kafka.feedback_topic])
    interval = settings.retrain_minutes * 60 or math.inf
    group = f"{settings.group}-trainer"
    with clients.consumer(kafka, group_id=group, auto_offset_reset="earliest") as triggers:
        assign_all(triggers, kafka.retrain_topic)
        log.info("trainer ready", minutes=settings.retrain_minutes)
        failures, due = 0, time.monotonic() + interval
        while True:
            # Triggers that piled up during a job ask for one more job, not one each.
            while triggers.poll(timeout_ms=500):
                due = 0
            if time.monotonic() < due:
                continue
            try:
                log.info("job finished", **job().model_dump())
            except (JobRunning, RedisAway) as error:
                log.warning("job postponed", reason=str(error))
                due = time.monotonic() + _RETRY_SECONDS
                continue
            except Exception as error:
                # Exiting would only meet the same trigger, and the same fault, after a restart.
                failures += 1
                log.error(
                    "job failed", reason=str(error), exc_info=not isinstance(error, TanpriError)
                )
                if failures < _ATTEMPTS:
                    due = time.monotonic() + _RETRY_SECONDS * 6**failures
                    continue
            triggers.commit(timeout_ms=30_000)
            failures, due = 0, time.monotonic() + interval
