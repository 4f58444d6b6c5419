"""What rules can ask and do about links."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from tomlplay import Group, World
from tomlplay.arrays import Indices, Ints, Mask
from tomlplay.fields import Members
from tomlplay.systems.links.clusters import Clusters
from tomlplay.systems.links.graph import LinkGraph


def _check_limit(world: World, added: int) -> None:
    graphs = [scene.resource(LinkGraph) for scene in world.scenes if scene.has_resource(LinkGraph)]
    world.game.limits.check("links", added + sum(graph.count for graph in graphs), "links")


def link(world: World, a: Group, b: Group) -> None:
    """Joins two entities. It does nothing if they are one entity, are joined already, or one is destroyed."""
    possible = (a.ids != b.ids) & a.alive & b.alive
    world.resource(LinkGraph).link(a.ids[possible], b.ids[possible], partial(_check_limit, world))


def unlink(world: World, a: Group, b: Group) -> None:
    """Ends the link between two entities, if they have one."""
    world.resource(LinkGraph).unlink(a.ids, b.ids)


def links(world: World, a: Group) -> Annotated[Ints, float]:
    """How many links an entity has."""
    return world.resource(LinkGraph).degrees(a.ids)


def linked(world: World, a: Group, b: Group) -> Mask:
    """Whether a link joins two entities."""
    return world.resource(LinkGraph).linked(a.ids, b.ids)


def _members(world: World, counts: Indices, ids: Ints) -> Members:
    members, alive = world.find(ids)
    return Members(np.repeat(np.arange(len(counts)), counts)[alive], members)


def _afford(world: World, counts: Indices) -> Indices:
    """Refuse groups that are too large together before their memory is taken."""
    world.game.limits.check("pairs", int(counts.sum()), "combinations of entities in one tick")
    return counts


def neighbors(world: World, a: Group) -> Members:
    """The group of entities that are linked to this one."""
    graph = world.resource(LinkGraph)
    return _members(world, _afford(world, graph.degrees(a.ids)), graph.neighbors(a.ids))


def _clusters(world: World, lookups: int | None = None) -> Clusters:
    return world.resource(LinkGraph).clusters(world.count_combinations, lookups)


def connected(world: World, a: Group, b: Group) -> Mask:
    """Whether a chain of links, of any length, leads from one entity to the other."""
    names, _ = _clusters(world, len(a)).find(np.concatenate((a.ids, b.ids)))
    return np.equal(names[: len(a)], names[len(a) :])


def cluster(world: World, a: Group) -> Members:
    """The group of an entity and all that chains of links lead to from it."""
    found = _clusters(world)
    return _members(world, _afford(world, found.find(a.ids)[1]), found.members(a.ids))


def cluster_size(world: World, a: Group) -> Annotated[Ints, float]:
    """How many entities `cluster(a)` holds. It stays quick however many ask."""
    return _clusters(world, len(a)).find(a.ids)[1]


@dataclass
class _FoundEnds:
    """The rows that `link_ends` has looked up for some pairs. It is cached for as long as rows stay put."""

    pairs: tuple[Ints, Ints] | None = None
    rows: tuple[Indices, ...] = ()


def _found_ends(world: World) -> _FoundEnds:
    return _FoundEnds()


def link_ends(world: World) -> tuple[Group, Group]:
    """The older and the newer end of every link of the scene: two groups of one length, sorted by id."""
    pairs, found = world.resource(LinkGraph).pairs(), world.cached(_found_ends)
    if found.pairs is not pairs:
        (older, has_older), (newer, has_newer) = map(world.find, pairs)  # a reload can take a prefab's entities away
        found.pairs, found.rows = pairs, (older.rows[has_newer[has_older]], newer.rows[has_older[has_newer]])
    return Group(world, found.rows[0]), Group(world, found.rows[1])


def report_links(world: World) -> list[list[int]]:
    return np.stack(world.resource(LinkGraph).pairs(), axis=1).tolist()  # type: ignore[no-any-return]
