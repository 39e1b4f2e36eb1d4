"""Applies requests, deletions and actions to the view. Any of them may come twice."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from stream.events import Event
from stream.formats.posts import names_of
from stream.incidents import cases
from stream.incidents.actions import Action
from stream.incidents.grouping.facts import digest, facts_of
from stream.incidents.posts import KnownPost, id_of, in_utc, read_event, repost_id
from stream.incidents.view import listing
from stream.incidents.view.database import EACH, Database
from stream.incidents.view.linking import Linker, plea_id
from stream.incidents.view.loading import load_case, load_dossiers, load_posts
from stream.incidents.view.regrouping import Reach, regroup


class ViewWriter:
    """`received` is always when Kafka took the record, in Unix time."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._linker = Linker(database)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Every change is made inside one. Readers see it when the incidents are up to date."""
        self._parsed: dict[int, Event] = {}
        self._changed_posts: set[str] = set()
        self._reach = Reach(set(), set(), set(), set())
        self._to_publish: set[str] = set()
        with self.database.transaction():
            yield
            self._settle()
        self._parsed.clear()

    def add_request(self, value: bytes, received: float) -> None:
        """Raises ValueError for anything but a request event."""
        event = read_event(value)
        post, seen = id_of(event), in_utc(event.classified_at)
        names = names_of(event.platform, event.id, event.repost_of)
        if any(
            self.database.value("SELECT 1 FROM deleted WHERE name = ?", digest(n)) for n in names
        ):
            # An earlier run, which had not heard of the deletion, may have published it.
            self._to_publish.add(post)
            return
        number = int.from_bytes(hashlib.sha256(value).digest()[:7])
        self.database.execute(
            """INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET received = max(received, excluded.received)""",
            (post, number, event.event_id, names[0], len(event.text), seen, received, value),
        )
        self._parsed[number] = event
        self._changed_posts.add(post)

    def delete(self, platform: str, post_id: str, received: float) -> None:
        """The topics keep no common order, so the post may be still to come."""
        [name] = names_of(platform, post_id)
        self.database.execute("REPLACE INTO deleted VALUES (?, ?)", (digest(name), received))
        posts = self.database.column(
            "DELETE FROM events WHERE name = ? OR post = ? RETURNING post", name, repost_id(name)
        )
        if posts:
            self._changed_posts.update(posts)
            self.database.set_mark("needs scrubbing", True)

    def forget(self, incidents: Iterable[str]) -> None:
        sql = f"""DELETE FROM events WHERE post IN (SELECT id FROM posts WHERE incident IN {EACH})
                  RETURNING post"""
        if posts := self.database.each(sql, incidents):
            self._changed_posts.update(post for (post,) in posts)
            self.database.set_mark("needs scrubbing", True)

    def act(self, action: Action, received: float) -> None:
        database = self.database
        if database.value("SELECT 1 FROM receipts WHERE action = ?", action.action_id):
            return
        screens = filter(None, (action.seen, action.other))
        named = {post for seen in screens for post in (seen.incident_id, *seen.posts)}
        owners = dict(database.each(f"SELECT post, id FROM case_posts WHERE post IN {EACH}", named))
        refusal = None
        try:
            self._store(cases.decide(action, owners, lambda id: load_case(database, id)), received)
        except cases.Refusal as reason:
            refusal = str(reason)
        database.execute(
            "INSERT INTO receipts VALUES (?, ?, ?)", (action.action_id, refusal, received)
        )

    def _store(self, change: cases.Change, received: float) -> None:
        database = self.database
        for case in change.cases:
            stored = case.id, received, case.model_dump_json()
            database.execute("REPLACE INTO cases VALUES (?, ?, ?)", stored)
            if case.merged_into:
                moved = case.merged_into, case.id
                database.execute("UPDATE case_posts SET id = ? WHERE id = ?", moved)
            self._reach.incidents.add(case.id)
            self._to_publish.add(case.id)
        database.executemany("REPLACE INTO case_posts VALUES (?, ?, 0)", change.posts.items())
        database.each(f"UPDATE case_posts SET is_closed = 1 WHERE post IN {EACH}", change.closed)
        self._reach.posts.update(change.posts)

    def _settle(self) -> None:
        database, reach = self.database, self._reach
        posts = load_posts(database, self._changed_posts, self._parsed)
        self._refile(posts)
        clusters, posts = regroup(database, self._linker, reach, posts)
        dossiers = load_dossiers(database, clusters, posts)
        twins = {id: cluster.twins - {id} for id, cluster in clusters.items()}
        changed = listing.write(database, reach.incidents | clusters.keys(), dossiers, twins)
        database.executemany(
            "REPLACE INTO outbox (id) VALUES (?)",
            ((id,) for id in sorted(changed | self._to_publish)),
        )

    def _refile(self, posts: dict[str, KnownPost]) -> None:
        """Files each changed post under its plea, and notes all that it could have touched."""
        database, reach = self.database, self._reach
        before = database.each(
            f"SELECT plea, name, parent, incident FROM posts WHERE id IN {EACH}",
            self._changed_posts,
        )
        database.each(f"DELETE FROM posts WHERE id IN {EACH}", self._changed_posts - posts.keys())
        pleas, rows = {}, []
        for post in posts.values():
            facts = facts_of(post.event).to_json()
            pleas[plea := plea_id(facts)] = facts
            parent = next(iter(names_of(post.event.platform, post.event.reply_to)), None)
            rows.append((post.id, plea, post.name, parent))
        # Most posts start an incident, so that is the guess that saves a second write.
        database.executemany(
            """INSERT INTO posts VALUES (?1, ?2, ?3, ?4, ?1)
               ON CONFLICT DO UPDATE SET plea = ?2, name = ?3, parent = ?4""",
            rows,
        )
        given_up = {plea for plea, *_ in before}
        reach.pleas.update(self._linker.update(pleas, given_up), given_up)
        reach.posts.update(posts)
        reach.names.update(name for _, *names, _ in before for name in names if name)
        reach.incidents.update(incident for *_, incident in before)
