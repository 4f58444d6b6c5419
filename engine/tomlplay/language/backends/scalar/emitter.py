"""Writes one Python function, instruction by instruction.

It builds a syntax tree and never source text. Every name in it is made up here, whatever a game wrote goes in as a
constant or as a bound value, and the function has no builtins.
"""

from __future__ import annotations

import ast
import math
import operator
from collections import ChainMap, Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType, TracebackType
from typing import TypeVar, cast

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault
from tomlplay.ecs.census import GENERATED
from tomlplay.language.analysis.magnitudes import HARMLESS
from tomlplay.language.backends.scalar.listing import Instruction, Register, assemble, located, store, without_copies
from tomlplay.language.library import values
from tomlplay.language.syntax.source import Span

T = TypeVar("T")
Build = Callable[..., ast.expr]

_MOST_UNCHECKED = 16
_CAUGHT = Fault, LookupError
_SYNTAX: dict[Callable[..., object], ast.operator | ast.cmpop] = {
    operator.add: ast.Add(),
    operator.sub: ast.Sub(),
    operator.mul: ast.Mult(),
    operator.truediv: ast.Div(),
    operator.floordiv: ast.FloorDiv(),
    operator.mod: ast.Mod(),
    operator.rshift: ast.RShift(),
    operator.and_: ast.BitAnd(),
    operator.or_: ast.BitOr(),
    operator.lt: ast.Lt(),
    operator.le: ast.LtE(),
    operator.gt: ast.Gt(),
    operator.ge: ast.GtE(),
    operator.eq: ast.Eq(),
    operator.ne: ast.NotEq(),
}


def _binary(function: Callable[..., object], *, reflected: bool = False) -> Callable[[Term, object], Term]:
    def method(term: Term, other: object) -> Term:
        left, right = term, term.emitter.term(other)
        return term.emitter.binary(function, *((right, left) if reflected else (left, right)))

    return method


class Term:
    """A value in the generated code. Python's operators on it write the code for them."""

    __slots__ = ("emitter", "is_finite", "is_harmless", "register", "spoiled_by")

    def __init__(self, emitter: Emitter, register: Register) -> None:
        self.emitter, self.register = emitter, register
        self.is_finite = True
        """Provided that the checks which are still to be written all pass."""
        self.is_harmless = isinstance(register.constant, float) and abs(register.constant) < HARMLESS
        self.spoiled_by: tuple[Register, ...] = ()
        """Results such that this is not finite if one of them is not."""

    @property
    def constant(self) -> float | str | None:
        return self.register.constant

    __add__, __radd__ = _binary(operator.add), _binary(operator.add, reflected=True)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, reflected=True)
    __mul__, __truediv__ = _binary(operator.mul), _binary(operator.truediv)
    __floordiv__, __mod__ = _binary(operator.floordiv), _binary(operator.mod)
    __rshift__, __and__, __or__ = _binary(operator.rshift), _binary(operator.and_), _binary(operator.or_)
    __lt__, __le__ = _binary(operator.lt), _binary(operator.le)
    __gt__, __ge__ = _binary(operator.gt), _binary(operator.ge)
    __eq__, __ne__ = _binary(operator.eq), _binary(operator.ne)  # type: ignore[assignment]

    def __neg__(self) -> Term:
        return self._like(self.emitter.compute(lambda value: ast.UnaryOp(ast.USub(), value), self))

    def __abs__(self) -> Term:
        return self._like(self.emitter.pure_call(abs, self))

    def _like(self, result: Term) -> Term:
        result.is_finite, result.spoiled_by = self.is_finite, self.spoiled_by
        return result

    def __getitem__(self, index: object) -> Term:
        return self.emitter.compute(lambda whole, key: ast.Subscript(whole, key, ast.Load()), self, index)

    def __setitem__(self, index: object, value: object) -> None:
        self.emitter.do(
            lambda whole, key, new: ast.Assign([ast.Subscript(whole, key, ast.Store())], new), self, index, value
        )

    def dot(self, attribute: str) -> Term:
        return self.emitter.compute(lambda owner: ast.Attribute(owner, attribute, ast.Load()), self)

    def contains(self, item: Term) -> Term:
        return self.emitter.compute(lambda part, whole: ast.Compare(part, [ast.In()], [whole]), item, self)

    def method(self, name: str) -> Term:
        """Calls one that takes nothing, changes nothing and cannot fail."""
        return self.emitter.compute(lambda owner: _call(ast.Attribute(owner, name, ast.Load())), self)


