"""Works out the mod that turns one version of a game's TOML into another."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

import tomli_w

from tomlplay.devtools.show import dotted, literal
from tomlplay.loading.checking.reader import is_removed
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.merge import merge
from tomlplay.loading.merging.mods import Merged

Table = dict[str, Any]


def mod_between(old: Merged, new: Merged) -> Table:
    """The mod's tables. Its `mod` has only `unset` and `before`, where they are needed."""
    differ = _Differ()
    changes = differ.changes(old.written, new.written, ())
    if new.first_scene != old.first_scene and "start" not in new.root.entries("game"):
        changes.setdefault("game", {})["start"] = new.first_scene
    return {"mod": {key: it for key, it in (("unset", differ.unset), ("before", differ.before)) if it}} | changes


def mod_text(mod: Table) -> str:
    """Every key keeps its turn, where tomli-w would put tables last."""
    return "\n".join(_sections(dict(sorted(mod.items(), key=lambda item: isinstance(item[1], dict))), ())).lstrip()


def _sections(table: Table, path: KeyPath) -> Iterator[str]:
    entries = list(table.items())
    inline = max((index + 1 for index, (_, value) in enumerate(entries) if not isinstance(value, dict)), default=0)
    if inline or not entries:
        yield f"[{dotted(path)}]\n" * bool(path) + "".join(_lines(dict(entries[:inline]), ()))
    for key, inner in entries[inline:]:
        yield from _sections(inner, (*path, key))


def _lines(table: Table, path: KeyPath) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _lines(value, (*path, key))
        elif isinstance(value, str) and "\n" in value and "\r" not in value:
            yield dotted((*path, key)) + tomli_w.dumps({"x": value}, multiline_strings=True).removeprefix("x")
        else:
            yield f"{dotted((*path, key))} = {literal(value)}\n"


def first_difference(one: Merged, other: Merged) -> Node | None:
    """A value of the `other` game that differs in the first, or the table around it. None if they are the same game."""
    return next(_differences(_with_start(one), _with_start(other), is_root=True), None)


def _with_start(merged: Merged) -> Node:
    """The first scene of the main file is the start, unless one is named."""
    root = merged.root
    start = root.entries("game").get("start") or Node(merged.first_scene, root.place, root.place)
    game = root.entries("game") | {"start": start}
    return Node(root.value | {"game": Node(dict(sorted(game.items())), root.place, root.place)}, root.place, root.place)


def _differences(one: Node, other: Node, *, is_root: bool = False) -> Iterator[Node]:
    if isinstance(one.value, dict) and isinstance(other.value, dict):
        for key in filter(one.value.__contains__, other.value):
            yield from _differences(one.value[key], other.value[key])
        arrange = sorted if is_root else list
        if arrange(_present(one)) != arrange(_present(other)):
            yield other
    elif not _is_same(one, other):
        yield other


def _present(table: Node) -> list[str]:
    return [key for key, node in table.value.items() if not is_removed(node)]


def _is_same(one: Node, other: Node) -> bool:
    """Python takes 1, 1.0 and true as equal, and pays no heed to the order of a table."""
    return (repr(one.plain()), one.factor, is_removed(one)) == (repr(other.plain()), other.factor, is_removed(other))


class _Differ:
    def __init__(self) -> None:
        self.unset: list[str] = []
        self.before: dict[str, str] = {}

    def changes(self, old: Node, new: Node, path: KeyPath) -> Table:
        changes, kept = {}, dict(old.value)
        for key, was in old.value.items():
            if key not in new.value or _needs_clean_slate(was, new.value[key], (*path, key)):
                self.unset.append(dotted((*path, key)))
                del kept[key]
        for key, node in new.value.items():
            was = kept.get(key)
            if was is None:
                if not is_removed(node):
                    changes[key] = _plain(node)
            elif isinstance(was.value, dict) and isinstance(node.value, dict):
                if inner := self.changes(was, node, (*path, key)):
                    changes[key] = inner
            elif not _is_same(was, node):
                changes[key] = _plain(node)
        if path and len(merged := kept | changes) > 1:  # the order of the top tables means nothing
            wanted = [key for key in new.value if key in merged]
            self.before |= {dotted((*path, key)): anchor for key, anchor in _moves(list(merged), wanted)}
        return changes


def _plain(node: Node) -> Any:
    """Of what is new to the game, so that what its own files remove is simply left out."""
    if isinstance(node.value, dict):
        return {key: _plain(inner) for key, inner in node.value.items() if not is_removed(inner)}
    return node.plain()


def _needs_clean_slate(old: Node, new: Node, path: KeyPath) -> bool:
    """Whether the new value would mean something else for having replaced the old one."""
    if _is_same(old, new) or new.earlier:
        return False
    if new.value is False:
        is_component = path[0] == "prefabs" and len(path) == 3
        return is_component or is_removed(merge(old, new))
    return isinstance(old.value, dict) != isinstance(new.value, dict)


def _moves(present: Sequence[str], wanted: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Few keys to move, each with the one that it goes before. Nothing can be moved to the end, so the last stays."""
    if present == wanted:
        return
    matcher = SequenceMatcher(None, present[: present.index(wanted[-1])], wanted[:-1], autojunk=False)
    staying = {wanted[-1], *(key for _, at, size in matcher.get_matching_blocks() for key in wanted[at : at + size])}
    waiting: list[str] = []
    for key in wanted:
        if key in staying:
            yield from ((moved, key) for moved in waiting)
            waiting.clear()
        else:
            waiting.append(key)
