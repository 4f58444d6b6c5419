"""What a trigger is given when a rule names it, and what it gives back each turn."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tomlplay.base.faults import Fault, Place, suggest
from tomlplay.ecs.events import join_fields
from tomlplay.ecs.plan import DESTROYED, ScenePlan
from tomlplay.ecs.views import Group, shown
from tomlplay.ecs.world import World
from tomlplay.language import expressions, names
from tomlplay.language.effects import ALIVE, Access
from tomlplay.language.flow import Site, Unknown
from tomlplay.language.forms import family_named, keywords, written_name
from tomlplay.language.frames import Frame, Turn
from tomlplay.language.scope import EventBinding, Scope, slot_reader
from tomlplay.language.syntax import Code, parse_expression
from tomlplay.language.targets import ColumnTarget, VarTarget, from_id
from tomlplay.schema import types
from tomlplay.schema.declarations import Component, Field, value_type_of
from tomlplay.schema.types import EntityType, Family


@dataclass(frozen=True)
class Matches:
    """One turn's matches, in the order in which they are to run."""

    count: int
    entities: Sequence[Group] = ()
    """A Group of `count` for each `call.entity(...)`, in the order of those calls."""
    values: dict[str, Any] = field(default_factory=dict)
    """An array for each `call.provide(...)`."""


Find = Callable[[World], Matches | None]
ONCE = Matches(1)
_EACH = re.compile(r"""(\s*+[^\W\d]\w*+\s*+=)?\s*+([^\s,=]++|'[^']*+')\s*+""")
_MOST_EACH = 32  # each is an axis of an array
Alias = tuple[str, Place]
"""The `a` of `a=prefab`."""


@dataclass(eq=False)
class Bindings:
    """The names that a rule's `on` and `each` bind."""

    scope: Scope
    entities: list[int] = field(default_factory=list)
    """Slots, in order."""
    guarded: list[int] = field(default_factory=list)
    """Those whose entity must be alive for a match to run."""
    values: dict[str, int] = field(default_factory=dict)
    each: list[Family] = field(default_factory=list)
    """The families of the last slots in `entities`."""
    needed: list[tuple[str, Site]] = field(default_factory=list)
    """Each prefab that is bound."""

    def bind(self, scope: Scope, node: ast.expr, alias: Alias | None, *, may_be_gone: bool = False) -> Family:
        family, place, unit = family_named(scope, node), scope.place(node), scope.unit
        name, name_place = alias or (family.label, place)
        self.scope.check_new_name(name, name_place, hides=family.label)
        slot = unit.new_slot()
        self.entities.append(slot)
        if not may_be_gone:
            self.guarded.append(slot)
            unit.accesses.append(Access(ALIVE, "read", slot, family))
        self.needed.append((family.label, scope.site(place)))
        bound = slot_reader(EntityType(family=family), slot, bound=True)
        self.scope = self.scope.but(names={**self.scope.names, name: bound}, identity=(*self.scope.identity, slot))
        return family

    def bind_each(self, code: Code) -> None:
        if len(self.each) == _MOST_EACH:
            raise Fault(f"`each` has a limit of {_MOST_EACH} prefabs", code.locate(0))
        alias, equals, _ = code.text.partition("=")
        if not _EACH.fullmatch(code.text):
            hint = 'for several, write a list: ["a", "b"]; to choose among them, add a `when`'
            raise Fault('write each as "prefab" or "name=prefab"', code.locate(0), hint)
        parsed = parse_expression(code.part(len(alias) + 1, len(code.text)) if equals else code)
        self.each.append(
            self.bind(self.scope.but(parsed=parsed), parsed.body, (alias.strip(), code.locate(0)) if equals else None)
        )


