"""A running game as `run --json` prints it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from tomlplay.core import kinds, symbols
from tomlplay.core.components import Position, Velocity
from tomlplay.core.declarations import Field, fields_of
from tomlplay.core.kinds import Kind
from tomlplay.core.plan import GamePlan, Var
from tomlplay.core.tables import Table
from tomlplay.core.world import World
from tomlplay.language.numbers import number_text
from tomlplay.runtime.fields import written_fields
from tomlplay.runtime.snapshots.taking import digest, take

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

_EXACT_INTEGERS = 2.0**53


def hash_of(game: Game) -> str:
    """A digest of the whole state, the same on every machine."""
    return digest(take(game))


def state_of(game: Game) -> dict[str, Any]:
    """Entities among the values are ids, or None; timers are in seconds."""
    run = game.run
    entities = [entity for world in run.scenes for table in world.rows.tables for entity in _entities(world, table)]
    entities.sort(key=itemgetter("id"))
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
        "entities": entities,
    }


def vars_of(game: Game) -> dict[str, Any]:
    """The game's vars, and the vars and timers of the open scenes. Where two scenes share a name, the top one's."""
    found = _vars(game.plan, game.plan.vars, game.run.vars)
    for world in game.run.scenes:
        found |= _vars(game.plan, world.scene.vars, world.vars)
    return found


def entity_fields(world: World, slot: int) -> dict[str, Any]:
    """Everything that an expression can read of one entity, by its name there, such as `collider.size`."""
    layout, span = world.rows.layouts[world.columns["layout"][slot]], slice(slot, slot + 1)
    fields = {".".join(path): field for path, field in written_fields(world.game, layout.components, ()).items()}
    fields |= {field.name: field for field in sorted(layout.vars, key=lambda field: field.name)}
    return {name: _column(world, field, span)[0] for name, field in fields.items()}


def prefab_of(world: World, slot: int) -> str:
    return symbols.NAMES[int(world.columns["prefab"][slot])]


def shown_value(plan: GamePlan, kind: Kind, stored: Any) -> Any:
    """One stored value as JSON shows it."""
    parts = stored if kind.paired else (stored,)
    return _shown(plan, kind, [np.array([part], kind.dtype) for part in parts])[0]


def readable(value: Any) -> str:
    """A value that JSON would hold, as a person reads it."""
    if isinstance(value, list):
        return f"[{', '.join(map(readable, value))}]"
    return number_text(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _vars(plan: GamePlan, declared: Mapping[str, Var], values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: shown_value(plan, var.kind, values[name]) for name, var in declared.items() if name in values}


def _entities(world: World, table: Table) -> list[dict[str, Any]]:
    layout, span = table.layout, table.span
    if layout.buried or not table.count:
        return []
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


def _column(world: World, field: Field, span: slice) -> list[Any]:
    return _shown(world.game, field.kind, [world.columns[name][span] for name in field.columns])


def _shown(plan: GamePlan, kind: Kind, columns: list[Any]) -> list[Any]:
    if isinstance(kind, kinds.EntityKind):
        return [entity if entity > 0 else None for entity in columns[0].tolist()]
    if isinstance(kind, kinds.Fixed):
        return [kind.value_of(code) for code in columns[0].tolist()]
    values = np.stack(columns, axis=1) if kind.paired else kind.decode(columns[0], plan)
    if values.dtype == np.float64 and (whole := (values == np.floor(values)) & (abs(values) < _EXACT_INTEGERS)).any():
        numbers, values = values, values.astype(object)
        values[whole] = numbers[whole].astype(np.int64)
    return values.tolist()  # type: ignore[no-any-return]
