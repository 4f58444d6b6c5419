"""Making entities from a prefab's compiled values."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy import ndarray

from tomlplay.base import randomness, symbols
from tomlplay.base.arrays import concat_ranges
from tomlplay.base.faults import Fault, Place, suggest
from tomlplay.ecs.events import join
from tomlplay.ecs.layout import Layout
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.world import World
from tomlplay.language import expressions, maths
from tomlplay.language.coercion import blamed
from tomlplay.language.effects import ANYTHING, BORN, Access, Accesses
from tomlplay.language.forms import family_named, form, keywords, name_of, written_name
from tomlplay.language.frames import Frame, Part, Run, Turn, look_up, rank_order, refuse, switch, take
from tomlplay.language.scope import KEY_SLOT, Expr, Scope, slot_reader
from tomlplay.language.targets import to_id
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, bare_field, visible_fields
from tomlplay.schema.types import NUMBER, EntityType, ValueType, with_article

INDEX_SLOT, SELF_SLOT = KEY_SLOT + 1, KEY_SLOT + 2
"""In the frame of a prefab's values, whose key slot holds the birth key."""
ARRAYS_FROM = 4
"""Fewer entities than this are quicker made one by one."""


@dataclass(eq=False)
class Template:
    """A prefab's values, compiled for one scene."""

    prefab: str
    layout: Layout
    constants: dict[Field, Any] = field(default_factory=dict)
    early: list[tuple[Field, Run]] = field(default_factory=list)
    late: list[tuple[Field, Run]] = field(default_factory=list)
    """Values that read `self`, in an order that works."""
    slots: int = SELF_SLOT + 1
    reads: list[Access] = field(default_factory=list)
    overridden: frozenset[str] = frozenset()
    """The keys of the fields whose values are a scene's, and not the prefab's, with the `spawn_key`."""

    _given_codes: dict[tuple[Field, ...], int] = field(default_factory=dict)

    def note_overrides(self, game: GamePlan, entry: str, written: Mapping[str, Any]) -> None:
        """`written` is the entry of a scene's `spawn` that was merged into the prefab."""
        own = {name for table in ("vars", "timers") for name in written.get(table) or ()}
        fields = [each for each in self.layout.vars if each.name in own]
        for name, value in written.items():
            if component := game.app.components.get(name):
                names = ["value"] if bare_field(component) else value if isinstance(value, dict) else ()
                fields += [each for each in visible_fields(component).values() if each.name in names]
        self.overridden = frozenset([spawn_key(entry), *map(game.app.stored_key, fields)])

    def make(
        self, world: World, births: Any, index: Any, count: int | None, given: dict[Field, Any], rank: Any = 0
    ) -> int:
        """Make one entity (`count` is None) or many in consecutive slots, and give the first slot."""
        values = given
        if self.early or self.late:
            frame = Frame(world, Turn(), [births, index, *[None] * (self.slots - SELF_SLOT)], count, rank)
            values = {field: run(frame) for field, run in self.early if field not in given} | given
        code = self._given_code(world.game, tuple(given))
        start = world.add_entities(self.prefab, self.layout, count or 1, births, self.constants | values, code)
        if self.late:
            where = frame.values[SELF_SLOT] = start if count is None else np.arange(start, start + count)
            for each, run in self.late:
                if each not in given:
                    world.storage.write(each, where, run(frame), initial=True)
        return start

    def fill(self, world: World, rows: Any, fields: list[Field]) -> None:
        """Write the values that some fields would get on spawning. `index` counts along the rows."""
        for each in filter(self.constants.__contains__, fields):
            world.storage.write(each, rows, self.constants[each], initial=True)
        values = [world.storage.births[rows], np.arange(len(rows), dtype=float), rows]
        frame = Frame(world, Turn(), values + [None] * (self.slots - SELF_SLOT - 1), len(rows))
        for each, run in (*self.early, *self.late):
            if each in fields:
                world.storage.write(each, rows, run(frame), initial=True)

    def _given_code(self, game: GamePlan, given: tuple[Field, ...]) -> int:
        if given not in self._given_codes:
            keys = sorted(self.overridden.union(map(game.app.stored_key, given)))
            self._given_codes[given] = symbols.code_of(json.dumps(keys) if keys else "")
        return self._given_codes[given]


def spawn_key(entry: str) -> str:
    """Stands among the given keys of the entities that an entry of a scene's `spawn` gave values."""
    return f"spawn:{entry}"


def given_keys(code: int) -> list[str]:
    """The keys of the fields that a value of the `GIVEN` column stands for."""
    return json.loads(symbols.NAMES[code] or "[]")  # type: ignore[no-any-return]


