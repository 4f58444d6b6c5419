"""The `[mod]` table: what a mod says of itself, and whether it fits its game and the other mods."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

from tomlplay.base.faults import Report, Source, suggest
from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.folders import find_mod, has_own_folder, name_of, same_name
from tomlplay.loading.files.languages import code_of_file, files_in_languages
from tomlplay.loading.files.toml import read_toml
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.includes import Files
from tomlplay.loading.merging.merge import Merging, clashes, merge, without

MOD_KEYS = {
    "title": "The mod's name as players see it.",
    "description": "What the mod changes, in a sentence or two.",
    "version": 'Which version of the mod this is, as text: "1.2".',
    "author": "Who made the mod.",
    "game": "The name of the game that the mod is for.",
    "needs": "The names of the mods that must come before this one.",
    "multiply": "Factors for values of the game, under the same keys. They reach all that extends a prefab or scene.",
    "append": "Items to add to lists of the game, such as a rule's `do` or `when`, under the same keys.",
    "unset": "Keys to take out as if they had never been written, so that what is inherited or the default holds.",
    "before": 'Keys to move, each with the key of its table that it goes before: `"data.levels.bonus" = "last"`.',
}
CHANGING_KEYS = frozenset({"multiply", "append", "unset", "before"})
"""Those of `[mod]` that act on the game."""
_HARMLESS = {"game", "game.fallback_fonts", "mod", *(f"mod.{key}" for key in MOD_KEYS.keys() - CHANGING_KEYS)}
_INERT = re.compile(r"(?i).*\.(toml|md)|(readme|licen[cs]e|ofl).*")
"""Files that are no part of a game's play, even where the game has one of the same name."""


@dataclass(eq=False, frozen=True)
class ModInfo:
    name: str
    """Its folder's name, or a lone file's without the ending."""
    title: str
    path: Path
    """Its main TOML file."""
    description: str = ""
    game: str = ""
    """The game that it says it is for, if it does."""
    needs: tuple[str, ...] = ()
    only_translates: bool = False
    """It has language files, and at most fonts besides. The game is the same with it, and so are scores and saves."""
    version: str = ""
    author: str = ""


def read_mod_info(mod: str | Path, game_main: Path, limits: Limits) -> ModInfo:
    """What a mod says about itself, for a list to choose from."""
    main = find_mod(mod, game_main, limits)
    return _info(main, read_toml(main, limits, name=str(shown_path(main))), game_main, Merging(limits, Report()))


def checked_header(tree: Node, merging: Merging) -> Node | None:
    header = tree.find("mod")
    if header is None:
        return None
    if not isinstance(header.value, dict):
        merging.error("'mod' must be a table", header.place, "write [mod] on a line of its own, with its keys below")
        return None
    for key, node in header.value.items():
        if key not in MOD_KEYS:
            merging.error(f"[mod] has no key '{key}'", node.key_place, suggest(key, MOD_KEYS))
        elif key in ("multiply", "append", "before"):
            if not isinstance(node.value, dict):
                merging.error(f"'{key}' must be a table", node.place, f"write [mod.{key}], with the keys below")
        elif key not in ("needs", "unset") and not isinstance(node.value, str):
            hint = 'write it as version = "1.2"' * (key == "version")
            merging.error(f"a mod's '{key}' must be text in quotes", node.place, hint)
    return header


def _needs(tree: Node, merging: Merging) -> list[Node]:
    return merging.names(tree.find("mod", "needs"), "'needs' takes a mod's name")


def _info(main: Path, tree: Node, game_main: Path, merging: Merging) -> ModInfo:
    name, texts = name_of(main), tree.text_entries("mod")
    return ModInfo(
        name,
        texts.get("title", name),
        main,
        description=texts.get("description", ""),
        game=texts.get("game", ""),
        needs=tuple(node.value for node in _needs(tree, merging)),
        only_translates=_only_translates(main, tree, game_main),
        version=texts.get("version", ""),
        author=texts.get("author", ""),
    )


def _only_translates(main: Path, tree: Node, game_main: Path) -> bool:
    """`tree` is the main file as it is written."""
    folder = main.parent
    changes = {*tree.value, *(f"{top}.{key}" for top in ("game", "mod") if (it := tree.find(top)) for key in _keys(it))}
    if changes - _HARMLESS or not (has_own_folder(main) and any(map(code_of_file, files_in_languages(folder)))):
        return False
    # A picture or a map that takes the place of one of the game's can change how it plays.
    names = (path.relative_to(folder) for path in folder.rglob("[!.]*.*") if not _INERT.fullmatch(path.name))
    return not any((base / name).is_file() for name in names for base in (game_main.parent, BUNDLED / "assets"))


def _keys(table: Node) -> Iterable[str]:
    return table.value if isinstance(table.value, dict) else [""]


def check_mods(mods: dict[Files, Path], game_main: Path, merging: Merging) -> list[ModInfo]:
    """Report mods that are for another game or lack one that they need, and warn where two disagree."""
    game, names = name_of(game_main), [name_of(main) for main in mods.values()]
    infos: list[ModInfo] = []
    owners: dict[Source, str] = {}
    changes: Node | None = None
    for index, (files, main) in enumerate(mods.items()):
        if files.main_tree is None:
            continue
        info = _info(main, files.main_tree, game_main, merging)
        info = replace(info, only_translates=info.only_translates and len(files.trees) == 1)
        infos.append(info)
        if info.game and not same_name(info.game, game):
            place = files.main_tree.value["mod"].value["game"].place
            merging.error(f"the mod '{info.name}' is for the game '{info.game}', not for '{game}'", place)
            merging.complete = False
        for need in _needs(files.main_tree, merging):
            _check_need(info.name, need, names[:index], names[index + 1 :], merging)
        own_changes = reduce(merge, (without(tree, "mod") for tree in files.trees))
        for path, old, new in clashes(changes, own_changes) if changes else ():
            other = owners[old.place.source]
            if not any(same_name(other, need) for need in info.needs):  # then it means to build on that one
                message = f"the mods '{other}' and '{info.name}' both set '{'.'.join(path)}'"
                merging.report.warn(message, new.key_place, f"this later one wins over {old.place}")
        changes = merge(changes, own_changes)
        owners |= {tree.place.source: info.name for tree in files.trees}
    return infos


def _check_need(mod: str, need: Node, before: list[str], after: list[str], merging: Merging) -> None:
    if any(same_name(need.value, name) for name in before):
        return
    if any(same_name(need.value, name) for name in after):
        merging.error(f"the mod '{mod}' needs '{need.value}' to come before it", need.place, "swap their order")
    else:
        merging.error(f"the mod '{mod}' needs the mod '{need.value}'", need.place, f"put --mod {need.value} before it")
        merging.complete = False
