"""The forms of a scene's bodies, and where their pieces lie."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tomlplay import Fault, Group, Position, World, exact, randomness
from tomlplay.arrays import Floats, Indices, Ints, Mask
from tomlplay.components import Collider, OneWay, Solid, Sprite
from tomlplay.spatial import NO_CONVEX, Convex
from tomlplay_rigid.components import Rigid
from tomlplay_rigid.forms import BOX, CIRCLE, SHAPE_KEYS, centered


@lru_cache(maxsize=1024)
def key_of(form: str) -> int:
    return randomness.key_of(form) >> 1


class Roster(NamedTuple):
    """A scene's rigid entities, oldest first."""

    ids: Ints
    keys: Ints
    """Of each one's form."""
    forms: dict[int, str]
    shaped: Mask
    """Whether it has a shape other than its collider."""


def roster_of(world: World) -> Roster:
    return world.cached(_roster, Rigid)


def _roster(world: World) -> Roster:
    bodies, forms = world.group(Rigid).by_id(), {key_of(BOX): BOX, key_of(CIRCLE): CIRCLE}
    if not len(bodies):
        return Roster(bodies.ids, bodies.ids, forms, np.zeros(0, bool))
    keys = np.where(bodies.view(Collider).shape == "circle", key_of(CIRCLE), key_of(BOX))
    columns = {name: getattr(bodies.view(Rigid), name) for name in SHAPE_KEYS}
    codes, shaped = np.array([column.codes for column in columns.values()]), np.zeros(len(bodies), bool)
    left = np.flatnonzero(codes.any(axis=0))
    while len(left):
        alike = (codes[:, left] == codes[:, left[:1]]).all(axis=0)
        given = {name: value for name, column in columns.items() if (value := column[int(left[0])])}
        if given:
            form = json.dumps(given)
            forms[key_of(form)] = form
            keys[left[alike]], shaped[left[alike]] = key_of(form), True
        left = left[~alike]
    return Roster(bodies.ids.copy(), keys, forms, shaped)


def placed_fault(world: World, entity: int, fault: Fault) -> Fault:
    """The fault, said of an entity and pointing at its prefab."""
    found = world.find(entity, destroyed=True)[0]
    prefab = world.game.prefabs.get(found.prefabs[0]) if len(found) else None
    if prefab is None:
        return Fault(f"in entity {entity}: {fault.message}", world.scene.place, fault.hint)
    return Fault(f"in the {prefab.name} with id {entity}: {fault.message}", prefab.place, fault.hint)


def angles_of(bodies: Group) -> Floats:
    """In degrees. Where the game has turned a sprite, its body follows."""
    rigid = bodies.view(Rigid)
    angles = np.array(rigid.angle)
    if (shown := bodies.has(Sprite)).any():
        own = (bodies if shown.all() else bodies[shown]).view(Sprite).angle
        angles[shown] = np.where(own == rigid.sprite_angle[shown], angles[shown], own)
    return angles


def sizes_of(bodies: Group) -> tuple[Floats, Floats]:
    collider = bodies.view(Collider)
    return collider.size.x, np.where(collider.shape == "circle", collider.size.x, collider.size.y)


def plain_solids(world: World) -> Group:
    """The solids that are not rigid."""
    solids = world.group(Solid)
    return solids[solids.view(Solid).value & ~solids.has(Rigid)] if len(solids) else solids


def one_way_among(entities: Group) -> Mask:
    if (one_way := entities.has(OneWay)).any():
        one_way[one_way] = entities[one_way].view(OneWay).value
    return one_way


def by_form(world: World, bodies: Group) -> Iterator[tuple[str, Indices]]:
    """Each form that some living bodies have, and the rows that have it. The form has been checked."""
    roster = roster_of(world)
    keys = roster.keys[roster.ids.searchsorted(bodies.ids)]
    for key in np.unique(keys).tolist():
        rows = (keys == key).nonzero()[0]
        try:
            centered(roster.forms[key])
        except Fault as fault:
            raise placed_fault(world, int(bodies.ids[rows[0]]), fault) from None
        yield roster.forms[key], rows


@lru_cache(maxsize=1024)
def _template(form: str) -> Convex:
    one = np.zeros(1, np.int64)
    pieces = ((*np.array(corners).T[:, :, None], np.array([radius])) for corners, radius in centered(form))
    return Convex.joined([Convex(one, *piece) for piece in pieces])


def collider_shapes(world: World, entities: Group | None) -> Convex:
    bodies = world.group(Rigid) if entities is None else entities[entities.has(Rigid) & entities.alive]
    if not len(bodies):
        return NO_CONVEX
    (width, height), (x, y), (sine, cosine) = (
        sizes_of(bodies),
        bodies.view(Position).value,
        exact.sincos(angles_of(bodies)),
    )
    found = []
    for form, rows in by_form(world, bodies):
        template = _template(form)
        pieces = template.take(np.tile(np.arange(len(template.entity)), len(rows)))
        at = rows.repeat(len(template.entity))
        across, down = pieces.x * width[at], pieces.y * height[at]
        corners = x[at] + across * cosine[at] - down * sine[at], y[at] + across * sine[at] + down * cosine[at]
        found.append(Convex(bodies.ids[at], *corners, pieces.radius * np.minimum(width[at], height[at])))
    return Convex.joined(found)
