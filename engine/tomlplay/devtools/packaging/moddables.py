"""What a mod of a game is likeliest to replace: its pictures, its sounds and its main values."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tomlplay.base.faults import Fault, is_shared
from tomlplay.base.limits import Limits
from tomlplay.devtools.packaging.contents import contents_of
from tomlplay.loading.checking.checker import SOUND_SUFFIXES
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.extends import parents_of
from tomlplay.loading.merging.merge import leaves
from tomlplay.loading.merging.mods import Merged
from tomlplay.media.images import SUFFIXES, AssetBudget, image_size
from tomlplay.runtime.load import load_game

_SELDOM_TUNED = ("sprite", "animation", "collider", "position", "facing", "attach")  # of a prefab


@dataclass(frozen=True)
class Moddables:
    pictures: dict[str, str]
    """The size of each, as in "32 by 16", if it can be read."""
    sounds: list[str]
    vars: dict[KeyPath, object]
    values: dict[KeyPath, object]
    """Of prefabs, scenes and data."""


def moddables_of(game: Merged) -> Moddables:
    """None of the game's Python is run, so a file that only a plugin names is missed."""
    named, limits = [], Limits()
    with suppress(Fault):
        named = [name for _, name in load_game(game.main, consent=lambda path, digest: False).plan.assets]
    files = {
        name: file
        for name, file in sorted(contents_of(game, named).items())
        if isinstance(file, Path) and not name.startswith(("mods/", "tests/"))
    }
    pictures = {name: _size(file, limits) for name, file in files.items() if name.lower().endswith(SUFFIXES)}
    sounds = [name for name in files if name.lower().endswith(SOUND_SUFFIXES)]
    found = {path: node for path, node in leaves(game.root) if _is_main(path, node, game.root)}
    # What starts at 0 is seldom a setting.
    settings = {path: node.plain() for path, node in found.items() if any(_parts(node))}
    own_vars = {path: found[path].plain() for path in (*settings, *found) if path[0] == "vars"}
    return Moddables(pictures, sounds, own_vars, {path: it for path, it in settings.items() if path not in own_vars})


def _size(picture: Path, limits: Limits) -> str:
    try:
        return "{} by {}".format(*image_size(picture, AssetBudget(limits)))
    except Fault:
        return ""


def _is_main(path: KeyPath, node: Node, root: Node) -> bool:
    """A plain number, or a pair of them, that the game's own files set. Of vars, true and false too."""
    if is_shared(node.place) or not all(type(part) in (int, float, bool) for part in _parts(node)):
        return False
    parents = parents_of(root.find(*path[:2]))
    if any((given := root.find(path[0], parent, *path[2:])) and given.place == node.place for parent in parents):
        return False  # it is listed under the parent
    match path:
        case "vars", *_:
            return True
        case "prefabs", _, key, *_:
            return key not in _SELDOM_TUNED and not isinstance(node.value, bool)
        case ("scenes", _, "vars" | "timers", *_) | ("scenes", _, "spawn", _) | ("scenes", _, "spawn", _, "count"):
            return not isinstance(node.value, bool)
    return path[0] == "data" and not isinstance(node.value, bool)


def _parts(node: Node) -> Iterator[object]:
    is_pair = isinstance(node.value, list) and len(node.value) == 2
    yield from (item.value for item in node.value) if is_pair else [node.value]