class TriggerCall:
    """A rule's `on`. Arguments are counted from 0, in the order written."""

    def __init__(self, bindings: Bindings, node: ast.expr, key: str, scene: ScenePlan) -> None:
        self.key = key
        """Names the rule within its scene. Use it to keep state for the rule in a resource."""
        self.scene = scene
        self.game = bindings.scope.game
        self._bindings = bindings
        self._node = node
        call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
        self._arguments: list[tuple[Alias | None, ast.expr]] = [(None, value) for value in call.args]
        for name, keyword in keywords(self._scope, call).items():
            self._arguments.append(((name, self._scope.place(keyword)), keyword.value))

    @property
    def _scope(self) -> Scope:
        return self._bindings.scope

    def __len__(self) -> int:
        return len(self._arguments)

    def expect(self, *parameters: str) -> None:
        """Refuse a call that does not have one argument for each of these names."""
        if len(self) != len(parameters):
            name = self._scope.source(getattr(self._node, "func", self._node))
            raise self.fault(f"write this as {name}({', '.join(parameters)})" if parameters else f"write just {name}")

    def fault(self, message: str, hint: str = "", argument: int | None = None) -> Fault:
        return self._scope.fault(self._node if argument is None else self._arguments[argument][1], message, hint)

    def entity(self, argument: int, *, needs: type[Component] | None = None, may_be_gone: bool = False) -> Family:
        """Bind an entity of the prefab that an argument names."""
        alias, node = self._arguments[argument]
        family = self._bindings.bind(self._scope, node, alias, may_be_gone=may_be_gone)
        if needs is None:
            return family
        name = next(name for name, component in self.game.app.components.items() if component is needs)
        if not any(name in self.game.prefabs[prefab].components for prefab in family.names):
            self._scope.level.usage.components.update((prefab, name) for prefab in family.names)
            raise self.fault(
                f"{types.with_article(family)} has no {name}, which this needs",
                f"give the prefab one: {name} = ...",
                argument,
            )
        return family

    def name(self, argument: int, category: str) -> str:
        """An argument that names an "action", "scene" or "prefab"."""
        node = self._arguments[argument][1]
        name = written_name(self._scope, node, str(types.Symbol(category)))
        self._scope.mention(category, name)
        try:
            return self.game.resolve(category, name)
        except Fault as fault:
            raise fault.at(self._scope.place(node)) from None

    def value(self, argument: int, annotation: Any) -> Callable[[World], Any]:
        """An argument that is an expression of the given type, to be worked out when the trigger wants it."""
        kind, unit = value_type_of(annotation), self._scope.unit
        first_access = len(unit.accesses)
        run = expressions.compile_as(self._scope.but(names={}, identity=()), self._arguments[argument][1], kind).run
        del unit.accesses[first_access:]  # it is read before any match runs
        return lambda world: shown(kind, run(Frame(world, Turn(), [0] * unit.size)))

    def timer(self, argument: int) -> tuple[Family | None, str]:
        """An argument that is `timer` or `prefab.timer`, which binds the entity. Gives its family and the name."""
        (alias, node), family, scope = self._arguments[argument], None, self._scope
        if isinstance(node, ast.Attribute):
            family = self._bindings.bind(self._scope, node.value, alias)
            owner = ast.copy_location(ast.Name(alias[0] if alias else family.label), node.value)
            node = ast.copy_location(ast.Attribute(owner, node.attr), node)
            having = frozenset(prefab for prefab in family.names if node.attr in scope.level.members(prefab))
            scope = self._scope.but(facts={self._bindings.entities[-1]: having})  # no other can match
            self._bindings.scope = scope
        found = names.resolve(scope, node)
        if found.kind is not types.TIMER or not isinstance(found, VarTarget | ColumnTarget):
            raise self.fault("a timer is needed here", "declare it under `timers` in the scene or the prefab", argument)
        timer: Any = found.var if isinstance(found, VarTarget) else found.field
        self._scope.level.usage.read.add(timer)
        return family, timer.key if isinstance(timer, Field) else timer.name

    def provide(self, name: str, annotation: Any) -> None:
        """Let the rule read `name`, unless the game uses that name itself. `Matches.values` must have it."""
        scope, kind = self._scope, value_type_of(annotation)
        slot = self._bindings.values[name] = scope.unit.new_slot()
        if name not in (*scope.names, *scope.level.names(), *self.game.prefabs):
            value = replace(slot_reader(kind, slot), origin=Unknown(name))
            value = replace(from_id(scope, kind, value.run), inputs=(slot,)) if isinstance(kind, EntityType) else value
            self._bindings.scope = scope.but(names={**scope.names, name: value})

    def event(self, argument: int) -> Find:
        """Bind the event that an argument names. Gives what finds the waiting ones."""
        (alias, node), scope = self._arguments[argument], self._scope
        name = written_name(scope, node, "an event")
        declared, box = dict(self.game.events.get(name, {})), self.key
        scope.level.usage.listeners[scope.place(node)] = name
        slots = {field: scope.unit.new_slot() for field in declared}
        self._bindings.values.update(slots)
        binding = EventBinding(name, {field: slot_reader(declared[field], slot) for field, slot in slots.items()})
        self._bindings.scope = scope.but(events={alias[0] if alias else name: binding})
        if box not in self.scene.listeners.setdefault(name, []):
            self.scene.listeners[name].append(box)

        def find(world: World) -> Matches | None:
            batches = world.events.take(box)
            return Matches(sum(count for count, _ in batches), (), join_fields(batches, declared)) if batches else None

        return find

    def destroyed(self, argument: int) -> Find:
        """Bind a destroyed entity of the prefab that an argument names. Gives what finds the waiting ones."""
        box = self.key
        self.scene.notes.setdefault(DESTROYED, {})[box] = self.entity(argument, may_be_gone=True)

        def find(world: World) -> Matches | None:
            if not (batches := world.events.take(box)):
                return None
            ids = join_fields(batches, {"id": types.ENTITY})["id"]
            ids.sort()
            return Matches(len(ids), [Group(world, world.storage.index.find(ids))])

        return find


def compile_trigger(bindings: Bindings, code: Code, key: str, scene: ScenePlan) -> tuple[str, Find]:
    parsed = parse_expression(code)
    bindings.scope = scope = expressions.begin(bindings.scope, parsed)
    node, triggers = parsed.body, scope.game.app.triggers
    head = node.func if isinstance(node, ast.Call) else node
    if not isinstance(head, ast.Name):
        raise scope.fault(node, "`on` names one trigger, such as tick or touch(a, b)", "conditions go in `when`")
    if head.id not in triggers:
        hint = f"write press({head.id})" if head.id in scope.game.bindings else suggest(head.id, triggers)
        hint = "write touch(a, b)" if head.id.startswith(("colli", "hit")) else hint
        raise scope.fault(node, f"there is no trigger called '{head.id}'", hint)
    try:
        return head.id, triggers[head.id].build(TriggerCall(bindings, node, key, scene))
    except Fault as fault:
        raise fault.at(scope.place(node)) from None
