"""Carries a running game over into its edited self.

State stays where names and types still match. A starting value or prefab value that was edited is worked out again for
what is alive, and so is any that reads an edited var, formula or data table.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tomlplay.core import symbols
from tomlplay.core.declarations import Field
from tomlplay.core.faults import Fault
from tomlplay.core.plan import Prefab, Var
from tomlplay.core.world import World
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.runtime.fields import written_fields
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.snapshots.restoring import carry_over
from tomlplay.runtime.snapshots.rows import fill_fields
from tomlplay.runtime.snapshots.taking import take

_NAMING_TABLES = ("vars", "timers", "formulas", "data")
_NAME = re.compile(r"\w+")


def continue_in(old: Game, make_new: Callable[[], Game]) -> tuple[Game, list[str]]:
    """A new game, made without entering a scene, in the state of `old`, and notes for the player.

    `old` is left as it was, so it can run on after a fault here.
    """
    new = make_new()
    try:
        carry_over(new, take(old))
        notes = apply_edits(old.loaded, new)
    except Fault:
        new.close()
        raise
    return new, notes


def apply_edits(before: Loaded, game: Game) -> list[str]:
    """Bring a state that arose under the files `before` up to date with the game's own, and give notes on it."""
    notes: list[str] = game.guarded(lambda: _Edits(before, game.loaded).apply(game))
    return notes


def spread_change(game: Game, var: str) -> None:
    """After a var has been set by hand, work out again the starting values and prefab values that read it."""
    game.guarded(lambda: _Edits(game.loaded, game.loaded).apply(game, frozenset([var])))


class _Edits:
    def __init__(self, before: Loaded, after: Loaded) -> None:
        self._before, self._after = before, after

    def apply(self, game: Game, set_by_hand: frozenset[str] = frozenset()) -> list[str]:
        notes = []
        resized = {"width", "height"} if self._differs(("game", "size")) else set()
        names = self._edited_names((), resized | set_by_hand)
        _restart_vars(game.run.scenes[0], game.plan.vars, game.run.vars, names - set_by_hand)
        for world in game.run.scenes:
            scene = "scenes", world.scene.name
            in_scene = self._edited_names(scene, names)
            _restart_vars(world, world.scene.vars, world.vars, in_scene - set_by_hand)
            for prefab in game.plan.prefabs.values():
                if world.rows.population.get(symbols.code_of(prefab.name)):
                    self._refresh(world, prefab, in_scene)
            starts = [(*scene, "rules", rule.name) for rule in world.scene.rules if rule.trigger == "start"]
            if any(self._affected(path, in_scene, code=True) for path in ((*scene, "spawn"), *starts)):
                notes = ["This also changes how the scene begins. F2 starts the game again."]
        return notes

    def _differs(self, path: KeyPath) -> bool:
        return _meaning(self._before.merged.root.find(*path)) != _meaning(self._after.merged.root.find(*path))

    def _affected(self, path: KeyPath, names: set[str], code: bool = False) -> bool:
        """Whether a value was edited, or reads one of `names`."""
        node = self._after.merged.root.find(*path)
        texts = [text for text in node.texts() if code or "{" in text] if node else []
        return self._differs(path) or any(not names.isdisjoint(_NAME.findall(text)) for text in texts)

    def _edited_names(self, owner: KeyPath, outer: set[str]) -> set[str]:
        root, names = self._after.merged.root, set(outer)
        paths = [(*owner, table, name) for table in _NAMING_TABLES for name in root.entries(*owner, table)]
        while found := {p[-1] for p in paths if p[-1] not in names and self._affected(p, names, p[-2] == "formulas")}:
            names |= found
        return names

    def _refresh(self, world: World, prefab: Prefab, names: set[str]) -> None:
        owner = "prefabs", prefab.name
        names = self._edited_names(owner, names)
        slots = world.rows.members(world.game.family_of(frozenset([prefab.name]), prefab.name))
        edited = {
            field: path
            for path, field in written_fields(world.game, prefab.components.values(), prefab.vars.values()).items()
            if self._affected((*owner, *path), names)
        }
        template = self._after.level(world.scene.name).template(prefab.name, frozenset())
        reading_self = [field for field, _ in template.late]
        for field in sorted(edited, key=lambda field: reading_self.index(field) if field in reading_self else -1):
            chosen = slots[world.rows.have(slots, field.key)]
            if self._given_on_spawning(world.scene.name, prefab.name, edited[field]):
                chosen = chosen[self._hold_old_value(world, prefab.name, field, chosen)]
            fill_fields(self._after, world, prefab.name, world.columns["id"][chosen], [field])
            for column in field.resets:
                world.columns[column][chosen] = 0

    def _given_on_spawning(self, scene: str, prefab: str, path: KeyPath) -> bool:
        """Whether the scene spawns some of the prefab's entities with a value of their own for this key."""
        root = self._after.merged.root
        for name, entry in root.entries("scenes", scene, "spawn").items():
            if getattr(entry.find("prefab"), "value", name) == prefab and entry.find(*path):
                return True
        keyword = (
            rf"{path[0]}\s*=[^}}]*\b{path[1]}\b" if path[1:] and path[0] not in _NAMING_TABLES else f"{path[-1]} *="
        )
        call = re.compile(rf"spawn\(\s*{re.escape(prefab)}\b.*\b{keyword}")
        return any(
            call.search(text) for rule in root.entries("scenes", scene, "rules").values() for text in rule.texts()
        )

    def _hold_old_value(self, world: World, prefab: str, field: Field, slots: Any) -> Any:
        """A mask of the entities that still have the constant which their prefab gave before the edit."""
        known = prefab in self._before.plan.prefabs and world.scene.name in self._before.plan.scenes
        constants = dict(self._before.level(world.scene.name).template(prefab, frozenset()).constants if known else ())
        return np.logical_and.reduce([world.columns[name][slots] == constants.get(name) for name in field.columns])


def _restart_vars(world: World, declared: Mapping[str, Var], values: dict[str, Any], names: set[str]) -> None:
    for name, var in declared.items():
        if name in names:
            values[name] = var.start(world)


def _meaning(node: Node | None) -> object:
    """What a value says, whatever its place and layout."""
    return node and (node.plain(), [inner.factor for inner in node.walk()])
