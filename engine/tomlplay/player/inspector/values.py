"""The values that the inspector shows and changes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from tomlplay.base.faults import Fault, is_shared
from tomlplay.ecs.plan import Var
from tomlplay.ecs.world import World
from tomlplay.language.library.numbers import number_text
from tomlplay.loading.files.tree import KeyPath
from tomlplay.persistence.state import Json, prefab_of, shown_field, shown_value
from tomlplay.runtime.fields import var_table, written_fields
from tomlplay.runtime.game import Game
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, Item
from tomlplay.schema.declarations import Between, Field, visible_fields
from tomlplay.schema.types import Stored, ValueType
from tomlplay.schema.validation import check_given


@dataclass(frozen=True)
class Inspected:
    """A var, or a field of an entity. It holds no state, so it stays good through reloads and rewinding."""

    label: str
    path: KeyPath
    """Where a mod would write it."""
    value_type: ValueType
    entity: int = 0
    field: Field | None = None

    @property
    def editable(self) -> bool:
        """By typing. A list or table is changed item by item."""
        return not isinstance(self.value_type, types.EntityType | types.Fixed | CollectionType)

    @property
    def whole(self) -> "Inspected":
        """Itself, or the var that it is an item of."""
        return self

    @property
    def depth(self) -> int:
        """How many lists and tables it is inside."""
        return 0

    @property
    def scene(self) -> str:
        """The scene whose var it is, if it is one."""
        return self.path[1] if self.path[0] == "scenes" else ""

    def read(self, game: Game) -> Json:
        """As plain data."""
        if not self.field:
            return shown_value(game.plan, self.value_type, self._vars(game)[self.path[-1]])
        return shown_field(*self.row(game), self.field)

    def stored(self, game: Game) -> Item:
        """A list or table itself, which must not be changed."""
        if not self.field:
            return self._vars(game)[self.path[-1]]
        world, row = self.row(game)
        return world.internal.storage.read_one(self.field, row)

    def store(self, game: Game, stored: Item) -> None:
        if not self.field:
            self._vars(game)[self.path[-1]] = stored
            return
        world, row = self.row(game)
        world.internal.storage.write(self.field, row, stored)

    def write(self, game: Game, plain: Json) -> None:
        bounds = (self.field and self.field.bounds) or Between(-math.inf)
        numbers = plain if isinstance(plain, list | tuple) else [plain] if isinstance(plain, float) else []
        if not all(bounds.low <= number <= bounds.high for number in numbers):
            raise Fault(
                f"{self.label} must be from {bounds.low:g} "
                + (f"to {bounds.high:g}" if bounds.high < math.inf else "up")
            )
        is_optional = self.field is not None and self.field.default in (None, "")
        stored = (
            self.value_type.zero
            if is_optional and plain == ""
            else self.value_type.encode(cast(Stored, plain), game.plan)
        )
        if self.field:
            self._check_fit(*self.row(game), plain)
        self.store(game, stored)

    def _check_fit(self, world: World, row: int, plain: Json) -> None:
        """Refuse what a file could not say either, such as two sizes for a circle."""
        if (component := world.game.app.components.get(self.path[2])) is None:
            return
        assert self.field

        def check(fields: Mapping[str, object]) -> None:
            check_given(component, {name: value for name, value in fields.items() if value not in (None, "")})

        present = {name: shown_field(world, row, field) for name, field in visible_fields(component).items()}
        try:
            check(present)
        except Fault:  # the game's own rules have made it so
            return
        written = (
            self.value_type.decode(self.value_type.encode(cast(Stored, plain), world.game), world.game)
            if plain != ""
            else plain
        )
        check(present | {self.field.name: written})

    def parse(self, text: str) -> Json:
        """The plain value that typed text stands for."""
        if self.value_type.plain is types.TEXT:
            return text
        try:
            numbers = [float(part) for part in text.strip("[]() ").replace(",", " ").split()]
        except ValueError:
            numbers = []
        numbers *= 2 if self.value_type is types.SIZE and len(numbers) == 1 else 1
        if len(numbers) != 1 + self.value_type.paired or not all(map(math.isfinite, numbers)):
            wanted = "two numbers, as in 10, 2.5" if self.value_type.paired else "a number, as in 2.5"
            raise Fault(f"{self.label} takes {wanted}")
        return tuple(numbers) if self.value_type.paired else numbers[0]

    def _vars(self, game: Game) -> dict[str, Any]:
        scenes = [world for world in game.run.scenes if self.path[:2] == ("scenes", world.scene.name)]
        declared, values = (scenes[-1].scene.vars, scenes[-1].vars) if scenes else (game.plan.vars, game.run.vars)
        if getattr(declared.get(self.path[-1]), "type", None) != self.value_type:
            raise Fault(f"{self.label} is gone")
        return values

    def row(self, game: Game) -> tuple[World, int]:
        """The scene and row of its entity."""
        found = find_entity(game, self.entity)
        if not (found and self.field and found[0].internal.storage.has_one(self.field, found[1])):
            raise Fault("that entity is gone")
        return found


def find_entity(game: Game, entity: int) -> tuple[World, int] | None:
    """A living entity's scene and row."""
    return next(
        ((world, row) for world in game.run.scenes if (row := world.internal.storage.find_one(entity)) >= 0), None
    )


def game_values(game: Game) -> dict[str, list[Inspected]]:
    """The vars and timers of the game and of its open scenes, under headings."""
    owners: dict[str, tuple[KeyPath, Mapping[str, Var]]] = {"Game": ((), game.plan.vars)}
    owners |= {f"Scene {w.scene.name}": (("scenes", w.scene.name), w.scene.vars) for w in game.run.scenes}
    return {
        heading: [Inspected(name, (*owner, var_table(var.type), name), var.type) for name, var in _own_first(declared)]
        for heading, (owner, declared) in owners.items()
        if declared
    }


def _own_first(declared: Mapping[str, Var]) -> list[tuple[str, Var]]:
    return sorted(declared.items(), key=lambda item: is_shared(item[1].place))


def entity_values(world: World, row: int) -> list[Inspected]:
    layout, entity = world.internal.storage.layout_of(row), world.internal.storage.id_of(row)
    owner = "prefabs", prefab_of(world, row)
    fields = written_fields(world.game, layout.components, layout.vars).items()
    return [
        Inspected(field.name if field in layout.vars else ".".join(path), (*owner, *path), field.type, entity, field)
        for path, field in sorted(fields, key=lambda item: item[0][0] == "sprite")  # its many rows would hide the rest
    ]


def as_text(plain: object, digits: int = 2) -> str:
    if isinstance(plain, bool) or plain is None:
        return str(plain).lower()
    if isinstance(plain, int | float):
        return number_text(plain, decimals=digits)
    return ", ".join(as_text(item, digits) for item in plain) if isinstance(plain, list | tuple | dict) else str(plain)
