"""Values as text."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault, Place
from tomlplay.ecs.memory import TEXT_OVERHEAD, text_bytes
from tomlplay.ecs.world import World
from tomlplay.language.coercion import blamed, plain
from tomlplay.language.flow import Computed
from tomlplay.language.frames import Frame, items, lane_count, rows_of
from tomlplay.language.numbers import FORMAT, number_formatter, number_text
from tomlplay.language.scope import Expr, Scope, constant
from tomlplay.schema import types
from tomlplay.schema.types import TEXT, EntityType, ValueType

_TEXTS_PER_CLAIM = 512
_PIECE_BYTES = 16  # for each lane: a reference in an array, and one in a list


def value_text(kind: ValueType, value: Any, world: World | None) -> str:
    """How a single value of an expression is shown."""
    if kind.base is not None and world is not None:
        kind, value = kind.base, kind.decode(value, world.game)
    if isinstance(kind, EntityType) and world is not None:
        return f"{symbols.NAMES[world.storage.prefabs[value]]} {world.storage.ids[value]}" if value >= 0 else "none"
    if kind is types.BOOL:
        return "true" if value else "false"
    if kind is types.VECTOR:
        return f"[{number_text(value[0])}, {number_text(value[1])}]"
    return number_text(value) if kind is types.NUMBER else str(value)


def plain_value(kind: ValueType, value: Any, world: World) -> Any:
    """A single value of an expression as ordinary Python: an entity is its id, or None."""
    return (world.storage.id_of(value) or None) if isinstance(kind, EntityType) else kind.decode(value, world.game)


def _formatter(scope: Scope, kind: ValueType, spec: str, place: Place) -> Callable[[Any], str]:
    parts = FORMAT.fullmatch(spec)
    if parts is None:
        raise Fault(f"{spec!r:.40} is not a format", place, "examples: .0f, .2f, 05d, >8, ',' and .0%")
    for digits in (parts["width"], parts["precision"]):
        scope.game.limits.check("format_width", float(digits or 0), "characters in a format", place)
    if kind in (types.NUMBER, types.VECTOR):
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


def _for_each_lane(frame: Frame, make: Callable[[Any], str], keys: list[Any]) -> Any:
    """An array of texts, in which equal keys share one string. They are held, and counted, until the turn ends."""
    memory, memo = frame.world.run.memory, frame.turn.memo
    if _for_each_lane not in memo:
        memo[_for_each_lane] = memory.working_texts()
    distinct, held = dict.fromkeys(keys), memo[_for_each_lane]
    first, texts = len(held), map(make, distinct)
    while block := list(islice(texts, _TEXTS_PER_CLAIM)):
        memory.claim_text(text_bytes(block))
        held += block
    made = held[first:]
    if len(made) < len(keys):
        made = map(dict(zip(distinct, made, strict=True)).__getitem__, keys)
    return np.fromiter(made, object, len(keys))


def _text_of(frame: Frame, make: Callable[[Any], str], value: Any, keys: Callable[[Any, int], Iterable[Any]]) -> Any:
    """`make(value)`, or, where the value has lanes, `make` of each of its `keys`."""
    if frame.size is not None and (count := lane_count(*value if type(value) is list else [value])) is not None:
        return _for_each_lane(frame, make, list(keys(value, count)))
    text = make(value)
    frame.world.run.memory.claim_text(TEXT_OVERHEAD + len(text) * (1 if text.isascii() else 4))
    return text


def as_text(scope: Scope, value: Expr, spec: str, place: Place) -> Expr:
    value = plain(scope, value, place)
    kind, run = value.kind, value.run
    if isinstance(kind, EntityType):

        def name(frame: Frame) -> Any:
            return _text_of(frame, lambda slot: value_text(kind, slot, frame.world), run(frame), items)

        return as_text(scope, Expr(TEXT, blamed(name, place)), spec, place)
    if kind not in (TEXT, types.NUMBER, types.BOOL, types.VECTOR):
        raise Fault(f"{kind} cannot be shown as text", place)
    if kind is TEXT and not spec:
        return value
    show = _formatter(scope, kind, spec, place)
    origin = Computed(show, (value.flow,))
    if value.constant:
        return constant(TEXT, show(value.value), origin=origin)
    return Expr(TEXT, blamed(lambda frame: _text_of(frame, show, run(frame), items), place), origin=origin)


def concatenate(scope: Scope, pieces: list[Expr], place: Place) -> Expr:
    limits, runs = scope.game.limits, [piece.run for piece in pieces]

    def join(parts: Sequence[str]) -> str:
        if (length := sum(map(len, parts))) > limits.text:
            limits.check("text", length, "characters in one text")
        return "".join(parts)

    def alone(frame: Frame) -> Any:
        texts = runs[0](frame)
        longest = len(texts) if type(texts) is str else max(map(len, texts.tolist()), default=0)
        limits.check("text", longest, "characters in one text")
        return texts

    def joined(frame: Frame) -> Any:
        if frame.size:
            frame.world.run.memory.claim(frame.size * len(runs) * _PIECE_BYTES, "the pieces of this text")
        return _text_of(frame, join, [run(frame) for run in runs], rows_of)

    origin = Computed(lambda *parts: join(parts), tuple(piece.flow for piece in pieces)) if pieces else None
    if all(piece.constant for piece in pieces):
        limits.check("text", sum(len(piece.value) for piece in pieces), "characters in one text", place)
        return constant(TEXT, "".join(piece.value for piece in pieces), origin=origin)
    return Expr(TEXT, blamed(joined if len(runs) > 1 else alone, place), origin=origin)
