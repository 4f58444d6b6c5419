"""Makes many entities at once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import cast

import numpy as np

from tomlplay.base import randomness
from tomlplay.base.arrays import concat_ranges
from tomlplay.ecs.tables import Rows
from tomlplay.language.backends.array.frames import Compiler, Frame, Kernel, blamed
from tomlplay.language.backends.spawning import Maker, check_room
from tomlplay.language.backends.turns import channel_of
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import Lanes, Value, spread_lanes, take
from tomlplay.schema.declarations import Field

_VARIABLE_BYTES = 8


class TemplateKernel:
    """Makes an entity for each lane. It is compiled on first use, since a spawn can hold one for every prefab."""

    def __init__(self, compiler: Compiler, template: ir.Template, given: Sequence[Field]) -> None:
        self._compiler, self._template, self._given = compiler, template, given

    @cached_property
    def maker(self) -> Maker:
        return Maker(self._compiler.effects.game, self._template, self._given)

    @cached_property
    def _kernels(self) -> dict[Field, Kernel]:
        return {each.field: self._compiler.kernel(each.value) for each in (*self.maker.early, *self.maker.late)}

    def make(self, frame: Frame, births: Lanes, index: Value, given: Sequence[Value]) -> Rows:
        template, maker, world, kernels = self._template, self.maker, frame.world, self._kernels
        frame.values[template.birth], frame.values[template.index] = births, index
        start = maker.add(world, frame.size, births, *given, *[kernels[each.field](frame) for each in maker.early])
        rows = frame.values[template.itself] = np.arange(start, start + frame.size)
        for each in maker.late:
            world.internal.storage.write(
                each.field, slice(start, start + frame.size), kernels[each.field](frame), initial=True
            )
        return rows


def maker(compiler: Compiler, node: ir.Make) -> Kernel:
    kernel = TemplateKernel(compiler, node.template, [each.field for each in node.given])
    given, birth, index = [compiler.value(each.value) for each in node.given], node.birth.variable, node.index.variable

    def make(frame: Frame) -> Rows:
        kernel.maker.claim(frame.world, frame.size)
        values = [value(frame) for value in given]
        return kernel.make(frame, cast(Lanes, frame.values[birth]), frame.values[index], values)

    return make


def repeater(compiler: Compiler, node: ir.Spawn) -> Callable[[Frame, Lanes, Lanes], Rows]:
    """Given the count and the random key of each lane, makes its entities. There must be some."""
    make, channel = compiler.kernel(node.make), channel_of(node)

    def repeat(frame: Frame, counts: Lanes, keys: Lanes) -> Rows:
        each = spread_lanes(counts, frame.size, np.float64).astype(np.intp)
        owners, index = np.repeat(np.arange(frame.size), each), concat_ranges(0, each)
        newborn = frame.subset(owners)
        newborn.values[node.birth] = randomness.mix(cast(randomness.Keys, take(keys, owners)), index.astype(np.uint64))
        newborn.values[node.index] = index * 1.0
        rows = cast(Rows, make(newborn))
        if frame.turn.log is not None or not isinstance(node.make, ir.Make):  # they are not made in their order
            newborn.change(channel, node, rows)
        return rows

    return repeat


def spawner(compiler: Compiler, node: ir.Spawn) -> Kernel:
    """A spawn whose entity is used runs one match at a time, so this gives none."""
    count, key = compiler.value(node.count) if node.count else None, compiler.value(node.key)
    repeat = repeater(compiler, node)

    def spawn(frame: Frame) -> Value:
        counts = np.maximum(np.floor(cast(float, count(frame))), 0.0) if count else 1.0
        total = float(counts.sum() if isinstance(counts, np.ndarray) else counts * frame.size)
        check_room(frame.world, total)
        if total:  # each new entity gets a copy of its match's variables
            frame.world.internal.run.memory.claim(
                int(total) * _VARIABLE_BYTES * len(frame.values), "the locals of this rule"
            )
            repeat(frame, counts, cast(Lanes, key(frame)))
        return -1

    return blamed(spawn, node.span)
