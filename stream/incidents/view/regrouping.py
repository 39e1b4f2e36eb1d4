"""Groups again the posts that a change can reach. The result never depends on what came first."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from stream.formats.posts import PLAIN
from stream.incidents.grouping.addresses import Match
from stream.incidents.grouping.clusters import Cluster, gather
from stream.incidents.grouping.compare import Link, house_match
from stream.incidents.posts import KnownPost
from stream.incidents.view.database import EACH, Database
from stream.incidents.view.linking import Linker
from stream.incidents.view.loading import load_posts

_MEMBERS = """SELECT posts.id, plea, name, parent, incident, case_posts.id
              FROM posts LEFT JOIN case_posts ON post = posts.id WHERE """
_JOINING = f"""SELECT link, a, b FROM links l
               WHERE {{end}} IN {EACH} AND link <= {Link.SAME_IF_PRIVATE:d}
               AND (link = {Link.SAME:d} OR NOT EXISTS (
                   SELECT 1 FROM links WHERE clue = l.clue AND link = {Link.SHARED_CLUE:d}))"""


class Member(NamedTuple):
    id: str
    plea: str
    name: str
    parent: str | None
    incident: str | None
    case: str | None


class Reach(NamedTuple):
    """Where to start. A name stands for a post, its edits, its reposts and its replies."""

    posts: set[str]
    pleas: set[str]
    names: set[str]
    incidents: set[str]


class Regrouped(NamedTuple):
    clusters: dict[str, Cluster]
    posts: dict[str, KnownPost]


def regroup(
    database: Database, linker: Linker, start: Reach, loaded: Mapping[str, KnownPost]
) -> Regrouped:
    """Adds to `start.incidents` every incident that the posts were in before."""
    members, links = _spread(database, start)
    posts = {**loaded, **load_posts(database, members.keys() - loaded.keys())}
    by_plea = defaultdict(list)
    for member in sorted(members.values()):
        by_plea[member.plea].append(member.id)
    ordered = [
        *_by_name(members, posts, linker),
        *(pair for _, same in sorted(by_plea.items()) for pair in pairwise(same)),
        *((by_plea[a][0], by_plea[b][0]) for _, a, b in sorted(links)),
    ]
    cases = {member.id: member.case for member in members.values()}
    clusters = {
        cluster.case or min(cluster.posts, key=lambda post: (posts[post].first_seen, post)): cluster
        for cluster in gather(cases, ordered, lambda post: linker.facts(members[post].plea))
    }
    database.executemany(
        "UPDATE posts SET incident = ? WHERE id = ?",
        (
            (incident, post)
            for incident, cluster in clusters.items()
            for post in cluster.posts
            if members[post].incident != incident
        ),
    )
    return Regrouped(clusters, posts)


def _spread(database: Database, done: Reach) -> tuple[dict[str, Member], set[tuple[int, str, str]]]:
    members: dict[str, Member] = {}
    links: set[tuple[int, str, str]] = set()
    new = Reach(*map(set, done))
    while any(new):
        found = [
            Member(*row)
            for condition, values in (
                (f"posts.id IN {EACH}", new.posts),
                (f"plea IN {EACH}", new.pleas),
                (f"name IN {EACH}", new.names),
                (f"parent IN {EACH}", new.names),
                (f"incident IN {EACH}", new.incidents),
                (f"posts.id IN (SELECT post FROM case_posts WHERE id IN {EACH})", new.incidents),
            )
            for row in database.each(_MEMBERS + condition, values)
            if row[0] not in members
        ]
        members.update({member.id: member for member in found})
        joining = [
            row for end in "ab" for row in database.each(_JOINING.format(end=end), new.pleas)
        ]
        links.update(joining)
        pleas = {plea for _, *ends in joining for plea in ends} | {m.plea for m in found}
        new = Reach(
            set(),
            pleas - done.pleas,
            _present(n for m in found for n in (m.name, m.parent)) - done.names,
            _present(i for m in found for i in (m.incident, m.case)) - done.incidents,
        )
        for reached, more in zip(done, new, strict=True):
            reached |= more
    return members, links


def _by_name(
    members: Mapping[str, Member], posts: Mapping[str, KnownPost], linker: Linker
) -> Iterator[tuple[str, str]]:
    """Reposts join their original. So do an edit of it, and its author's replies to it."""
    originals = defaultdict(list)
    for post in sorted(members):
        if not posts[post].event.repost_of:
            originals[members[post].name].append(post)
    for member in sorted(members.values()):
        event = posts[member.id].event
        if event.repost_of and (named := originals.get(member.name)):
            yield member.id, _most_alike(event.text, named, posts)
        # Plain ids are often row numbers, and the next file uses them again.
        elif event.platform != PLAIN and (event.author or event.url):
            first = originals[member.name][0] if member.name in originals else member.id
            other = posts[first].event
            if first != member.id and (other.author, other.url) == (event.author, event.url):
                yield member.id, first
        for parent in originals.get(member.parent or "", ()):
            if event.author and posts[parent].event.author == event.author:
                home = house_match(linker.facts(member.plea), linker.facts(members[parent].plea))
                if home is not Match.DOUBTFUL:
                    yield member.id, parent


def _most_alike(text: str, ids: Collection[str], posts: Mapping[str, KnownPost]) -> str:
    repeated = text.partition(": ")[2] if text.startswith("RT @") else text
    return max(ids, key=lambda id: Prefix.similarity(repeated, posts[id].event.text))


def _present(values: Iterable[str | None]) -> set[str]:
    return set(filter(None, values))
