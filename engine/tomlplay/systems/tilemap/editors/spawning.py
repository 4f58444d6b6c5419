"""Makes entities of the objects in a map, with their properties as vars."""

import re
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tomlplay import Fault
from tomlplay.checks import suggest
from tomlplay.drawing import number_text
from tomlplay.systems.collider import Collider
from tomlplay.systems.tilemap.editors.building import MapBuilder
from tomlplay.systems.tilemap.model import Spawn, var_values


@dataclass(frozen=True)
class Reference:
    """A property that names another object."""

    target: Hashable


class MapPoint(tuple[float, float]):
    """A property that is a place on the map, and so moves with the map's `position`."""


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
        self._prefabs = _Names(self._game.prefabs)
        self._vars: dict[str, _Names] = {}
        self._spawned: dict[Hashable, int] = {}
        self._referring: list[tuple[Spawn, str, Any, str]] = []

    def prefab_of(self, key: str, label: str, otherwise: str) -> str:
        """The prefab for a class. If there is none, a warning says that its objects are `otherwise`."""
        builder = self._builder
        builder.classes.add(key)
        entry = builder.legend.get(key)
        if prefab := entry.spawn if entry and entry.spawn else self._prefabs.find(key):
            return prefab
        if not entry:
            message, hint = f"there is no prefab called {key!r:.60}, so this is {otherwise}", ""
            if builder.wants_hint(message):
                written = key[:60] if re.fullmatch(r"[\w-]+", key, re.ASCII) else f'"{key:.60}"'
                hint = _near(key, self._game.prefabs) + (
                    f"write [prefabs.{_snake_case(key)}], or if it needs none, legend.{written} = {{}} in the tilemap"
                )
            builder.warn(message, hint, label)
        return ""

    def spawn(self, key: str, prefab: str, thing: MapObject) -> None:
        game, spawns, entry = self._game, self._builder.map.spawns, self._builder.legend.get(key)
        if prefab not in self._vars:
            self._vars[prefab] = _Names(game.prefabs[prefab].var_types)
        names = self._vars[prefab]
        values = entry.spawned_values(game) if entry else {}
        spawn = Spawn(prefab, np.array(thing.center[:1]), np.array(thing.center[1:]), values)
        for properties in thing.offered, thing.properties:
            for name in sorted(properties, key=lambda name: name in names):  # an exact spelling has the last word
                if var := names.find(name):
                    self._give(spawn, var, properties[name], thing.label)
                elif properties is thing.properties:
                    self._warn_of_stray(prefab, name, properties[name], thing.label)
        if thing.size and Collider in game.prefabs[prefab].components.values():
            spawn.values["collider"] = {"size": thing.size}
        self._spawned[thing.key] = len(spawns)
        spawns.append(spawn)
        game.limits.check("entities", len(spawns), f"objects in '{self._builder.name}'")

    def takes_points(self, prefab: str) -> bool:
        """Whether it has a var for the corners of a polygon. One called `points` may as well be a score."""
        return _item_name(self._game.prefabs[prefab].var_types.get("points")) == "vector"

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
        if "entity" in (wanted.name, _item_name(wanted)) and all(isinstance(each, Reference) for each in items):
            self._referring.append((spawn, var, value, label))
            return
        try:
            spawn.values |= var_values(self._game, spawn.prefab, {var: _suited(value, wanted)})
        except Fault as fault:
            self._builder.warn(
                fault.message, fault.hint or "change one to suit the other; it keeps its own value", label
            )
            return
        spawn.points = tuple(name for name in spawn.points if name != var)
        if "vector" in (wanted.name, _item_name(wanted)) and all(isinstance(each, MapPoint) for each in items):
            spawn.points += (var,)

    def _warn_of_stray(self, prefab: str, name: str, value: Any, label: str) -> None:
        message, hint = f"a {prefab} has no var or timer {name!r:.60}", ""
        if self._builder.wants_hint(message):
            example = f"prefabs.{prefab}.vars.{_snake_case(name)} = {_example(value)}"
            hint = _near(name, self._game.prefabs[prefab].var_types) + f"write {example} to take it"
        self._builder.warn(message, hint, label)


class _Names(dict[str, str]):
    """Finds `walk_speed` for "walk speed", "WalkSpeed" and the like."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__({name: name for name in names})
        self._loosely = {_letters(name): name for name in reversed(self)}

    def find(self, written: str) -> str:
        return self.get(written) or self._loosely.get(_letters(written), "")


def _near(name: str, names: Iterable[str]) -> str:
    """The start of a hint."""
    return f"{hint} If not, " if (hint := suggest(name, names)).endswith("?") else ""


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold() or name


def _snake_case(name: str) -> str:
    words = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name[:60])).strip("_").lower()
    return words if words.isidentifier() else f"_{words}"


def _item_name(value_type: object) -> str:
    is_list = getattr(value_type, "name", "") == "list"
    return str(getattr(value_type, "item").plain.name) if is_list else ""  # noqa: B009


def _suited(value: Any, wanted: Any) -> object:
    """Old versions of Tiled have every property as text, and makers leave them so in new ones."""
    match wanted.plain.name, value:
        case _, Reference():
            return _suited(value.target, wanted)
        case "list", list():
            return [_suited(each, wanted.item) for each in value if each is not None]
        case "list", MapPoint():
            return [value]
        case "number", str():
            with suppress(ValueError):
                return float(value)
        case "bool", str() | int() if str(value).strip().lower() in ("true", "false", "1", "0"):
            return str(value).strip().lower() in ("true", "1")
        case "text", bool():
            return str(value).lower()
        case "text", int() | float() if abs(value) < 1e300:
            return number_text(float(value))
        case "vector", dict() if value.keys() <= {"x", "y"}:
            return f"{value.get('x', 0)}, {value.get('y', 0)}"
        case "table", dict():
            parts = dict(getattr(wanted, "fields", ()))
            return {
                key: _suited(each, parts.get(key) or getattr(wanted, "item", wanted)) for key, each in value.items()
            }
    return value


def _example(value: object) -> str:
    """A first value, in TOML, of the type that a property has."""
    match value:
        case bool():
            return "false"
        case int() | float():
            return "0"
        case Reference():
            return '"{none(PREFAB)}"'
        case MapPoint():
            return "[0, 0]"
        case [first, *_] if not isinstance(first, Reference):
            return f"[{_example(first)}]"
        case list():
            return "[]"
        case dict():
            return (
                "{ " + ", ".join(f"{_snake_case(key)} = {_example(each)}" for key, each in [*value.items()][:8]) + " }"
            )
    return '""'
