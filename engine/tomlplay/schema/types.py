"""The types of values.

A value is one Python object or an array with an item for each match. A vector is a pair of such values.
A *coded* type is written and read as its `base` type but stored in another form.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Protocol, cast, overload

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.arrays import Array, Floats, Mask
from tomlplay.base.faults import Fault, suggest
from tomlplay.graphics.colors import color_text, parse_color
from tomlplay.schema.containers import CopyOnRead, peek, read_only

Scalar = float | int | bool | str
Part = Scalar | list[Any] | dict[Any, Any] | CopyOnRead | Array
Stored = Part | tuple[Part, Part]
"""A field's value for some rows, as columns hold it: one for all, or an array; for a vector, a pair of those."""
_Numbers = float | Floats


class Vocabulary(Protocol):
    """What encoding needs of a game."""

    tick_rate: float
    """Ticks in a second."""

    def resolve(self, category: str, name: str) -> str:
        """See `GamePlan.resolve`."""

    def fixed(self, settings: type[Any]) -> Any:
        """See `GamePlan.fixed`."""


def with_article(noun: object) -> str:
    return f"{'an' if str(noun).startswith(tuple('aeio')) else 'a'} {noun}"


@dataclass(frozen=True)
class ValueType:
    name: str
    """What messages call it."""
    dtype: type[Any] = field(default=object, compare=False)
    zero: Any = field(default=None, compare=False)
    base: ValueType | None = field(default=None, compare=False)

    @property
    def plain(self) -> ValueType:
        """The type that expressions see."""
        return self.base or self

    @cached_property
    def paired(self) -> bool:
        return isinstance(self.zero, tuple)

    @cached_property
    def axes(self) -> range:
        return range(1 + self.paired)

    @cached_property
    def size(self) -> int:
        """Bytes of one stored value. A reference counts as 8, also where it takes 4."""
        return len(self.axes) * (8 if self.dtype is object else int(np.dtype(self.dtype).itemsize))

    def encode(self, value: Stored, game: Vocabulary) -> Stored:
        """From a value of the base type to the stored form."""
        return value

    def decode(self, stored: Stored, game: Vocabulary) -> Stored:
        return stored

    def __str__(self) -> str:
        if self.name in ("text", "nothing"):
            return self.name
        return with_article(self.name)


NUMBER = ValueType("number", np.float64, 0.0)
BOOL = ValueType("bool", np.bool_, False)
TEXT = ValueType("text", object, "")
VECTOR = ValueType("vector", np.float64, (0.0, 0.0))
NOTHING = ValueType("nothing")
"""What an action gives."""


def as_number(number: float, *, whole: bool) -> float:
    return int(number) if whole and number.is_integer() else number


@overload
def map_distinct(convert: Callable[[Any], Scalar], value: Array, dtype: type) -> Array: ...
@overload
def map_distinct(convert: Callable[[Any], Scalar], value: Stored, dtype: type) -> Scalar | Array: ...
def map_distinct(convert: Callable[[Any], Scalar], value: Stored, dtype: type) -> Scalar | Array:
    """Convert a value, or each distinct item of an array once."""
    if not isinstance(value, np.ndarray):
        return convert(value)
    items = value.tolist()
    converted = {item: convert(item) for item in dict.fromkeys(items)}
    return np.fromiter(map(converted.__getitem__, items), dtype, len(items))


class _Size(ValueType):
    def encode(self, value: Stored, game: Vocabulary) -> Stored:
        width, height = cast(tuple[_Numbers, _Numbers], value)
        if np.count_nonzero((width < 0) | (height < 0)):
            raise Fault("a size cannot be negative")
        return value


class _Timer(ValueType):
    def encode(self, value: Stored, game: Vocabulary) -> Stored:
        ticks = cast(_Numbers, value) * game.tick_rate - 1e-6
        if isinstance(ticks, np.ndarray):
            return cast(Floats, np.ceil(ticks.clip(0, 2.0**53)) + 0.0)
        return float(math.ceil(min(max(ticks, 0), 2.0**53)))

    def decode(self, stored: Stored, game: Vocabulary) -> Stored:
        return cast(_Numbers, stored) / game.tick_rate


class _Color(ValueType):
    def encode(self, value: Stored, game: Vocabulary) -> Stored:
        return map_distinct(parse_color, value, self.dtype)

    def decode(self, stored: Stored, game: Vocabulary) -> Stored:
        return map_distinct(color_text, stored, object)


SIZE = _Size("size", np.float64, (0.0, 0.0), VECTOR)
TIMER = _Timer("timer", np.float64, 0.0, NUMBER)
"""Stored as whole ticks, read as seconds."""
COLOR = _Color("colour", np.uint32, 0, TEXT)


