"""The hash of a snapshot, which does not depend on the order of rows, tables or keys."""

import hashlib
from collections.abc import Mapping

import numpy as np

from tomlplay.persistence.snapshots.data import byte_parts, canonical, shrunk
from tomlplay.persistence.snapshots.format import UNHASHED_KEYS, PackedColumn, SavedScene, SavedTable, Snapshot


def digest(snapshot: Snapshot) -> str:
    hashed = hashlib.sha256()
    for part in byte_parts(_canonical_state(snapshot)):
        hashed.update(part)
    return hashed.hexdigest()[:32]


def canonical_tables(scene: SavedScene) -> list[dict[str, object]]:
    """A scene's entities, in the one form that all equal states share."""
    tables = (table for table in scene["tables"] if table["count"])
    return list(map(_by_id, sorted(tables, key=lambda table: (table["components"], table["vars"], table["buried"]))))


def _canonical_state(snapshot: Snapshot) -> dict[str, object]:
    scenes = [_canonical_with(scene, "tables", canonical_tables(scene)) for scene in snapshot["scenes"]]
    return _canonical_with(snapshot, "scenes", scenes)


def _canonical_with(part: Mapping[str, object], key: str, ready: object) -> dict[str, object]:
    """The value under `key` is `ready`, which is in canonical form already."""
    return {name: ready if name == key else canonical(part[name]) for name in sorted(_hashed(part))}


def _by_id(table: SavedTable) -> dict[str, object]:
    (ids,) = table["fields"]["id"]["values"]
    order = ids.argsort(kind="stable") if isinstance(ids, np.ndarray) and (ids[1:] < ids[:-1]).any() else slice(None)

    def in_order(values: PackedColumn) -> object:
        return shrunk(canonical(values[order]), copy=False) if isinstance(values, np.ndarray) else canonical(values)

    fields = {
        key: _hashed(field) | {"values": list(map(in_order, field["values"]))} for key, field in table["fields"].items()
    }
    return _hashed(table) | {"fields": fields}


def _hashed(part: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in part.items() if key not in UNHASHED_KEYS}
