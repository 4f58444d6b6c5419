"""The canvas that a plugin's painter gets. It refuses at the call what the renderer would fail on later."""

import functools
import inspect
import math
import typing
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import UnionType
from typing import Any, Literal

import numpy as np

from tomlplay.base.arrays import Array, Indices
from tomlplay.base.faults import Fault, suggest
from tomlplay.graphics.canvas import Canvas, Cells, Colors, OneColor, PerItem, Pixels, Sprites, Text, View, Words
from tomlplay.graphics.colors import parse_color

_Check = Callable[[Any], Any]
"""Gives a value in the form that the renderer takes, or raises a fault."""

_LARGEST = 2.0**63
_MAY_BE_ANYTHING = {"x", "y", "x1", "y1", "x2", "y2", "moved_x", "moved_y", "width", "height", "angle", "opacity"}
"""What is drawn with NaN or infinity in one of these is simply not seen."""
_COLOR_HINT = 'write a name such as "red", "#rrggbb", or a number as 0xRRGGBBAA'


class _WrongClass(Fault):
    """It says less than other refusals, where an argument may be of several classes."""


def _refusal(wanted: str, value: object, hint: str = "", kind: type[Fault] = Fault) -> Fault:
    given = f"an array of {value.dtype} with the shape {value.shape}" if isinstance(value, np.ndarray) else repr(value)
    return kind(f"it takes {wanted}, but was given {given:.80}", hint=hint)


def _numbers(value: Any, wanted: str = "a number, or an array of them") -> PerItem:
    if type(value) is float or (type(value) is int and abs(value) < _LARGEST):
        return typing.cast(float, value)
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or array.ndim > 1:
        raise _refusal(wanted, value, "use .ravel(), or for a picture canvas.pixels" * (array.ndim > 1))
    array = array.view(np.uint8) if array.dtype == bool else array
    return array if array.ndim else array.item()


def _number(value: Any) -> float:
    if isinstance(number := _numbers(value, "one number"), np.ndarray):
        if number.size != 1:
            raise _refusal("one number", value, "make a call for each")
        return float(number.item())
    return number


def _bounded(check: _Check) -> _Check:
    def bounded(value: Any) -> Any:
        within = abs(checked := check(value)) < _LARGEST
        if not (within.all() if isinstance(within, np.ndarray) else within):
            raise Fault("it cannot be NaN, infinite or beyond 2**63", hint="look for a division by zero")
        return checked

    return bounded


def _layer(check: _Check) -> _Check:
    """Infinity is above all else."""
    bounded = _bounded(check)
    return lambda value: value if type(value) is float and math.isinf(value) else bounded(value)


def _whole(value: Any) -> int:
    if not 0 <= (number := _number(value)) < 2**31 or number % 1:
        raise _refusal("a whole number, from 0 up", value)
    return int(number)


def _indices(value: Any) -> Indices:
    if (array := np.asarray(value)).ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise _refusal("an array of indexes", value, "np.flatnonzero(mask) gives those of a mask")
    return array.astype(np.intp, copy=False)


def _packed(colors: Array) -> Array:
    if colors.dtype.kind in "OU":
        distinct = {each: _color(each) for each in dict.fromkeys(colors.ravel().tolist())}
        return np.array([distinct[each] for each in colors.ravel().tolist()], np.uint32).reshape(colors.shape)
    if colors.dtype == np.uint32:
        return colors
    # Where numpy's integers have 32 bits, packing a colour with shifts makes it negative.
    if colors.dtype.kind not in "iuf" or not ((colors >= -(2.0**31)) & (colors < 2.0**32)).all():
        raise _refusal("colours", colors, _COLOR_HINT)
    return colors.astype(np.int64).astype(np.uint32)


def _color(value: Any) -> int:
    if isinstance(value, str):
        return parse_color(value)
    if not isinstance(value, int | float | np.integer | np.floating) or not -(2**31) <= value < 2**32:
        raise _refusal("a colour", value, _COLOR_HINT)
    return int(value) % 2**32


def _colors(value: Any) -> PerItem:
    if isinstance(value, list | tuple):
        if len(value) in (3, 4) and all(isinstance(part, int | float) and part <= 255 for part in value):
            raise _refusal("a colour, or one for each", value, _COLOR_HINT)
        return np.array(list(map(_color, value)), np.uint32)
    return _numbers(_packed(value)) if isinstance(value, np.ndarray) else _color(value)


