"""What rules can ask and do about links."""

from typing import Any

import numpy as np

from tomlplay import Flag, Group, Members, Number, World
from tomlplay.systems.links.clusters import Clusters
from tomlplay.systems.links.graph import LinkGraph

_ARRAYS_FROM = 8  # fewer calls than this are quicker one by one


def _check_limit(world: World, added: int) -> None:
    graphs = [scene.resources[LinkGraph] for scene in world.run.scenes if LinkGraph in scene.resources]
    world.game.limits.check("links", added + sum(graph.count for graph in graphs), "links")


def link(world: World, a: Group, b: Group) -> None:
    """Joins two entities. It does nothing if they are one entity, are joined already, or one is destroyed."""
    graph = world.resource(LinkGraph)
    if len(a) < _ARRAYS_FROM:
        for first, second, *alive in zip(a, b, a.alive.tolist(), b.alive.tolist(), strict=True):
            if first != second and all(alive) and not graph.has(first, second):
                _check_limit(world, 1)
                graph.flip(first, second, True)
        return
    possible = (a.ids != b.ids) & a.alive & b.alive
    keys = graph.missing(a.ids[possible], b.ids[possible])
    _check_limit(world, len(keys) // 2)
    graph.insert(keys)


def unlink(world: World, a: Group, b: Group) -> None:
    """Ends the link between two entities, if they have one."""
    graph = world.resource(LinkGraph)
    if len(a) >= _ARRAYS_FROM:
        graph.discard(a.ids, b.ids)
        return
    for first, second in zip(a, b, strict=True):
        if graph.has(first, second):
            graph.flip(first, second, False)


def links(world: World, a: Group) -> Number:
    """How many links an entity has."""
    graph = world.resource(LinkGraph)
    return graph.degrees(a.ids) if len(a) >= _ARRAYS_FROM else np.array([graph.degree(one) for one in a], float)


def linked(world: World, a: Group, b: Group) -> Flag:
    """Whether a link joins two entities."""
    graph = world.resource(LinkGraph)
    return graph.have(a.ids, b.ids) if len(a) >= _ARRAYS_FROM else np.array(list(map(graph.has, a, b)), bool)


def _members(world: World, counts: Any, ids: Any) -> Members:
    members, alive = world.find(ids)
    return Members(np.repeat(np.arange(len(counts)), counts)[alive], members)


def _afford(world: World, counts: Any) -> Any:
    """Refuse groups that are too large together before their memory is taken."""
    world.game.limits.check("pairs", int(counts.sum()), "combinations of entities in one tick")
    return counts


def neighbors(world: World, a: Group) -> Members:
    """The group of entities that are linked to this one."""
    graph = world.resource(LinkGraph)
    if len(a) == 1:
        around = graph.around(a.ids.item())
        return _members(world, [len(around)], around)
    return _members(world, _afford(world, graph.degrees(a.ids)), graph.all_around(a.ids))


def _clusters(world: World, *, whole: bool) -> Clusters:
    return world.resource(LinkGraph).clusters(world.run.count_combinations, whole=whole)


def connected(world: World, a: Group, b: Group) -> Flag:
    """Whether a chain of links, of any length, leads from one entity to the other."""
    found = _clusters(world, whole=len(a) >= _ARRAYS_FROM)
    if len(a) >= _ARRAYS_FROM:
        return found.names(a.ids) == found.names(b.ids)
    return np.array([found.one(first) == found.one(second) for first, second in zip(a, b, strict=True)], bool)


def cluster(world: World, a: Group) -> Members:
    """The group of an entity and all that chains of links lead to from it."""
    found = _clusters(world, whole=True)
    return _members(world, _afford(world, found.sizes(a.ids)), found.members(a.ids))


def cluster_size(world: World, a: Group) -> Number:
    """How many entities `cluster(a)` holds. It stays quick however many ask."""
    found = _clusters(world, whole=len(a) >= _ARRAYS_FROM)
    return found.sizes(a.ids) if len(a) >= _ARRAYS_FROM else np.array([found.one(entity)[1] for entity in a], float)


def _found_ends(world: World) -> dict[str, Any]:
    """Where `link_ends` keeps the slots that it has looked up, for as long as rows stay put."""
    return {}


def link_ends(world: World) -> tuple[Group, Group]:
    """The older and the newer end of every link of the scene: two groups of one length, sorted by id."""
    pairs, found = world.resource(LinkGraph).pairs(), world.cached(_found_ends)
    if found.get("pairs") is not pairs:
        (older, has_older), (newer, has_newer) = map(world.find, pairs)  # a reload can take a prefab's entities away
        found.update(pairs=pairs, slots=(older.rows[has_newer[has_older]], newer.rows[has_older[has_newer]]))
    return Group(world, found["slots"][0]), Group(world, found["slots"][1])


def report_links(world: World) -> list[Any]:
    return np.stack(world.resource(LinkGraph).pairs(), axis=1).tolist()  # type: ignore[no-any-return]