@dataclass(frozen=True)
class Symbol(ValueType):
    """A name stored as its code. `name` is the category that the game looks it up in, such as "image" or "scene"."""

    _internal = ("dtype", "zero", "base", "paired", "axes", "size", "encode", "decode", "value_of")

    dtype: type[Any] = field(default=np.int32, compare=False)
    zero: Any = field(default=0, compare=False)
    base: ValueType | None = field(default=TEXT, compare=False)

    def resolve(self, text: str, game: Vocabulary) -> str:
        """Check a name that a game writes, and give its proper spelling. Override it for a category of your own."""
        return game.resolve(self.name, text)

    def encode(self, value: Stored, game: Vocabulary) -> Stored:
        return map_distinct(lambda text: symbols.code_of(self.resolve(text, game)), value, self.dtype)

    def decode(self, stored: Stored, game: Vocabulary) -> Stored:
        return map_distinct(symbols.NAMES.__getitem__, stored, object)

    def value_of(self, code: int) -> Any:
        """What a system sees for a code."""
        return symbols.NAMES[code]


@dataclass(frozen=True)
class Choice(Symbol):
    """One of a few fixed words."""

    choices: tuple[str, ...] = ()

    def resolve(self, text: str, game: Vocabulary) -> str:
        word = text.strip().lower().replace("_", "-").replace(" ", "-")
        for candidate in (text, word):
            if candidate in self.choices:
                return candidate
        raise Fault(f"{text!r:.60} is not one of the choices here", hint=suggest(text, self.choices))

    def __str__(self) -> str:
        return "one of " + ", ".join(f'"{choice}"' for choice in self.choices)


@dataclass(frozen=True)
class Fixed(Symbol):
    """A table or list in a built-in component. It holds no expressions, and rows share it by the code of its JSON."""

    shape: ValueType = NOTHING

    def resolve(self, text: str, game: Vocabulary) -> str:
        if isinstance(self.shape, OrName) and isinstance(named := self.shape.named, Symbol) and text.startswith('"'):
            named.resolve(json.loads(text), game)  # a save can name a file that has gone
        return text

    def value_of(self, code: int) -> Any:
        return _parse_fixed(code)


@cache
def _parse_fixed(code: int) -> Any:
    return read_only(json.loads(symbols.NAMES[code] or "null"))


@dataclass(frozen=True)
class Owned(Fixed):
    """A table or list in a plugin's component. Each entity holds an object of its own, which systems may change."""

    dtype: type[Any] = field(default=object, compare=False)
    zero: Any = field(default=CopyOnRead(None), compare=False)
    whole: bool = field(default=False, compare=False)
    """Its numbers are declared as `int`."""

    def encode(self, value: Stored, game: Vocabulary) -> Stored:
        """From the JSON of what is written."""
        return CopyOnRead(json.loads(str(value), parse_float=lambda text: as_number(float(text), whole=self.whole)))

    def value_of(self, code: Any) -> Any:
        return peek(code)


PREFAB = Symbol("prefab")
FONT = Symbol("font")


class Family:
    """A set of prefabs, such as one prefab and all that extend it. Ask the game's plan for one."""

    _internal = ("codes",)

    def __init__(self, label: str, names: frozenset[str]) -> None:
        self.label = label
        """What messages call it."""
        self.names = names
        """The prefabs in it."""
        self.codes = frozenset(map(symbols.code_of, names))

    @cached_property
    def mask(self) -> Mask:
        """Whether a prefab is in it, indexed by the `codes` of `Group.prefabs`."""
        mask = np.zeros(len(symbols.NAMES), bool)
        mask[list(self.codes)] = True
        return mask

    def __repr__(self) -> str:
        return self.label


@dataclass(frozen=True)
class EntityType(ValueType):
    """In an expression an entity is its row, or -1 for none. In a var it is its id, or 0."""

    name: str = "entity"
    dtype: type[Any] = field(default=np.int64, compare=False)
    zero: Any = field(default=-1, compare=False)
    family: Family | None = field(default=None, compare=False)
    """The prefabs that it can be; None for any."""


ENTITY = EntityType()


@dataclass(frozen=True)
class TableOf(ValueType):
    """A table with the keys of a declaration."""

    name: str = "table"
    declaration: Any = None


@dataclass(frozen=True)
class MapOf(ValueType):
    """A table whose keys are the author's own names."""

    name: str = "table"
    item: ValueType = NOTHING


@dataclass(frozen=True)
class ListOf(ValueType):
    """A list. One item alone serves as a list of one."""

    name: str = "list"
    item: ValueType = NOTHING


@dataclass(frozen=True)
class OrName(ValueType):
    """Inside a `Fixed`: numbers, or in their place names."""

    name: str = "value"
    numeric: ValueType = NOTHING
    named: ValueType = NOTHING


CONDITION = ValueType("condition")
"""Code: one condition, or a list that must all hold."""
ACTIONS = ValueType("list of actions")
"""Code, as in a rule's `do`."""
EACH = ValueType("list of prefabs")
"""Code, as in a rule's `each`. It binds entities for the other keys of its table."""
VARIABLE = ValueType("var's name")
"""Code: something that can be read and assigned."""
ANY = ValueType("value")
"""A number, bool, text or vector, whichever is written."""


def escape_braces(text: str) -> str:
    """How a file writes a text that has no expression in it."""
    return text.replace("{", "{{").replace("}", "}}")
