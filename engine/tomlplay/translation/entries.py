"""One line of a language file. A translation can use only the values that its key shows, so it cannot affect a game."""

from __future__ import annotations

import ast
import operator
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tomlplay.base.faults import Fault, Place, closest
from tomlplay.base.limits import Limits
from tomlplay.language.ir.traversal import deep_recursion
from tomlplay.language.library.text import check_length, checked_formatter
from tomlplay.language.syntax.parsing import parse_expression
from tomlplay.language.syntax.source import Code
from tomlplay.language.syntax.templates import split_template
from tomlplay.schema.types import NUMBER, TEXT, escape_braces

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt,
    ast.GtE: operator.ge, ast.In: lambda part, whole: part in whole, ast.NotIn: lambda part, whole: part not in whole,
}  # fmt: skip
_METHODS = {"upper": 0, "lower": 0, "replace": 2}  # with how many texts each takes
_LIMITS = Limits()


class Placeholder(NamedTuple):
    name: str
    """The same however its expression is spaced and quoted."""
    spec: str
    body: ast.expr
    code: Code

    @property
    def written(self) -> str:
        return f"{{{self.code.text}{':' * bool(self.spec)}{self.spec}}}"


class Filling(NamedTuple):
    """A value of a translation's expressions."""

    original: Any
    """What a condition sees: a number, a bool, a list, or a text as the game has it."""
    shown: str = ""
    """Translated, and in the format `spec`."""
    spec: str = ""


def pieces_in(code: Code) -> Iterator[str | Placeholder]:
    for piece in split_template(code):
        if isinstance(piece, str):
            yield piece
        else:
            body = parse_expression(piece.expression).body
            _LIMITS.check("expression_depth", _depth(body), "levels in an expression", piece.expression.locate(0))
            yield Placeholder(ast.dump(body), piece.format.text if piece.format else "", body, piece.expression)


def _depth(body: ast.AST) -> int:
    level, depth = [body], 0
    while level:
        level, depth = [child for node in level for child in ast.iter_child_nodes(node)], depth + 1
    return depth


@lru_cache(maxsize=1 << 16)
def canonical(key: str) -> str:
    """The same for keys that differ only in how accents are stored, or in the spaces and quotes of their `{...}`."""
    key = unicodedata.normalize("NFC", key)
    if "{" not in key:
        return key
    try:
        pieces = list(pieces_in(Code.alone(key, "")))
    except Fault:
        return key
    return "".join(escape_braces(it) if isinstance(it, str) else f"{{{it.name}:{it.spec}}}" for it in pieces)


def _choices(body: ast.expr) -> Iterator[tuple[ast.expr | None, ast.expr]]:
    """Each test of `A if X else B if Y else C`, with what it gives. The last has no test."""
    while isinstance(body, ast.IfExp):
        yield body.test, body.body
        body = body.orelse
    yield None, body


def _is_wording(body: ast.expr) -> bool:
    """Whether it only chooses among texts that are written out, as `'s' if n > 1 else ''` does."""
    return all(isinstance(given, ast.Constant) for _, given in _choices(body))


def _outcomes(body: ast.expr, text: object) -> Iterator[tuple[str, Filling]]:
    """The tests of a conditional, as far as its result tells how they came out."""
    choices = list(_choices(body))
    open_ended = [given for _, given in choices if not isinstance(given, ast.Constant)]
    taken = next((given for _, given in choices if isinstance(given, ast.Constant) and given.value == text), None)
    for test, given in choices if len(open_ended) <= 1 else ():
        if test:
            yield ast.dump(test), Filling(given is (taken or next(iter(open_ended), None)))


class Entry:
    """Making one raises a fault if the translation cannot be read, or its `{...}` do not fit those of the key."""

    def __init__(self, key: Code, translation: Code) -> None:
        self.key, self.translation = key, translation
        self.placeholders = [piece for piece in pieces_in(key) if isinstance(piece, Placeholder)]
        self.pieces = list(pieces_in(translation))
        if self.placeholders or not all(isinstance(piece, str) for piece in self.pieces):
            self._check_fit()

    def _check_fit(self) -> None:
        used = self.check_types([None] * len(self.placeholders))
        for placeholder in self.placeholders:
            if placeholder.name not in used and not _is_wording(placeholder.body):
                hint = "copy it into the translation just as it is"
                raise Fault(f"this translation leaves out {placeholder.written}", self.translation.locate(0), hint)

    def check_types(self, are_numbers: Sequence[bool | None]) -> set[str]:
        """Work out every part for sample values, and give the names that are read. None stands for either type."""
        samples = [
            Filling("text" if is_number is False else 7.0, "text", it.spec)
            for it, is_number in zip(self.placeholders, are_numbers, strict=True)
        ]
        evaluation = _Evaluation(self.placeholders, samples, either_type=None in are_numbers)
        for piece in self.pieces:
            if isinstance(piece, Placeholder):
                evaluation.text_of(piece)
        return evaluation.used

    def fill(self, fillings: Sequence[Filling], markers: Mapping[str, str]) -> str:
        """`fillings` are for the key's placeholders, in order. Raises a fault if one is of a type that does not fit."""
        text_of = _Evaluation(self.placeholders, fillings).text_of
        texts = [
            text_of(piece) if isinstance(piece, Placeholder) else _replaced(piece, markers) for piece in self.pieces
        ]
        check_length(_LIMITS, sum(map(len, texts)))
        return "".join(texts)


