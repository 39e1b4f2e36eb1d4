"""The head registry in Redis: immutable versions, and which of them is live."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from model.errors import TanpriError
from model.head.header import UnopenedHead, bundled
from stream import events
from stream.learning.controls import Controls
from stream.learning.jobs.lock import Lease
from stream.learning.store import Key, Store
from training.evaluate.report import Report

if TYPE_CHECKING:
    from model.head.file import Head


class Version(BaseModel):
    version: str
    parent: str | None
    # The first head of its lineage.
    first: str
    added_at: str
    # None for a head that was imported, or that the loop started from.
    report: Report | None


class Registry:
    def __init__(self, store: Store) -> None:
        self._redis = store.redis
        self._heads = store.key(Key.HEADS)
        self._versions = store.key(Key.VERSIONS)
        # The live version is last. Those before it are where rollbacks lead.
        self._history = store.key(Key.HISTORY)
        self._serving = store.key(Key.SERVING)
        self._paused = store.key(Key.AUTO_PROMOTE_OFF)
        self._controls = Controls(store)
        # By the live head's version, to spare fetching it at each look.
        self._upgrades: dict[str, bool] = {}

    def live(self) -> str | None:
        version = self._redis.lindex(self._history, -1)
        return str(version.decode()) if version else None

    def previous(self) -> str | None:
        """Where a rollback leads."""
        version = self._redis.lindex(self._history, -2)
        return str(version.decode()) if version else None

    def serving(self) -> str | None:
        """The head that workers use while none is live: the start for a job, and for a rollback."""
        version = self._redis.get(self._serving)
        return str(version.decode()) if version else None

    def announce(self, head: "Head") -> None:
        self.add(head)
        self._redis.set(self._serving, head.version)

    def versions(self) -> list[Version]:
        """Oldest first."""
        stored = map(Version.model_validate_json, self._redis.hvals(self._versions))
        return sorted(stored, key=lambda version: version.added_at)

    def describe(self, version: str) -> Version:
        return Version.model_validate_json(self._get(self._versions, version))

    def head(self, version: str) -> "Head":
        from model.head.file import Head

        head = Head.from_bytes(self._get(self._heads, version), f"head {version}")
        if head.version != version:
            raise TanpriError(f"head {version} is damaged: it holds {head.version}")
        return head

    def add(self, head: "Head | UnopenedHead", report: Report | None = None) -> None:
        """Adding a version again changes nothing, except that it mends a damaged copy."""
        parent = head.manifest.parent
        has_parent = parent and self._redis.hexists(self._versions, parent)
        first = self.describe(parent).first if parent and has_parent else head.version
        entry = Version(
            version=head.version, parent=parent, first=first, added_at=events.now(), report=report
        )
        with self._redis.pipeline() as transaction:
            transaction.hset(self._heads, head.version, head.data)
            transaction.hsetnx(self._versions, head.version, entry.model_dump_json())
            transaction.execute()

    def upgrade(self) -> str | None:
        """The bundled head's version, if the live one is of an earlier kind."""
        if (live := self.live()) is None:
            return None
        if live not in self._upgrades:
            self._upgrades[live] = False
            # Workers report a damaged head, and the list that leads away from it must still show.
            with suppress(TanpriError):
                stored = UnopenedHead.of(self._get(self._heads, live))
                self._upgrades[live] = bundled().succeeds(stored.manifest)
        return bundled().version if self._upgrades[live] else None

    def promote(self, version: str) -> None:
        if version == bundled().version:
            self.add(bundled())
        self._get(self._heads, version)

        def change(transaction: Any) -> None:
            self.describe(version)
            live, serving = self.live(), self.serving()
            transaction.multi()
            if live is None and serving not in (None, version):
                transaction.rpush(self._history, serving)
            if live != version:
                transaction.rpush(self._history, version)
                self._controls.queue(transaction, "promoted by a person", version, live or serving)

        self._redis.transaction(change, self._history, self._versions)

    def promote_from_job(self, candidate: "Head", report: Report, lease: Lease) -> Report:
        """Stores the candidate, and makes it live in the same step if nothing stands in the way."""
        first = self.describe(report.live).first

        def change(transaction: Any) -> Report:
            final = self._settle(report, lease)
            entry = Version(
                version=candidate.version,
                parent=report.live,
                first=first,
                added_at=events.now(),
                report=final,
            )
            has_live = self.live() is not None
            transaction.multi()
            transaction.hset(self._heads, candidate.version, candidate.data)
            transaction.hsetnx(self._versions, candidate.version, entry.model_dump_json())
            if final.decision == "promoted":
                transaction.rpush(
                    self._history, *([] if has_live else [report.live]), candidate.version
                )
                self._controls.queue(
                    transaction, "promoted by a job", candidate.version, report.live
                )
            return final

        watched = lease.key, self._history, self._paused, self._controls.key
        final: Report = self._redis.transaction(change, *watched, value_from_callable=True)
        return final

    def _settle(self, report: Report, lease: Lease) -> Report:
        if report.decision != "passed":
            return report
        if self._redis.get(lease.key) != lease.token:
            obstacle = "the job lost its lock"
        elif self.live() not in (report.live, None):
            obstacle = "the live head changed during the job"
        elif self._controls.switches().held:
            obstacle = "after a rollback, nothing goes live until a person says so"
        elif not self.auto_promotes():
            obstacle = "automatic promotion is off"
        else:
            return report.model_copy(update={"decision": "promoted"})
        reason = f"It passed every check, but is not live: {obstacle}."
        return report.model_copy(update={"reason": reason})

    def rollback(self, expected: str | None = None) -> str:
        """Makes the head that was live before this one live again, and returns its version.

        The next job could learn the same fault from the same data, so it may not promote.
        """

        def change(transaction: Any) -> str:
            live = self.live()
            if expected not in (None, live):
                raise TanpriError("the live head has changed meanwhile")
            previous = self.previous()
            if previous is None:
                raise TanpriError("there is no earlier head to roll back to")
            self._get(self._heads, previous)
            transaction.multi()
            transaction.rpop(self._history)
            self._controls.queue(transaction, "rolled back", previous, live, held=True)
            return previous

        watched = self._history, self._controls.key
        return str(self._redis.transaction(change, *watched, value_from_callable=True))

    def auto_promotes(self) -> bool:
        return not (self._redis.exists(self._paused) or self._controls.switches().held)

    def set_auto_promote(self, enabled: bool) -> None:
        if enabled:
            self._redis.delete(self._paused)
            self._controls.change("automatic promotion on", held=False)
        else:
            self._redis.set(self._paused, 1)
            self._controls.change("automatic promotion off")

    def prune(self, keep: int) -> None:
        """Keeps the newest `keep`, as many rollback steps, and their lineages' first heads."""

        def change(transaction: Any) -> None:
            versions = self.versions()
            in_use = {v.decode() for v in transaction.lrange(self._history, -keep - 1, -1)}
            in_use.add(self.serving())
            kept = versions[-keep:] + [v for v in versions if v.version in in_use]
            stale = {v.version for v in versions} - {
                name for v in kept for name in (v.version, v.first)
            }
            transaction.multi()
            transaction.ltrim(self._history, -keep - 1, -1)
            if stale:
                transaction.hdel(self._heads, *stale)
                transaction.hdel(self._versions, *stale)

        self._redis.transaction(change, self._history, self._versions)

    def _get(self, key: str, version: str) -> bytes:
        value: bytes | None = self._redis.hget(key, version)
        if value is None:
            raise TanpriError(f"the registry has no head {version}; see `tanpri models list`")
        return value
