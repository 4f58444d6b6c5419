"""Reads a game's identity off its own files. No mod or `--set` has a say in it."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from tomlplay.base.faults import is_shared
from tomlplay.loading.files.archives import outer_file
from tomlplay.loading.files.folders import name_of
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.files.tree import Node
from tomlplay.userdata import GameIdentity, inode_at

_NAMED = ("vars", "formulas", "data", "prefabs", "scenes")


def identity_of(main: Path, trees: Sequence[Node]) -> GameIdentity:
    """`trees` are the game's files, in the order in which they merge."""
    about = {key: text for tree in trees for key, text in game_texts(tree).items()}
    own = [tree for tree in trees if not is_shared(tree.place)]
    traits = " ".join(sorted({_hash(name) for tree in own for name in _names_in(tree)}))
    content = _hash("".join(tree.place.source.text for tree in own))
    location, game_id, edition = location_of(main), about.get("id", ""), about.get("edition", "")
    return GameIdentity(name_of(main), game_id, edition, location, inode_at(location), traits, content)


def location_of(main: Path) -> str:
    """The main file of a game or mod, or the zip that it came out of."""
    return str(real_path(outer_file(main)))


def game_texts(tree: Node) -> dict[str, str]:
    return tree.text_entries("game")


def _names_in(tree: Node) -> Iterator[str]:
    yield from (f"{table}.{name}" for table in _NAMED for name in tree.entries(table))
    yield from (f"rules.{name}" for scene in tree.entries("scenes").values() for name in scene.entries("rules"))


def _hash(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
