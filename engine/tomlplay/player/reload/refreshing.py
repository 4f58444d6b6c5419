"""Brings the values in a running game up to date with its files.

A value whose definition was edited is worked out again, unless the stash has what it was under that very definition.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.arrays import Ints, Mask
from tomlplay.ecs.layout import GIVEN
from tomlplay.ecs.plan import Var
from tomlplay.ecs.tables import Rows, distinct_codes
from tomlplay.ecs.world import World
from tomlplay.language.backends.spawning import given_keys
from tomlplay.loading.checking.checker import empty_world
from tomlplay.persistence.snapshots.format import (
    PackedField,
    SavedTable,
    SavedVar,
)
from tomlplay.persistence.snapshots.rows import Unpacker, fill_fields, picked
from tomlplay.persistence.snapshots.slicing import by_prefab, ids_in, rows_of
from tomlplay.persistence.snapshots.taking import IDENTITY
from tomlplay.player.reload.definitions import Definitions, ValueDefinition
from tomlplay.player.reload.stash import SceneStash, StashedField, StashedVar
from tomlplay.runtime.game import Game
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.declarations import Field, Home
from tomlplay.schema.types import Part, Stored

CarriedTables = Iterable[tuple[SavedTable, Definitions]]
_Key = TypeVar("_Key")
_Stashed = TypeVar("_Stashed", StashedVar, StashedField)
_Unpacked = TypeVar("_Unpacked")


class Refresh:
    """Of one scene, or of the game's own vars."""

    def __init__(self, game: Game, world: World | None, files: Definitions, stash: SceneStash) -> None:
        self._game, self._files, self._stash = game, files, stash
        self._world = world or empty_world(game.run)
        self._scene = world.scene.name if world else ""
        self._declared: Mapping[str, Var] = (world.scene if world else game.plan).vars
        self._values = (world or game.run).vars
        self._key = game.plan.app.stored_key

    def follow_edits(self, saved_vars: Mapping[str, SavedVar], before: Definitions, tables: CarriedTables = ()) -> None:
        """`saved_vars` and `tables` are the state that was carried over, with the files under which it arose."""
        rate, stale = before.plan.tick_rate, set()
        for name, saved in saved_vars.items():
            then, var = before.of_var(self._scene, name), self._declared.get(name)
            if then == self._files.of_var(self._scene, name) and var and self._unpack_var(saved, rate, var) is not None:
                continue
            stale.add(name)
            self._stash.vars.setdefault(name, []).append(StashedVar(then, saved, rate))
        for name, var in self._declared.items():
            if name in stale or name not in saved_vars:
                self._values[name] = var.start(self._world)
            self._revive_var(var)
        edited: dict[str, dict[str, list[Ints]]] = {}
        for table, files in tables:
            for prefab, key, ids in self._stash_fields(table, files):
                edited.setdefault(prefab, {}).setdefault(key, []).append(ids)
        self._refresh_fields(lambda prefab, field: edited.get(prefab, {}).get(self._key(field), []))

    def follow_var(self, changed: ValueDefinition) -> None:
        """Work out again what reads a var that was set by hand. `changed` is the var's own definition."""
        path = next(iter(changed))
        for name, var in self._declared.items():
            if path in (definition := self._files.of_var(self._scene, name)) and definition != changed:
                self._values[name] = var.start(self._world)

        def readers(prefab: str, field: Field) -> list[Ints]:
            reads = path in self._files.of_field(self._scene, prefab, self._key(field))
            return [self._world.internal.storage.ids[self._members(prefab)]] if reads else []

        self._refresh_fields(readers)

    def _unpacker(self, tick_rate: float) -> Unpacker:
        return Unpacker(self._game.plan, tick_rate, self._game.run.next_id)

    def _unpack_var(self, saved: SavedVar, tick_rate: float, var: Var) -> Stored | None:
        return self._unpacker(tick_rate).unpack_var(saved, var)

    def _revive_var(self, var: Var) -> None:
        definition = self._files.of_var(self._scene, var.name)
        for _, stored in _take(
            self._stash.vars, var.name, definition, lambda it: self._unpack_var(it.saved, it.tick_rate, var)
        ):
            if self._scene or var.name not in self._world.store:  # the store has the latest of a stored var
                self._values[var.name] = stored

    def _stash_fields(self, table: SavedTable, before: Definitions) -> Iterator[tuple[str, str, Ints]]:
        """Stash the values that were dropped or are to be set anew. Gives the prefab, key and ids of the stale."""
        world, rate = self._world, before.plan.tick_rate
        unpacker, identity = self._unpacker(rate), {field.key for field in IDENTITY}
        for prefab, rows in by_prefab(table):
            if prefab not in world.game.prefabs:
                continue
            ids = ids_in(table)[rows]
            holders = world.internal.storage.find(ids)
            fields = {
                self._key(field): field for it in world.internal.storage.layouts_among(holders) for field in it.fields
            }
            is_edited = before.of_prefab(self._scene, prefab) != self._files.of_prefab(self._scene, prefab)
            for key in sorted((table["fields"].keys() | fields.keys()) - identity):
                packed = table["fields"].get(key)
                kept = packed and key in fields and _suits(packed, fields[key], unpacker)
                if kept and not is_edited:
                    continue
                then = before.of_field(self._scene, prefab, key)
                if kept and then == self._files.of_field(self._scene, prefab, key):
                    continue
                given = _were_given(world, holders, key)
                yield prefab, key, ids[~given] if kept else ids
                for definition, chosen in ((then, ~given), (None, given & (not kept))):
                    if packed and chosen.any():
                        stashed = StashedField(definition, rows_of(packed, rows[chosen]), rate, ids[chosen])
                        self._stash.fields.setdefault((prefab, key), []).append(stashed)

    def _members(self, prefab: str) -> Rows:
        return self._world.internal.storage.members(self._game.plan.family_of(frozenset([prefab]), prefab))

    def _refresh_fields(self, stale: Callable[[str, Field], list[Ints]]) -> None:
        """`stale` gives arrays of the ids whose field is to be worked out again."""
        world = self._world
        living = [
            symbols.NAMES[code] for code, count in world.internal.storage.population.items() if count and self._scene
        ]
        for prefab in sorted(filter(None, living)):
            fields = {
                field: None for it in world.internal.storage.layouts_among(self._members(prefab)) for field in it.fields
            }
            for field in self._in_order(prefab, fields):
                if parts := stale(prefab, field):
                    holders = self._holders(np.concatenate(parts), field)[0]
                    ids = world.internal.storage.ids[holders[~_were_given(world, holders, self._key(field))]]
                    fill_fields(self._game.loaded, world, prefab, ids, [field])
                self._revive_field(prefab, field)

    def _in_order(self, prefab: str, fields: Iterable[Field]) -> list[Field]:
        """Those that read others come after them, and hidden ones last, since assigning a field can reset them."""
        template = self._game.loaded.level(self._scene).template(prefab, frozenset()).template
        late = {each.field: number for number, each in enumerate(template.late)}
        return sorted(fields, key=lambda field: (field.hidden, late.get(field, -1)))

    def _holders(self, ids: Ints, field: Field) -> tuple[Rows, Mask]:
        """The rows of those that are alive and have the field, and a mask of them among the ids."""
        holders = self._world.internal.storage.find(ids)
        found = (holders >= 0) & self._world.internal.storage.has(field, np.maximum(holders, 0))
        return holders[found], found

    def _revive_field(self, prefab: str, field: Field) -> None:
        def unpack(values: StashedField) -> list[Part] | None:
            return self._unpacker(values.tick_rate).unpack_field(values.packed, field, len(values.ids))

        key = self._key(field)
        definition = self._files.of_field(self._scene, prefab, key)
        for stashed, columns in _take(self._stash.fields, (prefab, key), definition, unpack):
            holders, found = self._holders(stashed.ids, field)
            self._world.internal.storage.write(field, holders, picked(columns, found))