def check_room(world: World, count: float) -> None:
    for scene in world.run.scenes:
        count += scene.storage.living
    if count > world.game.limits.entities:
        world.game.limits.check("entities", count, "entities")


def _renumber(world: World, parts: list[Part]) -> None:
    world.storage.renumber(join([(count, slots) for count, _, slots in parts], np.intp)[rank_order(parts)])


def _maker(scope: Scope, template: Template, given: dict[Field, Expr]) -> Run:
    """Makes an entity for each lane of a frame that has its birth key and index, and gives their slots."""
    birth_slot, index = scope.key_slot, scope.names["index"]
    assert isinstance(index, Expr)
    runs = {field: to_id(value) for field, value in given.items()}
    family = scope.game.family_of(frozenset([template.prefab]), template.prefab)
    scope.unit.accesses += [*template.reads, Access(BORN, "spawn", None, family)]
    scope.level.usage.spawned.add(template.prefab)
    scope.flows.spawn(template, family, {field: value.flow for field, value in given.items()})

    computed = {*given, *(field for field, _ in template.early)}  # these are all held until the rows exist
    entity_bytes = template.layout.row_bytes + 8 * sum(len(field.type.axes) for field in computed)

    def make(frame: Frame) -> Any:
        if frame.size:
            frame.world.run.memory.claim(frame.size * entity_bytes, "entities and their vars")
        values = {field: run(frame) for field, run in runs.items()} if runs else {}
        start = template.make(frame.world, frame.values[birth_slot], index.run(frame), frame.size, values, frame.rank)
        return start if frame.size is None else np.arange(start, start + frame.size)

    return make


def _repeated(scope: Scope, count: Run | None, compile_maker: Callable[[Scope], Run]) -> Run:
    """Spawns `count` entities for each lane of a frame. For a single match it gives the last one made."""
    unit, key = scope.unit, scope.draw()
    birth_slot, index_slot, first_access = unit.new_slot(), unit.new_slot(), len(unit.accesses)
    names = {**scope.names, "index": slot_reader(NUMBER, index_slot)}
    maker = compile_maker(scope.but(names=names, key_slot=birth_slot, identity=()))
    accesses = unit.accesses[first_access:]
    born = {access for access in accesses if access.mode == "spawn"}
    # Values that look at the prefab's own entities must see those made just before.
    apart = not Accesses(born).leave_alone(accesses)

    def make(frame: Frame, root: Any, index: Any) -> Any:
        frame.values[birth_slot] = randomness.mix(root, randomness.as_salt(index))
        frame.values[index_slot] = index * 1.0
        slots = maker(frame)
        if frame.turn.log is not None or (len(born) > 1 and frame.size):
            frame.put_off(_renumber, slots)
        return slots

    def run(frame: Frame) -> Any:
        counts = 1.0 if count is None else maths.maximum(maths.floor(count(frame)), 0.0)
        total = float(counts.sum() if type(counts) is ndarray else counts * (frame.size or 1))
        check_room(frame.world, total)
        root, last = key(frame), -1
        if frame.size is None and (apart or total < ARRAYS_FROM):
            for index in range(int(total)):
                last = make(frame, root, index)
        elif total:
            if frame.size:  # each new entity gets a copy of its match's locals
                frame.world.run.memory.claim(int(total) * 8 * len(frame.values), "the locals of this rule")
            each = np.broadcast_to(counts, frame.size or 1).astype(np.intp)
            owners = np.repeat(np.arange(len(each)), each)
            last = make(frame.subset(owners), take(root, owners), concat_ranges(0, each)).item(-1)
        return last

    return run


def spawner(scope: Scope, template: Template, count: Run | None) -> Run:
    """Spawns from a template as it is."""
    return _repeated(scope, count, lambda inner: _maker(inner, template, {}))


def spawn_field(scope: Scope, prefab: str, name: str, place: Place) -> Field | type:
    """What a keyword of `spawn` names: a var, a timer or a component."""
    found = scope.level.member(prefab, name)
    if isinstance(found, Field):
        return found
    if found is None and name in scope.game.app.components:
        return scope.game.app.components[name]
    known = ["count", *scope.level.members(prefab), *scope.game.app.components]
    raise Fault(f"{with_article(prefab)} has no var, timer or component '{name}' to set", place, suggest(name, known))


