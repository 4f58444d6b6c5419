"""The files that make up a game, under the names that they have in a copy of it."""

import os
import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path

import tomli_w

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.devtools.packaging.languages import language_contents
from tomlplay.devtools.packaging.map_links import follow_map_links
from tomlplay.loading.files.folders import MAIN_FILES
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.merging.merge import merge
from tomlplay.loading.merging.mods import Merged
from tomlplay.loading.merging.overrides import parse_override
from tomlplay.media.atlases import read_atlas
from tomlplay.media.icons import ICON
from tomlplay.runtime.load import Loaded, load_game

Contents = dict[str, Path | bytes]
"""For each path inside the copy, with / between folders: a file to copy, or its bytes."""

MAIN = "game.toml"
_LEFT_OUT = ("__pycache__", "build", "dist", "node_modules", "__MACOSX")
_CLUTTER = re.compile(
    r"(?i).*(~|\.(bak\d*|backup|old|orig|rej|sw[a-p]|te?mp|autosave|pyc|blend\d+))|#.*#|~\$.*|thumbs\.db|desktop\.ini"
)
"""What editors and file managers leave beside the files that they open."""
_FILE_NAME = re.compile(
    r"""(?i)[^'"\0-\x1f]{1,200}\.(?:png|jpe?g|gif|bmp|webp|ase|aseprite|json|xml|wav|ogg|mp3|flac|t[ms][xj]|ldtk"""
    r"""|[ot]tf|ttc)(?=$|['"])"""
)
_BLANK = re.compile(r"\{[^{}]*\}")


def contents_of(merged: Merged, assets: Iterable[str] = ()) -> Contents:
    """A game with the pictures and sounds that it names, and `assets`. Its mods and `--set` become part of it."""
    contents, translations = _own_files(merged, merged.main), set(map(real_path, merged.language_files))
    layer = 1 + sum(name.startswith("unmodded") for name in contents)  # the game may itself be such a copy
    parts = [f"unmodded-{layer}.toml"]
    for index, mod in enumerate(merged.mods, 1):
        files, folder = _own_files(merged, mod.path), f"mod-{layer}-{index}"
        parts.append(f"{folder}/{mod.path.name}")
        contents |= {f"{folder}/{name}": file for name, file in files.items() if name.lower().endswith(".toml")}
        contents |= {name: file for name, file in files.items() if not name.lower().endswith((".toml", ".py"))}
    contents = {name: it for name, it in contents.items() if it not in translations} | language_contents(merged)
    plugins = merged.root.find("game", "plugins")
    code = [name for name in (plugins.texts() if plugins else ()) if name.lower().endswith(".py")]
    for name in sorted({*assets, *code, ICON, *_with_pictures(merged, _named_files(merged))}):
        inside = posixpath.normpath(name.replace("\\", "/"))
        with suppress(Fault):
            if not inside.startswith("../"):
                contents[inside] = merged.folders.find_asset(name)
    follow_map_links(contents, merged.folders)
    own_main = contents.pop(merged.main.name)
    if not merged.mods and not merged.sets:
        return contents | {MAIN: own_main}
    overrides = [parse_override(line, merged.root) for line in merged.sets]
    changes = reduce(merge, overrides).plain() if overrides else {}
    if "start" not in merged.root.entries("game"):
        changes.setdefault("game", {})["start"] = merged.first_scene
    changes.setdefault("game", {}).update(id=merged.identity.id, edition=_edition(merged))
    return contents | {parts[0]: own_main, MAIN: tomli_w.dumps({"include": parts} | changes).encode()}


def _edition(merged: Merged) -> str:
    """A name for the game with just these changes, which keeps its scores and saves from those of the original."""
    changes = [*sorted((mod.name, mod.title) for mod in merged.changing_mods), *sorted(merged.sets)]
    edition = merged.identity.edition
    return f"changed-{zlib.crc32(ascii([edition, *changes]).encode()):08x}" if changes else edition


def check_copy(copy: Path, original: Loaded) -> None:
    """Raise a fault unless the copy loads by itself. It may run only the Python that the original has run."""
    known = {path.read_bytes() for path in original.plugin_files}
    try:
        load_game(copy, limits=original.plan.limits, consent=lambda path, digest: path.read_bytes() in known)
    except Fault as fault:
        raise Fault(f"a copy of this game would not load: {fault.message}", fault.place, fault.hint) from None


def _own_files(merged: Merged, main: Path) -> Contents:
    """All that is in a game's or mod's own folder. A lone file shares its folder, so only what it reads counts."""
    folder = real_path(main.parent)
    paths = list(_walk(folder)) if main.name.lower() in MAIN_FILES else []
    paths += [path for path in merged.files if path.is_relative_to(folder)]
    return {**{path.relative_to(folder).as_posix(): path for path in paths}, main.name: main}


def _walk(folder: Path) -> Iterator[Path]:
    """Without hidden files, backups, what was built, or links that lead out, which a game could not read anyway."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not (name.startswith(".") or name in _LEFT_OUT or Path(parent, name, "pyvenv.cfg").exists())
            and not _CLUTTER.fullmatch(name)
        )
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            unwanted = _CLUTTER.fullmatch(path.name) or (path.suffix.lower() == ".zip" and path.parent == folder)
            if not unwanted and real_path(path).is_relative_to(folder) and path.is_file():
                yield path


def _with_pictures(merged: Merged, names: Iterable[str]) -> Iterator[str]:
    """These names of files, and those of the pictures that the atlases among them name."""
    for name in names:
        yield name
        with suppress(Fault):
            if name.lower().endswith((".json", ".xml")):
                atlas = read_atlas(name, merged.folders.find_asset, Limits())
                yield from atlas.related
                yield from atlas.picture_names("", merged.folders.find_asset)


def _named_files(merged: Merged) -> Iterator[str]:
    """Each name that a text of the game could give a file. One such as "tile-{n}.png" stands for all that fit."""
    for written in {name for text in merged.root.texts() for name in _FILE_NAME.findall(text)}:
        if not _BLANK.search(written):
            yield written
        elif not re.match(r"[/\\]|.:", written) and ".." not in written:
            pattern = re.sub(r"\*+", "*", _BLANK.sub("*", written))
            for root in merged.folders.roots:
                yield from (path.relative_to(root).as_posix() for path in root.glob(pattern))