def _replaced(text: str, markers: Mapping[str, str]) -> str:
    if not markers:
        return text
    (marker, filling), *others = markers.items()
    return filling.join(_replaced(piece, dict(others)) for piece in text.split(marker))


class _Evaluation:
    """Works out both sides of every choice, so that a trial finds all faults."""

    def __init__(self, holes: list[Placeholder], fillings: Sequence[Filling], *, either_type: bool = False) -> None:
        self.used: set[str] = set()
        self._holes, self._either_type = holes, either_type
        pairs = list(zip(holes, fillings, strict=True))
        self._formatted = {(hole.name, hole.spec): filling for hole, filling in pairs}
        self._values = {name: it for hole, filling in pairs for name, it in _outcomes(hole.body, filling.original)}
        self._values |= {hole.name: filling for hole, filling in pairs}

    @deep_recursion()
    def text_of(self, piece: Placeholder) -> str:
        place = piece.code.locate(0)
        try:
            value = self._value(piece.body, place)
            return self._text(self._formatted.get((piece.name, piece.spec), value), piece.spec)
        except Fault as fault:
            raise fault.at(place) from None
        except (TypeError, ArithmeticError):
            raise Fault(f"{piece.written} cannot be worked out", place, "check its numbers and texts") from None

    def _text(self, value: Filling, spec: str) -> str:
        if isinstance(value.original, bool | list):
            raise Fault("only a number or a text can be shown", hint="choose words with: 'one' if TEST else 'other'")
        if spec == value.spec and (value.shown or isinstance(value.original, str)):
            return value.shown
        if isinstance(value.original, str):
            return checked_formatter(TEXT, spec, _LIMITS)(value.shown.strip() if value.spec else value.shown)
        try:
            return checked_formatter(NUMBER, spec, _LIMITS)(value.original)
        except Fault:
            if not self._either_type:
                raise
            return checked_formatter(TEXT, spec, _LIMITS)("")

    def _value(self, node: ast.expr, place: Place) -> Filling:
        if (name := ast.dump(node)) in self._values:
            self.used.add(name)
            return self._values[name]

        def value(inner: ast.expr) -> Filling:
            return self._value(inner, place)

        match node:
            case ast.Constant(str(text)):
                return Filling(text, text)
            case ast.Constant(int() | float() as number):
                return Filling(float(number))
            case ast.List(items) | ast.Tuple(items):
                return Filling([value(item).original for item in items])
            case ast.IfExp(test, then, otherwise):
                return (value(otherwise), value(then))[bool(value(test).original)]
            case ast.BoolOp(joint, parts):
                return Filling((all if isinstance(joint, ast.And) else any)([value(it).original for it in parts]))
            case ast.UnaryOp(ast.Not() | ast.USub() as sign, inner):
                return Filling((operator.not_ if isinstance(sign, ast.Not) else operator.neg)(value(inner).original))
            case ast.Compare(left, signs, rights) if all(type(sign) in _COMPARISONS for sign in signs):
                sides = [value(side).original for side in (left, *rights)]
                return Filling(all([_COMPARISONS[type(it)](*sides[at : at + 2]) for at, it in enumerate(signs)]))  # noqa: C419
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                first, second = value(left).original, value(right).original
                if isinstance(first, float) and isinstance(second, float):
                    return Filling(_OPERATORS[type(sign)](first, second))
                raise TypeError
            case ast.JoinedStr(parts):
                return _worded("".join(self._text(value(part), "") for part in parts))
            case ast.FormattedValue(inner, -1, None):
                return _worded(self._text(value(inner), ""))
            case ast.FormattedValue(inner, -1, ast.JoinedStr([ast.Constant(str(spec))])):
                return _worded(self._text(value(inner), spec))
            case ast.Call(ast.Attribute(owner, method), given, []) if _METHODS.get(method) == len(given):
                text, *texts = (self._text(value(each), "") for each in (owner, *given))
                check_length(_LIMITS, len(text) + (text.count(texts[0]) * len(texts[1]) if texts else 0))
                return _worded(getattr(text, method)(*texts))
        raise self._unknown(node, place)

    def _unknown(self, node: ast.expr, place: Place) -> Fault:
        written, own = ast.unparse(node), [hole.code.text.strip() for hole in self._holes]
        near = closest(written, own)
        hint = f"did you mean {{{near}}}? What is in braces is not translated" if near else ""
        if own and not near:
            hint = f"a translation can use only: {', '.join(f'{{{each}}}' for each in own)}"
        return Fault(f"the original text has no {{{written:.80}}}", place, hint or "for a brace, write {{ or }}")


def _worded(text: str) -> Filling:
    check_length(_LIMITS, len(text))
    return Filling(text, text)
