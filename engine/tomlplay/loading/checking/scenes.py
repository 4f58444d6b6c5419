"""Compiles a scene's spawns and rules."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from tomlplay.base import randomness
from tomlplay.base.faults import Fault, Report, Reported, suggest
from tomlplay.ecs.plan import known
from tomlplay.ecs.views import storable
from tomlplay.ecs.world import World
from tomlplay.language import narrowing
from tomlplay.language.coercion import blamed
from tomlplay.language.frames import Frame, Turn, finite
from tomlplay.language.rules import Rule, compile_condition
from tomlplay.language.spawning import check_room, spawn_field, spawner
from tomlplay.language.statements import compile_actions
from tomlplay.language.triggers import Bindings, compile_trigger
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.reader import (
    TABLE_NODES,
    code_of,
    codes_of,
    default_node,
    entries,
    read_field,
    read_value,
)
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import merge, without
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, bare_field, fields_of, visible_fields


def compile_spawn(level: Level, name: str, node: Node, report: Report) -> Callable[[World], Any]:
    game, scope = level.game, level.scope(f"spawn.{name}", report)
    game.count_node(TABLE_NODES)
    prefab, place, count_node, overrides = name, node.key_place, None, None
    if isinstance(node.value, dict):
        allowed = [*shapes.SPAWN_KEYS, *game.app.components]
        table = entries(node, f"the spawn '{name}'", report, allowed, flags=[*game.app.components, "vars", "timers"])
        count_node, overrides = (
            table.get("count"),
            without(node, "prefab", "count", *(node.value.keys() - table.keys())),
        )
        if "prefab" in table:
            prefab, place = code_of(table["prefab"], "prefab").text, table["prefab"].place
    else:
        count_node = node
    if prefab not in game.prefabs:
        raise Fault(f"there is no prefab called {prefab!r:.80}", place, suggest(prefab, game.prefabs))
    count = read_value(scope, count_node, types.NUMBER, "a count").run if count_node else None
    if overrides and overrides.value:
        merged = merge(level.prefabs.nodes[prefab], overrides, inheriting=True)
        entries(merged, "a spawn", report, flags=level.prefabs.switched_off(prefab, merged))
        scope.mention("prefab", prefab)
        template = level.prefabs.template(level, prefab, node=merged)
        template.note_overrides(game, name, overrides.plain())
    else:
        template = level.template(prefab, frozenset())
    run = blamed(spawner(scope, template, count), node.key_place)
    scope.unit.finish()
    return lambda world: run(Frame(world, Turn(), [0] * scope.unit.size))


def compile_rule(level: Level, name: str, node: Node, report: Report, *, events: bool = True) -> Rule | None:
    """Without `events`, a rule that waits for one is left for later."""
    assert level.scene is not None
    level.game.count_node(TABLE_NODES)
    faults_before = report.count
    table = entries(node, f"the rule '{name}'", report, visible_fields(shapes.RuleTable))
    if missing := [key for key in ("on", "do") if key not in table]:
        if isinstance(node.value, dict):
            hint = 'to test `when` all the time, add on = "tick"' if "on" in missing and "when" in table else ""
            needed = " and ".join(f"`{key}`" for key in missing)
            report.error(f"the rule '{name}' needs {needed}", node.key_place, hint)
        if "on" in missing:
            raise Reported
    bindings = Bindings(level.scope(f"rules.{name}", report))
    trigger, find = compile_trigger(bindings, code_of(table["on"], "`on`"), name, level.scene)
    if bindings.scope.events and not events:
        return None
    for code in codes_of(table.get("each"), "`each`", report):
        bindings.bind_each(code)
    conditions, scope = [], bindings.scope
    for code in codes_of(table.get("when"), "`when`", report):
        with report.catching():
            conditions.append(compile_condition(scope, code))
            scope = narrowing.assuming(scope, conditions[-1].value, True)
        scope.unit.failed_test = report.count > faults_before
    body = compile_actions(scope, codes_of(table.get("do"), "`do`", report))
    level.usage.bindings += bindings.needed
    return Rule(name, node.key_place, trigger, find, bindings, conditions, body)


def rule_order(nodes: dict[str, Node], report: Report) -> list[str]:
    """File order, but with each rule that has `before` or `after` next to the one that it names."""
    beside: dict[tuple[str, str], list[str]] = {}
    roots = []
    for name, node in nodes.items():
        anchors = [(side, found) for side, found in node.entries().items() if side in ("before", "after")]
        if len(anchors) > 1:
            report.error("a rule takes `before` or `after`, not both", anchors[1][1].key_place)
        if anchors and isinstance(anchors[0][1].value, str) and anchors[0][1].value in nodes:
            beside.setdefault((anchors[0][0], anchors[0][1].value), []).append(name)
            continue
        if anchors:
            other = str(anchors[0][1].plain())
            report.error(f"this scene has no rule called {other!r:.80}", anchors[0][1].place, suggest(other, nodes))
        roots.append(name)
    order: dict[str, None] = {}
    stack = [(name, False) for name in reversed(roots)]
    while stack:
        name, expanded = stack.pop()
        if expanded:
            order[name] = None
        else:
            stack += [(later, False) for later in reversed(beside.get(("after", name), []))]
            stack.append((name, True))
            stack += [(earlier, False) for earlier in reversed(beside.get(("before", name), []))]
    if lost := [name for name in nodes if name not in order]:
        message = f"`before` and `after` form a cycle among these rules: {', '.join(lost[:10])}"
        report.error(message, nodes[lost[0]].key_place)
    return [*order, *lost]


def _stored(field: Field, value: Any, world: World) -> Any:
    stored = storable(field.type, value, world)
    stored = finite(stored) if field.type.dtype is np.float64 else stored
    return field.type.encode(stored, world.game) if field.type is types.TIMER else stored


def _component_values(component: type, given: dict[str, Any], world: World) -> dict[Field, Any]:
    fields = fields_of(component)
    what = f"field of {component.__name__}"
    return {fields[known(name, fields, what)]: _stored(fields[name], value, world) for name, value in given.items()}


def system_spawner(level: Level) -> Callable[..., slice]:
    """What stands behind `World.spawn`."""

    def spawn(world: World, prefab: str, count: int, values: dict[str, Any]) -> slice:
        given: dict[Field, Any] = {}
        added = set()
        for name, value in values.items():
            found = spawn_field(level.scope("spawn"), prefab, name, world.place or level.game.prefabs[prefab].place)
            if isinstance(found, Field):
                given[found] = _stored(found, value, world)
            else:
                added.add(found)
                given |= _component_values(found, {"value": value} if bare_field(found) else value, world)
        if count < 1:
            return slice(0, 0)
        check_room(world, count)
        world.draws += 1
        births = randomness.mix(randomness.mix(world.key, world.draws), np.arange(count, dtype=np.uint64))
        start = level.template(prefab, frozenset(added)).make(world, births, np.arange(float(count)), count, given)
        return slice(start, start + count)

    return spawn


def system_defaults(level: Level) -> Callable[..., dict[Field, Any]]:
    """What stands behind `World.add_component`."""
    defaults: dict[Field, Any] = {}

    def columns(world: World, component: type, values: dict[str, Any]) -> dict[Field, Any]:
        given, found = _component_values(component, values, world), dict[Field, Any]()
        for field in fields_of(component).values():
            if field not in given and field not in defaults:
                node = default_node(field, component.__name__, world.scene.place)
                defaults[field] = (
                    read_field(level.scope("defaults"), node, field, field.type, field.name).value if node else 0
                )
            found[field] = copy.deepcopy(given[field]) if field in given else defaults[field]
        return found

    return columns
