"""Turns sprite columns into draw calls.

A large table is passed as slices of its columns. All the small ones are gathered into one part, and parts are joined
only where their layers meet and their ids mingle, since only then must one be drawn amid another.
"""

from functools import cached_property
from typing import Any

import numpy as np

from tomlplay import Canvas, Component, Group, Names, Position, Velocity, World, id_order, sets, simplified
from tomlplay.systems.edges import Edges
from tomlplay.systems.sprites.animation import Animation, frames_shown
from tomlplay.systems.sprites.sprite import Facing, Sprite, pair_column, plain_size

_LARGE = 1024  # rows, from which a table is worth a part of its own
_AS_STORED = ("color", "opacity", "layer", "angle", "scale", "flip_x", "flip_y", "outline", "radius", "frame")
Arguments = dict[str, Any]


class _Part:
    """Entities with sprites. `alike` says that they share a table, and so their components."""

    def __init__(self, world: World, entities: Group, *, alike: bool) -> None:
        self.world = world
        self.entities = entities
        self.alike = alike

    def having(self, component: type[Component]) -> Any:
        """What selects those with a component, or None if there are none."""
        if self.alike:
            return slice(None) if self.entities.all_have(component) else None
        present = self.entities.has(component)
        count = np.count_nonzero(present)
        return slice(None) if count == len(present) else present if count else None

    def changed(self, values: Any, rows: Any, new: Any) -> Any:
        """A copy of a column, or of one value for all, with new values in some rows."""
        if type(rows) is slice:
            return new
        values = np.full(len(self.entities), values, np.result_type(values, new))
        values[rows] = new
        return values

    def _pair(self, component: Any, otherwise: tuple[Any, Any]) -> tuple[Any, Any]:
        if (rows := self.having(component)) is None:
            return otherwise
        x, y = self.entities[rows].view(component).value
        return self.changed(otherwise[0], rows, x), self.changed(otherwise[1], rows, y)

    @cached_property
    def _velocity(self) -> tuple[Any, Any]:
        x, y = self.entities.view(Position).moved
        return self._pair(Velocity, (x, y))

    def moving(self) -> Any:
        return np.logical_or(*self._velocity)

    def heading(self) -> tuple[Any, Any]:
        return self._pair(Facing, self._velocity)

    def leftward(self) -> Any:
        x, rows = self.heading()[0], self.having(Facing)
        if rows is not None:
            x = self.changed(x, rows, np.where(x[rows], x[rows], self.entities[rows].view(Facing).side))
        return x < 0

    @cached_property
    def arguments(self) -> Arguments:
        """For `Canvas.sprites`, with one value in place of a column wherever all rows agree."""
        sprite: Any = self.entities.view(Sprite)
        position = self.entities.view(Position)
        values = {name: simplified(getattr(sprite, name)) for name in _AS_STORED}
        values["x"], values["y"] = position.value
        values["moved_x"], values["moved_y"] = position.moved
        values["width"], values["height"] = width, height = tuple(map(simplified, sprite.size))
        if np.count_nonzero((width == 0) & (height == 0)):
            values["width"], values["height"] = map(simplified, plain_size(self.world, self.entities))
        values["columns"], values["rows"] = pair_column(sprite.sheet, 1)
        values["image"], values["circle"] = simplified(sprite.image.codes), simplified(sprite.shape == "circle")
        values["additive"] = simplified(sprite.glow)
        values["opacity"] = values["opacity"] * simplified(sprite.visible)
        for axis, offset in zip("xy", pair_column(sprite.offset, 0), strict=True):
            if np.count_nonzero(offset):
                values[axis] = values[axis] + offset
        for turn, rows in sprite.turn.distinct():
            if turn == "rotate":
                x, y = self.heading()
                values["angle"] = values["angle"] + self.changed(0, rows, np.degrees(np.arctan2(y[rows], x[rows])))
            elif turn == "flip":
                values["flip_x"] = values["flip_x"] ^ self.changed(False, rows, self.leftward()[rows])
        if (rows := self.having(Animation)) is not None:
            animated = self if type(rows) is slice else _Part(self.world, self.entities[rows], alike=False)
            columns = values["columns"][rows] if np.ndim(values["columns"]) else values["columns"]
            frames = frames_shown(self.world, animated.entities.view(Animation), columns, animated)
            values["frame"] = values["frame"] + self.changed(0, rows, frames)
        rows = self.having(Edges)
        seamless = rows is not None and simplified(self.entities[rows].view(Edges).value == "seamless")
        values["seamless"] = seamless is not False and self.changed(False, rows, seamless)
        return values


