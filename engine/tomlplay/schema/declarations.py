"""Classes that declare a table of TOML: its keys, their types, defaults and descriptions."""

from __future__ import annotations

import builtins
import copy
import dataclasses
import inspect
import math
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from enum import Enum, auto
from functools import cache, cached_property
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Protocol, Self, overload

import numpy as np

from tomlplay.base.arrays import Ints
from tomlplay.schema import types
from tomlplay.schema.containers import default_of
from tomlplay.schema.types import ValueType

HIDDEN = "hidden"
"""`Annotated[Number, HIDDEN]` keeps a field for systems alone: TOML and expressions cannot reach it."""

SPARSE = "sparse"
"""`Annotated[Flag, SPARSE]` is left out of snapshots while it is zero, so earlier saves and replays still hold."""

OR_NAME = "or name"
"""In a `Shared` value, `Annotated[float | str, OR_NAME]` takes the first type, or where text is written the second."""

SHARED = "shared"

REQUIRED = object()

OTHER_ATTRIBUTES = "(attributes)"
"""The name of an object component's hidden field, a dict of the attributes that games cannot reach."""

R = typing.TypeVar("R")


def _per_class(function: Callable[[Any], R]) -> Callable[[type], R]:
    """`functools.cache`, whose own types do not admit a class as the key."""
    return typing.cast(Callable[[Any], R], cache(function))


class Entity(int):
    """The id of a game entity. Ids count up from 1 and are never reused. A column of them is `Ints`."""

    __slots__ = ()

    if TYPE_CHECKING:

        @overload
        def __get__(self, view: Component, owner: type) -> Ints: ...
        @overload
        def __get__(self, view: object, owner: type) -> Entity: ...
        def __get__(self, view: object, owner: type) -> Ints | Entity: ...
        def __set__(self, view: object, value: int | Ints | Iterable[int] | None) -> None: ...


@dataclass(frozen=True)
class Between:
    """`Annotated[Number, Between(0, 1)]` refuses other numbers where they are written in a file."""

    low: float
    """The least that is allowed."""
    high: float = float("inf")
    """The most that is allowed."""


class Home(Enum):
    """Where an entity's field is kept."""

    COLUMN = auto()
    VAR = auto()
    OBJECT = auto()


@dataclass(eq=False, frozen=True)
class Field:
    """One key of a declaration, one attribute of an object component, or one var of a prefab."""

    name: str
    type: ValueType
    home: Home = Home.COLUMN
    component: builtins.type | None = None
    """The class that declares it."""
    default: Any = REQUIRED
    hidden: bool = False
    bounds: Between | None = None
    whole: bool = False
    """It is declared as `int`."""
    sparse: bool = False

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    @property
    def is_int(self) -> bool:
        return self.whole and self.type is types.NUMBER

    @cached_property
    def key(self) -> str:
        """For messages and for sorting. Two plugins' classes can share a name, and so their fields a key."""
        if self.component:
            return f"{self.component.__name__}.{self.name}"
        return f"{self.type.name}:{self.name}" if self.home is Home.VAR else self.name

    @cached_property
    def resets(self) -> Field | None:
        """What goes to zero whenever this is assigned."""
        if self.component and issubclass(self.component, Component) and self.name in self.component.resets:
            return fields_of(self.component)[self.component.resets[self.name]]
        return None

    @cached_property
    def naming(self) -> Naming | None:
        """How it takes a name in place of a number, if it does."""
        for part in parts_of(self.component) if self.component else ():
            if named := vars(part).get("_names", {}).get(self.name):
                return Naming(fields_of(part)[named[0]], *named[1:])
        return None

    @cached_property
    def invalidates(self) -> bool:
        """Whether systems may keep what they derive from it, so that a write has to drop that."""
        return self.home is Home.COLUMN and isinstance(self.type, types.Choice | types.Fixed)

    @cached_property
    def plain(self) -> bool:
        """Whether it is a cell of an array, and nothing follows from writing it."""
        return not (self.home is Home.OBJECT or self.resets or self.invalidates)


