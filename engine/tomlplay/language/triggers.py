"""What a trigger is given when a rule names it, and what it gives back each turn."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.events import join_fields
from tomlplay.ecs.group import Group
from tomlplay.ecs.plan import GamePlan, ScenePlan
from tomlplay.ecs.values import shown
from tomlplay.ecs.world import World
from tomlplay.language.checking import names
from tomlplay.language.checking.bindings import Binder
from tomlplay.language.checking.conversions import check_as, retrieved
from tomlplay.language.checking.forms import keywords, named, written_name
from tomlplay.language.checking.mentions import Bound, BuiltIn
from tomlplay.language.checking.scope import EventBinding, Scope, loaded
from tomlplay.language.checking.targets import FieldTarget, VarTarget
from tomlplay.language.evaluation import Evaluator
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Member, Named
from tomlplay.language.syntax.parsing import Alias, parse_expression
from tomlplay.language.syntax.source import Code
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, copier, from_declared
from tomlplay.schema.declarations import value_type_of
from tomlplay.schema.types import Family

T = TypeVar("T")


@dataclass(frozen=True)
class Matches:
    """One turn's matches, in the order in which they are to run."""

    count: int
    """How many there are."""
    entities: Sequence[Group] = ()
    """A Group of `count` for each `call.entity(...)`, in the order of those calls."""
    values: Mapping[str, Array | tuple[Array, Array]] = field(default_factory=dict)
    """An array of `count` for each `call.provide(...)`; for a vector, one of x and one of y."""

    @staticmethod
    def of(entities: Group, /, *others: Group, **values: Array | tuple[Array, Array]) -> Matches:
        """A match for each entity of a group, with its partners from the other groups and its provided values."""
        return Matches(len(entities), (entities, *others), values)


Find = Callable[[World], Matches | None]
"""What a trigger gives. It is called at each turn of the rule, and None means no match."""
ONCE = Matches(1)
"""One match that binds nothing."""