def _pixels(value: Any) -> Array:
    array = np.asarray(value)
    if array.ndim == 2:
        return _packed(array)
    if array.ndim != 3 or array.shape[2] not in (3, 4) or array.dtype != np.uint8:
        raise _refusal("rows of colours, or uint8 with the shape (rows, columns, 3 or 4)", array)
    return array


def _cells(value: Any) -> Cells:
    cells: Cells = _record_of(Cells)(value)
    if not (cells.width and cells.height) or len(cells.clear) not in (0, 3):
        raise _refusal("Cells of a pixel or more, whose `clear` is empty or red, green and blue", value)
    return cells


def _hashable(value: Any) -> Any:
    try:
        hash(value)
    except TypeError:
        raise _refusal("a key that can be hashed, such as a tuple", value) from None
    return value


def _instance_of(wanted: type) -> _Check:
    def check(value: Any) -> Any:
        if not isinstance(value, wanted):
            raise _refusal("None" if wanted is type(None) else f"a {wanted.__name__}", value, kind=_WrongClass)
        return value

    return check


def _one_of(words: tuple[str, ...]) -> _Check:
    def check(value: Any) -> Any:
        if not isinstance(value, str) or value not in words:
            raise _refusal("one of a few words", value, suggest(str(value), words))
        return value

    return check


def _either(checks: Sequence[_Check]) -> _Check:
    def check(value: Any) -> Any:
        refusals = []
        for each in checks:
            try:
                return each(value)
            except Fault as fault:
                refusals.append(fault)
        raise next((fault for fault in refusals if not isinstance(fault, _WrongClass)), refusals[0])

    return check


def _sequence_of(item: _Check) -> _Check:
    def check(value: Any) -> Any:
        if isinstance(value, str) or not isinstance(value, Sequence | np.ndarray) or getattr(value, "ndim", 1) != 1:
            raise _refusal("a list", value, kind=_WrongClass)
        return tuple(map(item, value))

    return check


def _tuple_of(parts: Sequence[_Check]) -> _Check:
    def check(value: Any) -> Any:
        if len(items := _sequence_of(lambda item: item)(value)) != len(parts):
            raise _refusal(f"{len(parts)} values", value)
        return tuple(part(item) for part, item in zip(parts, items, strict=True))

    return check


@functools.cache
def _record_of(made: Any) -> _Check:
    checks, instance = _checks_of(made.__annotations__, ()), _instance_of(made)
    return lambda value: made(**_checked(checks, instance(value)._asdict(), made.__name__))


_CHECKS: dict[object, _Check] = {
    PerItem: _numbers,
    Array: _numbers,
    float: _number,
    int: _whole,
    bool: lambda value: value is not None and bool(_number(value)),
    Indices: _indices,
    OneColor: _color,
    Colors: _colors,
    Pixels: _pixels,
    Cells: _cells,
    Hashable: _hashable,
}


def _check_of(annotation: Any) -> _Check:
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in _CHECKS:
        return _CHECKS[annotation]
    if origin is Literal:
        return _one_of(parts)
    if origin in (typing.Union, UnionType):
        return _either(list(map(_check_of, parts)))
    if origin is Sequence or ... in parts:
        return _sequence_of(_bounded_check_of(parts[0]))
    if origin is tuple:
        return _tuple_of(list(map(_bounded_check_of, parts)))
    return _record_of(annotation) if hasattr(annotation, "_fields") else _instance_of(origin or annotation)


def _bounded_check_of(annotation: object) -> _Check:
    return _bounded(_check_of(annotation)) if annotation in (PerItem, float) else _check_of(annotation)


def _checks_of(annotations: Mapping[str, object], unbounded: set[str] | tuple[()]) -> dict[str, _Check]:
    checks = {name: (_check_of if name in unbounded else _bounded_check_of)(it) for name, it in annotations.items()}
    return checks | ({"layer": _layer(_check_of(annotations["layer"]))} if "layer" in checks else {})


