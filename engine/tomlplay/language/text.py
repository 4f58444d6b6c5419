"""Values as text."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from tomlplay.core import kinds, symbols
from tomlplay.core.faults import Fault, Place
from tomlplay.core.kinds import TEXT, EntityKind, Kind
from tomlplay.core.world import World
from tomlplay.language.coercion import apply, plain
from tomlplay.language.frames import items, lane_count, rows_of
from tomlplay.language.numbers import FORMAT, number_formatter, number_text
from tomlplay.language.scope import Expr, Scope, constant


def value_text(kind: Kind, value: Any, world: World | None) -> str:
    """How a single value of an expression is shown."""
    if kind.base is not None and world is not None:
        kind, value = kind.base, kind.decode(value, world.game)
    if isinstance(kind, EntityKind) and world is not None:
        columns = world.columns
        return f"{symbols.NAMES[columns['prefab'][value]]} {columns['id'][value]}" if value >= 0 else "none"
    if kind is kinds.BOOL:
        return "true" if value else "false"
    if kind is kinds.VECTOR:
        return f"[{number_text(value[0])}, {number_text(value[1])}]"
    return number_text(value) if kind is kinds.NUMBER else str(value)


def plain_value(kind: Kind, value: Any, world: World) -> Any:
    """A single value of an expression as ordinary Python: an entity is its id, or None."""
    return (world.rows.ids_of(value) or None) if isinstance(kind, EntityKind) else kind.decode(value, world.game)


def _formatter(scope: Scope, kind: Kind, spec: str, place: Place) -> Callable[[Any], str]:
    parts = FORMAT.fullmatch(spec)
    if parts is None:
        raise Fault(f"{spec!r:.40} is not a format", place, "examples: .0f, .2f, 05d, >8, ',' and .0%")
    for digits in (parts["width"], parts["precision"]):
        scope.game.limits.check("format_width", float(digits or 0), "characters in a format", place)
    if kind in (kinds.NUMBER, kinds.VECTOR):
        one = number_formatter(spec)
        show: Callable[[Any], str] = (lambda pair: f"[{one(pair[0])}, {one(pair[1])}]") if kind.paired else one
    else:

        def show(value: Any) -> str:
            return format(value_text(kind, value, None), spec)

    try:
        show(kind.zero)
    except ValueError:
        raise Fault(f"the format '{spec}' does not suit {kind}", place) from None
    return show


def _each(show: Callable[[Any], str], value: Any) -> Any:
    count = lane_count(value)
    if count is not None and type(value) is tuple:
        return np.fromiter(map(show, items(value, count)), object, count)
    return kinds.map_distinct(show, value, object)


def as_text(scope: Scope, value: Expr, spec: str, place: Place) -> Expr:
    value = plain(scope, value, place)
    kind, run = value.kind, value.run
    if isinstance(kind, EntityKind):
        value = Expr(TEXT, lambda frame: _each(lambda slot: value_text(kind, slot, frame.world), run(frame)))
    elif kind not in (TEXT, kinds.NUMBER, kinds.BOOL, kinds.VECTOR):
        raise Fault(f"{kind} cannot be shown as text", place)
    if value.kind is TEXT and not spec:
        return value
    show = _formatter(scope, value.kind, spec, place)
    return apply(TEXT, lambda given: _each(show, given), [value], place)


def concatenate(scope: Scope, pieces: list[Expr], place: Place) -> Expr:
    limits = scope.game.limits

    def single(parts: Any) -> str:
        limits.check("text", sum(map(len, parts)), "characters in one text")
        return "".join(parts)

    def join(*parts: Any) -> Any:
        count = lane_count(*parts)
        if count is None:
            return single(parts)
        return np.fromiter(map(cache(single), rows_of(parts, count)), object, count)  # equal texts share their memory

    if all(piece.constant for piece in pieces):
        limits.check("text", sum(len(piece.value) for piece in pieces), "characters in one text", place)
    return apply(TEXT, join, pieces, place) if pieces else constant(TEXT, "")
