"""A game as the checker has understood it, faults and all."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from tomlplay.devtools.editing import shapes
from tomlplay.ecs.plan import GamePlan
from tomlplay.graphics.colors import named_colors
from tomlplay.graphics.fonts import FONTS
from tomlplay.graphics.text.typefaces import SUFFIXES as FONT_SUFFIXES
from tomlplay.input.keys import KEYS
from tomlplay.loading.checking.checker import SOUND_SUFFIXES
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.files.folders import installed_mods
from tomlplay.loading.files.sandbox import walk
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.extends import parents_of
from tomlplay.loading.merging.mods import Merged
from tomlplay.media.images import SUFFIXES as IMAGE_SUFFIXES
from tomlplay.runtime.plugins.finding import built_in_plugins, installed_plugins
from tomlplay.schema import types
from tomlplay.schema.types import ValueType

SECTIONS = {"vars": "var", "timers": "timer", "formulas": "formula", "actions": "action", "data": "data"}
"""The tables whose keys are names in code, with the word for one."""
ASSET_SUFFIXES = {
    "image": IMAGE_SUFFIXES,
    "atlas": (".json", ".xml"),
    "sound": SOUND_SUFFIXES,
    "font": FONT_SUFFIXES,
    "file": (".tmx", ".tmj", ".ldtk", ".json", ".txt", ".csv"),
}
BUILT_IN_STYLES = ("title", "heading", "small", "panel", "primary")
"""Those that are not named after a type of widget."""
_MOST_FILES = 5_000  # that are listed under one folder


class Call(NamedTuple):
    """How a formula or an action of the game has been called."""

    scene: str | None
    parameters: dict[str, ValueType]


@dataclass(eq=False)
class Model:
    merged: Merged
    top: Level
    calls: dict[KeyPath, Call] = field(default_factory=dict)
    """By the keys of the formula or action."""

    @property
    def root(self) -> Node:
        return self.merged.root

    @property
    def game(self) -> GamePlan:
        return self.top.game

    @property
    def scenes(self) -> dict[str, Level]:
        return self.top.program.scenes

    @cached_property
    def shape(self) -> shapes.Shape:
        return shapes.game_shape(self.game.app)

    def heirs(self, table: str, name: str) -> list[str]:
        """A prefab or scene, and then all that extend it."""
        found = [name]
        for parent in found:
            found += [child for child in self._children.get((table, parent), ()) if child not in found]
        return found

    def scenes_running(self, keys: KeyPath) -> list[str]:
        """Those in which the code under some keys can run."""
        return self.heirs(*keys[:2]) if keys[:1] == ("scenes",) and keys[1:] else list(self.scenes)

    @cached_property
    def _children(self) -> dict[tuple[str, str], list[str]]:
        children: dict[tuple[str, str], list[str]] = {}
        for table in "prefabs", "scenes":
            for name, node in self.root.entries(table).items():
                for parent in parents_of(node):
                    children.setdefault((table, parent), []).append(name)
        return children

    def level(self, scene: str | None) -> Level:
        """A scene that serves only as a parent, and leans on its heirs' names, is seen as one of them."""
        whole = (name for name in self.heirs("scenes", scene) if name in self.game.scenes) if scene else ()
        return self.scenes.get(next(iter(whole), scene or ""), self.top)

    def level_of_prefab(self, prefab: str) -> Level:
        """That of a scene which spawns it, since it can read that scene's names."""
        family = self.heirs("prefabs", prefab)
        spawning = (name for name in self.scenes if self.root.entries("scenes", name, "spawn").keys() & family)
        return self.level(next(spawning, None))

    def declaration(self, owner: KeyPath, name: str) -> tuple[str, Node] | None:
        """The section and value of a name of the game, or of a prefab or scene."""
        found = ((section, self.root.find(*owner, section, name)) for section in SECTIONS)
        return next(((section, node) for section, node in found if node), None)

    def var_type(self, owner: KeyPath, name: str) -> ValueType | None:
        """None for what is no var or timer, or has a fault."""
        game = self.game
        if owner[:1] == ("prefabs",):
            found = game.prefabs[owner[1]].var_types.get(name) if owner[1] in game.prefabs else None
        else:
            scene = self.level(owner[1]).scene if owner else None
            found = var.type if (var := (scene or game).vars.get(name)) else None
        return found and self.top.inference.resolved(found)

    @cached_property
    def files(self) -> list[str]:
        """By the names that the game calls them. Those in the folders that it uses come first."""
        found = (name for root in self.merged.folders.roots for name in islice(walk(root), _MOST_FILES))
        used = {"", *(name.rpartition("/")[0] for _, name in self.game.assets)}
        shown = (name for name in dict.fromkeys(found) if not name.rpartition("/")[2].startswith("."))
        return sorted(shown, key=lambda name: name.rpartition("/")[0] not in used)

    def names_of(self, wanted: ValueType) -> list[str]:
        """All that a name of this type can be. Empty for a type that is no name."""
        if isinstance(wanted, types.Choice):
            return list(wanted.choices)
        if wanted is types.COLOR:
            return list(named_colors())
        if not isinstance(wanted, types.Symbol):
            return []
        if suffixes := ASSET_SUFFIXES.get(wanted.name):
            return [*FONTS] * (wanted == types.FONT) + [name for name in self.files if name.lower().endswith(suffixes)]
        if wanted == shapes.MOD_NAME:
            return list(installed_mods(self.merged.main))
        if wanted in shapes.UNTRACED:
            return list(dict.fromkeys(self._untraced(wanted)))
        known = {"key": KEYS, "event": self.game.events, "action": self.game.bindings}
        return list(known[wanted.name] if wanted.name in known else self.root.entries(*table_of(wanted.name)))

    def _untraced(self, wanted: ValueType) -> list[str]:
        entries = self.root.entries
        if wanted == shapes.STYLE:
            return [*entries("theme", "styles"), *BUILT_IN_STYLES]
        if wanted == shapes.PLUGIN:
            return [*(name for name in self.files if name.endswith(".py")), *installed_plugins(), *built_in_plugins()]
        if wanted == shapes.CLIP:
            return [clip for name in entries("prefabs") for clip in entries("prefabs", name, "animation", "clips")]
        return [*entries("vars"), *(var for scene in entries("scenes") for var in entries("scenes", scene, "vars"))]


def table_of(category: str) -> KeyPath:
    """The keys of the table that defines the names of a category."""
    tables = {"prefab": ("prefabs",), "scene": ("scenes",), "action": ("input",), "score table": ("scoring", "tables")}
    return tables.get(category, (category,))
