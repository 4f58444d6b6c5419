"""Brings the snapshots of earlier releases up to date."""

import itertools
from collections.abc import Mapping

from tomlplay.ecs.registry import Registry
from tomlplay.persistence.snapshots.format import (
    SavedResource,
    SavedResources,
    SavedScene,
    SavedTable,
    Snapshot,
)
from tomlplay.persistence.snapshots.hashing import digest
from tomlplay.persistence.snapshots.taking import IDENTITY


def upgraded(snapshot: Snapshot, app: Registry) -> Snapshot:
    if snapshot.get("version", 1) == 1:
        snapshot = _renamed(
            _with_keys_of_version_2(snapshot), {old: stored for stored, old in _class_names(app).items()}
        )
    return snapshot


def has_digest(snapshot: Snapshot, app: Registry, expected: str) -> bool:
    """Whether a checkpoint holds, be it of this version or of an earlier one."""
    if digest(snapshot) == expected:
        return True
    names = _class_names(app)
    return bool(names) and digest(_renamed(snapshot, names)) == expected


def _with_keys_of_version_2(snapshot: Snapshot) -> Snapshot:
    def scene(saved: SavedScene) -> SavedScene:
        tables = [table | {"given": None, "places": 0} for table in saved["tables"]]
        return saved | {"prefab_vars": {}, "tables": tables}

    return snapshot | {"scenes": list(map(scene, snapshot["scenes"]))}


def _class_names(app: Registry) -> dict[str, str]:
    """Version 1 named plugins' components and resources after their classes. Gives those by their present names."""
    taken, names = set[str](), {}
    for added, stored in app.stored_names.items():
        plugin, old = app.owners["stored name", stored], stored
        if plugin in app.modules:
            qualified = f"{plugin}_{added.__name__}"
            spellings = itertools.chain([added.__name__, qualified], (f"{qualified}{n}" for n in itertools.count(2)))
            old = next(name for name in spellings if name not in taken)
        taken.add(old)
        if old != stored:
            names[stored] = old
    return names


def _renamed(snapshot: Snapshot, names: Mapping[str, str]) -> Snapshot:
    def name(old: str) -> str:
        return names.get(old, old)

    def key(old: str) -> str:
        component, dot, field = old.partition(".")
        return name(component) + dot + field if dot else old

    def by_name(held: dict[str, SavedResource]) -> dict[str, SavedResource]:
        return {name(old): resource for old, resource in held.items()}

    def resources(holder: SavedResources) -> SavedResources:
        return {"resources": by_name(holder["resources"]), "cosmetic": by_name(holder["cosmetic"])}

    def table(saved: SavedTable) -> SavedTable:
        fields = [(key(old), packed) for old, packed in saved["fields"].items()]
        in_order = [*fields[: len(IDENTITY)], *sorted(fields[len(IDENTITY) :], key=lambda field: field[0])]
        return saved | {"components": sorted(map(name, saved["components"])), "fields": dict(in_order)}

    def scene(saved: SavedScene) -> SavedScene:
        prefabs = {prefab: sorted(map(name, components)) for prefab, components in saved["prefabs"].items()}
        return {**saved, **resources(saved), "prefabs": prefabs, "tables": list(map(table, saved["tables"]))}

    return {**snapshot, **resources(snapshot), "scenes": list(map(scene, snapshot["scenes"]))} if names else snapshot
