"""The nodes of the IR: a tree in which names are resolved, formulas are expanded and every conversion is explicit.

A node's children are its fields that hold a node or a tuple of nodes, and they stand in the order of evaluation.
While code runs an entity is its row, or -1 for none. What is stored is its id.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple, TypeVar, dataclass_transform

from tomlplay.base.faults import Place
from tomlplay.ecs.layout import Layout
from tomlplay.ecs.registry import Function
from tomlplay.language.library.operations import Operation
from tomlplay.language.library.signatures import RANDOM_KEY
from tomlplay.language.library.text import Formatter
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.source import Span
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import Family, ValueType

_T = TypeVar("_T")
NO_CHILD = {"child": False}
"""The metadata of a field whose nodes do not run as a part of their holder."""


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def node(cls: type[_T]) -> type[_T]:
    """Nodes are compared by identity, and none is changed once it is built."""
    return dataclass(eq=False, repr=False)(cls)


class Role(Enum):
    BINDING = auto()
    """An entity that a rule's `on` or `each` binds."""
    NEWBORN = auto()
    """The `self` of a prefab's values."""
    PROVIDED = auto()
    """A value that a trigger gives."""
    INPUT = auto()
    """Any other value that comes from outside the code."""
    LOCAL = auto()
    TEMPORARY = auto()
    """Assigned in one place, by the compiler."""
    OUTPUT = auto()
    """What a match loop leaves for the statements that are deferred until after it."""


@node
class Variable:
    """Holds a value for one match. A game's vars are not variables: see `ReadVar`."""

    name: str
    type: ValueType
    role: Role
    event: str = ""
    """The event of which it is a field."""
    action: str = ""
    """The action of which it is a local."""
    is_item: bool = False
    """It stands for an item of a widget's `each`, and so is read outside the loop that assigns it."""
    is_players: bool = False
    """It holds what the player has given a control."""
    detaches: bool = False
    """It can refer into a var, and so takes a copy when its match waits. `analysis.aliasing` finds that out."""


MATCH_KEY = Variable("key", RANDOM_KEY, Role.INPUT)
"""Tells apart matches that bind the same entities."""


@node
class Node:
    span: Span


@node
class Expression(Node):
    type: ValueType


@node
class Statement(Node):
    pass


Block = tuple[Statement, ...]


# Values


@node
class Constant(Expression):
    value: Single
    origin: Expression | None = field(default=None, metadata=NO_CHILD)
    """What it was folded from."""


@node
class Data(Constant):
    """An entry of the game's `data`."""

    name: str = ""
    places: Mapping[str, Place] = field(default_factory=dict)
    """Where each text inside it is written."""


@node
class Load(Expression):
    variable: Variable


@node
class WorldValue(Expression):
    name: Literal["width", "height", "dt", "time", "pointer"]


class VarName(NamedTuple):
    """A var or timer. One of a scene is that of whichever scene the code runs in."""

    name: str
    in_scene: bool


@node
class ReadVar(Expression):
    var: VarName


def field_label(field: Field) -> str:
    """As a person would name it: `hp`, `position` or `collider.size`."""
    return field.key.rpartition(":")[2].removesuffix(".value").lower()


@node
class FieldOf(Node):
    """A field of an entity, or one axis of it. Using it is a fault if the entity lacks the field."""

    owner: Expression
    field: Field
    axis: int | None
    family: Family | None
    """The prefabs that the owner is declared to be."""
    holders: Family | None
    """Those of them that it can be here."""
    may_lack: bool
    """Whether some prefab of the family lacks the field."""


@node
class ReadField(Expression):
    source: FieldOf


@node
class Apply(Expression):
    operation: Operation
    arguments: tuple[Expression, ...]


@node
class Axis(Expression):
    vector: Expression
    axis: int


@node
class Show(Expression):
    """A value as text. An entity has no formatter."""

    value: Expression
    spec: str
    formatter: Formatter | None


@node
class Join(Expression):
    pieces: tuple[Expression, ...]


class RandomSite(NamedTuple):
    """One call that takes a random number. Its key comes from these, and from the scene's name if it is `in_scene`."""

    path: str
    in_scene: bool
    number: int


@node
class RandomKey(Expression):
    site: RandomSite
    key: Expression
    entities: tuple[Load, ...]
    """Those whose birth keys are mixed in."""
    turns: tuple[Load, ...] = ()
    """How often each loop around it has gone round."""


# Entities


@node
class FindEntity(Expression):
    """The entity with a stored id, or none once it is gone."""

    id: Expression


@node
class EntityId(Expression):
    """The id of an entity, or 0 for none: to be stored, or as a number if that is the node's type."""

    entity: Expression


@node
class PrefabOf(Expression):
    entity: Expression


@node
class Alive(Expression):
    entity: Expression


@node
class IsA(Expression):
    entity: Expression
    family: Family


@node
class Present(Expression):
    """The entity, or a fault if it is none."""

    entity: Expression
    refusal: str
    hint: str = "test it first with alive(...)"


@node
class Narrow(Expression):
    """The entity, or a fault if it is neither none nor of the family."""

    entity: Expression
    family: Family
    refusal: str


# Control


@node
class Assign(Statement):
    variable: Variable
    value: Expression


@node
class Let(Expression):
    assignments: tuple[Assign, ...]
    body: Expression


@node
class Logical(Expression):
    """`and` stops at false, and `or` at true."""

    stop_at: bool
    parts: tuple[Expression, ...]


@node
class Conditional(Expression):
    test: Expression
    then: Expression
    otherwise: Expression


