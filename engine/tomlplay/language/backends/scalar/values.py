"""What the parts of this back end need of the generator that joins them."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from tomlplay.language.analysis.integers import Integers
from tomlplay.language.backends.scalar.emitter import Emitter, Term, Terms
from tomlplay.language.backends.scalar.fields import Addressing
from tomlplay.language.backends.scalar.meter import Meter
from tomlplay.language.ir import nodes as ir
from tomlplay.schema.types import ValueType


class Writer(Protocol):
    emitter: Emitter
    addressing: Addressing
    meter: Meter
    integers: Integers

    def value(self, node: ir.Expression) -> Terms: ...
    def single(self, node: ir.Expression) -> Term: ...
    def integer(self, node: ir.Expression) -> Term:
        """For an expression that `integers` gives."""

    def local(self, variable: ir.Variable) -> Terms:
        """The Python variables that hold it."""

    def conjuncts(self, test: ir.Expression, most: int) -> Iterator[Term]: ...
    def block(self, statements: Sequence[ir.Statement]) -> None: ...


def unpacked(term: Term, value_type: ValueType) -> Terms:
    return (term[0], term[1]) if value_type.paired else term
