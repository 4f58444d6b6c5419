"""A running game as `run --json` prints it."""

from __future__ import annotations

import json
import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NotRequired, TypeAlias, TypedDict, cast

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.arrays import Array
from tomlplay.ecs.components import Position, Velocity
from tomlplay.ecs.layout import Layout
from tomlplay.ecs.plan import GamePlan, Var
from tomlplay.ecs.tables import Rows, Selection, as_rows, grouped, row_count
from tomlplay.ecs.world import World
from tomlplay.language.library.numbers import number_text
from tomlplay.persistence.snapshots.hashing import digest
from tomlplay.persistence.snapshots.taking import take
from tomlplay.runtime.fields import written_fields
from tomlplay.runtime.game import Game
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, Item, ListType, RecordType, TableType
from tomlplay.schema.containers import attributes_of
from tomlplay.schema.declarations import Field, Home, fields_of, visible_fields
from tomlplay.schema.types import ValueType

NO_PREFAB = "(no prefab)"
"""What people are shown for an entity that a plugin made through esper."""

_EXACT_INTEGERS = 2.0**53
_DEEPEST = 8  # levels of a plugin's lists and dicts
_BATCH = 2048  # entities
_LEAST_JSON = 80  # bytes for an entity with no vars


Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"


class _ShownEntity(TypedDict):
    id: int
    prefab: str | None
    position: Json
    velocity: Json
    vars: dict[str, Json]
    components: NotRequired[dict[str, dict[str, Json]]]
    """Those that are Python objects."""


def hash_of(game: Game) -> str:
    """A digest of the whole state, the same on every machine."""
    return digest(take(game, copies=2))


def state_of(game: Game) -> dict[str, Any]:
    """Entities among the values are ids, or None; timers are in seconds."""
    return _overview(game) | {"entities": [entity for batch in _entity_batches(game) for entity in batch]}


def state_as_json(game: Game) -> Iterator[str]:
    """`state_of` as JSON, in pieces, so that a large game's is never all in memory. A fault comes before any piece."""
    size = sum(_json_bytes(*part) for part in _living(game))
    game.plan.limits.check("total_text", size, "bytes of JSON")
    encode = json.JSONEncoder(check_circular=False).encode
    yield encode(_overview(game) | {"entities": []}).removesuffix("]}")
    for number, batch in enumerate(_entity_batches(game)):
        yield ", " * bool(number) + encode(batch)[1:-1]
    yield "]}"


def _overview(game: Game) -> dict[str, object]:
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


def vars_of(game: Game) -> dict[str, Json]:
    """The game's vars, and the vars and timers of the open scenes. Where two scenes share a name, the top one's."""
    found = _vars(game.plan, game.plan.vars, game.run.vars)
    for world in game.run.scenes:
        found |= _vars(game.plan, world.scene.vars, world.vars)
    return found


def entity_fields(world: World, row: int) -> dict[str, Json]:
    """Everything that an expression can read of one entity, by its name there, such as `collider.size`."""
    layout = world.internal.storage.layout_of(row)
    fields = {".".join(path): field for path, field in written_fields(world.game, layout.components, ()).items()}
    fields |= {field.name: field for field in sorted(layout.vars, key=lambda field: field.name)}
    return {name: shown_field(world, row, field) for name, field in fields.items()}


def shown_field(world: World, row: int, field: Field) -> Json:
    """One entity's field as JSON shows it."""
    return _column(world, field, slice(row, row + 1))[0]


def prefab_of(world: World, row: int) -> str:
    return symbols.NAMES[world.internal.storage.prefabs.item(row)] or NO_PREFAB


def shown_value(plan: GamePlan, value_type: ValueType, stored: Any) -> Json:
    """One stored value as JSON shows it."""
    if isinstance(value_type, CollectionType):
        return shown_item(plan, value_type, stored)
    parts = stored if value_type.paired else (stored,)
    return _shown(plan, value_type, [np.array([part], value_type.dtype) for part in parts])[0]


