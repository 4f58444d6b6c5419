"""Fixing one entity to another."""

from typing import Annotated, Literal

import numpy as np

from tomlplay import (
    App,
    Component,
    Entity,
    Fault,
    Flag,
    Group,
    Number,
    Phase,
    Point,
    Position,
    Uses,
    Vector,
    Velocity,
    World,
    exact,
)
from tomlplay.arrays import Floats, Indices, Ints, Mask
from tomlplay.fields import HIDDEN, Choice, Reference
from tomlplay.systems.indexing import rows_among
from tomlplay.systems.sprites import Sprite


class Attach(Component):
    """Keeps an entity at a fixed place on another, its parent. A parent may have a parent of its own."""

    to: Reference = None
    """The parent. Without one the entity is free."""
    offset: Vector = (0, 0)
    """From the parent's centre, in pixels."""
    turns: Flag = False
    """Whether the offset and the sprite turn with the parent's sprite."""
    angle: Number = 0
    """With `turns`, degrees added to the parent's angle to give the sprite's."""
    orphan: Choice[Literal["destroy", "stay"]] = "destroy"
    """What becomes of the entity when its parent is destroyed."""
    carried: Annotated[Flag, HIDDEN] = False
    """Whether its last move was its parent's."""


def follow_parents(world: World) -> None:
    children = world.group(None, Attach)
    if not len(children):
        return
    held = children.view(Attach).to != 0
    if (freed := children.view(Attach).carried & ~held).any():  # nothing else would end the path of one that now rests
        children[freed & ~children.has(Velocity)].view(Position).moved = (0, 0)
    children.view(Attach).carried = held
    if not len(children := children[held]):
        return
    parents, found = world.find(children.view(Attach).to)
    if not found.all():
        _release_orphans(world, children[~found])
        follow_parents(world)
        return
    _place(children, parents)


def place_children(world: World, apart_from: Ints) -> None:
    """Put children at their parents again, now that those have been moved. The ids in `apart_from` stay put."""
    children = world.group(None, Attach)
    children = children[~np.isin(children.ids, apart_from)]
    parents, found = world.find(children.view(Attach).to)
    if found.any():
        _place(children[found], parents)


def with_attached(world: World, ids: Ints) -> Ints:
    """These ids, and those of all that is fixed to them by any chain."""
    children = world.group(Attach)
    while len(children) and (joining := np.isin(children.view(Attach).to, ids)).any():
        ids, children = np.union1d(ids, children.ids[joining]), children[~joining]
    return ids


def root_ids(world: World, entities: Group) -> Ints:
    """For each entity, the id of the one at the top of its chain of parents: its own, if it is free."""
    children = world.group(None, Attach)
    parents, found = world.find(children.view(Attach).to)
    if not len(children := children[found]):
        return entities.ids
    top, _ = _sum_along_chains(children, _indices_of(parents, children))
    rows = _indices_of(entities, children)
    return np.where(rows < 0, entities.ids, parents.ids[top[rows]])


def _place(children: Group, parents: Group) -> None:
    settings = children.view(Attach)
    above = _indices_of(parents, children)
    x, y = (np.array(part) for part in settings.offset)
    if (turns := settings.turns).any():
        angle = _angles(parents)
        chained = np.where(turns[above] & turns, above, -1)  # parents whose own angle is settled here
        chained[above < 0] = -1
        top, (added,) = _sum_along_chains(children, chained, settings.angle)
        angle = angle[top] + added
        sine, cosine = exact.sincos(np.where(turns, angle - settings.angle, 0))
        x, y = x * cosine - y * sine, x * sine + y * cosine
        shown = turns & children.has(Sprite)
        if shown.any():
            children[shown].view(Sprite).angle = angle[shown]
    top, (x, y) = _sum_along_chains(children, above, x, y)
    anchor, position = parents[top].view(Position), children.view(Position)
    position.value = anchor.x + x, anchor.y + y
    position.moved = tuple(anchor.moved)


def _release_orphans(world: World, orphans: Group) -> None:
    """Free or destroy entities whose parent is gone, along with whatever that orphans in turn."""
    children = world.group(None, Attach)
    settings = children.view(Attach)
    parents, found = world.find(settings.to)
    above = np.full(len(children), -1)
    above[found] = _indices_of(parents, children)
    lost, fragile = np.isin(children.ids, orphans.ids), settings.orphan == "destroy"
    top, _ = _sum_along_chains(children, np.where(fragile, above, -1))
    doomed = (lost & fragile)[top]
    settings.to = np.where(~doomed & (lost | (doomed[above] & (above >= 0))), 0, settings.to)
    world.destroy(children[doomed])


def _indices_of(wanted: Group, among: Group) -> Indices:
    """The index in `among` of each wanted entity, or -1."""
    return rows_among(among.rows, among.rows.argsort(kind="stable"), wanted.rows)


def _angles(entities: Group) -> Floats:
    angles, shown = np.zeros(len(entities)), entities.has(Sprite)
    if shown.any():
        angles[shown] = entities[shown].view(Sprite).angle
    return angles


def _sum_along_chains(children: Group, above: Indices, *values: Floats) -> tuple[Indices, list[Floats]]:
    """For each row, the row at the top of its chain, and the sums of the values from it up to there.

    Each round doubles how far a row has looked, so even a very long chain takes few.
    """
    top, above, sums = np.arange(len(above)), above.copy(), [np.array(value) for value in values]
    for _ in range(len(above).bit_length() + 1):
        if not len(rows := (above >= 0).nonzero()[0]):
            return top, sums
        next_up = above[rows]
        for total in sums:
            total[rows] += total[next_up]
        top[rows], above[rows] = top[next_up], above[next_up]
    ring = children[top[above >= 0]].by_id()
    message = f"a {ring.prefabs[0]} is attached to itself, or to something that is attached to it"
    raise Fault(message, hint="detach(...) one of them first")


def attach(world: World, child: Group, parent: Group, offset: Point[Floats] | None = None) -> None:
    """Fixes an entity to a parent, at an offset from its centre. Without an offset it keeps the one it has now."""
    if (child.ids == parent.ids).any():
        raise Fault("an entity cannot be attached to itself")
    if offset is None:
        own, anchor = child.view(Position), parent.view(Position)
        offset = Point(own.x - anchor.x, own.y - anchor.y)
    x, y = offset
    if (ready := child.has(Attach)).any():
        settings = child[ready].view(Attach)
        settings.to, settings.offset = parent[ready], (x[ready], y[ready])
    if not ready.all():
        world.add_component(child[~ready], Attach, to=parent.ids[~ready], offset=(x[~ready], y[~ready]))


def detach(child: Group) -> None:
    """Frees an entity from its parent."""
    if (ready := child.has(Attach)).any():
        child[ready].view(Attach).to = None


def attached(world: World, child: Group) -> Mask:
    """Whether an entity has a living parent."""
    result = child.has(Attach)
    if result.any():
        result[result.nonzero()[0]] = world.find(child[result].view(Attach).to)[1]
    return result


def plugin(app: App) -> None:
    app.require("sprites")
    app.add_component("attach", Attach)
    app.add_system(Phase.STARTED, follow_parents, name="find_parents", needs=Attach)
    app.add_system(Phase.LATE, follow_parents, needs=Attach)
    app.add_action("attach", attach, vectorized=True, uses=Uses(own_reads=[Position], own_writes=[Attach]))
    app.add_action("detach", detach, vectorized=True, uses=Uses(own_writes=[Attach]))
    app.add_function("attached", attached, vectorized=True, uses=Uses(reads=[Entity], own_reads=[Attach]))
