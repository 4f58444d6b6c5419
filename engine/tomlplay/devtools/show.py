"""The merged tree of a game as TOML, and the story of each of its values."""

from collections.abc import Iterator
from typing import Any

import tomli_w

from tomlplay.base.faults import Fault, suggest
from tomlplay.base.paths import short_name
from tomlplay.loading.checking.reader import is_removed
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.edits import is_expression, stays_list
from tomlplay.loading.merging.extends import EXTENDABLE, parents_of
from tomlplay.loading.merging.merge import leaves
from tomlplay.loading.merging.mods import Merged
from tomlplay.loading.merging.overrides import key_path


def merged_toml(merged: Merged) -> str:
    """One file that gives the same game."""
    tables = _plain(merged.root, (), merged.root)
    if merged.first_scene != next(iter(merged.root.entries("scenes")), None):
        tables = {"game": {"start": merged.first_scene} | tables.pop("game", {}), **tables}
    for name, prefab in merged.root.entries("prefabs").items():
        for section, key in _inherited_code(merged.root, prefab):  # a copy would no longer count as its parent's
            del tables["prefabs"][name][section][key]
    for name in merged.root.entries("scenes"):
        spawns = merged.root.entries("scenes", name, "spawn").values()
        if any(isinstance(node.value, dict) for node in spawns):  # tomli-w would move the bare counts to the front
            spawn = tables["scenes"][name]["spawn"]
            spawn |= {key: {"count": n} for key, n in spawn.items() if not isinstance(n, dict | bool)}
    return tomli_w.dumps(tables, multiline_strings=True)


def _inherited_code(root: Node, prefab: Node) -> Iterator[tuple[str, str]]:
    """The formulas and actions that a prefab has just as the last of its parents to have them does."""
    parents = parents_of(prefab)
    for section in "formulas", "actions":
        for key, own in prefab.entries(section).items():
            given = [node for parent in parents if (node := root.find("prefabs", parent, section, key))]
            if given and given[-1].place == own.place and _plain(given[-1], ()) == _plain(own, ()):
                yield section, key


def story(root: Node, key: str) -> Iterator[str]:
    """For the key, or each key inside it: its value, then every value that it had and where that is written."""
    path, node = _find(root, key)
    for inner_path, inner in list(leaves(node, path)) or [(path, node)]:
        yield f"{dotted(inner_path)} {'is removed' if is_removed(inner) else '= ' + inline(inner, inner_path)}"
        for step in inner.history():
            place = step.edit_place or step.place
            edit = f"{verb}, giving " if (verb := edit_verb(step)) else ""
            value = "removed" if is_removed(step) else edit + inline(step, inner_path)
            yield f"  {short_name(place.source.name)}:{place.line}: {value}"


def dotted(path: KeyPath) -> str:
    return ".".join(tomli_w.dumps({key: 0}).removesuffix(" = 0\n") for key in path)


def _find(root: Node, key: str) -> tuple[KeyPath, Node]:
    """The key's node, or the `false` that removed a table which held it."""
    node, path = root, key_path(key)
    for depth, name in enumerate(path):
        if is_removed(node):
            return path[:depth], node
        if (inner := node.find(name)) is None:
            ending = next((found for found, _ in leaves(root) if found[-len(path) :] == path), None)
            hint = f"did you mean '{dotted(ending)}'?" if ending else suggest(name, node.entries())
            raise Fault(f"no file of this game sets '{dotted(path[: depth + 1])}'", hint=hint)
        node = inner
    return path, node


def edit_verb(step: Node) -> str:
    if step.edit_place is None or step.earlier is None:
        return ""
    before = step.earlier.value
    is_longer = isinstance(step.value, list) and len(step.value) > (len(before) if isinstance(before, list) else 0)
    return "appended" if is_longer and not isinstance(before, int | float) else "multiplied"


def _plain(node: Node, path: KeyPath, root: Node | None = None) -> Any:
    """Without what is removed, unless a parent in `root` would bring that back."""
    if isinstance(node.value, dict):
        return {
            key: _plain(inner, (*path, key), root)
            for key, inner in node.value.items()
            if not is_removed(inner) or (root and _is_inherited((*path, key), root))
        }
    if root and stays_list(node, path) and all(map(_is_numeric, parts := [_plain(item, path) for item in node.value])):
        return f"{{list([{', '.join(str(part).strip('{}') for part in parts)}])}}"
    if isinstance(node.value, list):
        return [_plain(item, path) for item in node.value]
    if node.factor == 1:
        return node.value
    factor = literal(node.factor)
    return f"{{({node.value[1:-1]}) * {factor}}}" if is_expression(node.value) else f"({node.value}) * {factor}"


def _is_numeric(value: object) -> bool:
    return type(value) in (int, float) or is_expression(value)


def _is_inherited(path: KeyPath, root: Node) -> bool:
    parents = parents_of(root.find(*path[:2])) if path[0] in EXTENDABLE and len(path) > 2 else []
    return any(root.find(path[0], parent, *path[2:]) for parent in parents)


def inline(node: Node, path: KeyPath) -> str:
    return literal(_plain(node, path))


def literal(value: Any) -> str:
    """On one line, where tomli-w would spread a list or a table over several."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return (
            "{ " + ", ".join(f"{dotted((key,))} = {literal(inner)}" for key, inner in value.items()) + " }"
            if value
            else "{}"
        )
    return tomli_w.dumps({"v": value}).removeprefix("v = ").rstrip("\n")
