"""Checks a scene's `spawn`, and lets systems spawn in it."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import cast

from tomlplay.base.faults import Fault, Report, suggest
from tomlplay.ecs.plan import GamePlan, known
from tomlplay.ecs.views import storable
from tomlplay.ecs.world import World
from tomlplay.language.checking.spawning import spawn_field, spawn_template
from tomlplay.language.evaluation import SceneSpawn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Bundle, TemplateUnit
from tomlplay.language.library.values import finite
from tomlplay.language.spawning import spawn_key
from tomlplay.language.syntax.source import Span
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.definitions import declared_names
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.prefabs import Prefabs
from tomlplay.loading.checking.reader import TABLE_NODES, code_of, default_node, entries, read_field, read_value
from tomlplay.loading.checking.sharing import Outcome
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import merge, without
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, bare_field, fields_of, keys_of
from tomlplay.schema.types import Stored


def check_spawn(level: Level, prefabs: Prefabs, name: str, node: Node, report: Report) -> Outcome[SceneSpawn]:
    faults_before = report.count
    game, scope = level.game, level.scope(f"spawn.{name}", report)
    game.count_node(TABLE_NODES)
    prefab, place, count_node, overrides = name, node.key_place, None, None
    if isinstance(node.value, dict):
        allowed = [*shapes.SPAWN_KEYS, *game.app.components]
        table = entries(node, f"the spawn '{name}'", report, allowed, flags=[*game.app.components, "vars", "timers"])
        count_node = table.get("count")
        overrides = without(node, "prefab", "count", *(node.value.keys() - table.keys()))
        if "prefab" in table:
            prefab, place = code_of(table["prefab"], "prefab").text, table["prefab"].place
    else:
        count_node = node
    if prefab not in game.prefabs:
        raise Fault(f"there is no prefab called {prefab!r:.80}", place, suggest(prefab, game.prefabs))
    count = read_value(scope, count_node, types.NUMBER, "a count") if count_node else None
    if overrides and overrides.value:
        merged = merge(prefabs.nodes[prefab], overrides, inheriting=True)
        whole = entries(merged, "a spawn", report, flags=prefabs.switched_off(prefab, merged))
        list(declared_names(whole, report, has_actions=False))  # for its faults, which a template passes over
        template, unit = prefabs.template(level, prefab, node=merged)
        keys = [spawn_key(name), *map(game.app.stored_key, _overridden(game, template, overrides))]
        values = TemplateUnit(replace(template, overridden=frozenset(keys)), unit)
    else:
        values = level.template(prefab, frozenset())
    scope.keep(spawn := spawn_template(scope, Span.at(node.key_place), values, count))
    return (SceneSpawn(game, spawn),), Bundle((scope.unit,)) if report.count == faults_before else None


def _overridden(game: GamePlan, template: ir.Template, overrides: Node) -> list[Field]:
    """The fields to which an entry of a scene's `spawn` gives values."""
    written = overrides.plain()
    own = {name for table in ("vars", "timers") if isinstance(written.get(table), dict) for name in written[table]}
    fields = [each for each in template.layout.vars if each.name in own]
    for name, value in written.items():
        if component := game.app.components.get(name):
            names = ["value"] if bare_field(component) else value if isinstance(value, dict) else ()
            fields += [each for each in keys_of(component).values() if each.name in names]
    return fields + [
        each.naming.field for each in fields if each.naming and each.naming.field in template.layout.fields
    ]


def _stored(field: Field, value: object, world: World) -> Stored:
    stored = storable(field.type, value, world)
    stored = finite(stored) if field.type.plain in (types.NUMBER, types.VECTOR) else stored
    return field.type.encode(stored, world.game) if field.type is types.TIMER else stored


def _component_values(component: type, given: Mapping[str, object], world: World) -> dict[Field, Stored]:
    fields = fields_of(component)
    what = f"field of {component.__name__}"
    return {fields[known(name, fields, what)]: _stored(fields[name], value, world) for name, value in given.items()}


def spawn_for_system(
    level: Level, world: World, prefab: str, count: int, values: Mapping[str, object], singly: bool
) -> slice:
    """What stands behind `World.spawn` and `World.spawn_singly`."""
    given: dict[Field, Stored] = {}
    added = set()
    for name, value in values.items():
        found = spawn_field(level, prefab, name, world.place or level.game.prefabs[prefab].place)
        if isinstance(found, Field):
            given[found] = _stored(found, value, world)
        else:
            added.add(found)
            given |= _component_values(
                found, {"value": value} if bare_field(found) else cast(dict[str, object], value), world
            )
    if count < 1:
        return slice(0, 0)
    spawner = level.spawner(prefab, frozenset(added))
    return spawner.spawn(world, count, given, singly=singly) if not singly or spawner.is_self_contained else slice(0, 0)


def system_defaults(level: Level) -> Callable[[World, type, Mapping[str, object]], dict[Field, Stored]]:
    """What stands behind `World.add_component`."""
    defaults: dict[Field, Stored] = {}

    def with_defaults(world: World, component: type, values: Mapping[str, object]) -> dict[Field, Stored]:
        given, found = _component_values(component, values, world), {}
        for field in fields_of(component).values():
            if field not in given and field not in defaults:
                node = default_node(field, component.__name__, world.scene.place)
                defaults[field] = (
                    read_field(level.scope("defaults"), node, field, field.type, field.name).value if node else 0
                )
            found[field] = copy.deepcopy(given[field]) if field in given else defaults[field]
        return found

    return with_defaults