class Naming(NamedTuple):
    field: Field
    """Takes the name."""
    stand_in: float
    """What the number is set to, until a system has looked the name up."""
    context: tuple[str, ...] = ()
    """The fields beside the number on which a name's meaning depends. The functions below end with their codes."""
    number_of: Any = None
    """For rules: from the game and a name, its number. Raises a fault if it has none."""
    count_of: Any = None
    """For rules: from the game, the count at which numbers wrap around."""

    @property
    def is_fixed(self) -> bool:
        """It takes a list of names in TOML, and none from code."""
        return isinstance(self.field.type, types.Fixed)


@cache
def var_field(name: str, value_type: ValueType) -> Field:
    """The field for a prefab's var or timer. Prefabs whose vars agree in name and type share it."""
    return Field(name, value_type, Home.VAR)


_PLAIN: dict[object, ValueType] = {
    float: types.NUMBER,
    int: types.NUMBER,
    bool: types.BOOL,
    str: types.TEXT,
    Entity: types.ENTITY,
    type(None): types.NOTHING,
    None: types.NOTHING,
}


def _unwrap(annotation: object) -> tuple[object, list[object]]:
    """The type inside `X | None` and `Annotated`, and the metadata."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        inner, metadata = _unwrap(arguments[0])
        return inner, [*metadata, *arguments[1:]]
    if origin in (typing.Union, UnionType) and len(arguments) == 2 and type(None) in arguments:
        return _unwrap(next(argument for argument in arguments if argument is not type(None)))
    return annotation, []


def value_type_of(annotation: object) -> ValueType:
    inner, metadata = _unwrap(annotation)
    origin, arguments = typing.get_origin(inner), typing.get_args(inner)
    for item in reversed(metadata):
        if isinstance(item, ValueType):
            return item
    if OR_NAME in metadata:
        return types.OrName(numeric=value_type_of(arguments[0]), named=value_type_of(arguments[1]))
    if origin is Literal:
        return types.Choice("choice", choices=arguments)
    if origin is list:
        return types.ListOf(item=value_type_of(arguments[0]))
    if origin is dict:
        return types.MapOf(item=value_type_of(arguments[1]))
    if isinstance(inner, type) and issubclass(inner, Declaration):
        return types.TableOf(declaration=inner)
    if inner in _PLAIN:
        return _PLAIN[inner]
    raise TypeError(
        f"{getattr(annotation, '__name__', annotation)} is not a type that games can use: "
        "choose float, bool, str, Vector, Size, Color, Image, Sound, Entity, a Literal, or a list or dict of them"
    )


class FieldSource(Protocol):
    """Where an instance of a declaration reads and writes its fields."""

    def get(self, field: Field) -> object: ...
    def set(self, field: Field, value: object) -> None: ...


class Declaration:
    """Annotated class attributes declare the keys; a string below one describes it."""

    _defaults: ClassVar[dict[str, Any]] = {}
    _source: FieldSource

    def __init_subclass__(cls) -> None:
        cls._defaults = dict(cls._defaults)
        for name, annotation in inspect.get_annotations(cls).items():
            if not name.startswith("_") and "ClassVar" not in str(annotation):
                cls._defaults[name] = cls.__dict__.get(name, REQUIRED)
                setattr(cls, name, _FieldAccess(name))

    if not TYPE_CHECKING:  # which would take it to mean that any name can be assigned

        def __setattr__(self, name: str, value: object) -> None:
            if isinstance(getattr(type(self), name, None), _FieldAccess):
                self._source.set(fields_of(type(self))[name], value)
            elif hasattr(type(self), name):
                object.__setattr__(self, name, value)
            else:
                raise AttributeError(f"{type(self).__name__} has no field '{name}'", name=name, obj=self)


class _FieldAccess:
    """It has no `__set__`, so that the constants that a `Settings` holds come before it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, view: Declaration | None, owner: type[Declaration]) -> object:
        return self if view is None else view._source.get(fields_of(owner)[self.name])