class TriggerCall:
    """A rule's `on`, as it is being checked. Arguments are counted from 0, in the order written."""

    def __init__(self, binder: Binder, node: ast.expr, key: str) -> None:
        self.key = key
        """Names the rule within its scene. Use it to keep state for the rule in a resource."""
        self.game: GamePlan = binder.scope.game
        """The game, which is still loading."""
        self._binder, self._node, self._source = binder, node, binder.scope.source
        self._knows_scene = False
        call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
        self._arguments: list[tuple[Alias | None, ast.expr]] = [(None, value) for value in call.args]
        for name, keyword in keywords(self._scope, call).items():
            self._arguments.append((Alias(name, self._source.span(keyword)), keyword.value))

    @property
    def _scope(self) -> Scope:
        return self._binder.scope

    @property
    def scene(self) -> ScenePlan:
        """The scene that has the rule."""
        self._knows_scene = True
        return cast(ScenePlan, self._scope.level.scene)

    def __len__(self) -> int:
        """How many arguments are written."""
        return len(self._arguments)

    def expect(self, *parameters: str) -> None:
        """Refuse a call that does not have one argument for each of these names."""
        if len(self) != len(parameters):
            name = self._source.span(getattr(self._node, "func", self._node)).excerpt
            raise self.fault(f"write this as {name}({', '.join(parameters)})" if parameters else f"write just {name}")

    def fault(self, message: str, hint: str = "", argument: int | None = None) -> Fault:
        """A fault, to be raised, that points at the call or at one of its arguments."""
        node = self._node if argument is None else self._arguments[argument][1]
        return Fault(message, self._source.span(node).place, hint)

    def entity(self, argument: int, *, needs: type | None = None, may_be_gone: bool = False) -> Family:
        """Bind an entity of the prefab that an argument names, and give that prefab with its descendants.

        `needs` is a component that the prefab must have. Unless it `may_be_gone`, a match is skipped once its entity
        has been destroyed.
        """
        alias, node = self._arguments[argument]
        _, family, span, _ = self._binder.bind(node, alias, guarded=not may_be_gone)
        if needs is None:
            return family
        name = next(name for name, component in self.game.app.components.items() if component is needs)
        self._scope.refer(span, Member(name, family.names))
        if not any(name in self.game.prefabs[prefab].components for prefab in family.names):
            message = f"{types.with_article(family)} has no {name}, which this needs"
            raise self.fault(message, f"give the prefab one: {name} = ...", argument)
        return family

    def name(self, argument: int, category: str) -> str:
        """An argument that names an "action", "scene" or "prefab"."""
        node = self._arguments[argument][1]
        name, span = named(self._scope, node, category), self._source.span(node)
        self._scope.refer(span, Named(category, name))
        try:
            return self.game.resolve(category, name)
        except Fault as fault:
            raise fault.at(span.place) from None

    def option(self, argument: int, keyword: str, choices: Sequence[str]) -> str:
        """An argument that is one of some words, written with or without `keyword=` before it."""
        alias, node = self._arguments[argument]
        if alias and alias.name != keyword:
            raise Fault(f"there is no option '{alias.name}' here", alias.span.place, f"write {keyword}=...")
        self._scope.reach(node, types.Choice(keyword, choices=tuple(choices)))
        word = written_name(self._scope, node, f"a {keyword}")
        if word not in choices:
            raise self.fault(f"there is no {keyword} called {word!r:.80}", suggest(word, choices), argument)
        return word

    def value(self, argument: int, annotation: type[T]) -> Callable[[World], T]:
        """An argument that is an expression of the given type. What this gives works it out, when the trigger wants."""
        wanted = from_declared(value_type_of(annotation))
        node = check_as(self._scope.but(names={}, about=()), self._arguments[argument][1], wanted).node
        self._scope.keep(node)
        evaluate = Evaluator(self.game, node)
        return lambda world: cast(T, shown(wanted, evaluate(world)))

    def timer(self, argument: int) -> tuple[Family | None, str]:
        """An argument that is `timer` or `prefab.timer`, which binds the entity. Gives its family and the name."""
        (alias, node), family = self._arguments[argument], None
        if isinstance(node, ast.Attribute):
            variable, family, _, _ = self._binder.bind(node.value, alias)
            owner = ast.copy_location(ast.Name(variable.name), node.value)
            node = ast.copy_location(ast.Attribute(owner, node.attr), node)
            having = frozenset(prefab for prefab in family.names if node.attr in self._scope.level.members(prefab))
            self._binder.scope = self._scope.but(facts={variable: having})  # no other can match
        found = names.resolve(self._scope, node)
        if found.type is not types.TIMER or not isinstance(found, VarTarget | FieldTarget):
            raise self.fault("a timer is needed here", "declare it under `timers` in the scene or the prefab", argument)
        return family, found.var.name if isinstance(found, VarTarget) else found.field.key

    def provide(self, name: str, annotation: object) -> None:
        """Let the rule read `name`, unless the game uses that name itself. `Matches.values` must have it."""
        scope = self._scope
        variable = self._binder.inputs.values[name] = ir.Variable(
            name, from_declared(value_type_of(annotation)), ir.Role.PROVIDED
        )
        if not (name in scope.names or scope.is_declared(name) or name in self.game.prefabs):
            self._binder.scope = scope.with_name(name, retrieved(loaded(variable, self._source.span(self._node)).node))

    def event(self, argument: int) -> Find:
        """Bind the event that an argument names. Gives what finds the waiting ones."""
        (alias, node), scope, queue = self._arguments[argument], self._scope, self.key
        name = named(scope, node, "event")
        declared = dict(self.game.events.get(name, {}))
        scope.refer(self._source.span(node), Named("event", name))
        fields = {key: ir.Variable(key, value_type, ir.Role.INPUT, name) for key, value_type in declared.items()}
        self._binder.inputs.values.update(fields)
        scope.mention(alias.span if alias else node, Bound(alias.name if alias else name, is_new=True))
        self._binder.scope = scope.but(events={alias.name if alias else name: EventBinding(name, fields)})
        if queue not in self.scene.listeners.setdefault(name, []):
            self.scene.listeners[name].append(queue)

        held = [key for key, value_type in declared.items() if isinstance(value_type, CollectionType)]

        def find(world: World) -> Matches | None:
            if not (batches := world.internal.events.take(queue)):
                return None
            values, count = join_fields(batches, declared), sum(count for count, _ in batches)
            for key in held:  # each match gets its own, since other rules and matches have the same event
                values[key] = np.fromiter(map(copier(declared[key]), values[key]), object, count)
            return Matches(count, (), values)

        return find

    def destroyed(self, argument: int) -> Find:
        """Bind a destroyed entity of the prefab that an argument names. Gives what finds the waiting ones."""
        queue = self.key
        self.scene.destroyed_listeners[queue] = self.entity(argument, may_be_gone=True)

        def find(world: World) -> Matches | None:
            if not (batches := world.internal.events.take(queue)):
                return None
            ids = join_fields(batches, {"id": types.ENTITY})["id"]
            ids.sort()
            return Matches(len(ids), [Group(world, world.internal.storage.index.find(ids))])

        return find


@dataclass(frozen=True)
class BuiltTrigger:
    name: str
    find: Find
    knows_scene: bool
    """Whether the trigger has looked at its scene, in which it may have left data."""


def build_trigger(binder: Binder, code: Code, key: str) -> BuiltTrigger:
    source, node = parse_expression(code)
    binder.scope = scope = binder.scope.begin(source)
    head, triggers = node.func if isinstance(node, ast.Call) else node, scope.game.app.triggers
    if not isinstance(head, ast.Name):
        raise scope.fault(node, "`on` names one trigger, such as tick or touch(a, b)", "conditions go in `when`")
    scope.reach(node)
    scope.mention(head, BuiltIn(head.id, "trigger"))
    if head.id not in triggers:
        hint = f"write press({head.id})" if head.id in scope.game.bindings else suggest(head.id, triggers, triggers)
        hint = "write touch(a, b)" if head.id.startswith(("colli", "hit")) else hint
        raise scope.fault(node, f"there is no trigger called '{head.id}'", hint)
    try:
        find = triggers[head.id].build(call := TriggerCall(binder, node, key))
    except Fault as fault:
        raise fault.at(scope.span(node).place) from None
    return BuiltTrigger(head.id, find, call._knows_scene)
