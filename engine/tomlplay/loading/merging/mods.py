"""Builds one tree from a game, its mods and the `--set` lines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path

from tomlplay.base.faults import Fault, Faults, Report, Source, suggest
from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.folders import find_game, find_mod, has_own_folder, name_of, same_name
from tomlplay.loading.files.languages import code_of_file, files_in_languages, language_code
from tomlplay.loading.files.sandbox import Folders, real_path
from tomlplay.loading.files.toml import read_toml
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.edits import apply_edits
from tomlplay.loading.merging.extends import inherit
from tomlplay.loading.merging.identity import game_texts, identity_of
from tomlplay.loading.merging.includes import Files
from tomlplay.loading.merging.merge import Merging, clashes, merge, without
from tomlplay.loading.merging.overrides import check_override, parse_override
from tomlplay.loading.merging.rearranging import put_on_top
from tomlplay.userdata import GameIdentity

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


@dataclass(eq=False, frozen=True)
class Merged:
    root: Node
    """Has no `include` or `mod`. A `false` is still there, with what it removes as its `earlier`."""
    name: str
    main: Path
    folders: Folders
    files: list[Path]
    """Every TOML file that was read."""
    mods: list[ModInfo]
    sets: Sequence[str]
    own_trees: list[Node]
    """The game's files as they are, without mods."""
    first_scene: str | None
    written: Node
    """The files merged, before `extends`, `multiply` and `append` have been worked out."""
    complete: bool = True
    """False if a file was reported as missing or broken, so that a name that seems unknown may be in it."""

    @cached_property
    def identity(self) -> GameIdentity:
        return identity_of(self.main, self.own_trees)

    @property
    def changing_mods(self) -> list[ModInfo]:
        """Those that make it another game."""
        return [mod for mod in self.mods if not mod.only_translates]

    @property
    def own_folders(self) -> list[Path]:
        """The game's, and those of the mods that have one, in order."""
        return [self.main.parent, *(mod.path.parent for mod in self.mods if has_own_folder(mod.path))]

    @property
    def language(self) -> str:
        """The one that the game is written in."""
        return language_code(game_texts(self.root).get("language", "")) or "en"

    @cached_property
    def language_files(self) -> list[Path]:
        paths = (path for folder in self.own_folders for path in files_in_languages(folder))
        return [path for path in paths if code_of_file(path) and real_path(path) not in self.files]


def load_tree(
    game: str | Path, mods: Sequence[str | Path], sets: Sequence[str], limits: Limits, report: Report
) -> Merged:
    """Faults go to `report`. They are raised, as `Faults`, only when they leave no tree worth checking."""
    merging = Merging(limits, report)
    try:
        main = find_game(game, limits)
    except Fault as fault:
        report.add(fault)
        raise Faults(report.faults) from None
    mod_mains = _find_mods(mods, main, merging)
    folders = Folders(main.parent, [path.parent for path in mod_mains])
    own = Files(main, main, folders, merging, ())
    added = [Files(path, main, folders, merging, own.paths) for path in mod_mains]
    if own.broken or own.main_tree is None:
        raise Faults(report.faults)

    trees = [tree for files in (own, *added) for tree in files.trees]
    root = replace(trees[0], value={})
    for tree in trees:
        root = put_on_top(root, tree, merging)
    _refuse_lone_mod(own, main, report)
    infos = _check_mods(dict(zip(added, mod_mains, strict=True)), main, merging)
    overrides = []
    for line in sets:
        with report.catching():
            overrides.append(parse_override(line, root))
            root = put_on_top(root, overrides[-1], merging)
    written, root = root, inherit(root, merging)
    for override in overrides:
        check_override(override, root, merging)
    headers = [header for tree in trees + overrides if (header := _checked_header(tree, merging))]
    root = apply_edits(root, headers, merging)

    scenes = root.entries("scenes")
    first_scene = next((name for name in [*own.main_tree.entries("scenes"), *scenes] if name in scenes), None)
    paths = list(dict.fromkeys(path for files in (own, *added) for path in files.paths))
    name, complete = name_of(main), merging.complete
    return Merged(root, name, main, folders, paths, infos, sets, own.trees, first_scene, written, complete)


def read_tree(game: str | Path, mods: Sequence[str | Path], sets: Sequence[str], limits: Limits) -> Merged:
    """The tree alone, unchecked and with no plugin run. Raises `Faults` if the files cannot be merged."""
    report = Report()
    merged = load_tree(game, mods, sets, limits, report)
    report.raise_if_failed()
    return merged


def read_mod_info(mod: str | Path, game_main: Path, limits: Limits) -> ModInfo:
    """What a mod says about itself, for a list to choose from."""
    main = find_mod(mod, game_main, limits)
    return _info(main, read_toml(main, limits, name=str(shown_path(main))), game_main, Merging(limits, Report()))


def _find_mods(mods: Sequence[str | Path], game_main: Path, merging: Merging) -> list[Path]:
    found = []
    for mod in mods:
        try:
            found.append(find_mod(mod, game_main, merging.limits))
        except Fault as fault:
            merging.complete = False
            merging.add(fault)
    return found


def _combined(trees: list[Node]) -> Node:
    return reduce(merge, (without(tree, "mod") for tree in trees))


def _refuse_lone_mod(own: Files, main: Path, report: Report) -> None:
    header = own.trees[-1].find("mod")
    if header and (header.find("game") or not any(tree.find("scenes") for tree in own.trees)):
        report.error("this is a mod, not a game", header.key_place, f"give a game, and then --mod {shown_path(main)}")
        raise Faults(report.faults)


def _checked_header(tree: Node, merging: Merging) -> Node | None:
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
    texts = {key: node.value for key, node in tree.entries("mod").items() if isinstance(node.value, str)}
    name, needs = name_of(main), tuple(node.value for node in _needs(tree, merging))
    about = texts.get("title", name), main, texts.get("description", ""), texts.get("game", "")
    return ModInfo(
        name, *about, needs, _only_translates(main, tree, game_main), texts.get("version", ""), texts.get("author", "")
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


def _check_mods(mods: dict[Files, Path], game_main: Path, merging: Merging) -> list[ModInfo]:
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
        own_changes = _combined(files.trees)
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