Terms = Term | tuple[Term, Term]


_LookUp = tuple[Callable[..., object], ast.expr, ast.expr]
"""What refuses a missing key, and the code of the holder and of the key, which changes nothing."""


def parts_of(value: Terms) -> tuple[Term, ...]:
    return value if isinstance(value, tuple) else (value,)


@dataclass
class _Unchecked:
    register: Register
    span: Span
    is_covered: bool = False
    """A later result is spoiled by it."""


@dataclass
class Generated:
    function: Callable[..., object]
    tree: ast.Module
    meanings: dict[str, object]
    """What the function's global names stand for, and those of its variables that were given a meaning."""


class Emitter:
    """It is the `Primitives` of the scalar back end.

    An overflow is not tested for at once. It spoils what is computed from it, so one test before the next change or
    branch serves a whole expression.
    """

    def __init__(self, span: Span, parameters: Sequence[str]) -> None:
        self.outermost = self.span = span
        """Of the node whose code is being written."""
        self.parameters = {name: Term(self, Register(name)) for name in parameters}
        self._prologue: list[Instruction] = []
        self._body = self._block = list[Instruction]()
        self._spans: list[Span] = [span]
        """By line number, from 1."""
        self._bound: dict[int, tuple[Register, object]] = {}
        self._names: Counter[str] = Counter()
        self._meanings: dict[str, object] = {}
        self._known: ChainMap[Hashable, object] = ChainMap()
        self._unchecked: list[_Unchecked] = []
        self._look_ups: dict[int, _LookUp] = {}
        """By line number."""

    # Values

    def _register(self, stem: str) -> Register:
        self._names[stem] += 1
        return Register(f"{stem}_{self._names[stem]}" if len(stem) > 1 else f"{stem}{self._names[stem]}")

    def term(self, value: object) -> Term:
        """A constant, a bound value, or a tuple of terms."""
        if isinstance(value, Term):
            return value
        if value.__class__ is tuple and any(isinstance(part, Term) for part in cast(tuple[object], value)):
            return self.compute(lambda *parts: ast.Tuple(list(parts), ast.Load()), *cast(tuple[object], value))
        if value is None or value.__class__ in (float, int, bool, str):
            return Term(self, Register(constant=cast(float | str | None, value)))
        if id(value) not in self._bound:
            stem = _stem_of(value)
            self._bound[id(value)] = self._register(stem), value
        return Term(self, self._bound[id(value)][0])

    def variable(self, stem: str, meaning: object = None) -> Term:
        """A name that can be assigned again and again. Read it with `copy`. `meaning` is for listings."""
        register = self._register(stem)
        self._meanings[register.name] = meaning
        return Term(self, register)

    def variables(self, stem: str, paired: bool) -> Terms:
        return (self.variable(stem), self.variable(stem)) if paired else self.variable(stem)

    def _add(
        self,
        build: Callable[..., ast.expr | ast.stmt],
        operands: Sequence[object],
        result: Register | None = None,
        *,
        pure: bool = False,
        blocks: Sequence[list[Instruction]] = (),
        assigns: Sequence[Register] = (),
    ) -> None:
        registers = [each if isinstance(each, Register) else self.term(each).register for each in operands]
        for register in registers:
            register.reads += 1
        if not pure:
            self._check_overflow()
            self._spans.append(self.span)
        self._block.append(Instruction(build, registers, len(self._spans), result, pure, blocks, assigns))

    def compute(self, build: Build, *operands: object, stem: str = "t") -> Term:
        """An expression that changes nothing and cannot fault."""
        self._add(build, operands, result := self._register(stem), pure=True)
        return Term(self, result)

    def _lazily(self, build: Build, *operands: object) -> Term:
        """`compute`, for an expression that may leave some operands aside."""
        term = self.compute(build, *operands)
        self._block[-1].is_lazy = True
        return term

    def copy(self, term: Term, stem: str = "t") -> Term:
        return self.compute(lambda value: value, term, stem=stem)

    def read(self, local: Term) -> Term:
        """`copy`, for a variable that only `assign` and `repeat` change. The copy is left out where it is needless."""
        term = self.copy(local)
        self._block[-1].is_alias = True
        return term

    def copies(self, terms: Terms) -> Terms:
        return (self.copy(terms[0]), self.copy(terms[1])) if isinstance(terms, tuple) else self.copy(terms)

    def pure_call(self, function: object, *arguments: object) -> Term:
        return self.compute(_call, function, *arguments)

    def do(self, build: Callable[..., ast.stmt], *operands: object) -> None:
        self._add(build, operands)

    def assign(self, variable: Terms, value: object) -> None:
        if isinstance(variable, tuple):
            for each, part in zip(variable, cast(tuple[object, object], value), strict=True):
                self.assign(each, part)
        else:
            self._add(lambda given: ast.Assign([store(variable.register)], given), [value], assigns=[variable.register])

    def set_attribute(self, owner: Term, name: str, value: object) -> None:
        self.do(lambda holder, new: ast.Assign([ast.Attribute(holder, name, ast.Store())], new), owner, value)

    def call(self, function: object, *arguments: object, **keywords: object) -> Term:
        def build(*given: ast.expr) -> ast.expr:
            named = [ast.keyword(*each) for each in zip(keywords, given[1 + len(arguments) :], strict=True)]
            return ast.Call(given[0], list(given[1 : 1 + len(arguments)]), named)

        self._add(build, [function, *arguments, *keywords.values()], result := self._register("t"))
        term = Term(self, result)
        term.is_finite = False
        return term

    def call_method(self, owner: Term, name: str, *arguments: object) -> Term:
        def build(holder: ast.expr, *given: ast.expr) -> ast.expr:
            return _call(ast.Attribute(holder, name, ast.Load()), *given)

        self._add(build, [owner, *arguments], result := self._register("t"))
        return Term(self, result)

    def call_for_pair(self, function: object, *arguments: object) -> tuple[Term, Term]:
        pair = self.call(function, *arguments)
        return pair[0], pair[1]

    def binary(self, function: Callable[..., object], left: Term, right: Term) -> Term:
        syntax, a, b = _SYNTAX[function], left.constant, right.constant
        if isinstance(syntax, ast.cmpop):
            if a is not None and b is not None:
                return self.term(function(a, b))
            return self.compute(lambda x, y: ast.Compare(x, [syntax], [y]), left, right)
        if function is operator.and_ and (a is False or b is False):
            return self.term(False)
        if function is operator.or_:  # only bools have it, and for them a jump is quicker
            return self._lazily(lambda *sides: ast.BoolOp(ast.Or(), list(sides)), left, right)
        result = self.compute(lambda x, y: ast.BinOp(x, syntax, y), left, right)
        result.is_finite = left.is_finite and right.is_finite and _cannot_overflow(syntax, left, right)
        if isinstance(syntax, ast.Add | ast.Sub | ast.Mult | ast.Div):
            sides = (left,) if isinstance(syntax, ast.Div) else (left, right)
            result.spoiled_by = tuple(register for side in sides for register in side.spoiled_by)[:_MOST_UNCHECKED]
        return result

    # The other primitives

    def finite(self, number: Term) -> Term:
        if number.is_finite:
            return number
        for earlier in self._unchecked:
            earlier.is_covered |= earlier.register in number.spoiled_by
        self._unchecked.append(_Unchecked(number.register, self.span))
        number.is_finite, number.spoiled_by = True, (number.register,)
        if len(self._unchecked) == _MOST_UNCHECKED:
            self._check_overflow()
        return number

    def _check_overflow(self) -> None:
        unchecked, self._unchecked = self._unchecked, []
        if unchecked:
            first, *others = (Term(self, each.register) for each in unchecked if not each.is_covered)
            with self.branch(sum(others, first) * 0.0):  # NaN is true
                self.call(_refuse_overflow, [each.span for each in unchecked], *(each.register for each in unchecked))

    def refuse_fraction(self, number: Term, refuse: Callable[[float], object]) -> None:
        """What has overflowed is not whole either, so this one test serves for both."""
        unchecked = self._unchecked
        if is_covered := all(each.is_covered or each.register in number.spoiled_by for each in unchecked):
            self._unchecked = []
        with self.branch(self.negate(number.method("is_integer"))):
            self._unchecked = unchecked if is_covered else []
            self.call(refuse, number)

    def refuse(self, bad: Term, message: str, hint: str = "", *shown: object) -> None:
        if bad.constant is not False:
            with self.branch(bad):
                self.call(values.refuse, True, message, hint, *shown)

    def where(self, condition: Term, then: object, otherwise: object) -> Term:
        result = self._lazily(ast.IfExp, condition, then, otherwise)
        result.is_finite = self.term(then).is_finite and self.term(otherwise).is_finite
        return result

    def negate(self, flag: Term) -> Term:
        return self.compute(lambda value: ast.UnaryOp(ast.Not(), value), flag)

    def floor(self, number: Term) -> Term:
        return number // 1.0 + 0.0  # never -0.0

    def sqrt(self, number: Term) -> Term:
        return self.pure_call(math.sqrt, number)

    def whole(self, number: Term) -> Term:
        return self.call(int, number)

    def look_up(self, column: values.Value, index: Term) -> Term:
        cells = cells_of(cast(Array, column))
        return self.term(cells[index.constant]) if isinstance(index.constant, int) else self.term(cells)[index]

    # Blocks

    @contextmanager
    def _inside(self, block: list[Instruction]) -> Iterator[None]:
        outer = self._block, self._known
        self._block, self._known = block, self._known.new_child()
        yield
        self._check_overflow()
        self._block, self._known = outer

    @contextmanager
    def branch(self, condition: Term) -> Iterator[list[Instruction]]:
        """Writes an `if`. What it gives is for `otherwise`."""
        blocks = list[Instruction](), list[Instruction]()
        self._add(lambda test, body, rest: ast.If(test, body or [ast.Pass()], rest), [condition], blocks=blocks)
        with self._inside(blocks[0]):
            yield blocks[1]

    otherwise = _inside

    def both(self, first: Term, second: Callable[[], Term]) -> Term:
        """`first and second()`, for a second that can only be worked out where the first holds."""
        self.assign(result := self.variable("t"), first)
        with self.branch(result):
            self.assign(result, second())
        return self.copy(result)

    @contextmanager
    def loop(self, variable: Term, count: Term) -> Iterator[list[Instruction]]:
        """Writes a `for`. What it gives is for `finish_with`: that code runs after the loop, even after a fault."""

        def build(numbers: ast.expr, body: list[ast.stmt], final: list[ast.stmt]) -> ast.stmt:
            loop = ast.For(store(variable.register), numbers, body or [ast.Pass()], [])
            return ast.Try([loop], [], [], final) if final else loop

        blocks = list[Instruction](), list[Instruction]()
        self._add(build, [self.pure_call(range, count)], blocks=blocks)
        with self._inside(blocks[0]):
            yield blocks[1]

    @contextmanager
    def attempt(self) -> Iterator[list[Instruction]]:
        """Writes a `try`. What it gives is for `finish_with`."""
        blocks = list[Instruction](), list[Instruction]()
        self._add(lambda body, final: ast.Try(body, [], [], final), [], blocks=blocks)
        with self._inside(blocks[0]):
            yield blocks[1]

    finish_with = _inside

    @contextmanager
    def repeat(
        self, build: Callable[..., ast.stmt], *operands: object, assigns: Sequence[Register] = ()
    ) -> Iterator[None]:
        """Writes a loop of a game's. `build` takes the operands, and then the body."""
        self._add(build, operands, blocks=[body := list[Instruction]()], assigns=assigns)
        with self._inside(body):
            yield

    def look_up_or(self, whole: Term, key: Term, refuse: Callable[..., object], new: Term | None = None) -> Term:
        """`whole[key]`, or with a `new` value, an assignment to it. A missing key calls `refuse(whole, key)`.

        Nothing is tested beforehand. The subscript has a line of its own, by which `_missing` finds it again.
        """
        self._check_overflow()
        self._spans.append(self.span)
        line = len(self._spans)

        def item(holder: ast.expr, index: ast.expr, context: ast.expr_context) -> ast.expr:
            self._look_ups[line] = refuse, holder, index
            return ast.Subscript(holder, index, context, lineno=line, end_lineno=line)

        if new is not None:
            self.do(lambda holder, index, value: ast.Assign([item(holder, index, ast.Store())], value), whole, key, new)
            return new
        result = self.compute(lambda holder, index: item(holder, index, ast.Load()), whole, key)
        self._block[-1].may_fail = True
        return result

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, unless it has been written where it is sure to have run by now."""
        if key not in self._known:
            self._known[key] = make()
        return cast(T, self._known[key])

    def at_start(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, written once at the top of the function."""
        top = self._known.maps[-1]
        if ("start", key) not in top:
            outer = self._block, self._known, self._unchecked
            self._block, self._known, self._unchecked = self._prologue, ChainMap(top), []
            top["start", key] = make()
            self._block, self._known, self._unchecked = outer
        return cast(T, top["start", key])

    def finish(self, name: str, result: object) -> Generated:
        self.do(ast.Return, result)
        spans, look_ups, fault = self._spans, self._look_ups, self.variable("fault")

        def placed(found: Exception) -> Exception:
            where = cast(TracebackType, found.__traceback__)
            if isinstance(found, LookupError) and where.tb_lineno in look_ups:
                found = _missing(look_ups[where.tb_lineno], where.tb_frame)
            return found.at(spans[where.tb_lineno - 1].place) if isinstance(found, Fault) else found

        handling: list[Instruction] = []
        with self._inside(handling):
            self.do(lambda found: ast.Raise(found, ast.Constant(None)), self.pure_call(placed, fault))
        handler = ast.ExceptHandler(
            ast.Name(self.term(_CAUGHT).register.name, ast.Load()), fault.register.name, assemble(handling)
        )
        body: list[ast.stmt] = [ast.Try(assemble(self._prologue + without_copies(self._body)), [handler], [], [])]
        arguments = ast.arguments([], [ast.arg(each) for each in self.parameters], None, [], [], None, [])
        definition = ast.FunctionDef(name=name, args=arguments, body=body, decorator_list=[])
        tree = ast.Module([located(definition)], [])
        bound = {register.name: value for register, value in self._bound.values()}
        namespace: dict[str, object] = {**bound, "__builtins__": {}}
        exec(compile(tree, GENERATED, "exec"), namespace)
        return Generated(cast(Callable[..., object], namespace[name]), tree, bound | self._meanings)


