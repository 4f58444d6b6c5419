"""Makes a text for each lane, within the limits on memory."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar, cast

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.ecs.memory import TEXT_OVERHEAD, text_bytes
from tomlplay.ecs.world import World
from tomlplay.language.backends.array.frames import Compiler, Frame, Kernel, blamed
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.text import Formatter, check_length, entity_text, joined
from tomlplay.language.library.values import Value, by_lane, item, items, lane_count

K = TypeVar("K", bound=Hashable)
_TEXTS_PER_CLAIM = 512
_PIECE_BYTES = 16  # for each lane: a reference in an array, and one in a list


def claimed(world: World, text: str) -> str:
    """A text that has just been made, once the limits allow for it."""
    if (length := len(text)) > world.game.limits.text:
        check_length(world.game.limits, length)
    world.internal.run.memory.claim_text(TEXT_OVERHEAD + (length if text.isascii() else 4 * length))
    return text


def _for_each_lane(frame: Frame, make: Callable[[K], str], keys: Sequence[K]) -> Array:
    """An array of texts, in which equal keys share one string."""
    memory, turn = frame.world.internal.run.memory, frame.turn
    held = turn.texts = memory.working() if turn.texts is None else turn.texts
    distinct, first = dict.fromkeys(keys), len(held)
    texts = map(make, distinct)
    while block := list(islice(texts, _TEXTS_PER_CLAIM)):
        memory.claim_text(text_bytes(block))
        held += block
    made = held[first:]
    every = made if len(made) == len(keys) else map(dict(zip(distinct, made, strict=True)).__getitem__, keys)
    return np.fromiter(every, object, len(keys))


def shower(compiler: Compiler, node: ir.Show) -> Kernel:
    value = compiler.value(node.value)

    def show(frame: Frame) -> Value:
        given, formatter = value(frame), node.formatter or cast(Formatter, partial(entity_text, frame.world))
        if (count := lane_count(given)) is None:
            return claimed(frame.world, formatter(item(given, 0)))
        return _for_each_lane(frame, formatter, cast(Sequence[float], items(given, count)))

    return blamed(show, node.span)


def joiner(compiler: Compiler, node: ir.Join) -> Kernel:
    pieces, limits = [compiler.value(piece) for piece in node.pieces], compiler.effects.game.limits

    def join(frame: Frame) -> Value:
        if len(pieces) > 1:
            frame.world.internal.run.memory.claim(frame.size * len(pieces) * _PIECE_BYTES, "the pieces of this text")
        values = [piece(frame) for piece in pieces]
        if (count := lane_count(*values)) is None:
            return claimed(frame.world, joined(limits, cast(list[str], values)))
        if len(values) == 1:
            check_length(limits, max(map(len, cast(Array, values[0]).tolist()), default=0))
            return values[0]
        return _for_each_lane(frame, partial(joined, limits), cast(list[tuple[str, ...]], list(by_lane(values, count))))

    return blamed(join, node.span)
