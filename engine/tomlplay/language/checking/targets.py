"""Things that can be read and assigned: vars, locals and the fields of entities."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from tomlplay.language.checking import named_numbers
from tomlplay.language.checking.conversions import apply, coerce, hold, plain, present, retrieved, stored
from tomlplay.language.checking.scope import Checked, Local, Scope, loaded
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.operators import WITH_AXIS
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import Family, ValueType


@dataclass
class Target(ABC):
    span: Span
    type: ValueType

    @abstractmethod
    def read(self, scope: Scope) -> Checked: ...

    @abstractmethod
    def assign(self, scope: Scope, value: Checked) -> ir.Statement:
        """`value` has the target's type."""

    def peek(self, scope: Scope) -> Checked:
        """Read the old value on the way to a new one, which is no use of a local."""
        return self.read(scope)

    def add(self, scope: Scope, amount: Checked) -> ir.Statement | None:
        """Add to a number without looking at it, where the target allows that."""
        return None

    def axis(self, number: int) -> Target:
        return AxisTarget(self.span, types.NUMBER, self, number)

    def pinned(self) -> tuple[Target, tuple[ir.Assign, ...]]:
        """The target with whatever picks it worked out only once, and the statements that do so."""
        return self, ()


@dataclass
class AxisTarget(Target):
    whole: Target
    number: int

    def read(self, scope: Scope) -> Checked:
        return Checked(ir.Axis(self.span, types.NUMBER, self.whole.read(scope).node, self.number))

    def assign(self, scope: Scope, value: Checked) -> ir.Statement:
        old = plain(scope, self.whole.peek(scope), self.span)
        vector = apply(types.VECTOR, WITH_AXIS[self.number], [value, old], self.span)
        return self.whole.assign(scope, coerce(scope, vector, self.whole.type, self.span))

    def pinned(self) -> tuple[Target, tuple[ir.Assign, ...]]:
        whole, assignments = self.whole.pinned()
        return replace(self, whole=whole), assignments


@dataclass
class LocalTarget(Target):
    local: Local

    def read(self, scope: Scope) -> Checked:
        self.local.is_read = True
        return self.peek(scope)

    def peek(self, scope: Scope) -> Checked:
        value = loaded(self.local.variable, self.span)
        return scope.assigned.get(self.local, value).carried_by(value)

    def assign(self, scope: Scope, value: Checked) -> ir.Statement:
        scope.assigned[self.local] = value
        return ir.Assign(self.span, self.local.variable, value.node)


@dataclass
class VarTarget(Target):
    var: ir.VarName

    def read(self, scope: Scope) -> Checked:
        return retrieved(ir.ReadVar(self.span, self.type, self.var))

    def assign(self, scope: Scope, value: Checked) -> ir.Statement:
        return ir.SetVar(self.span, self.var, stored(value))

    def add(self, scope: Scope, amount: Checked) -> ir.Statement | None:
        return ir.AddToVar(self.span, self.var, amount.node)


@dataclass
class FieldTarget(Target):
    owner: Checked
    field: Field
    may_lack: bool
    axis_number: int | None = None

    def axis(self, number: int) -> Target:
        return (
            replace(self, type=types.NUMBER, axis_number=number) if self.type is types.VECTOR else super().axis(number)
        )

    def pinned(self) -> tuple[Target, tuple[ir.Assign, ...]]:
        [owner], assignments = hold([self.owner])
        return replace(self, owner=owner), assignments

    def _node(self, scope: Scope) -> ir.FieldOf:
        family, among = self.owner.family, self.owner.among
        holders: Family | None = family if among is None else scope.game.family_of(among, str(family))
        owner = present(self.owner, self.span).node
        return ir.FieldOf(self.span, owner, self.field, self.axis_number, family, holders, self.may_lack)

    def _changed(self, scope: Scope) -> ir.FieldOf:
        scope.game.note_set(self.field, (node := self._node(scope)).holders)
        return node

    def assign_name(self, scope: Scope, value: Checked, span: Span, what: str) -> ir.Block:
        """For a number field that also takes a name."""
        block = []
        for field, part in named_numbers.split(scope, self.field, value, span, what).items():
            lacking = field is not self.field and named_numbers.may_lack(scope, field, self._node(scope).holders, span)
            block.append(replace(self, field=field, may_lack=self.may_lack or lacking).assign(scope, part))
        return tuple(block)

    def read(self, scope: Scope) -> Checked:
        if named_numbers.is_in_use(scope, node := self._node(scope)):
            return named_numbers.number_in(scope, node)
        return retrieved(ir.ReadField(self.span, self.type, node))

    def assign(self, scope: Scope, value: Checked) -> ir.Statement:
        return ir.SetField(self.span, stored(value), self._changed(scope))

    def add(self, scope: Scope, amount: Checked) -> ir.Statement | None:
        if self.field.naming and named_numbers.is_in_use(scope, self._node(scope)):
            return None
        return ir.AddToField(self.span, self._changed(scope), amount.node)
