"""Follows the links between posts, without ever joining two homes or two cases."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from stream.incidents.grouping.addresses import Match
from stream.incidents.grouping.compare import house_match
from stream.incidents.grouping.facts import Facts

_APART = (Match.OTHER_HOUSE, Match.OTHER_FLAT)


@dataclass
class Cluster:
    posts: list[str]
    # The case that people made of some of them.
    case: str | None
    # One post for each way in which the house is written.
    homes: dict[str, Facts] | None = None
    # The other cases that it would have joined, had people not been at work on both.
    twins: set[str] = field(default_factory=set)


def gather(
    cases: Mapping[str, str | None],
    links: Iterable[tuple[str, str]],
    facts_of: Callable[[str], Facts],
) -> list[Cluster]:
    """`cases` gives each post's case. The links come surest first, and decide in that order."""
    by_case: dict[str, Cluster] = {}
    cluster_of = {}
    for post, case in sorted(cases.items()):
        cluster = Cluster([], case)
        cluster_of[post] = cluster = by_case.setdefault(case, cluster) if case else cluster
        cluster.posts.append(post)

    def homes(cluster: Cluster) -> dict[str, Facts]:
        if cluster.homes is None:
            known = map(facts_of, cluster.posts)
            cluster.homes = {repr((f.address, f.places)): f for f in known if f.address.is_house}
        return cluster.homes

    for a, b in links:
        small, large = sorted((cluster_of[a], cluster_of[b]), key=lambda c: len(c.posts))
        if small is large:
            continue
        if small.case and large.case:
            small.twins.add(large.case)
            large.twins.add(small.case)
        elif not _contradict(homes(small), homes(large)):
            homes(large).update(homes(small))
            large.posts += small.posts
            large.case = large.case or small.case
            large.twins |= small.twins
            cluster_of.update(dict.fromkeys(small.posts, large))
    return list({id(cluster): cluster for cluster in cluster_of.values()}.values())


def _contradict(ours: Mapping[str, Facts], theirs: Mapping[str, Facts]) -> bool:
    """A home that both have is no contradiction, even where people merged it with another."""
    return any(
        house_match(facts, other) in _APART
        for home, facts in ours.items()
        if home not in theirs
        for other_home, other in theirs.items()
        if other_home not in ours
    )