def _given_nodes(scope: Scope, prefab: str, call: ast.Call) -> tuple[dict[Field, ast.expr], set[type]]:
    nodes, components = {}, set()
    for given, keyword in keywords(scope, call).items():
        if given == "count":
            continue
        found = spawn_field(scope, prefab, given, scope.place(keyword))
        if isinstance(found, Field):
            nodes[found] = keyword.value
            continue
        components.add(found)
        fields = visible_fields(found)
        if bare := bare_field(found):
            nodes[bare] = keyword.value
        elif not isinstance(keyword.value, ast.Dict) or None in keyword.value.keys:
            example = f"{keyword.arg}={{{next(iter(fields), '')}: ...}}"
            raise scope.fault(keyword.value, f"{keyword.arg} has several fields, so name them: {example}")
        else:
            for key, value in zip(keyword.value.keys, keyword.value.values, strict=True):
                assert key is not None
                name = written_name(scope, key, "a field")
                if name not in fields or isinstance(fields[name].type, types.Fixed):
                    raise scope.fault(key, f"{keyword.arg} has no field '{name}' to set", suggest(name, fields))
                nodes[fields[name]] = value
    return nodes, components


def _maker_of(scope: Scope, call: ast.Call, prefab: str) -> Run:
    nodes, components = _given_nodes(scope, prefab, call)
    plan, given = scope.game.prefabs[prefab], {}
    for each, node in nodes.items():
        kind = plan.var_types[each.name] if plan.vars.get(each.name) is each else each.type
        label = each.key.rpartition(":")[2].removesuffix(".value").lower()
        given[each] = expressions.compile_as(scope, node, kind, f"the {label} of {with_article(prefab)}")
    return _maker(scope, scope.level.template(prefab, frozenset(components)), given)


def _makers(scope: Scope, call: ast.Call, prefab: Expr) -> dict[str, Run]:
    """One for each prefab that the value can be. Where that is unknown, for each that the call's values suit."""
    candidates, nodes = sorted(prefab.options or scope.game.prefabs), scope.unit.nodes
    inner = [node for keyword in call.keywords for node in ast.walk(keyword) if isinstance(node, ast.Call)]
    if len(candidates) > 1 and (nested := [node for node in inner if name_of(node) == "spawn"]):
        message = "a spawn(...) whose prefab is worked out cannot hold another"
        raise scope.fault(nested[0], message, "spawn this one first, into a local")
    makers, refusals = {}, []
    for name in candidates:
        scope.unit.nodes = nodes
        try:
            makers[name] = _maker_of(scope, call, name)
        except Fault as fault:
            refusals.append(fault.at(scope.place(call)))
    if refusals and (prefab.options or not makers):
        raise refusals[0]
    return makers


@form("spawn(prefab, count=1, field=value, ...)", action=True)
def _spawn(scope: Scope, call: ast.Call, want: ValueType | None) -> Expr:
    """Makes entities, and gives the last. Keywords set components, vars and timers.

    They, and the prefab, are worked out afresh for each entity, and can read `index`.
    """
    if len(call.args) != 1:
        hint = "name the others, as in count=3 or position=[0, 0]"
        raise scope.fault(call, "spawn(...) takes one prefab, and then only named values", hint)
    node = call.args[0]
    if isinstance(node, ast.Name) and not scope.knows(node.id):
        family_named(scope, node)
    if want is not types.NOTHING:  # ids are dealt out at the end of a turn that runs as arrays
        scope.unit.accesses.append(Access(ANYTHING, "write", label="using the entity that spawn(...) gives"))
    counts = [keyword.value for keyword in call.keywords if keyword.arg == "count"]
    count = expressions.compile_as(scope, counts[0], NUMBER, "the count").run if counts else None
    makers: dict[str, Run] = {}

    def compile_maker(inner: Scope) -> Run:
        prefab = expressions.compile_as(inner, node, types.PREFAB, "what is spawned")
        makers.update(_makers(inner, call, prefab))
        branches, branch_of = list(makers.values()), np.full(len(symbols.NAMES), -1)
        branch_of[[symbols.code_of(name) for name in makers]] = np.arange(len(makers))

        def make(frame: Frame) -> Any:
            chosen = look_up(branch_of, prefab.run(frame))
            refuse(chosen < 0, "this prefab cannot be spawned here with these values")
            return switch(frame, chosen, branches, types.ENTITY)

        return branches[0] if prefab.constant else blamed(make, inner.place(call))

    run = blamed(_repeated(scope, count, compile_maker), scope.place(call))
    family = scope.game.family_of(frozenset(makers), " or ".join(list(makers)[:3]) or "prefab")
    return Expr(EntityType(family=family), run)
