"""Keeps a sprite's `frame` and the name by which it was chosen in step."""

from functools import lru_cache
from typing import cast

import numpy as np

from tomlplay import Fault, Group, Names, World
from tomlplay.arrays import Array, Floats
from tomlplay.drawing import Frames, frame_numbers
from tomlplay.systems.sprites.sheets import sheets_of
from tomlplay.systems.sprites.sprite import BY_NAME, NamedFrame, Sprite, frame_number


class FrameNames:
    """Has a scene with named frames told when it is restored, which takes a resource that is not as new."""

    in_use = False


def follow_frame_names(world: World) -> None:
    """A name that has been given gets its number, and a number its name."""
    world.resource(FrameNames).in_use = True
    for table in world.tables(Sprite, NamedFrame):
        if np.count_nonzero(changed := table.view(Sprite).frame != table.view(NamedFrame).number):
            entities = table if changed.all() else table[changed]
            if len(numbered := entities[entities.view(Sprite).frame != BY_NAME]):
                _name_numbers(world, numbered)
            entities.view(NamedFrame).number = entities.view(Sprite).frame = chosen_frames(world, entities)


def chosen_frames(world: World, entities: Group) -> Floats:
    """The `frame` of entities with a `NamedFrame`, also where the name has yet to be given its number."""
    numbers = entities.view(Sprite).frame.copy()
    rows = (numbers == BY_NAME).nonzero()[0]
    named = entities if len(rows) == len(entities) else entities[rows]
    codes, left = _codes(named), np.ones(len(rows), bool)
    try:
        for some, _, frames in sheets_of(world, named):
            numbers[rows[some]], left[some] = _numbers(frames, codes[some]), False
        numbers[rows[left]] = _numbers(None, codes[left])
    except Fault as fault:
        raise fault.at(world.game.prefabs[named[left].prefabs[0]].place) from None
    return numbers


def follow_edited_atlases(_: FrameNames, world: World) -> None:
    """An atlas that is packed again can have its frames in another order."""
    for table in world.tables(Sprite, NamedFrame):
        for rows, cut, frames in sheets_of(world, table):
            if frames and cut.atlas:
                sprite, named = table[rows].view(Sprite), table[rows].view(NamedFrame)
                numbers = _numbers(frames, _codes(table[rows]), must_exist=False)
                moved = (numbers >= 0) & (numbers != frame_numbers(sprite.frame, len(frames.sizes)))
                moved &= sprite.frame == named.number
                named.number = np.where(moved, numbers, named.number)
                sprite.frame = np.where(moved, numbers, sprite.frame)


def _codes(entities: Group) -> Array:
    return cast(Names, entities.view(NamedFrame).frame_name).codes


def _numbers(frames: Frames | None, codes: Array, *, must_exist: bool = True) -> Floats:
    """-1 for no name."""
    numbers = np.bincount(codes).astype(float)
    present = numbers.nonzero()[0].tolist()
    for code in sorted(present, key=lambda code: Names.table[code]):
        name = Names.table[code]
        is_known = frames is not None and frames.has(name)
        numbers[code] = frame_number(frames, name) if is_known or must_exist else -1
    return numbers.take(codes)


def _name_numbers(world: World, entities: Group) -> None:
    names = np.full(len(entities), "", object)
    for rows, _, frames in sheets_of(world, entities):
        if frames:
            names[rows] = _names_of(frames).take(frame_numbers(entities[rows].view(Sprite).frame, len(frames.sizes)))
    entities.view(NamedFrame).frame_name = cast(str, names)


@lru_cache(maxsize=256)
def _names_of(frames: Frames) -> Array:
    """The first that each frame has."""
    names = np.full(len(frames.sizes), "", object)
    for name, number in reversed(list(frames.names.items())):
        names[number] = name
    return names