def _take(
    stash: dict[_Key, list[_Stashed]],
    key: _Key,
    definition: ValueDefinition,
    unpack: Callable[[_Stashed], _Unpacked | None],
) -> Iterator[tuple[_Stashed, _Unpacked]]:
    """Take from a stash the values that hold under a definition and suit the game. The oldest comes last."""
    for stashed in stash.pop(key, [])[::-1]:
        if stashed.definition in (None, definition) and (unpacked := unpack(stashed)) is not None:
            yield stashed, unpacked
        else:
            stash.setdefault(key, []).insert(0, stashed)


def _suits(packed: PackedField, field: Field, unpacker: Unpacker) -> bool:
    """Whether a field was carried over. One is not if it names something, such as a scene, that has gone."""
    if packed["kind"] != field.type.name or ("objects" in packed and field.home is not Home.OBJECT):
        return False
    if isinstance(field.type, CollectionType):
        return unpacker.unpack_field(packed | {"values": [0]}, field, 1) is not None
    is_name = isinstance(field.type, types.Symbol) and not isinstance(field.type, types.Fixed)
    return not is_name or unpacker.unpack_field(packed | {"values": [0]}, field, 1) is not None


def _were_given(world: World, holders: Rows, key: str) -> Mask:
    codes = world.internal.storage.read(GIVEN, holders)
    return np.isin(codes, [code for code in distinct_codes(codes) if key in given_keys(code)])
