"""Feeds the topics' records to the view."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson
import structlog

from stream.formats.payloads.parse import parse
from stream.formats.posts import Deletion, Record
from stream.incidents.actions import Action
from stream.incidents.view.writer import ViewWriter
from stream.kafka.subscribe import Bookmark, Follower, following
from stream.settings import KafkaSettings

log = structlog.get_logger()
# Larger batches load faster, and keep an action waiting longer.
_BATCH = 2000
# The key of the record on `actions` that says when the first release's page was replaced.
UPGRADE = b"upgrade"


class TopicReader:
    def __init__(self, kafka: KafkaSettings, writer: ViewWriter, follower: Follower) -> None:
        self._kafka, self._writer, self.follower = kafka, writer, follower

    def step(self) -> bool:
        """Applies what has come, and says whether anything had."""
        records = batch = self.follower.read()
        while batch and len(records) < _BATCH and not self.follower.is_caught_up:
            batch = self.follower.read(0)
            records = records + batch
        if records:
            self._apply(records)
        return bool(records)

    def to_end(self) -> None:
        for batch in self.follower.to_end():
            self._apply(batch)

    def _apply(self, records: Sequence[Any]) -> None:
        database = self._writer.database
        with self._writer.batch():
            for record in records:
                try:
                    self._apply_one(record)
                except ValueError:
                    place = {"partition": record.partition, "offset": record.offset}
                    log.warning("a record cannot be read", topic=record.topic, **place)
                    database.set_mark("unreadable", (database.mark("unreadable") or 0) + 1)
            marks = self.follower.bookmarks.items()
            stored = {name: (id, list(offsets.items())) for name, (id, offsets) in marks}
            database.set_mark("bookmarks", orjson.dumps(stored))

    def _apply_one(self, record: Any) -> None:
        value, received = record.value or b"", record.timestamp / 1000
        if record.topic == self._kafka.requests_topic:
            self._writer.add_request(value, received)
            if b'"urgency":' not in value:
                self._writer.database.set_mark("has released events", True)
        elif record.topic == self._kafka.retractions_topic:
            for item in parse(Record(value, "")):
                if isinstance(item, Deletion):
                    self._writer.delete(item.platform, item.id, received)
        elif record.key == UPGRADE:
            database = self._writer.database
            database.set_mark("upgraded at", database.mark("upgraded at") or received)
        else:
            self._writer.act(Action.model_validate_json(value), received)


@contextmanager
def reading(kafka: KafkaSettings, writer: ViewWriter) -> Iterator[TopicReader]:
    """Goes on from where the view stopped. A topic that was made again takes nothing out of it."""
    names = [kafka.requests_topic, kafka.retractions_topic, kafka.actions_topic]
    stored = orjson.loads(writer.database.mark("bookmarks") or "{}")
    marks = {
        name: Bookmark(stored[name][0], dict(stored[name][1])) for name in {*names} & {*stored}
    }
    with following(kafka, names, bookmarks=marks) as follower:
        yield TopicReader(kafka, writer, follower)
