"""Values as text."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.ecs.world import World
from tomlplay.language.library.numbers import FORMAT, number_formatter
from tomlplay.language.library.operations import calling
from tomlplay.language.library.values import Single
from tomlplay.schema import types
from tomlplay.schema.types import EntityType, ValueType

Formatter = Callable[[Single], str]

TEXT_LENGTH = calling("len", lambda text: types.map_distinct(lambda each: float(len(each)), text, np.float64))


def entity_text(world: World, row: int) -> str:
    storage = world.internal.storage
    return f"{symbols.NAMES[storage.prefabs[row]]} {storage.ids[row]}" if row >= 0 else "none"


def formatter(value_type: ValueType, spec: str = "") -> Formatter:
    """For a number, vector, bool or text."""
    if value_type is types.NUMBER:
        return cast(Formatter, number_formatter(spec))
    if value_type is types.VECTOR:
        part = number_formatter(spec)
        return cast(Formatter, lambda pair: f"[{part(pair[0])}, {part(pair[1])}]")
    if value_type is types.BOOL:
        return lambda flag: format("true" if flag else "false", spec)
    return lambda value: format(str(value), spec)


def checked_formatter(value_type: ValueType, spec: str, limits: Limits) -> Formatter:
    """The same for a format that a game gives."""
    parts = FORMAT.fullmatch(spec)
    if parts is None:
        raise Fault(f"{spec!r:.40} is not a format", hint="examples: .0f, .2f, 05d, >8, ',' and .0%")
    for digits in (parts["width"], parts["precision"]):
        limits.check("format_width", float(digits or 0), "characters in a format")
    show = formatter(value_type, spec)
    try:
        show(cast(Single, value_type.zero))
    except ValueError:
        raise Fault(f"the format '{spec}' does not suit {value_type}") from None
    return show


def check_length(limits: Limits, length: int) -> None:
    if length > limits.text:
        limits.check("text", length, "characters in one text")


def joined(limits: Limits, texts: Sequence[str]) -> str:
    check_length(limits, sum(map(len, texts)))
    return "".join(texts)


def value_text(value_type: ValueType, value: Single, world: World) -> str:
    """How a value that is no collection is shown."""
    if isinstance(value_type, EntityType):
        return entity_text(world, cast(int, value))
    return formatter(value_type.plain)(cast(Single, value_type.decode(value, world.game)))
