"""Uses a prefab's values outside a rule: for a system that spawns, and for entities that lack some of them."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import cast

import numpy as np

from tomlplay.base import randomness
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.world import World
from tomlplay.language.analysis.effects import Effects
from tomlplay.language.backends.array.frames import Frame
from tomlplay.language.backends.array.spawning import TemplateKernel
from tomlplay.language.backends.scalar.compiler import ScalarCompiler
from tomlplay.language.backends.spawning import check_room
from tomlplay.language.backends.turns import Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import Lanes, Value
from tomlplay.schema.declarations import Field


def spawn_key(entry: str) -> str:
    """Stands among the given keys of the entities that an entry of a scene's `spawn` gave values."""
    return f"spawn:{entry}"


class Spawner:
    def __init__(self, game: GamePlan, template: ir.Template) -> None:
        self.template = template
        self._compiler = ScalarCompiler(Effects(game, template)).arrays()
        self._kernel = cache(lambda given: TemplateKernel(self._compiler, template, given))

    def spawn(self, world: World, count: int, given: Mapping[Field, Value]) -> slice:
        """Gives the rows of the new entities, of which there must be some."""
        check_room(world, count)
        world.internal.random_calls += 1
        births = randomness.mix(
            randomness.mix(world.internal.key, world.internal.random_calls), np.arange(count, dtype=np.uint64)
        )
        frame = Frame(Turn(world), {}, count)
        rows = self._kernel(tuple(given)).make(
            frame, cast(Lanes, births), np.arange(float(count)), list(given.values())
        )
        return slice(rows.item(0), rows.item(0) + count)

    def fill(self, world: World, rows: Rows, fields: Collection[Field]) -> None:
        """Give fields the values that they would get on spawning. `index` counts along the rows."""
        template, storage = self.template, world.internal.storage
        known: dict[ir.Variable, Value] = {template.birth: storage.births[rows], template.itself: rows}
        frame = Frame(Turn(world), known | {template.index: np.arange(float(len(rows)))}, len(rows))
        for each in (*template.constants, *template.early, *template.late):
            if each.field in fields:
                storage.write(each.field, rows, self._compiler.kernel(each.value)(frame), initial=True)
