"""The nodes for collections, loops, actions and waits."""

from __future__ import annotations

from dataclasses import field
from enum import Enum, auto

from tomlplay.language.ir.nodes import NO_CHILD, Block, Expression, Node, RandomKey, Statement, Variable, node
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.schema.types import ValueType


class Ownership(Enum):
    """What a collection that an expression gives has in common with others."""

    OWNED = auto()
    """Nothing."""
    SHARING = auto()
    """It is new, but the collections in it are others' too. Such a one is copied before anything holds it."""
    BORROWED = auto()
    """It may be the very one that a var or a local holds."""


@node
class Use(Expression):
    """Of a collection or a text. Items go in and come out in the form in which collections hold them."""

    intrinsic: Intrinsic
    arguments: tuple[Expression, ...]


@node
class Do(Expression):
    """Statements inside an expression, such as the loop of a comprehension."""

    body: Block
    result: Expression
    ownership: Ownership = Ownership.BORROWED


# Loops


@node
class Range(Node):
    start: Expression
    stop: Expression
    step: Expression


@node
class For(Statement):
    """Goes through what its sources held when it began, side by side, until the shortest ends."""

    sources: tuple[Expression | Range, ...]
    variables: tuple[Variable, ...]
    """One for the item of each source."""
    body: Block
    turn: Variable | None = None
    """Counts the turns from 0."""


@node
class While(Statement):
    test: Expression
    body: Block
    turn: Variable | None = None


@node
class Break(Statement):
    pass


@node
class Continue(Statement):
    pass


Loop = For | While


# Actions and waits


@node
class Routine(Node):
    """An action, as it is for the types of one call. The checker fills in its body after making it."""

    name: str
    key: Variable
    parameters: tuple[Variable, ...]
    body: Block = ()


@node
class Invoke(Expression):
    routine: Routine = field(metadata=NO_CHILD)
    key: RandomKey
    arguments: tuple[Expression, ...]
    may_change: bool
    """False where only an action that changes nothing may be called."""
    kept: tuple[Variable, ...] = ()
    """See `Wait`."""


@node
class Return(Statement):
    value: Expression | None = None


@node
class Wait(Statement):
    ticks: Expression
    kept: tuple[Variable, ...] = ()
    """Variables to keep even if nothing reads them afterwards, since an edit of the rule may."""


# What lowering makes


@node
class Region(Statement):
    """Statements that a `Leave` can jump to the end of."""

    label: int
    body: Block


@node
class Leave(Statement):
    label: int


@node
class Suspend(Statement):
    """Files a match among those that wait. With no `wait`, it ends the one that waits with the same entities."""

    wait: int | None
    """The number of the wait in its rule."""
    names: tuple[str, ...]
    values: tuple[Expression, ...]
    """For each name: how long it waits, which match it is, or a variable in stored form."""


@node
class Resume(Expression):
    """Goes on with a call of an action that waits, and gives how far it gets."""

    routine: Routine = field(metadata=NO_CHILD)
    progress: Expression


PROGRESS = ValueType("call", object, 0)
"""How far such a call has got: a `library.progress.Progress`."""
