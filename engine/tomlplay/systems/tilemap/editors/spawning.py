"""Makes entities of the objects in a map, with their properties as vars."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tomlplay import Fault
from tomlplay.systems.collider import Collider
from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.editors.matching import (
    Names,
    Reference,
    holds_places,
    item_name,
    near,
    snake_case,
    stray_hint,
    suited,
)
from tomlplay.systems.tilemap.model import Spawn
from tomlplay.systems.tilemap.values import var_values


@dataclass
class MapObject:
    key: Hashable
    """What references to it hold."""
    label: str
    """What messages call it."""
    center: tuple[float, float]
    size: tuple[float, float] | None
    """For its collider."""
    properties: Mapping[str, Any]
    offered: Mapping[str, Any] = field(default_factory=dict)
    """Further properties, which need not be vars."""


class Spawner:
    def __init__(self, builder: MapBuilder) -> None:
        self._builder, self._game = builder, builder.game
        self._prefabs = Names(self._game.prefabs)
        self._vars: dict[str, Names] = {}
        self._spawned: dict[Hashable, int] = {}
        self._referring: list[tuple[Spawn, str, Any, str]] = []

    def prefab_of(self, key: str, label: str, otherwise: str) -> str:
        """The prefab for a class. If there is none, a warning says what its objects are `otherwise`, if anything."""
        builder = self._builder
        builder.map.classes.add(key)
        entry = builder.legend.get(key)
        if prefab := entry.spawn if entry and entry.spawn else self._prefabs.find(key):
            return prefab
        if otherwise and not entry:
            message, hint = f"there is no prefab called {key!r:.60}, so this is {otherwise}", ""
            if builder.wants_hint(message):
                written = key[:60] if re.fullmatch(r"[\w-]+", key, re.ASCII) else f'"{key:.60}"'
                hint = near(key, self._game.prefabs) + (
                    f"write [prefabs.{snake_case(key)}], or if it needs none, legend.{written} = {{}} in the tilemap"
                )
            builder.warn(message, hint, label)
        return ""

    def spawn(self, key: str, prefab: str, thing: MapObject) -> None:
        game, spawns, entry = self._game, self._builder.map.spawns, self._builder.legend.get(key)
        if prefab not in self._vars:
            self._vars[prefab] = Names(game.prefabs[prefab].var_types)
        values = entry.spawned_values(game) if entry else {}
        spawn = Spawn(prefab, np.array(thing.center[:1]), np.array(thing.center[1:]), values)
        for properties in thing.offered, thing.properties:
            for name, var, value in self._vars[prefab].paired(properties):
                if var:
                    self._give(spawn, var, value, thing.label)
                elif properties is thing.properties:
                    self._warn_of_stray(prefab, name, value, thing.label)
        if thing.size and Collider in game.prefabs[prefab].components.values():
            spawn.values["collider"] = {"size": thing.size}
        self._spawned[thing.key] = len(spawns)
        spawns.append(spawn)
        game.limits.check("entities", len(spawns), f"objects in '{self._builder.name}'")

    def takes_points(self, prefab: str) -> bool:
        """Whether it has a var for the corners of a polygon. One called `points` may as well be a score."""
        return item_name(self._game.prefabs[prefab].var_types.get("points")) == "vector"

    def connect(self) -> None:
        """Once every object is known, give references their targets."""
        spawns = self._builder.map.spawns
        for spawn, var, value, label in self._referring:
            wanted = self._game.prefabs[spawn.prefab].var_types[var]
            family, found = getattr(wanted, "item", wanted).family, []  # type: ignore[union-attr]
            for each in value if isinstance(value, list) else [value]:
                index = self._spawned.get(each.target)
                if index is not None and (family is None or spawns[index].prefab in family.names):
                    found.append(index)
                elif each.target:
                    what = "no entity of this map" if index is None else f"a {spawns[index].prefab}"
                    message = f"the '{var}' of a {spawn.prefab} points to {what}, which it cannot hold"
                    self._builder.warn(message, "it is left out", label)
            if found:
                spawn.references[var] = found if wanted.name == "list" else found[0]

    def _give(self, spawn: Spawn, var: str, value: Any, label: str) -> None:
        wanted = self._game.prefabs[spawn.prefab].var_types[var]
        if value is None:
            return
        items = value if isinstance(value, list) else [value]
        if "entity" in (wanted.name, item_name(wanted)) and all(isinstance(each, Reference) for each in items):
            self._referring.append((spawn, var, value, label))
            return
        try:
            spawn.values |= var_values(self._game, spawn.prefab, {var: suited(value, wanted)})
        except Fault as fault:
            self._builder.warn(
                fault.message, fault.hint or "change one to suit the other; it keeps its own value", label
            )
            return
        spawn.points = tuple(name for name in spawn.points if name != var)
        if holds_places(value, wanted):
            spawn.points += (var,)

    def _warn_of_stray(self, prefab: str, name: str, value: Any, label: str) -> None:
        message, hint = f"a {prefab} has no var or timer {name!r:.60}", ""
        if self._builder.wants_hint(message):
            hint = stray_hint(name, value, f"prefabs.{prefab}", self._vars[prefab])
        self._builder.warn(message, hint, label)
