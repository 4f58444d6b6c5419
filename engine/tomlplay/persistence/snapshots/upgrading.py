"""Brings the snapshots of earlier releases up to date."""

import itertools
from collections.abc import Mapping

from tomlplay.ecs.registry import Registry
from tomlplay.persistence.snapshots.taking import IDENTITY, Snapshot, digest


def upgraded(snapshot: Snapshot, app: Registry) -> Snapshot:
    if snapshot.get("version", 1) == 1:
        snapshot = _renamed(snapshot, {old: stored for stored, old in _class_names(app).items()})
    return snapshot


def has_digest(snapshot: Snapshot, app: Registry, expected: str) -> bool:
    """Whether a checkpoint holds, be it of this version or of an earlier one."""
    if digest(snapshot) == expected:
        return True
    names = _class_names(app)
    return bool(names) and digest(_renamed(snapshot, names)) == expected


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

    def resources(holder: Snapshot) -> Snapshot:
        return {part: {name(old): held for old, held in holder[part].items()} for part in ("resources", "cosmetic")}

    def table(saved: Snapshot) -> Snapshot:
        fields = [(key(old), packed) for old, packed in saved["fields"].items()]
        in_order = [*fields[: len(IDENTITY)], *sorted(fields[len(IDENTITY) :], key=lambda field: field[0])]
        return saved | {"components": sorted(map(name, saved["components"])), "fields": dict(in_order)}

    def scene(saved: Snapshot) -> Snapshot:
        prefabs = {prefab: sorted(map(name, components)) for prefab, components in saved["prefabs"].items()}
        return saved | resources(saved) | {"prefabs": prefabs, "tables": list(map(table, saved["tables"]))}

    return snapshot | resources(snapshot) | {"scenes": list(map(scene, snapshot["scenes"]))} if names else snapshot