class Component(Declaration):
    """Data that entities can have. Each field is stored as a column.

    A component whose only visible field is called `value` is written bare, as in `edges = "wrap"`.
    Systems get instances from `world.query` and `world.entities`.
    """

    _internal = ("view_of",)

    requires: ClassVar[tuple[type[Component], ...]] = ()
    """Components that an entity gets, with their defaults, along with this one."""
    resets: ClassVar[dict[str, str]] = {}
    """For a field, a vector field that goes to zero whenever it is assigned."""
    _part_of: ClassVar[type[Component] | None] = None
    """The component in whose table games write this one's keys. Only the prefabs that use them pay for them."""
    _names: ClassVar[dict[str, tuple[Any, ...]]] = {}
    """For a part: the number fields of the whole that also take names, each with the values of its `Naming`."""

    def __init__(self, *values: object, **named: object) -> None:
        """An instance for `esper.create_entity` or `esper.add_component`, which becomes that entity's view."""
        object.__setattr__(self, "_source", _Unattached())
        fields = list(visible_fields(type(self)).values())
        if len(values) == 2 and len(fields) == 1 and fields[0].type.paired:
            values = (values,)
        if len(values) > len(fields):
            raise TypeError(f"{type(self).__name__} has {len(fields)} fields, but was given {len(values)} values")
        for name, value in (*zip((field.name for field in fields), values, strict=False), *named.items()):
            setattr(self, name, value)

    def __repr__(self) -> str:
        try:
            shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in fields_of(type(self)))
        except (AttributeError, LookupError, RuntimeError) as error:  # it has no entity yet, or has one no longer
            shown = f"<{error}>"
        return f"{type(self).__name__}({shown})"

    @classmethod
    def view_of(cls, source: FieldSource) -> Self:
        view = object.__new__(cls)
        view.__dict__["_source"] = source
        return view

    @classmethod
    def check(cls, given: dict[str, Any]) -> None:
        """Raise a Fault if keys do not fit together. `given` has the keys written; an expression shows as None."""

    @classmethod
    def check_key(cls, key: str, given: Mapping[type, Mapping[str, Any]], game: Any) -> None:
        """The same for one key that is written, at which the fault then points. `given` has each component's keys.

        It is also called for the keys of the components that this one `requires`, named as in "collider.size".
        """


@dataclass
class _Vector:
    x: float
    y: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y))


class _Unattached:
    """The fields of a component that no entity has yet."""

    def __init__(self) -> None:
        self.values: dict[Field, object] = {}

    def get(self, field: Field) -> object:
        if field not in self.values:
            if field.required:
                raise AttributeError(f"{field.key} has not been given a value")
            self.set(field, copy.deepcopy(field.default))
        return self.values[field]

    def set(self, field: Field, value: Any) -> None:
        if field.type.paired and value is not None:
            value = _Vector(value, value) if isinstance(value, int | float) else _Vector(*value)
        self.values[field] = value


class _EntitySource(Protocol):
    def plain(self, field: Field) -> object: ...


def values_of(instance: Component) -> dict[str, object]:
    """What `World.add_component` needs to give an entity a copy of one entity's component, or of a new one."""
    if isinstance(source := instance._source, _Unattached):
        return {field.name: value for field, value in source.values.items() if value is not None}
    entity = typing.cast(_EntitySource, source)
    return {name: entity.plain(field) for name, field in fields_of(type(instance)).items()}


def attach(instance: Component, source: FieldSource) -> bool:
    """Make a new instance an entity's view. False if it is a view already."""
    if is_new := isinstance(instance._source, _Unattached):
        object.__setattr__(instance, "_source", source)
    return is_new


def requirements(component: type) -> tuple[type, ...]:
    return component.requires if issubclass(component, Component) else ()


_CONTAINER_TYPES = (types.TableOf, types.MapOf, types.ListOf)


@_per_class
def fields_of(declaration: type) -> dict[str, Field]:
    """Of a Component, Settings or object component."""
    hints = typing.get_type_hints(declaration, localns={declaration.__name__: declaration}, include_extras=True)
    if issubclass(declaration, Declaration):
        return {name: _declared_field(declaration, name, hints[name]) for name in declaration._defaults}
    attributes = dataclasses.fields(declaration) if is_dataclass(declaration) else ()
    fields = [field for each in attributes if (field := _attribute_field(declaration, each, hints[each.name]))]
    others = Field(OTHER_ATTRIBUTES, types.Owned("table", shape=types.ANY), Home.OBJECT, declaration, None, hidden=True)
    return {field.name: field for field in (*fields, others)}