def _checked(checks: Mapping[str, _Check], given: Mapping[str, object], where: str) -> dict[str, Any]:
    checked = dict(given)
    for name, value in given.items():
        try:
            checked[name] = checks[name](value) if name in checks else value
        except Fault as fault:
            raise Fault(f"'{name}' of {where}: {fault.message}", hint=fault.hint) from None
    return checked


def _match_lengths(arguments: dict[str, Any], where: str) -> None:
    """An array of one stands for all, as in numpy."""
    arrays = {name: it for name, it in arguments.items() if isinstance(it, np.ndarray) and it.ndim == 1}
    arrays.pop("order", None)
    if len(lengths := set(map(len, arrays.values()))) < 2:
        return
    if len(lengths - {1}) > 1:
        listed = ", ".join(f"'{name}' has {len(array)}" for name, array in arrays.items())
        raise Fault(f"the arrays of {where} must have one length, but {listed}")
    arguments |= {name: np.broadcast_to(it, sum(lengths) - 1) for name, it in arrays.items() if len(it) == 1}


def _checking(method: Callable[..., Any]) -> Any:
    where, signature = f"canvas.{method.__name__}", inspect.signature(method)
    parameters = list(signature.parameters.values())[1:]
    positional = [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]
    unbounded = _MAY_BE_ANYTHING if method is not Canvas.clip else ()
    checks = _checks_of({each.name: each.annotation for each in parameters}, unbounded)

    @functools.wraps(method)
    def checked(canvas: Canvas, /, *values: object, **named: object) -> Any:
        if len(given := dict(zip(positional, values, strict=False), **named)) != len(values) + len(named):
            return method(canvas, *values, **named)  # for Python to say what is wrong
        _match_lengths(arguments := _checked(checks, given, where), where)
        return method(canvas, **arguments)

    return checked


def _check_indexes(indexes: PerItem | None, count: int, what: str) -> None:
    if indexes is not None and np.size(indexes) and not 0 <= np.min(indexes) <= np.max(indexes) < count:
        raise Fault(f"{what}, of which there are {count}, but go from {np.min(indexes)} to {np.max(indexes)}")


_ATTRIBUTES = {"background": _color, "blend": _bounded_check_of(float), "view": _check_of(View)}


class CheckedCanvas(Canvas):
    """Draws on another canvas. Each argument is checked by its annotation there."""

    def __init__(self, canvas: Canvas) -> None:
        object.__setattr__(self, "__dict__", vars(canvas))

    def __setattr__(self, name: str, value: object) -> None:
        if name not in _ATTRIBUTES and name not in ("text_lines", "_clip", "_anchor"):
            raise Fault(f"canvas.{name} cannot be set", hint=suggest(name, _ATTRIBUTES))
        super().__setattr__(name, _checked(_ATTRIBUTES, {name: value}, "the canvas")[name])

    sprites = _checking(Canvas.sprites)
    lines = _checking(Canvas.lines)
    panel = _checking(Canvas.panel)
    pixels = _checking(Canvas.pixels)
    text = _checking(Canvas.text)
    clip = _checking(Canvas.clip)
    following = _checking(Canvas.following)
    following_each = _checking(Canvas.following_each)
    move_view = _checking(Canvas.move_view)
    replay = _checking(Canvas.replay)

    @_checking
    def words(self, words: Sequence[Words]) -> None:
        if (drawn := self.drawings[-1].in_field) and isinstance(last := drawn[-1], Sprites):
            _check_indexes(np.array([each.row for each in words]), last.count, "the rows of canvas.words are sprites")
        super().words(words)

    def _add(self, item: Sprites | Text, screen: bool) -> None:
        count = None
        if isinstance(item, Sprites):
            count = item.count
            if isinstance(item.values["entity"], np.ndarray):  # which the renderer does not count by
                item.values["x"] = np.broadcast_to(item.values["x"], count)
            _check_indexes(item.values["image"], len(item.names), "'image' of canvas.sprites has indexes of `names`")
            _check_indexes(item.order, count, "'order' of canvas.sprites has indexes of the sprites")
        for part in (item.anchor.entity, *item.anchor.place) if item.anchor else ():
            if isinstance(part, np.ndarray) and len(part) != count:
                message = f"canvas.following was given arrays of {len(part)}, so each call must draw as many sprites"
                raise Fault(message, hint="give it single values, or use canvas.following_each")
        super()._add(item, screen)
