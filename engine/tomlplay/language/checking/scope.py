"""What the checker knows at a point in the code."""

from __future__ import annotations

import ast
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from tomlplay.base.faults import Fault, Place, Report
from tomlplay.ecs.plan import GamePlan, ScenePlan, Var
from tomlplay.language.checking.inference import Inference, Slot
from tomlplay.language.checking.mentions import Bound, Mention
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Part, Reference, Referent, TemplateUnit, Unit
from tomlplay.language.library.signatures import RANDOM_KEY
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.parsing import ParsedExpression, SourceMap, Syntax, parse_expression
from tomlplay.language.syntax.source import Code, Span
from tomlplay.schema import types
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import EntityType, Family, ValueType

RESERVED = ("width", "height", "dt", "time", "pointer", "index", "self")
KEPT = (*RESERVED, "true", "false")

Facts = Mapping[Hashable, frozenset[str]]
"""The prefabs that each of some entities can be, by `narrowing.identity`."""
NO_FACTS: tuple[Facts, Facts] = ({}, {})
Factor = float | tuple[float, float]
"""What a mod multiplies a value by."""


@dataclass(eq=False, slots=True)
class Checked:
    """An expression's IR, with what the checker knows of its value besides the type."""

    node: ir.Expression
    present: bool = False
    """An entity that cannot be none."""
    options: frozenset[str] | None = None
    """The prefabs that a prefab value can be, if they are known."""
    facts: tuple[Facts, Facts] = NO_FACTS
    """For a condition, what it tells if it is false, and if it is true."""
    among: frozenset[str] | None = None
    """For an entity, the prefabs that `is_a` has narrowed it to."""
    identity: Hashable = None
    """For a formula's parameter, the entity that it is given."""

    def carried_by(self, other: Checked) -> Checked:
        """`other`, which gives this very value, with what is known about it."""
        return Checked(other.node, other.present, other.options, self.facts, self.among, self.identity)

    def as_node(self, node: ir.Expression) -> Checked:
        return Checked(node, self.present, self.options, self.facts, self.among, self.identity)

    @property
    def type(self) -> ValueType:
        return self.node.type

    @property
    def family(self) -> Family | None:
        """The prefabs that an entity can be; None for any."""
        assert isinstance(self.node.type, EntityType)
        return self.node.type.family

    @property
    def variable(self) -> ir.Variable | None:
        """The variable, if it does nothing but read one."""
        return self.node.variable if isinstance(self.node, ir.Load) else None

    @property
    def is_constant(self) -> bool:
        return isinstance(self.node, ir.Constant)

    @property
    def value(self) -> Single:
        assert isinstance(self.node, ir.Constant)
        return self.node.value


def constant(value_type: ValueType, value: Single, span: Span) -> Checked:
    return Checked(ir.Constant(span, value_type, value))


def loaded(variable: ir.Variable, span: Span, *, present: bool = False) -> Checked:
    return Checked(ir.Load(span, variable.type, variable), present or variable.role in _ALWAYS_PRESENT)


_ALWAYS_PRESENT = (ir.Role.BINDING, ir.Role.NEWBORN)


def kept_name(name: str, place: Place) -> Fault:
    return Fault(f"'{name}' is a name that the engine keeps for itself", place, "choose another name")


@dataclass(eq=False)
class Formula:
    name: str
    code: Code
    takes: tuple[str, ...] = ()
    factor: Factor = 1.0

    @cached_property
    def parsed(self) -> ParsedExpression:
        return parse_expression(self.code)


@dataclass(frozen=True)
class Action:
    """Equal where prefabs or scenes inherit it unchanged."""

    name: str
    codes: tuple[Code, ...] = field(compare=False)
    takes: tuple[str, ...]
    places: tuple[Place, ...]
    """Of its name, and of each of its codes."""


@dataclass(eq=False)
class CheckedAction:
    """An action as it is for some types of arguments."""

    action: Action
    routine: flow.Routine
    unit: Unit
    result: Slot | None
    """None if it gives nothing."""
    report: Report = field(default_factory=Report)


@dataclass(eq=False)
class Local:
    variable: ir.Variable
    place: Place
    slot: Slot
    is_read: bool = False

    @property
    def type(self) -> ValueType:
        return self.variable.type


@dataclass(eq=False)
class EventBinding:
    name: str
    fields: dict[str, ir.Variable]
    """In stored form."""


class Level(Protocol):
    """The names of a game and of one of its scenes."""

    game: GamePlan
    scene: ScenePlan | None
    least_sizes: dict[Formula, int]
    """How many parts of a formula were checked before it met a fault."""
    inference: Inference
    checked_actions: dict[Hashable, CheckedAction]

    def declares(self, name: str) -> bool:
        """Whether the name is the scene's own."""

    def var(self, name: str) -> Var | None: ...
    def formula(self, name: str) -> Formula | None: ...
    def action(self, name: str) -> Action | None: ...
    def data(self, name: str) -> ir.Data | None: ...
    def names(self) -> Collection[str]: ...
    def elsewhere(self, name: str) -> str:
        """A hint for a name that exists, but not here."""

    def vars_of(self, scene: str) -> list[str]:
        """The names of any scene's own vars and timers."""

    def var_of(self, scene: str, name: str) -> Var: ...
    def member(self, prefab: str, name: str) -> Field | Formula | Action | None:
        """A prefab's var, timer, formula or action."""

    def members(self, prefab: str) -> Iterable[str]: ...
    def template(self, prefab: str, added: frozenset[type]) -> TemplateUnit: ...