def _declared_field(declaration: type[Declaration], name: str, annotation: object) -> Field:
    value_type, (inner, metadata), home = value_type_of(annotation), _unwrap(annotation), Home.COLUMN
    if issubclass(declaration, Component):
        is_shared = SHARED in metadata or declaration.__module__.startswith("tomlplay.")
        if isinstance(value_type, (*_CONTAINER_TYPES, types.OrName)) and is_shared:
            value_type = types.Fixed("table", shape=value_type)
        elif isinstance(value_type, _CONTAINER_TYPES):
            value_type, home = types.Owned("table", shape=value_type), Home.OBJECT
        if value_type.zero is None:
            raise TypeError(f"{declaration.__name__}.{name}: a component cannot hold {value_type}")
    default, hidden, sparse = declaration._defaults[name], HIDDEN in metadata, SPARSE in metadata
    if sparse and value_type.dtype not in (np.float64, np.bool_):
        raise TypeError(f"{declaration.__name__}.{name}: only a number, a flag or a vector can be SPARSE")
    return Field(name, value_type, home, declaration, default, hidden, _bounds(metadata), inner is int, sparse)


def _attribute_field(component: type, attribute: dataclasses.Field[object], annotation: object) -> Field | None:
    """None for an attribute that is the plugin's own affair, since games have no way to say its values."""
    try:
        value_type, (inner, metadata) = value_type_of(annotation), _unwrap(annotation)
    except (TypeError, IndexError):
        return None
    default = default_of(attribute)
    while typing.get_origin(inner) in (list, dict):
        inner = _unwrap(typing.get_args(inner)[-1])[0]
    if isinstance(value_type, _CONTAINER_TYPES):
        value_type = types.Owned("table", shape=value_type, whole=inner is int)
    is_usable = (
        attribute.init
        and not (attribute.name.startswith("_") or HIDDEN in metadata)
        and value_type.zero is not None
        and value_type not in (types.TIMER, types.COLOR)
        and not (default is None and value_type.dtype in (np.float64, np.bool_))  # no number stands for None
        and not (isinstance(value_type, types.EntityType) and isinstance(default, int))
        and not (isinstance(default, float) and not math.isfinite(default))
    )
    default = REQUIRED if default is dataclasses.MISSING else default
    field = Field(attribute.name, value_type, Home.OBJECT, component, default, False, _bounds(metadata), inner is int)
    return field if is_usable else None


def _bounds(metadata: list[object]) -> Between | None:
    return next((item for item in metadata if isinstance(item, Between)), None)


@_per_class
def visible_fields(declaration: type) -> dict[str, Field]:
    return {name: field for name, field in fields_of(declaration).items() if not field.hidden}


@_per_class
def parts_of(declaration: type) -> tuple[type, ...]:
    return tuple(part for part in Component.__subclasses__() if part._part_of is declaration)


def whole_of(component: type) -> type:
    """The component in whose table this one's keys are written: itself, unless it is a part."""
    return vars(component).get("_part_of") or component


def part_name(whole_name: str, part: type) -> str:
    """A part goes by its first key, as in "sprite.text"."""
    return f"{whole_name}.{next(iter(fields_of(part)))}"


@_per_class
def keys_of(declaration: type) -> dict[str, Field]:
    """The visible fields, with those of its parts."""
    owners = declaration, *parts_of(declaration)
    return {name: field for owner in owners for name, field in visible_fields(owner).items()}


@_per_class
def bare_field(declaration: type) -> Field | None:
    """The field of a declaration that is written as a bare value."""
    fields = visible_fields(declaration)
    return fields["value"] if list(fields) == ["value"] else None


def holds_conditions(field: Field) -> bool:
    """Whether a component's field is a `Shared[list[Condition]]`."""
    shape = field.type.shape if isinstance(field.type, types.Fixed) else None
    return isinstance(shape, types.ListOf) and shape.item is types.CONDITION
