"""What the Incidents and Summary tabs can ask for and do."""

import time
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field

from model.errors import TanpriError
from model.places.locator import Locator
from stream import events
from stream.incidents import exports
from stream.incidents.actions import Action, Seen
from stream.incidents.live.keeper import ViewKeeper
from stream.incidents.view import queries
from stream.incidents.view.database import EACH, Database
from stream.incidents.view.loading import receipt
from stream.review.routes import Download, Nothing, Route
from stream.review.work import answers, pleas
from stream.review.work.watch import KafkaWatch
from stream.settings import KafkaSettings

Query = TypeVar("Query")
# After this the page hears "pending", and asks again.
_PATIENCE_SECONDS = 2
# The share of Kafka's retention after which an open incident is announced as old.
_OLD = 0.75
_MAX_OLD = 1000


class Export(queries.Filters):
    format: exports.Format = "csv"


class Area(BaseModel):
    box: queries.Box


class PlaceName(BaseModel):
    text: str = Field(max_length=300)


class WorkApi:
    def __init__(
        self,
        kafka: KafkaSettings,
        keeper: ViewKeeper,
        watch: KafkaWatch,
        locator: Locator,
        tiles: str | None,
    ) -> None:
        self._kafka, self._keeper, self._watch = kafka, keeper, watch
        self._locator, self._tiles = locator, tiles

    def routes(self) -> dict[str, Route]:
        locator = self._locator
        return {
            "status": Route(self._status, Nothing),
            "list": Route(partial(self._read, answers.incident_list), answers.ListQuery),
            "pins": Route(partial(self._read, answers.pins), answers.PinQuery),
            "incident": Route(partial(self._read, answers.incident), answers.IncidentQuery),
            "summary": Route(partial(self._read, answers.summary), answers.SummaryQuery),
            "export": Route(self._export, Export),
            "act": Route(self._act, Action),
            "plea": Route(self._enter, pleas.Plea),
            "map": Route(lambda _: {"tiles": self._tiles, "box": self._first_box()}, Nothing),
            "backdrop": Route(lambda area: locator.backdrop(area.box, 1200), Area),
            "places": Route(lambda name: locator.find(name.text, 6), PlaceName),
        }

    def _first_box(self) -> list[float] | None:
        return list(self._locator.box) if self._locator.box else None

    def _status(self, _: Nothing) -> dict[str, Any]:
        keeper, days = self._keeper, self._kafka.retention_days
        with keeper.reader() as database:
            old = database.value(
                """SELECT count(*) FROM (SELECT 1 FROM incidents
                   WHERE shelf IN ('open', 'taken') AND changed < ? LIMIT ?)""",
                time.time() - _OLD * days * 86_400,
                _MAX_OLD,
            )
            found = {
                "languages": answers.languages(database),
                "unreadable": database.mark("unreadable") or 0,
                "lastRequestAt": database.value(
                    "SELECT seen FROM events ORDER BY rowid DESC LIMIT 1"
                ),
            }
        return found | {
            "kafkaAway": keeper.is_cut_off,
            "isCurrent": keeper.is_current,
            "awaitsRedis": keeper.awaits_redis,
            "workers": self._watch.workers(),
            "warning": self._watch.warning,
            "old": {"count": old, "isMore": old == _MAX_OLD, "retentionDays": days},
        }

    def _read(self, answer: Callable[[Database, Query], Any], query: Query) -> Any:
        self._check_ready()
        with self._keeper.reader() as database:
            return answer(database, query)

    def _check_ready(self) -> None:
        if not self._keeper.is_ready or self._keeper.is_upgrading:
            raise TanpriError("the incidents are still being read from Kafka")

    def _export(self, export: Export) -> Download:
        self._check_ready()
        writer = exports.WRITERS[export.format]

        def pieces() -> Generator[bytes, None, None]:
            with self._keeper.reader() as database:
                yield from writer.write(queries.dossiers(database, export))

        return Download(pieces(), writer.content_type)

    def _act(self, action: Action) -> dict[str, Any]:
        """Only the topic's order decides, so no answer but "pending" comes before it has."""
        read_back = partial(receipt, action_id=action.action_id)
        with self._keeper.reader() as database:
            if read_back(database) is None:
                other = action.other and _as_grouped(database, action.other)
                stamp = {"at": events.now(), "seen": _as_grouped(database, action.seen)}
                value = action.model_copy(update=stamp | {"other": other}).model_dump_json()
                self._keeper.sender.submit(
                    self._kafka.actions_topic, action.action_id, value.encode()
                )
        refusal = self._keeper.wait_for(read_back, _PATIENCE_SECONDS)
        status: Literal["pending", "refused", "saved"] = (
            "pending" if refusal is None else "refused" if refusal else "saved"
        )
        return {"status": status, "reason": refusal}

    def _enter(self, plea: pleas.Plea) -> dict[str, Any]:
        event = pleas.event_for(plea, self._locator)

        def incident(database: Database) -> Any:
            return database.value("SELECT incident FROM posts WHERE id = ?", event.event_id)

        if not self._keeper.wait_for(incident, 0):
            self._keeper.sender.submit(self._kafka.requests_topic, event.id, events.to_json(event))
        found = self._keeper.wait_for(incident, _PATIENCE_SECONDS)
        return {"status": "saved" if found else "pending", "incident": found}


def _as_grouped(database: Database, seen: Seen) -> Seen:
    """Since the screen was drawn, its posts may have joined an incident that someone holds."""
    now_in = database.each(f"SELECT DISTINCT incident FROM posts WHERE id IN {EACH}", seen.posts)
    return seen.model_copy(update={"incident_id": now_in[0][0]}) if len(now_in) == 1 else seen