class Visitor(Protocol):
    """The top of the checker, through which each of its parts has the parts of its own node checked."""

    def expression(self, scope: Scope, node: ast.expr, want: ValueType | None) -> Checked: ...
    def action(self, scope: Scope, node: ast.expr) -> Checked: ...
    def body(self, scope: Scope, codes: Sequence[Code]) -> ir.Block: ...
    def is_group(self, scope: Scope, node: ast.expr) -> bool: ...
    def is_callable(self, scope: Scope, name: str) -> bool: ...


class Observer(Protocol):
    """Follows the checker for an editor. Code that is checked several times is reported each time."""

    def begin(self, scope: Scope) -> None:
        """A unit starts, or the code of a formula or an action, whose parameters are the scope's names."""

    def reach(self, scope: Scope, node: ast.expr | ast.stmt, want: ValueType | None) -> None: ...
    def mention(self, scope: Scope, span: Span, meaning: Mention) -> None:
        """The span starts with the name, or with quotes and then the name."""


OBSERVER: ContextVar[Observer | None] = ContextVar("observer", default=None)


@dataclass(eq=False)
class Builder:
    """The state of checking one unit."""

    unit: Unit
    level: Level
    report: Report
    visitor: Visitor
    size: int = 0
    """Parts in the expression being checked."""
    random_sites: int = 0
    tested: set[Hashable] = field(default_factory=set)
    """The entities that the code so far tests with `is_a`."""
    failed_test: bool = False
    """Whether code that may hold such a test has a fault."""
    callers: tuple[Action, ...] = ()
    """For an action: itself, after those that are being checked on the way to it."""
    callers_names: Collection[str] = ()
    """The locals and bindings of the code that has called it, for hints."""
    argument_types: tuple[ValueType, ...] = ()
    result: Slot | None = None
    """Of an action that gives a value."""
    observer: Observer | None = field(default_factory=OBSERVER.get)


_GIVING_ANOTHER = {
    "sort": "it changes the list itself; for a new one, write sorted(LIST)",
    "reverse": "it changes the list itself; for a new one, write reversed(LIST)",
    "append": "it changes the list itself; for a new one, write LIST + [item]",
}
_NO_SOURCE = SourceMap(Code.alone("", ""))


