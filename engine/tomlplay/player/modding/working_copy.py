"""A copy of a game that holds a visitor's edits and a link's mod, and the one mod that they all come to."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tomlplay.base.faults import Fault, Place, Source, errors_in
from tomlplay.base.limits import Limits
from tomlplay.loading.files.archives import outer_file
from tomlplay.loading.files.folders import installed_mods
from tomlplay.loading.files.sandbox import real_path, walk
from tomlplay.loading.files.toml import parse_toml
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items
from tomlplay.loading.merging.mod_headers import CHANGING_KEYS
from tomlplay.loading.merging.mods import Merged, read_tree
from tomlplay.player.modding.links import LARGEST_MOD, MAIN, SharedMod
from tomlplay.runtime.load import Loaded, load_game

_MAPS_AND_ATLASES = (".txt", ".csv", ".json", ".xml", ".tmx", ".tsx", ".tx", ".tmj", ".tsj", ".tj", ".ldtk", ".ldtkl")
_NO_PART_OF_PLAY = re.compile(r"(?i)\.|mods/|tests/|(.*/)?(readme|licen[cs]e|ofl)")
_BLANK_MOD = """\
# Whatever is written here goes on top of the game's own files. For example:
#
#   [mod.multiply]
#   vars.speed = 2

[mod]
"""


class WorkingCopy:
    """Files go by their paths in the game's folder, and the mod's own by `MAIN`."""

    def __init__(self, game: Path, mods: Sequence[Path], link: SharedMod | None, limits: Limits, scratch: Path) -> None:
        """With a `link`, the mods that it needs take the place of `mods`. Raises a fault for one that is refused."""
        self._limits = limits
        mods = _needs_of(link, game) if link else mods
        self.original = read_tree(game, mods, (), limits)
        self._home = real_path(game.parent)
        self._untouched = dict(_editable(self.original))
        self.unedited = self._untouched | {MAIN: _BLANK_MOD} | dict(link.files if link else {})
        """Each file's text before the visitor's edits."""
        for name in link.files.keys() - {MAIN} if link else ():
            if name not in self._untouched or self._is_merged(name):
                raise Fault(f"the link's mod holds {name!r:.80}, which is no map or translation of this game")
        self._folder = scratch / self.original.name
        self._mod_file = scratch / f"{self.original.name} changes" / "mod" / MAIN
        self.main, self.mods = self._folder / game.name, [*mods, self._mod_file]
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copytree(self._home, self._folder)
        self._mod_file.parent.mkdir(parents=True)
        self.texts = dict(self._untouched)
        self._loaded: Merged | None = None  # from the texts as they are
        self.title = ""
        """The mod's, as it last loaded."""
        for name, text in self.unedited.items():
            self.write(name, text)

    def path_of(self, name: str) -> Path:
        return self._mod_file if name == MAIN else self._folder / name

    def write(self, name: str, text: str) -> None:
        if self.texts.get(name) != text:
            self.texts[name], self._loaded = text, None
            self.path_of(name).write_bytes(text.encode())

    def _is_merged(self, name: str) -> bool:
        return self._home / name in self.original.files

    def tree(self) -> Merged:
        merged = read_tree(self.main, self.mods, (), self._limits)
        known = {item.value for item in _plugins(self.original)}
        for item in (item for item in _plugins(merged) if item.value not in known):
            raise Fault("a mod is data, and cannot turn on a plugin", item.place, "only the game's maker can add one")
        return merged

    def may_run(self, path: Path, digest: str = "") -> bool:
        """Whether it is a plugin of the game's own."""
        return any(path == real_path(self._folder / item.value) for item in _plugins(self.original))

    def load(self) -> Loaded:
        self.tree()
        loaded = load_game(self.main, self.mods, limits=self._limits, consent=self.may_run)
        self.title = title.value if (title := _header(self.texts[MAIN]).find("title")) else ""
        self._loaded = loaded.merged
        return loaded

    def as_mod(self, title: str) -> SharedMod:
        """Raises a fault unless the original, with that mod on, is just this game."""
        from tomlplay.devtools.diffing import first_difference, mod_between, mod_text

        main, edited = self.original.main, self._loaded or self.load().merged
        needed = [mod for mod in self.original.mods if real_path(outer_file(mod.path)).is_relative_to(self._home)]
        paths = [mod.path for mod in needed]
        mod = mod_between(read_tree(main, paths, (), self._limits), edited)
        own = {key: it for key, it in _header(self.texts[MAIN]).plain().items() if key not in ("unset", "before")}
        about = {"title": title, "game": self.original.name} | ({"needs": [it.name for it in needed]} if needed else {})
        mod["mod"] = about | own | about | mod["mod"]
        changed = (name for name, text in self._untouched.items() if text != self.texts[name])
        files = {name: self.texts[name] for name in changed if not self._is_merged(name)}
        (draft := self._mod_file.parent.with_name("draft.toml")).write_bytes((text := mod_text(mod)).encode())
        try:
            modded = read_tree(main, [*paths, draft], (), self._limits)
        except Fault as fault:
            raise Fault(f"these changes would not load as a mod: {errors_in(fault)[0].message}") from None
        if differing := first_difference(modded, edited):
            raise Fault("no mod can make this change", differing.edit_place or differing.key_place, f"try it in {MAIN}")
        if not files and mod.keys() == {"mod"} and mod["mod"].keys().isdisjoint(CHANGING_KEYS):
            raise Fault("nothing has been changed yet", hint="change a number, and see what happens")
        return SharedMod(self.original.name, {MAIN: text} | files)

    def shared_files(self) -> dict[str, Path]:
        """The other TOML files that the game reads, which are not the visitor's to edit."""
        own = {self._home / name for name in self.texts}
        return {f"{path.parent.name}/{path.name}": path for path in self.original.files if path not in own}


def _header(text: str) -> Node:
    root = parse_toml(source := Source(MAIN, text))
    header = root.find("mod")
    return header if header and isinstance(header.value, dict) else Node({}, Place(source), Place(source))


def _needs_of(link: SharedMod, game: Path) -> list[Path]:
    """By name alone, so that a link reaches no path. The loader reports one that is missing."""
    known, needs = installed_mods(game), _header(link.files[MAIN]).find("needs")
    return [known[name] for name in dict.fromkeys(needs.texts() if needs else ()) if name in known]


def _plugins(merged: Merged) -> list[Node]:
    listed = merged.root.find("game", "plugins")
    return [item for item in (items(listed) if listed else ()) if isinstance(item.value, str)]


def _editable(game: Merged) -> Iterator[tuple[str, str]]:
    """The main file comes first."""
    home = real_path(game.main.parent)
    maps = [home / name for name in walk(home) if name.lower().endswith(_MAPS_AND_ATLASES)]
    for path in (*game.files, *maps, *map(real_path, game.language_files)):
        name = path.relative_to(home).as_posix() if path.is_relative_to(home) else MAIN
        if name != MAIN and not _NO_PART_OF_PLAY.match(name) and path.stat().st_size <= LARGEST_MOD:
            with suppress(UnicodeError):
                yield name, path.read_text("utf-8-sig")
