"""A game's merged files as plain data. A save keeps their digest, and a replay the whole of them."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import TypedDict

from tomlplay.base.faults import Place, Source
from tomlplay.loading.checking.reader import is_removed
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.edits import stays_list, var_of
from tomlplay.loading.merging.extends import EXTENDABLE, parents_of
from tomlplay.persistence.snapshots.data import to_bytes
from tomlplay.persistence.snapshots.format import (
    PlainData,
)
from tomlplay.persistence.snapshots.restoring import Damaged
from tomlplay.runtime.load import Loaded, check_merged


class SavedRules(TypedDict):
    tree: PlainData
    """Each node is `[value]`, or `[value, factor, removes]` if a mod has multiplied or removed it.

    `removes` is "list" for two items that replace a var's list."""
    first_scene: str | None


def rules_of(loaded: Loaded) -> SavedRules:
    return {"tree": _plain(loaded.merged.root), "first_scene": loaded.merged.first_scene}


def rules_digest(loaded: Loaded) -> str:
    return hashlib.sha256(to_bytes(rules_of(loaded))).hexdigest()[:32]


def game_with_rules(loaded: Loaded, rules: SavedRules) -> Loaded:
    """The game that `rules_of` described. It has the assets, plugins and limits of `loaded`, and can add none."""
    root = _node(rules["tree"])
    for section in EXTENDABLE:
        _mark_inherited(root.entries(section))
    return check_merged(replace(loaded.merged, root=root, first_scene=rules["first_scene"]), loaded.plan)


def _plain(node: Node, path: KeyPath = ()) -> PlainData:
    value = node.value
    if isinstance(value, dict):
        value = {key: _plain(child, (*path, key)) for key, child in value.items()}
    elif isinstance(value, list):
        value = list(map(_plain, value))
    removes: bool | str = node.earlier is not None and value is False
    if path and var_of(path):
        removes = "list" if stays_list(node, path) else is_removed(node)
    return [value, node.factor, removes] if node.factor != 1 or removes else [value]


def _node(data: PlainData) -> Node:
    if not isinstance(data, list):
        raise Damaged
    value, factor, removes = data if len(data) == 3 else (*data, 1.0, False)
    if isinstance(value, dict):
        value = {key: _node(child) for key, child in value.items()}
    elif isinstance(value, list):
        value = [_node(child) for child in value]
    # Actions and the types of empty lists are told apart by their places, so each character needs its own.
    place = Place(Source("the recorded game", " " * len(value) if isinstance(value, str) else ""))
    factor = (float(factor[0]), float(factor[1])) if isinstance(factor, list) else float(factor)
    return Node(value, place, place, Node([] if removes == "list" else {}, place, place) if removes else None, factor)


def _mark_inherited(members: dict[str, Node]) -> None:
    """Give an action that a child has from a parent the parent's places, so that they draw the same random numbers."""

    def parents(name: str) -> list[str]:
        return [each for each in parents_of(members[name]) if each in members]

    try:
        order = list(TopologicalSorter({name: parents(name) for name in members}).static_order())
    except CycleError:
        raise Damaged from None
    for name in order:
        own = members[name].entries("actions")
        for parent in parents(name):
            for key, action in members[parent].entries("actions").items():
                if key in own and own[key].plain() == action.plain():
                    members[name].value["actions"].value[key] = action
