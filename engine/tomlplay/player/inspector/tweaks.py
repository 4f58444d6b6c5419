"""What has been changed by hand, and the mod that it becomes."""

import itertools
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tomlplay.base.faults import Fault, Faults, errors_in
from tomlplay.base.paths import user_folder
from tomlplay.ecs.layout import GIVEN
from tomlplay.graphics.colors import parse_color
from tomlplay.language.backends.spawning import given_keys
from tomlplay.language.spawning import spawn_key
from tomlplay.loading.files.tree import KeyPath
from tomlplay.loading.merging.merge import merge
from tomlplay.loading.merging.mods import Merged, read_tree
from tomlplay.loading.merging.overrides import parse_override
from tomlplay.persistence.outputs import write_file
from tomlplay.persistence.state import Json
from tomlplay.player.inspector.values import Inspected
from tomlplay.player.inspector.writing import color_code, written_collection
from tomlplay.runtime.fields import var_table, written_fields
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded, check_merged
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, copier
from tomlplay.schema.types import escape_braces


class Tweaks:
    """An entity's field counts for its whole prefab, or for the scene's spawn that gave it its value."""

    def __init__(self) -> None:
        self.changes: dict[KeyPath, tuple[Inspected, Json]] = {}
        """By where the mod has them, with the plain value, or a copy of a list or table as it is stored."""
        self.saved = False
        self._file: Path | None = None

    def has(self, value: Inspected) -> bool:
        return any(changed.path == value.path and not value.depth for changed, _ in self.changes.values())

    def note(self, game: Game, value: Inspected) -> bool:
        """Note what a value is now. False if no mod can say it, as of a component that was added while running."""
        path = _spawn_path(game, value) or value.path
        if can_be_written := _is_declared(game.loaded, path, value):
            is_collection = isinstance(value.value_type, CollectionType)
            now = copier(value.value_type)(value.stored(game)) if is_collection else value.read(game)
            self.changes[path], self.saved = (value, now), False
        return can_be_written

    def save(self, loaded: Loaded) -> Path:
        """Write the changes as a mod in the user's folder. One from an earlier run is never replaced."""
        merged = loaded.merged
        names = (f"tweaks-{number}" for number in itertools.count(1))
        taken = {mod.name for mod in merged.mods}
        files = (user_folder() / "mods" / merged.name / f"{name}.toml" for name in names if name not in taken)
        self._file = file = self._file or next(file for file in files if not file.exists())
        values = {
            path: written_collection(loaded.plan, value.value_type, plain, merged.root.find(*path))
            if isinstance(value.value_type, CollectionType)
            else _as_written(value, plain)
            for path, (value, plain) in self.changes.items()
            if _is_declared(loaded, path, value) and (not _is_cleared(value, plain) or merged.root.find(*path))
        }
        edited = _tried(file, loaded, values).root
        for path, wanted in values.items():
            if (node := edited.find(*path)) and any(each.edit_place for each in node.walk()):
                values[path] = _before_edits(wanted, node.plain(), path[-1])
        write_file(file, _mod_text(file, loaded, values), "mod")
        self.saved = True
        return file


def _before_edits(wanted: Any, edited: Any, name: str) -> Any:
    """What to write so that other mods' `multiply` and `append`, which made `edited` of `wanted`, give `wanted`."""
    if isinstance(wanted, dict) and isinstance(edited, dict):
        return {key: _before_edits(each, edited.get(key), name) for key, each in wanted.items()}
    if isinstance(wanted, list | tuple) and isinstance(edited, list):
        own = len(wanted) - len(appended := edited[len(wanted) :])
        if list(wanted[max(own, 0) :]) != appended:
            hint = "keep the items that it adds at the end, or switch that mod off"
            raise Fault(f"a mod appends to {name}, so these changes cannot be written as another", hint=hint)
        return [_before_edits(each, other, name) for each, other in zip(wanted[:own], edited, strict=False)]
    are_numbers = type(wanted) in (int, float) and type(edited) in (int, float)
    return wanted / (edited / wanted) if are_numbers and wanted and edited not in (0, wanted) else wanted


def _spawn_path(game: Game, value: Inspected) -> KeyPath | None:
    """Where a scene's `spawn` gave an entity this field, if one did."""
    if value.field:
        world, row = value.row(game)
        given, table = given_keys(world.internal.storage.read_one(GIVEN, row)), ("scenes", world.scene.name, "spawn")
        for name, entry in game.loaded.merged.root.entries(*table).items():
            overrides = entry.find(*value.path[2:]) or not _is_declared(game.loaded, value.path, value)
            if overrides and spawn_key(name) in given:
                return (*table, name, *value.path[2:])
    return None


def _is_declared(loaded: Loaded, path: KeyPath, value: Inspected) -> bool:
    """Whether the files, which may have been edited since, have a place for the value at this path."""
    plan, root = loaded.plan, loaded.merged.root
    if not value.field:
        owner = plan.scenes.get(value.scene) if value.scene else plan
        var = owner.vars.get(path[-1]) if owner else None
        return var is not None and (var.type, var_table(var.type)) == (value.value_type, path[-2])
    if path[0] == "scenes":
        return bool(root.find(*path[:5]))
    if (prefab := plan.prefabs.get(path[1])) is None:
        return False
    field = written_fields(plan, prefab.components.values(), prefab.vars.values()).get(path[2:])
    return field is not None and field.type == value.value_type


def _is_cleared(value: Inspected, plain: Json) -> bool:
    return isinstance(value.value_type, types.Symbol) and not plain


def _as_written(value: Inspected, plain: Any) -> Any:
    if _is_cleared(value, plain):
        return False
    if value.value_type == types.PREFAB:
        return f"{{{plain}}}"
    if value.value_type is types.COLOR and value.path[-2] == "vars":  # there, "#ff0000" would be text
        return f"{{{color_code(parse_color(plain))}}}"
    if plain is False and value.field and len(value.path) == 3:  # `false` would remove the component
        return "{false}"
    return escape_braces(plain) if isinstance(plain, str) else plain


def _tried(file: Path, loaded: Loaded, values: dict[KeyPath, object]) -> Merged:
    """The game with the mod on, which must have no fault."""
    merged = loaded.merged
    with TemporaryDirectory() as folder:
        draft = Path(folder, file.name)
        write_file(draft, _mod_text(file, loaded, values), "mod")
        try:
            tree = read_tree(merged.main, [*(mod.path for mod in merged.mods), draft], (), loaded.plan.limits)
            return check_merged(tree, loaded.plan).merged
        except Faults as found:
            cause = errors_in(found)[0]
            raise Fault(f"these changes would not load as a mod: {cause.message}", hint=cause.hint) from None


def _mod_text(file: Path, loaded: Loaded, values: dict[KeyPath, object]) -> bytes:
    """The mod builds on the mods that are on, and holds what `--set` gave, so that it gives the game as it was."""
    import tomli_w

    merged = loaded.merged
    sets = [parse_override(line, merged.root) for line in merged.sets]
    tree: dict[str, Any] = {"mod": {}} | (reduce(merge, sets).plain() if sets else {})
    tree["mod"] |= {
        "title": file.stem.replace("-", " ").capitalize(),
        "description": f"From the inspector: {', '.join(dict.fromkeys(path[-1] for path in values))}.",
        "game": merged.name,
    } | ({"needs": [mod.name for mod in merged.mods]} if merged.mods else {})
    for path, plain in values.items():
        table = tree
        for key in path[:-1]:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        table[path[-1]] = plain
    return tomli_w.dumps(tree).encode(errors="replace")
