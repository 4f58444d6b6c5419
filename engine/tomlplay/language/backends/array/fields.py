"""How array code reaches entities and their fields."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numpy import ndarray

from tomlplay.base import symbols
from tomlplay.base.arrays import Array
from tomlplay.ecs.tables import Rows, Selection
from tomlplay.language.backends.array.frames import Compiler, Entities, Flags, Frame, Kernel, Step, blamed
from tomlplay.language.backends.turns import channel_of
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import LaneFault, Lanes, Value, finite, look_up
from tomlplay.schema.types import Family


def selection(frame: Frame, rows: Rows) -> Selection:
    span = frame.turn.span
    return span[1] if span and rows is span[0] else rows


def ids(frame: Frame, rows: Entities) -> int | Array:
    storage = frame.world.internal.storage
    return storage.ids_of(rows) if isinstance(rows, ndarray) else storage.id_of(rows)


def find(frame: Frame, stored: Entities) -> Entities:
    storage = frame.world.internal.storage
    return storage.find(stored) if isinstance(stored, ndarray) else storage.find_one(stored)


def births(frame: Frame, rows: Entities) -> Value:
    return look_up(frame.world.internal.storage.births, rows)


def prefabs(frame: Frame, rows: Entities) -> Value:
    return look_up(frame.world.internal.storage.prefabs, rows)


def alive(frame: Frame, rows: Entities) -> Flags:
    column = frame.world.internal.storage.alive
    return (rows >= 0) & cast(Flags, look_up(column, rows)) if len(column) else rows >= 0


def is_a(frame: Frame, rows: Entities, family: Family) -> Flags:
    if not len(frame.world.internal.storage.prefabs):
        return rows >= 0
    return (rows >= 0) & cast(Flags, look_up(family.mask, cast(Entities, prefabs(frame, rows))))


def destroy(frame: Frame, rows: Entities) -> Entities:
    if isinstance(rows, ndarray):
        frame.world.internal.destroy_rows(rows[rows >= 0])
    else:
        frame.world.internal.destroy_row(rows)
    return rows


def lacking_message(place: ir.FieldOf, prefab: int) -> str:
    return f"{place.span.excerpt} cannot be reached: this {symbols.NAMES[prefab] or 'entity'} does not have it"


def _owner(compiler: Compiler, place: ir.FieldOf) -> Callable[[Frame], Entities]:
    """Gives the owner, having made sure that it has the field."""
    owner, field, may_lack = compiler.entity(place.owner), place.field, place.may_lack

    def checked(frame: Frame) -> Entities:
        rows, storage = owner(frame), frame.world.internal.storage
        if may_lack or storage.stripped:
            listed = np.atleast_1d(rows)
            if (lacking := ~storage.has(field, listed)).any():
                message = lacking_message(place, storage.prefabs[listed[lacking][0]])
                raise frame.blame(LaneFault(message, lacking if listed is rows else True), place.span)
        return rows

    return checked


def _read(frame: Frame, place: ir.FieldOf, rows: Entities, axis: int) -> Lanes:
    if isinstance(rows, ndarray):
        return frame.world.internal.storage.read(place.field, selection(frame, rows), axis, copy=True)
    return cast(Lanes, frame.world.internal.storage.read_one(place.field, rows, axis))


def _write(frame: Frame, place: ir.FieldOf, rows: Entities, value: Value) -> None:
    frame.world.internal.storage.write(
        place.field, selection(frame, rows) if isinstance(rows, ndarray) else rows, value, place.axis
    )


def reader(compiler: Compiler, node: ir.ReadField) -> Kernel:
    place, owner, axis = node.source, _owner(compiler, node.source), node.source.axis or 0
    if not node.type.paired:
        return lambda frame: _read(frame, place, owner(frame), axis)
    return lambda frame: (_read(frame, place, rows := owner(frame), 0), _read(frame, place, rows, 1))


def writer(compiler: Compiler, node: ir.SetField) -> Step:
    value, owner = compiler.value(node.value), _owner(compiler, node.target)

    def write(frame: Frame) -> None:
        given = value(frame)
        _write(frame, node.target, owner(frame), given)

    return write


def adder(compiler: Compiler, node: ir.AddToField, *, deferred: bool) -> Step:
    place, channel = node.target, channel_of(node)
    owner, amount = _owner(compiler, place), compiler.value(node.amount)

    def add(frame: Frame) -> None:
        rows, given = owner(frame), cast(float, amount(frame))
        if deferred:
            frame.change(channel, node, rows, given)
        else:
            _write(frame, place, rows, finite(cast(float, _read(frame, place, rows, place.axis or 0)) + given))

    return blamed(add, node.span)