def _missing(look_up: _LookUp, frame: FrameType) -> Fault:
    """Works out again, in the frame that failed, what was looked for and where."""
    refuse, *parts = look_up
    code = compile(ast.fix_missing_locations(ast.Expression(ast.Tuple(parts, ast.Load()))), GENERATED, "eval")
    try:
        refuse(*eval(code, frame.f_globals, frame.f_locals))
    except Fault as fault:
        return fault
    raise AssertionError("the key is there")


def cells_of(column: Array) -> Sequence[object]:
    """A view of an array whose items are plain Python values."""
    return cast(Sequence[object], column.data if column.dtype.kind in "biuf" else column.tolist())


def _stem_of(bound: object) -> str:
    """The engine's own word for a bound value, to make the code readable."""
    if not str(getattr(bound, "__module__", "")).startswith(("tomlplay.", "builtins", "math")):
        return "bound"
    return str(getattr(bound, "__name__", bound.__class__.__name__)).strip("_<>").lower()


def _call(function: ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.Call(function, list(arguments), [])


def _cannot_overflow(syntax: ast.operator, left: Term, right: Term) -> bool:
    """For finite operands."""
    match syntax:
        case ast.Add() | ast.Sub():
            return left.is_harmless or right.is_harmless
        case ast.Mult():
            return any(isinstance(side, float) and abs(side) <= 1 for side in (left.constant, right.constant))
        case ast.Div() | ast.FloorDiv():
            return isinstance(right.constant, float) and abs(right.constant) >= 1
    return True


def _refuse_overflow(spans: list[Span], *results: float) -> None:
    """Their sum may have overflowed although none of them has."""
    for span, result in zip(spans, results, strict=True):
        try:
            values.finite(result)
        except Fault as fault:
            raise fault.at(span.place) from None
