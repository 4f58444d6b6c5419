# A field's type does three jobs. It takes the default, as in `to: Vector = (400, 300)`; reading the field gives a
# column on a component and one value anywhere else; and as a parameter's type it is that one value.
#
# So each is a protocol, which the default satisfies, with two bases that are no protocols and so ask nothing of the
# default: the descriptor `_Field`, and the class of the one value. Only a stub can have such bases.
# mypy: disable-error-code="misc"

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Floats, Ints, Mask
from tomlplay.ecs.values import Names, Numeric, Pair, Point
from tomlplay.schema.declarations import Component

_Column = TypeVar("_Column", covariant=True)
_One = TypeVar("_One", covariant=True)
_Given = TypeVar("_Given", contravariant=True)

class _Field(Generic[_Column, _One, _Given]):
    @overload
    def __get__(self, view: Component, owner: type, /) -> _Column: ...
    @overload
    def __get__(self, view: object, owner: type, /) -> _One: ...
    def __set__(self, view: object, value: _Given, /) -> None: ...

class _Float(Protocol):
    def __float__(self) -> float: ...

class _Str(Protocol):
    def casefold(self) -> str: ...

class _XY:
    x: float
    y: float
    def __add__(self, other: Sequence[float] | Vector, /) -> Point[float]: ...
    def __sub__(self, other: Sequence[float] | Vector, /) -> Point[float]: ...
    def __mul__(self, other: float, /) -> Point[float]: ...
    def __rmul__(self, other: float, /) -> Point[float]: ...
    def __truediv__(self, other: float, /) -> Point[float]: ...
    def __neg__(self) -> Point[float]: ...

_Texts: TypeAlias = str | Sequence[str] | NDArray[np.object_ | np.str_]
_Pairs: TypeAlias = Sequence[Numeric] | Pair | Vector | NDArray[np.floating | np.integer]

class Number(_Field[Floats, float, Numeric | Sequence[float]], float, _Float, Protocol): ...
class Timer(_Field[Floats, float, Numeric | Sequence[float]], float, _Float, Protocol): ...

class Flag(_Field[Mask, bool, bool | np.bool_ | Mask | Sequence[bool]], Protocol):
    def __bool__(self) -> bool: ...

class Text(_Field[NDArray[np.object_], str, _Texts], str, _Str, Protocol): ...

class Vector(_Field[Pair, Point[float], _Pairs], _XY, Protocol):
    def __iter__(self) -> Iterator[float]: ...

class Size(_Field[Pair, Point[float], _Pairs | Numeric], _XY, Protocol): ...
class Color(_Field[NDArray[np.uint32], int, int | NDArray[np.integer] | _Texts], int, Protocol): ...
class _Name(_Field[Names[str], str, Names[str] | _Texts], str, _Str, Protocol): ...

Image: TypeAlias = _Name
Sound: TypeAlias = _Name
Font: TypeAlias = _Name
File: TypeAlias = _Name
ActionName: TypeAlias = _Name
SceneName: TypeAlias = _Name
PrefabName: TypeAlias = _Name

class Choice(_Field[Names[_One], _One, Names[_One] | _One | NDArray[np.object_ | np.str_]], Protocol[_One]): ...
class Shared(_Field[Names[_One], _One, Names[_One]], Protocol[_One]): ...
class Reference(_Field[Ints, int, int | Ints | Iterable[int] | None], int, Protocol): ...
class Condition(_Field[Mask, bool, bool], Protocol): ...
class Actions(_Field[Callable[[], None], Callable[[], None], None], Protocol): ...

# The game chooses what these hold.
AnyValue: TypeAlias = Any
Each: TypeAlias = Any
Variable: TypeAlias = Any