@dataclass(eq=False)
class Scope:
    builder: Builder
    names: dict[str, Checked | Local] = field(default_factory=dict)
    events: dict[str, EventBinding] = field(default_factory=dict)
    source: SourceMap = _NO_SOURCE
    key: ir.Variable = ir.MATCH_KEY
    about: tuple[ir.Variable, ...] = ()
    """The entities that a random number is about."""
    turns: tuple[ir.Variable, ...] = ()
    """One for each loop around the code, which counts its turns."""
    actions: bool = False
    depth: int = 0
    formulas: tuple[Formula, ...] = ()
    """Those being expanded."""
    origin: Span | None = None
    """Where the first of those is read."""
    unset: dict[str, bool] = field(default_factory=dict)
    """Locals that may be missing from `names`, and whether that is because their first value has a fault."""
    shown: list[ir.ShownPart] | None = None
    """Collects the parts of a condition, to show their values when it is false."""
    guarded: bool = False
    """Whether the code runs only if some condition holds."""
    facts: Facts = field(default_factory=dict)
    assigned: dict[Local, Checked] = field(default_factory=dict)
    """The last value of each local."""

    @property
    def level(self) -> Level:
        return self.builder.level

    @property
    def game(self) -> GamePlan:
        return self.builder.level.game

    @property
    def unit(self) -> Unit:
        return self.builder.unit

    @property
    def report(self) -> Report:
        return self.builder.report

    @property
    def inference(self) -> Inference:
        return self.builder.level.inference

    def slot(self, span: Span) -> Slot:
        """For what is made here. An action has its own for each list of types that it is called with."""
        return span.place, self.origin and self.origin.place, self.builder.argument_types

    def local_variable(self, name: str, value_type: ValueType) -> ir.Variable:
        callers = self.builder.callers
        return ir.Variable(name, value_type, ir.Role.LOCAL, action=callers[-1].name if callers else "")

    def new_local(self, name: str, value_type: ValueType, span: Span) -> Local:
        slot = name, self.slot(span)
        return Local(self.local_variable(name, self.inference.known(slot) or value_type), span.place, slot)

    def but(self, **changes: object) -> Scope:
        changed = object.__new__(Scope)  # `dataclasses.replace` would be most of the time that checking takes
        changed.__dict__.update(self.__dict__, **changes)
        return changed

    def begin(self, source: SourceMap) -> Scope:
        """The scope for a new piece of code, which has the limits on size to itself."""
        self.builder.size = 0
        return self.but(source=source)

    def deeper(self, node: Syntax) -> Scope:
        builder, limits = self.builder, self.game.limits
        builder.size += 1
        self.game.count_node()
        if builder.size > limits.expression_nodes or self.depth >= limits.expression_depth:
            self.check_size(builder.size, node)
        return self.but(depth=self.depth + 1)

    def check_size(self, size: int, node: Syntax) -> None:
        place, limits = (self.origin or self.span(node)).place, self.game.limits
        included = ", with its formulas," if self.origin else ""
        limits.check("expression_nodes", size, f"parts in one expression{included}", place)
        limits.check("expression_depth", self.depth + 1, f"levels of nesting in one expression{included}", place)

    def value(self, node: ast.expr, want: ValueType | None = None) -> Checked:
        """`want` is what the value will be converted to. It is only a hint, which lets constants be converted now."""
        value = self.builder.visitor.expression(self, node, want)
        if value.type is types.NOTHING:
            called = getattr(getattr(node, "func", None), "attr", "")
            hint = _GIVING_ANOTHER.get(
                called, "put it on a line of its own; an action of yours gives a value with `return`"
            )
            raise self.fault(node, f"{self.excerpt(node)} is an action, and gives no value", hint)
        return value

    def keep(self, node: ir.Node) -> None:
        """Make a whole piece of checked code a part of the unit."""
        self.unit.parts.append(Part(node, self.guarded))

    def refer(self, span: Span, referent: Referent) -> None:
        self.builder.unit.references.append(Reference(span, referent))
        self.mention(span, referent)

    def mention(self, where: Span | Syntax, meaning: Mention) -> None:
        if observer := self.builder.observer:
            where = self.source.name_span(where) if isinstance(where, ast.Attribute) else where
            observer.mention(self, where if isinstance(where, Span) else self.span(where), meaning)

    def reach(self, node: ast.expr | ast.stmt, want: ValueType | None = None) -> None:
        if observer := self.builder.observer:
            observer.reach(self, node, want)

    def announced(self) -> Scope:
        if observer := self.builder.observer:
            observer.begin(self)
        return self

    def span(self, node: Syntax) -> Span:
        return self.source.span(node)

    def excerpt(self, node: Syntax) -> str:
        return self.span(node).excerpt

    def fault(self, node: Syntax, message: str, hint: str = "") -> Fault:
        return Fault(message, self.span(node).place, hint)

    def is_declared(self, name: str) -> bool:
        """Whether it is a var, timer, formula, action or data. The answer can differ from scene to scene."""
        self.builder.unit.consulted.add(name)
        return name in self.builder.level.names()

    def formula(self, name: str) -> Formula | None:
        return self.level.formula(name) if self.is_declared(name) else None

    def callable_formula(self, name: str) -> Formula | None:
        """One that has parameters."""
        return formula if (formula := self.formula(name)) and formula.takes else None

    def action(self, name: str) -> Action | None:
        return self.level.action(name) if self.is_declared(name) else None

    def knows(self, name: str) -> bool:
        """Whether the name stands for something here."""
        return name in self.names or name in self.game.prefabs or name in KEPT or self.is_declared(name)

    def check_new_name(self, name: str, span: Span, *, hides: str) -> None:
        """Refuse a binding or local whose name is taken. `hides` is the prefab whose name it may share."""
        self.mention(span, Bound(name, is_new=True))
        if name in KEPT:
            raise kept_name(name, span.place)
        if name in self.names and not isinstance(self.names[name], Local):
            raise Fault(f"'{name}' is bound twice", span.place, f"give them other names, as in a={hides}, b={hides}")
        if self.is_declared(name) or (name in self.game.prefabs and name != hides):
            raise Fault(f"the name '{name}' is already used by a var, timer, formula or prefab", span.place)

    def with_name(self, name: str, value: Checked) -> Scope:
        return self.but(names={**self.names, name: value})

    def aside(self) -> Scope:
        """For code that is checked only to learn from it. It leaves no trace in the unit, and has its own report."""
        unit = Unit(self.unit.path, self.unit.in_scene, consulted=self.unit.consulted)
        return self.but(builder=replace(self.builder, unit=unit, report=Report(), failed_test=False))

    def random_key(self, span: Span) -> ir.RandomKey:
        """A fresh key for each match. Sites are numbered in the order of checking, so that order is fixed for good."""
        self.builder.random_sites += 1
        site = ir.RandomSite(self.unit.path, self.unit.in_scene, self.builder.random_sites)
        key, *entities = (ir.Load(span, variable.type, variable) for variable in (self.key, *self.about))
        turns = tuple(ir.Load(span, turn.type, turn) for turn in self.turns)
        return ir.RandomKey(span, RANDOM_KEY, site, key, tuple(entities), turns)
