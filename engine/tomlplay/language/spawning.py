"""Uses a prefab's values outside a rule: for a system that spawns, and for entities that lack some of them."""

from collections.abc import Collection, Mapping
from functools import cache, cached_property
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

    @cached_property
    def is_self_contained(self) -> bool:
        """Whether its values read nothing but vars and the new entity."""
        made_by = self._compiler.effects.made_by
        return all(isinstance(node, ir.ReadVar) for access in made_by if not access.subject for node in made_by[access])

    def spawn(self, world: World, count: int, given: Mapping[Field, Value], *, singly: bool = False) -> slice:
        """Gives the rows of the new entities, of which there must be some. `singly` is as if each had its own call."""
        check_room(world, count)
        state, index = world.internal, np.zeros(count, np.uint64) if singly else np.arange(count, dtype=np.uint64)
        calls = np.arange(count, dtype=np.uint64) + (state.random_calls + 1) if singly else state.random_calls + 1
        state.random_calls += count if singly else 1
        births = randomness.mix(randomness.mix(state.key, calls), index)
        frame = Frame(Turn(world), {}, count)
        rows = self._kernel(tuple(given)).make(frame, cast(Lanes, births), index * 1.0, list(given.values()))
        return slice(rows.item(0), rows.item(0) + count)

    def fill(self, world: World, rows: Rows, fields: Collection[Field]) -> None:
        """Give fields the values that they would get on spawning. `index` counts along the rows."""
        template, storage = self.template, world.internal.storage
        known: dict[ir.Variable, Value] = {template.birth: storage.births[rows], template.itself: rows}
        frame = Frame(Turn(world), known | {template.index: np.arange(float(len(rows)))}, len(rows))
        for each in (*template.constants, *template.early, *template.late):
            if each.field in fields:
                storage.write(each.field, rows, self._compiler.kernel(each.value)(frame), initial=True)
