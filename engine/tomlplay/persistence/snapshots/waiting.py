"""Puts the matches that are waiting into a snapshot, and brings them back, also to code that has been edited since."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from tomlplay.base.arrays import Array, Ints, Mask
from tomlplay.ecs.tables import Rows, grouped
from tomlplay.ecs.waiting import WaitingMatches
from tomlplay.ecs.world import World
from tomlplay.language.ir.nodes import Variable
from tomlplay.language.rules import waits_in
from tomlplay.language.waiting.roster import WAIT, columns_of, entity_column
from tomlplay.language.waiting.waits import Waits
from tomlplay.persistence.snapshots.columns import packed_columns
from tomlplay.persistence.snapshots.data import shrunk
from tomlplay.persistence.snapshots.format import PackedField, SavedWaiting
from tomlplay.persistence.snapshots.heaps import HeapReader, Outlines, is_on_heap, matching_waits, write_heap
from tomlplay.persistence.snapshots.rows import Unpacker, checked_column, whole
from tomlplay.schema import types
from tomlplay.schema.types import EntityType, Family

_HEAP = "(heap)"


def pack_waiting(world: World) -> dict[str, tuple[SavedWaiting, Outlines]]:
    packed = {}
    for name, matches in sorted(world.internal.waiting.items()):
        waits = cast(Waits, waits_in(world, name))
        if len(rows := waits.living_rows(world, matches)):
            outlines, numbers = {"": waits.steps.outline}, matches.column(WAIT, np.intp)[rows].astype(np.int64)
            saved: SavedWaiting = {
                "count": len(rows),
                "waits": shrunk(numbers),
                "ticks": shrunk(matches.due[rows] - world.ticks),
                "entities": [shrunk(entity_column(matches, number)[rows]) for number in range(len(waits.entities))],
                "variables": {
                    str(wait): dict(_packed_variables(world, waits, wait, rows[chosen], outlines))
                    for wait, chosen in grouped(numbers)
                },
            }
            packed[name] = saved, outlines
    return packed


def _packed_variables(
    world: World, waits: Waits, wait: int, rows: Rows, outlines: Outlines
) -> Iterator[tuple[str, PackedField]]:
    matches, point, objects = world.internal.waiting[waits.name], waits.steps.waits[wait], {}
    for name, variable in point.variables.items():
        columns = [column[rows] for column in columns_of(matches, name, variable.type)]
        if is_on_heap(variable.type):
            objects[name] = columns[0]
        else:
            yield name, packed_columns(variable.type, columns)
    if objects:
        each_match = (dict(zip(objects, held, strict=True)) for held in zip(*objects.values(), strict=True))
        texts = [write_heap(world.game, point, values, outlines) for values in each_match]
        yield _HEAP, packed_columns(types.TEXT, [np.array(texts, object)])


def restore_waiting(world: World, name: str, saved: SavedWaiting, outlines: Outlines, unpacker: Unpacker) -> None:
    """After the scene's entities. A match ends if its wait is gone, or if the code after it needs what it lacks."""
    count, waits = whole(saved["count"], 1), waits_in(world, name)
    world.game.limits.check("waiting", count, "waiting matches")

    def column(values: object) -> Ints:
        return np.broadcast_to(checked_column(values, np.int64, count), count)

    is_kept = np.zeros(count, bool)
    if waits and len(waits.entities) == len(saved["entities"]):
        matches = world.internal.waiting[name] = WaitingMatches()
        rows, now = matches.new_rows(count), matching_waits(outlines[""], waits.steps.outline)
        reader = HeapReader(world, outlines, unpacker.pace)
        for wait, chosen in grouped(np.minimum(column(saved["waits"]), len(outlines[""]))):
            if wait in now:
                matches.column(WAIT, np.intp)[rows[chosen]] = now[wait]
                is_kept[chosen] = _restore_variables(
                    world, waits, now[wait], rows[chosen], saved["variables"][str(wait)], unpacker, reader
                )
        for number, (binding, ids) in enumerate(zip(waits.entities, map(column, saved["entities"]), strict=True)):
            entity_column(matches, number)[rows] = ids
            is_kept &= _are_of(world, ids, binding.family)
        is_kept &= waits.admission.are_first(matches, rows)
        ticks = np.ceil(np.clip(column(saved["ticks"]), 1, 1 << 53) * unpacker.pace).astype(np.int64)
        matches.sleep(rows, world.ticks + ticks)
        matches.end(rows[~is_kept])
    if not is_kept.all():
        unpacker.differ(f"a waiting match of '{name}' has been ended: its wait, or a local that it needs, has changed")


def _restore_variables(
    world: World,
    waits: Waits,
    wait: int,
    rows: Rows,
    saved: dict[str, PackedField],
    unpacker: Unpacker,
    reader: HeapReader,
) -> Mask:
    """Gives which of the matches have all that they need."""
    matches, point, is_whole = world.internal.waiting[waits.name], waits.steps.waits[wait], np.ones(len(rows), bool)
    objects: dict[str, Variable] = {}
    for name, variable in point.variables.items():
        if is_on_heap(variable.type):
            objects[name] = variable
        elif (parts := unpacker.unpack(saved.get(name), variable.type, len(rows))) is None:
            return np.zeros(len(rows), bool)
        else:
            for column, part in zip(columns_of(matches, name, variable.type), parts, strict=True):
                column[rows] = part
            if isinstance(variable.type, EntityType):
                is_whole &= _are_of(world, column[rows], variable.type.family)
    texts = unpacker.unpack_texts(saved.get(_HEAP), len(rows)) if objects else []
    if texts is None:
        return np.zeros(len(rows), bool)
    for number, text in enumerate(texts):
        values = reader.read(point, text)
        is_whole[number] &= values is not None
        for name, value in (values or {}).items():
            columns_of(matches, name, objects[name].type)[0][rows.item(number)] = value
    return is_whole


def _are_of(world: World, ids: Array, family: Family | None) -> Mask:
    """Those that are gone count as well."""
    storage = world.internal.storage
    is_of = (rows := storage.find(ids)) < 0
    is_of[~is_of] = family.mask[storage.prefabs[rows[~is_of]]] if family else True
    return is_of
