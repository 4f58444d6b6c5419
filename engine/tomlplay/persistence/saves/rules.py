"""A game's merged files as plain data. A save keeps their digest, and a replay the whole of them."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from typing import TypedDict

from tomlplay.base.faults import Place, Source
from tomlplay.loading.files.tree import Node
from tomlplay.persistence.snapshots.data import to_bytes
from tomlplay.persistence.snapshots.format import (
    PlainData,
)
from tomlplay.persistence.snapshots.restoring import Damaged
from tomlplay.runtime.load import Loaded, check_merged


class SavedRules(TypedDict):
    tree: PlainData
    """Each node is `[value]`, or `[value, factor, removes]` if a mod has multiplied or removed it."""
    first_scene: str | None


def rules_of(loaded: Loaded) -> SavedRules:
    return {"tree": _plain(loaded.merged.root), "first_scene": loaded.merged.first_scene}


def rules_digest(loaded: Loaded) -> str:
    return hashlib.sha256(to_bytes(rules_of(loaded))).hexdigest()[:32]


def game_with_rules(loaded: Loaded, rules: SavedRules) -> Loaded:
    """The game that `rules_of` described. It has the assets, plugins and limits of `loaded`, and can add none."""
    root = _node(rules["tree"], Place(Source("the recorded game", "")))
    return check_merged(replace(loaded.merged, root=root, first_scene=rules["first_scene"]), loaded.plan)


def _plain(node: Node) -> PlainData:
    value = node.value
    if isinstance(value, dict):
        value = {key: _plain(child) for key, child in value.items()}
    elif isinstance(value, list):
        value = list(map(_plain, value))
    removes = node.earlier is not None and value is False
    return [value, node.factor, removes] if node.factor != 1 or removes else [value]


def _node(data: PlainData, place: Place) -> Node:
    if not isinstance(data, list):
        raise Damaged
    value, factor, removes = data if len(data) == 3 else (*data, 1.0, False)
    if isinstance(value, dict):
        value = {key: _node(child, place) for key, child in value.items()}
    elif isinstance(value, list):
        value = [_node(child, place) for child in value]
    factor = (float(factor[0]), float(factor[1])) if isinstance(factor, list) else float(factor)
    return Node(value, place, place, Node({}, place, place) if removes else None, factor)
