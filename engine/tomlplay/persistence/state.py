"""A running game as `run --json` prints it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from tomlplay.base import symbols
from tomlplay.ecs.components import Position, Velocity
from tomlplay.ecs.plan import GamePlan, Var
from tomlplay.ecs.tables import Rows, Table, as_rows
from tomlplay.ecs.world import World
from tomlplay.language.numbers import number_text
from tomlplay.persistence.snapshots.taking import digest, take
from tomlplay.runtime.fields import written_fields
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, fields_of
from tomlplay.schema.types import ValueType

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

_EXACT_INTEGERS = 2.0**53
_BATCH = 2048  # entities
_LEAST_JSON = 80  # bytes for an entity with no vars


def hash_of(game: Game) -> str:
    """A digest of the whole state, the same on every machine."""
    return digest(take(game, copies=2))


def state_of(game: Game) -> dict[str, Any]:
    """Entities among the values are ids, or None; timers are in seconds."""
    return _overview(game) | {"entities": [entity for batch in _entity_batches(game) for entity in batch]}


def state_as_json(game: Game) -> Iterator[str]:
    """`state_of` as JSON, in pieces, so that a large game's is never all in memory. A fault comes before any piece."""
    size = sum(_json_bytes(world, table) for world in game.run.scenes for table in _living_tables(world))
    game.plan.limits.check("total_text", size, "bytes of JSON")
    encode = json.JSONEncoder(check_circular=False).encode
    yield encode(_overview(game) | {"entities": []}).removesuffix("]}")
    for number, batch in enumerate(_entity_batches(game)):
        yield ", " * bool(number) + encode(batch)[1:-1]
    yield "]}"


def _overview(game: Game) -> dict[str, Any]:
    run = game.run
    reports = {
        key: [item for world in run.scenes for item in reporter(world)]
        for key, reporter in game.plan.app.reporters.items()
    }
    return {
        "tick": run.tick,
        "seed": run.seed,
        "finished": run.finished,
        "scenes": [world.scene.name for world in run.scenes],
        "vars": vars_of(game),
        "links": [],
        **reports,
        "hash": hash_of(game),
        "text": game.paint().text_lines,
    }


def vars_of(game: Game) -> dict[str, Any]:
    """The game's vars, and the vars and timers of the open scenes. Where two scenes share a name, the top one's."""
    found = _vars(game.plan, game.plan.vars, game.run.vars)
    for world in game.run.scenes:
        found |= _vars(game.plan, world.scene.vars, world.vars)
    return found


def entity_fields(world: World, slot: int) -> dict[str, Any]:
    """Everything that an expression can read of one entity, by its name there, such as `collider.size`."""
    layout, span = world.storage.layouts[world.columns["layout"][slot]], slice(slot, slot + 1)
    fields = {".".join(path): field for path, field in written_fields(world.game, layout.components, ()).items()}
    fields |= {field.name: field for field in sorted(layout.vars, key=lambda field: field.name)}
    return {name: _column(world, field, span)[0] for name, field in fields.items()}


def prefab_of(world: World, slot: int) -> str:
    return symbols.NAMES[int(world.columns["prefab"][slot])]


def shown_value(plan: GamePlan, value_type: ValueType, stored: Any) -> Any:
    """One stored value as JSON shows it."""
    parts = stored if value_type.paired else (stored,)
    return _shown(plan, value_type, [np.array([part], value_type.dtype) for part in parts])[0]


def readable(value: Any) -> str:
    """A value that JSON would hold, as a person reads it."""
    if isinstance(value, list):
        return f"[{', '.join(map(readable, value))}]"
    return number_text(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _vars(plan: GamePlan, declared: Mapping[str, Var], values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: shown_value(plan, var.type, values[name]) for name, var in declared.items() if name in values}


def _living_tables(world: World) -> list[Table]:
    return [table for table in world.storage.tables if table.count and not table.layout.destroyed]


def _json_bytes(world: World, table: Table) -> int:
    """At least this many: a number counts as one digit."""
    fields = table.layout.vars
    texts = sum(sum(map(len, world.columns[field.key][table.span])) for field in fields if field.type is types.TEXT)
    return texts + table.count * (_LEAST_JSON + sum(len(f'"{field.name}": 0, ') for field in fields))


def _entity_batches(game: Game) -> Iterator[list[dict[str, Any]]]:
    """The entities of all open scenes, oldest first."""
    tables = [(world, table) for world in game.run.scenes for table in _living_tables(world)]
    if not tables:
        return
    order = np.concatenate([world.columns["id"][table.span] for world, table in tables]).argsort()
    slots = np.concatenate([as_rows(table.span) for _, table in tables])[order]
    owners = np.repeat(np.arange(len(tables)), [table.count for _, table in tables])[order]
    for start in range(0, len(order), _BATCH):
        some, of = slots[start : start + _BATCH], owners[start : start + _BATCH]
        found = []
        for owner in set(of.tolist()):
            world, table = tables[owner]
            found += _entities(world, table, some[of == owner])
        yield sorted(found, key=itemgetter("id"))


def _entities(world: World, table: Table, span: Rows) -> list[dict[str, Any]]:
    layout = table.layout
    ids, prefabs = world.columns["id"][span].tolist(), world.columns["prefab"][span].tolist()
    positions = _column(world, fields_of(Position)["value"], span)
    entities: list[dict[str, Any]] = [
        {"id": entity, "prefab": symbols.NAMES[prefab], "position": position, "velocity": [0, 0], "vars": {}}
        for entity, prefab, position in zip(ids, prefabs, positions, strict=True)
    ]
    if Velocity in layout.components:
        for entity, value in zip(entities, _column(world, fields_of(Velocity)["value"], span), strict=True):
            entity["velocity"] = value
    for field in sorted(layout.vars, key=lambda field: field.name):
        for entity, value in zip(entities, _column(world, field, span), strict=True):
            entity["vars"][field.name] = value
    return entities


def _column(world: World, field: Field, span: slice | Rows) -> list[Any]:
    return _shown(world.game, field.type, [world.columns[name][span] for name in field.columns])


def _shown(plan: GamePlan, value_type: ValueType, columns: list[Any]) -> list[Any]:
    if isinstance(value_type, types.EntityType):
        return [entity if entity > 0 else None for entity in columns[0].tolist()]
    if isinstance(value_type, types.Fixed):
        return [value_type.value_of(code) for code in columns[0].tolist()]
    values = np.stack(columns, axis=1) if value_type.paired else value_type.decode(columns[0], plan)
    if values.dtype == np.float64 and (whole := (values == np.floor(values)) & (abs(values) < _EXACT_INTEGERS)).any():
        numbers, values = values, values.astype(object)
        values[whole] = numbers[whole].astype(np.int64)
    return values.tolist()  # type: ignore[no-any-return]