def readable(value: object) -> str:
    """A value that JSON would hold, as a person reads it."""
    if isinstance(value, list):
        return f"[{', '.join(map(readable, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{readable(key)}: {readable(item)}' for key, item in value.items())}}}"
    return number_text(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _vars(plan: GamePlan, declared: Mapping[str, Var], values: Mapping[str, object]) -> dict[str, Json]:
    return {name: shown_value(plan, var.type, values[name]) for name, var in declared.items() if name in values}


def _living(game: Game) -> list[tuple[World, Layout, Selection]]:
    parts = ((world, *part) for world in game.run.scenes for part in world.internal.storage.by_layout())
    return [(world, layout, rows) for world, layout, rows in parts if not layout.destroyed]


def _json_bytes(world: World, layout: Layout, rows: Selection) -> int:
    """At least this many: a number counts as one digit."""
    texts = sum(sum(map(len, world.internal.storage.read(var, rows))) for var in layout.vars if var.type is types.TEXT)
    return texts + row_count(rows) * (_LEAST_JSON + sum(len(f'"{var.name}": 0, ') for var in layout.vars))


def _entity_batches(game: Game) -> Iterator[list[_ShownEntity]]:
    """The entities of all open scenes, oldest first."""
    if not (parts := _living(game)):
        return
    order = np.concatenate([world.internal.storage.ids[rows] for world, _, rows in parts]).argsort()
    all_rows = np.concatenate([as_rows(rows) for _, _, rows in parts])[order]
    owners = np.repeat(np.arange(len(parts)), [row_count(rows) for _, _, rows in parts])[order]
    for start in range(0, len(order), _BATCH):
        some, found = all_rows[start : start + _BATCH], []
        for owner, chosen in grouped(owners[start : start + _BATCH]):
            world, layout, _ = parts[owner]
            found += _entities(world, layout, some[chosen])
        yield sorted(found, key=itemgetter("id"))


def _entities(world: World, layout: Layout, rows: Rows) -> list[_ShownEntity]:
    ids, codes = world.internal.storage.ids[rows].tolist(), world.internal.storage.prefabs[rows].tolist()
    positions = _column(world, fields_of(Position)["value"], rows)
    entities: list[_ShownEntity] = [
        {"id": entity, "prefab": symbols.NAMES[code] or None, "position": position, "velocity": [0, 0], "vars": {}}
        for entity, code, position in zip(ids, codes, positions, strict=True)
    ]
    if Velocity in layout.components:
        for entity, value in zip(entities, _column(world, fields_of(Velocity)["value"], rows), strict=True):
            entity["velocity"] = value
    for field in sorted(layout.vars, key=lambda field: field.name):
        for entity, value in zip(entities, _column(world, field, rows), strict=True):
            entity["vars"][field.name] = value
    for name, component in world.game.app.components.items() if layout.object_components else ():
        if component in layout.object_components:
            columns = {key: _column(world, field, rows) for key, field in visible_fields(component).items()}
            for number, entity in enumerate(entities):
                entity.setdefault("components", {})[name] = {key: column[number] for key, column in columns.items()}
    return entities


def _column(world: World, field: Field, rows: Selection) -> list[Json]:
    if field.home is Home.OBJECT:
        return list(map(_shown_object, world.internal.storage.peek_objects(field, rows)))
    return _shown(world.game, field.type, [world.internal.storage.read(field, rows, axis) for axis in field.type.axes])


def _shown_object(value: object, depth: int = 0) -> Json:
    """What a plugin has put in an object, as near as JSON can show it."""
    match value.tolist() if isinstance(value, np.ndarray | np.generic) else value:
        case float(number):
            return types.as_number(number, whole=abs(number) < _EXACT_INTEGERS) if math.isfinite(number) else None
        case None | int() | str() as plain:
            return plain
        case _ if depth == _DEEPEST:
            return None
        case dict(table):
            return {str(key): _shown_object(item, depth + 1) for key, item in table.items()}
        case list(items) | tuple(items):
            return [_shown_object(item, depth + 1) for item in items]
        case set() | frozenset() as members:
            return _shown_object(sorted(members, key=repr), depth)
        case deque() as queue:
            return _shown_object(list(queue), depth)
    return _shown_object(attributes_of(value), depth)


def shown_item(plan: GamePlan, value_type: ValueType, item: Item) -> Json:
    """Of a collection. A key that is no text is written as a template would show it."""
    match value_type:
        case ListType(item=types.NUMBER):
            return [int(each) if each % 1 == 0 and abs(each) < _EXACT_INTEGERS else each for each in item]
        case ListType():
            return [shown_item(plan, value_type.item, each) for each in item]
        case TableType():
            keys = (key if isinstance(key, str) else readable(_shown_object(key)) for key in item)
            return dict(zip(keys, (shown_item(plan, value_type.item, each) for each in item.values()), strict=True))
        case RecordType():
            parts = {str(key): shown_item(plan, part, item[key]) for key, part in value_type.fields}
            return parts if isinstance(item, dict) else list(parts.values())
        case types.EntityType():
            return item or None
    return cast(Json, value_type.decode(item, plan)) if value_type is types.COLOR else _shown_object(item)


def _shown(plan: GamePlan, value_type: ValueType, columns: list[Array]) -> list[Json]:
    if isinstance(value_type, CollectionType):
        return [shown_item(plan, value_type, each) for each in columns[0]]
    if isinstance(value_type, types.EntityType):
        return [entity if entity > 0 else None for entity in columns[0].tolist()]
    if isinstance(value_type, types.Fixed):
        return [value_type.value_of(code) for code in columns[0].tolist()]
    values = np.stack(columns, axis=1) if value_type.paired else cast(Array, value_type.decode(columns[0], plan))
    if values.dtype == np.float64 and (whole := (values == np.floor(values)) & (abs(values) < _EXACT_INTEGERS)).any():
        numbers, values = values, values.astype(object)
        values[whole] = numbers[whole].astype(np.int64)
    return values.tolist()  # type: ignore[no-any-return]
