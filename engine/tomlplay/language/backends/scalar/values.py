"""What the parts of this back end need of the generator that joins them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from tomlplay.language.analysis.integers import Integers
from tomlplay.language.analysis.ownership import Aliases
from tomlplay.language.backends.scalar.emitter import Emitter, Term, Terms
from tomlplay.language.backends.scalar.fields import Addressing
from tomlplay.language.backends.scalar.meter import Meter
from tomlplay.language.ir import nodes as ir
from tomlplay.schema.types import ValueType

T = TypeVar("T")


class Writer(Protocol):
    emitter: Emitter
    addressing: Addressing
    meter: Meter
    integers: Integers
    aliases: Aliases

    def value(self, node: ir.Expression) -> Terms: ...
    def single(self, node: ir.Expression) -> Term: ...
    def integer(self, node: ir.Expression) -> Term:
        """For an expression that `integers` gives."""

    def once(self, purpose: str, node: ir.Expression, write: Callable[[], T]) -> T:
        """`write()`, unless that has been done for this purpose and an expression of the same value."""

    def local(self, variable: ir.Variable) -> Terms:
        """The Python variables that hold it."""

    def conjuncts(self, test: ir.Expression, most: int) -> Iterator[Term]: ...
    def block(self, statements: Sequence[ir.Statement]) -> None: ...


def unpacked(term: Term, value_type: ValueType) -> Terms:
    return (term[0], term[1]) if value_type.paired else term
