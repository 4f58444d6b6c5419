"""Builds one tree from a game, its mods and the `--set` lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tomlplay.base.faults import Fault, Faults, Report
from tomlplay.base.limits import Limits
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.folders import find_game, find_mod, has_own_folder, name_of
from tomlplay.loading.files.languages import code_of_file, files_in_languages, language_code
from tomlplay.loading.files.sandbox import Folders, real_path
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.edits import apply_edits
from tomlplay.loading.merging.extends import inherit
from tomlplay.loading.merging.identity import game_texts, identity_of
from tomlplay.loading.merging.includes import Files
from tomlplay.loading.merging.merge import Merging
from tomlplay.loading.merging.mod_headers import ModInfo, check_mods, checked_header
from tomlplay.loading.merging.overrides import check_override, parse_override
from tomlplay.loading.merging.rearranging import put_on_top
from tomlplay.userdata import GameIdentity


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
    infos = check_mods(dict(zip(added, mod_mains, strict=True)), main, merging)
    overrides = []
    for line in sets:
        with report.catching():
            overrides.append(parse_override(line, root))
            root = put_on_top(root, overrides[-1], merging)
    written, root = root, inherit(root, merging)
    for override in overrides:
        check_override(override, root, merging)
    headers = [header for tree in trees + overrides if (header := checked_header(tree, merging))]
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


def _find_mods(mods: Sequence[str | Path], game_main: Path, merging: Merging) -> list[Path]:
    found = []
    for mod in mods:
        try:
            found.append(find_mod(mod, game_main, merging.limits))
        except Fault as fault:
            merging.complete = False
            merging.add(fault)
    return found


def _refuse_lone_mod(own: Files, main: Path, report: Report) -> None:
    header = own.trees[-1].find("mod")
    if header and (header.find("game") or not any(tree.find("scenes") for tree in own.trees)):
        report.error("this is a mod, not a game", header.key_place, f"give a game, and then --mod {shown_path(main)}")
        raise Faults(report.faults)