@node
class Switch(Expression):
    """The branch whose number, from 0, the selector gives."""

    selector: Expression
    branches: tuple[Expression, ...]


# Calls of plugins


@node
class Argument(Node):
    name: str
    value: Expression


@node
class Call(Expression):
    function: Function
    arguments: tuple[Argument, ...]


# Groups


@node
class Query(Node):
    """The members of a family, or of a call's group, that pass every filter, oldest first, and a value for each."""

    assignments: tuple[Assign, ...]
    """The arguments of formulas, worked out once for the match."""
    source: Family | Call
    member: Variable
    filters: tuple[Expression, ...]
    element: Expression
    wanted: tuple[Assign | Expression, ...] = ()
    """Tests that its user makes too. A member that fails them may be left out."""

    @property
    def whole_family(self) -> Family | None:
        """The family, if the query is a prefab's name and nothing more."""
        is_member = isinstance(self.element, Load) and self.element.variable is self.member
        is_bare = is_member and not (self.assignments or self.filters or self.wanted)
        return self.source if is_bare and isinstance(self.source, Family) else None


@node
class Reduce(Expression):
    reduction: Literal[
        "count",
        "first",
        "pick",
        "nearest",
        "sum",
        "min",
        "max",
        "argmin",
        "argmax",
        "any",
        "all",
        "rows",
        "least",
        "scan",
    ]
    """Of these, "argmin" and "argmax" give the oldest member whose value is the least or the greatest, or none.

    "least" lists at least the few members whose values are the least. "scan" is "rows" for a loop whose turns can
    change which members are wanted.
    """
    query: Query
    argument: Expression | None = None
    """The random number of `pick`, the point of `nearest`, or how many "least" gives."""


@node
class Shortlist(Expression):
    """Before a match loop, a list of the rows that may pass some tests when the match has its turn.

    They are oldest first, or with a rank, least first. If -1 ends the list, others may pass too.
    """

    family: Family
    member: Variable
    clauses: tuple[Assign | Expression, ...]
    rank: Expression | None
    wanted: int
    """How many of those of least rank a match takes."""
    steady: frozenset[Node] = field(metadata=NO_CHILD)
    """Those of the clauses and the rank that no match can affect."""


@node
class NextId(Expression):
    """Before a match loop, the id that the first entity to be spawned in it will get."""


# Actions


@node
class Destroy(Expression):
    entity: Expression


@node
class Emit(Expression):
    event: str
    arguments: tuple[Argument, ...]


@node
class FieldValue(Node):
    field: Field
    value: Expression


@node
class Template(Node):
    """A prefab's values, in stored form. They read its three variables."""

    prefab: str
    family: Family
    """The prefab alone, without its descendants."""
    layout: Layout
    birth: Variable
    index: Variable
    itself: Variable
    constants: tuple[FieldValue, ...]
    early: tuple[FieldValue, ...]
    late: tuple[FieldValue, ...]
    """Those that read `self`, in an order that works."""
    overridden: frozenset[str] = frozenset()
    """The keys of the fields that an entry of a scene's `spawn` gives in place of the prefab, and its own."""


@node
class Make(Expression):
    """Makes one entity."""

    given: tuple[FieldValue, ...]
    birth: Load
    index: Load
    template: Template = field(metadata=NO_CHILD)


@node
class Spawn(Expression):
    """Runs `make` for each index below the count. It gives the last entity, unless its type is nothing."""

    count: Expression | None
    key: Expression
    birth: Variable
    index: Variable
    make: Expression


# Statements


@node
class Evaluate(Statement):
    action: Expression


@node
class SetVar(Statement):
    var: VarName
    value: Expression


@node
class AddToVar(Statement):
    """Adds without looking at the old value, so that it can be deferred."""

    var: VarName
    amount: Expression


@node
class SetField(Statement):
    value: Expression
    target: FieldOf


@node
class AddToField(Statement):
    target: FieldOf
    amount: Expression


@node
class Doom(Statement):
    """Makes an entity count as destroyed for the rest of a match loop, after which it is."""

    entity: Expression


@node
class Tally(Statement):
    """Makes `count` take in entities that are spawned only after a match loop."""

    prefab: Family
    amount: float


@node
class Arm(Node):
    test: Expression
    body: Block


@node
class If(Statement):
    arms: tuple[Arm, ...]
    otherwise: Block
    merged: tuple[Variable, ...] = ()
    """The locals that a branch assigns and that outlive the statement."""


# Rules


class ShownPart(NamedTuple):
    span: Span
    value: Expression


@node
class Condition(Node):
    value: Expression
    shown: list[ShownPart] = field(metadata=NO_CHILD)
    """The names and calls in it, to show their values when it is false."""
    is_literal: bool = False
    """It is written as just `true` or `false`."""


class Binding(NamedTuple):
    variable: Variable
    family: Family
    span: Span
    guarded: bool
    """Whether the entity must be alive for a match to run."""


@node
class Inputs:
    """What each match of a rule, or of a table of settings, is given."""

    entities: list[Binding] = field(default_factory=list)
    """The trigger's, and then those of `each`."""
    each: list[Binding] = field(default_factory=list)
    values: dict[str, Variable] = field(default_factory=dict)

    @property
    def only_each(self) -> Binding | None:
        """The one entity of `each`, if nothing else binds one."""
        return self.each[0] if len(self.each) == len(self.entities) == 1 else None


@node
class MatchLoop(Node):
    """A rule: what each of its matches does."""

    inputs: Inputs
    conditions: tuple[Condition, ...]
    body: Block
