"""The values that the inspector shows and changes, and the mod that its changes become."""

import itertools
import math
from pathlib import Path
from typing import Any

from tomlplay.core import kinds
from tomlplay.core.declarations import Between, Field
from tomlplay.core.faults import Fault
from tomlplay.core.kinds import Kind
from tomlplay.core.paths import user_folder
from tomlplay.core.structs import struct
from tomlplay.core.world import World
from tomlplay.loading.files.tree import KeyPath
from tomlplay.runtime.fields import var_table, written_fields
from tomlplay.runtime.game import Game
from tomlplay.runtime.state import prefab_of, shown_value
from tomlplay.tools.writing import write_file


@struct(eq=True, frozen=True)
class Value:
    """A var, or a field of an entity. It holds no state, so it stays good through reloads and rewinding."""

    label: str
    path: KeyPath
    """Where a mod would write it."""
    kind: Kind
    entity: int = 0
    field: Field | None = None

    @property
    def editable(self) -> bool:
        return not isinstance(self.kind, kinds.EntityKind | kinds.Fixed)

    def read(self, game: Game) -> Any:
        """As plain data."""
        if not self.field:
            return shown_value(game.plan, self.kind, self._vars(game)[self.path[-1]])
        world, slot = self._row(game)
        parts = tuple(world.columns[column][slot] for column in self.field.columns)
        return shown_value(game.plan, self.kind, parts if self.kind.paired else parts[0])

    def write(self, game: Game, plain: Any) -> None:
        bounds = (self.field and self.field.bounds) or Between(-math.inf)
        if type(plain) is float and not bounds.low <= plain <= bounds.high:
            raise Fault(
                f"{self.label} must be from {bounds.low:g} "
                + (f"to {bounds.high:g}" if bounds.high < math.inf else "up")
            )
        stored = self.kind.encode(plain, game.plan)
        if not self.field:
            self._vars(game)[self.path[-1]] = stored
            return
        world, slot = self._row(game)
        for column, part in zip(self.field.columns, stored if self.kind.paired else (stored,), strict=True):
            world.columns[column][slot] = part
        for column in self.field.resets:
            world.columns[column][slot] = 0

    def parse(self, text: str) -> Any:
        """The plain value that typed text stands for."""
        if self.kind.plain is kinds.TEXT:
            return text
        try:
            numbers = [float(part) for part in text.strip("[]() ").replace(",", " ").split()]
        except ValueError:
            numbers = []
        numbers *= 2 if self.kind is kinds.SIZE and len(numbers) == 1 else 1
        if len(numbers) != 1 + self.kind.paired or not all(map(math.isfinite, numbers)):
            raise Fault(
                f"{self.label} takes {'two numbers, as in 10, 2.5' if self.kind.paired else 'a number, as in 2.5'}"
            )
        return tuple(numbers) if self.kind.paired else numbers[0]

    def _vars(self, game: Game) -> dict[str, Any]:
        scenes = [world for world in game.run.scenes if self.path[:2] == ("scenes", world.scene.name)]
        declared, values = (scenes[-1].scene.vars, scenes[-1].vars) if scenes else (game.plan.vars, game.run.vars)
        if getattr(declared.get(self.path[-1]), "kind", None) != self.kind:
            raise Fault(f"{self.label} is gone")
        return values

    def _row(self, game: Game) -> tuple[World, int]:
        found = find_entity(game, self.entity)
        if not (found and self.field and found[0].rows.have(found[1], self.field.key)):
            raise Fault("that entity is gone")
        return found


def find_entity(game: Game, entity: int) -> tuple[World, int] | None:
    """A living entity's scene and slot."""
    return next(((world, slot) for world in game.run.scenes if (slot := world.rows.find(entity)) >= 0), None)


def game_values(game: Game) -> dict[str, list[Value]]:
    """The vars and timers of the game and of its open scenes, under headings."""
    owners: dict[str, tuple[KeyPath, Any]] = {"Game": ((), game.plan.vars)}
    owners |= {f"Scene {w.scene.name}": (("scenes", w.scene.name), w.scene.vars) for w in game.run.scenes}
    return {
        heading: [Value(name, (*owner, var_table(var.kind), name), var.kind) for name, var in declared.items()]
        for heading, (owner, declared) in owners.items()
        if declared
    }


def entity_values(world: World, slot: int) -> list[Value]:
    layout, entity = world.rows.layouts[world.columns["layout"][slot]], world.rows.ids_of(slot)
    owner = "prefabs", prefab_of(world, slot)
    fields = written_fields(world.game, layout.components, layout.vars).items()
    return [
        Value(field.name if field in layout.vars else ".".join(path), (*owner, *path), field.kind, entity, field)
        for path, field in sorted(fields, key=lambda item: item[0][0] == "sprite")  # its many rows would hide the rest
    ]


def as_text(plain: Any, digits: int = 2) -> str:
    if isinstance(plain, bool) or plain is None:
        return str(plain).lower()
    if isinstance(plain, int | float):
        return f"{round(plain, digits) + 0.0:.12g}"
    return ", ".join(as_text(item, digits) for item in plain) if isinstance(plain, list | tuple | dict) else str(plain)


class Tweaks:
    """What has been changed by hand. An entity's field counts for its whole prefab."""

    def __init__(self) -> None:
        self.changes: dict[KeyPath, Any] = {}
        self.saved = False
        self._file: Path | None = None

    def note(self, value: Value, plain: Any) -> None:
        if value.kind == kinds.PREFAB:
            plain = f"{{{plain}}}"
        elif isinstance(plain, str):
            plain = plain.replace("{", "{{").replace("}", "}}")
        self.changes[value.path] = plain
        self.saved = False

    def save(self, game: str) -> Path:
        """Write the changes as a mod in the user's folder. One from an earlier run is never replaced."""
        import tomli_w

        names = (f"tweaks-{number}.toml" for number in itertools.count(1))
        files = (user_folder() / "mods" / game / name for name in names)
        self._file = self._file or next(file for file in files if not file.exists())
        title = self._file.stem.replace("-", " ").capitalize()
        changed = ", ".join(dict.fromkeys(path[-1] for path in self.changes))
        tree: dict[str, Any] = {"mod": {"title": title, "description": f"From the inspector: {changed}.", "game": game}}
        for path, plain in self.changes.items():
            table = tree
            for key in path[:-1]:
                table = table.setdefault(key, {})
            table[path[-1]] = plain
        write_file(self._file, tomli_w.dumps(tree).encode(errors="replace"), "mod")
        self.saved = True
        return self._file
