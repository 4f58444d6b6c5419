"""Adds the rows of new entities, once a back end has worked out their values."""

import json
from collections.abc import Iterable
from typing import cast

from tomlplay.base import symbols
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.world import World
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.values import Lanes, Value
from tomlplay.schema.declarations import Field

_VALUE_BYTES = 16  # a vector


def check_room(world: World, count: float) -> None:
    if (total := world.internal.run.living + count) > world.game.limits.entities:
        world.game.limits.check("entities", total, "entities")


def given_keys(code: int) -> list[str]:
    """The keys of the fields that an entity's spawn set in place of its prefab, from the code that storage keeps."""
    return cast(list[str], json.loads(symbols.NAMES[code] or "[]"))


class Maker:
    """For a template, and the fields that are given in place of its own."""

    def __init__(self, game: GamePlan, template: ir.Template, given: Iterable[Field]) -> None:
        fields = list(given)
        self.early = [each for each in template.early if each.field not in fields]
        self.late = [each for each in template.late if each.field not in fields]
        self._template, self._fields = template, fields + [each.field for each in self.early]
        self._constants = {each.field: cast(ir.Constant, each.value).value for each in template.constants}
        keys = sorted(template.overridden.union(map(game.app.stored_key, fields)))
        self._given = symbols.code_of(json.dumps(keys) if keys else "")

    def claim(self, world: World, count: int) -> None:
        """The values are all held until the rows exist."""
        held = sum(_VALUE_BYTES if field.type.paired else _VALUE_BYTES // 2 for field in self._fields)
        world.internal.run.memory.claim(count * (self._template.layout.row_bytes + held), "entities and their vars")

    def add(self, world: World, count: int, births: Lanes, *values: Value) -> int:
        """`values` are the given ones, and then those of `early`. Gives the first of consecutive rows."""
        template, stored = self._template, self._constants | dict(zip(self._fields, values, strict=True))
        return world.internal.add_entities(
            template.prefab, template.layout, count, cast(int, births), stored, self._given
        )