def paint_sprites(world: World, canvas: Canvas) -> None:
    tables = world.tables(Sprite)
    parts = [_Part(world, table, alike=True) for table in tables if len(table) >= _LARGE]
    if small := [table.slots for table in tables if len(table) < _LARGE]:
        parts.append(_Part(world, Group(world, np.concatenate(small)), alike=False))
    for mingled in (run for meeting in _by_meeting_layers(parts) for run in _by_mingling_ids(meeting)):
        values, order = _joined(mingled), id_order(world, [part.entities for part in mingled])
        if np.count_nonzero(values["seamless"]):
            values, order = _with_copies(world, values, order), None
        del values["seamless"]
        if not np.ndim(values["image"]):
            values["image"] = Names.table[values["image"]]
        canvas.sprites(**values, names=Names.table, order=order, smooth=not world.game.pixelated)


def _by_meeting_layers(parts: list[_Part]) -> list[list[_Part]]:
    """Two parts meet if they have a layer in common."""
    meetings: list[tuple[list[_Part], Any]] = []
    for part in parts:
        members, layers = [part], sets.distinct(part.arguments["layer"]) if len(parts) > 1 else ()
        for index in reversed(range(len(meetings))):
            if sets.among(layers, meetings[index][1]).any():
                others, theirs = meetings.pop(index)
                members, layers = others + members, np.concatenate((layers, theirs))
        meetings.append((members, layers))
    return [members for members, _ in meetings]


def _by_mingling_ids(parts: list[_Part]) -> list[list[_Part]]:
    """Oldest first. A part whose entities are all newer than those before it starts a run of its own."""
    if len(parts) == 1:
        return [parts]
    runs: list[list[_Part]] = []
    newest = 0
    for oldest, part in sorted((part.entities.ids.min(), part) for part in parts):
        if oldest > newest:
            runs.append([])
        runs[-1].append(part)
        newest = max(newest, part.entities.ids.max())
    return runs


def _joined(parts: list[_Part]) -> Arguments:
    values = parts[0].arguments
    for name in values if len(parts) > 1 else ():
        columns = [part.arguments[name] for part in parts]
        if any(np.ndim(column) or column != columns[0] for column in columns):
            sizes = (len(part.entities) for part in parts)
            values[name] = np.concatenate(list(map(np.broadcast_to, columns, sizes)))
    return values


def _with_copies(world: World, values: Arguments, order: Any) -> Arguments:
    """The sprites in order, each seamless one followed by a copy across every edge that it may straddle."""
    rows = np.arange(len(values["x"])) if order is None else order
    shifts: dict[str, Any] = {}
    reach = np.hypot(values["width"], values["height"]) * np.abs(values["scale"]) / 2
    for axis, side in (("x", world.width), ("y", world.height)):
        place = values[axis]
        near = values["seamless"] & (np.abs(place - side / 2) + np.abs(values[f"moved_{axis}"]) > side / 2 - reach)
        copied = near[rows].nonzero()[0]
        shifts = {earlier: np.insert(shift, copied + 1, shift[copied]) for earlier, shift in shifts.items()}
        shifts[axis] = np.insert(np.zeros(len(rows)), copied + 1, np.copysign(side, side / 2 - place[rows[copied]]))
        rows = np.insert(rows, copied + 1, rows[copied])
    values = {name: column[rows] if np.ndim(column) else column for name, column in values.items()}
    return values | {axis: values[axis] + shift for axis, shift in shifts.items()}
