"""Matches the names and values that editors save to those of the game."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tomlplay.checks import suggest
from tomlplay.drawing import number_text


@dataclass(frozen=True)
class Reference:
    """A property that names another object."""

    target: Hashable


class MapPoint(tuple[float, float]):
    """A property that is a place on the map, and so moves with the map's `position`."""


class Names(dict[str, str]):
    """Finds `walk_speed` for "walk speed", "WalkSpeed" and the like."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__({name: name for name in names})
        self._loosely = {_letters(name): name for name in reversed(self)}

    def find(self, written: str) -> str:
        return self.get(written) or self._loosely.get(_letters(written), "")

    def paired(self, properties: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
        """Each property's name, its var or "", and its value. An exact spelling has the last word."""
        for name in sorted(properties, key=lambda name: name in self):
            yield name, self.find(name), properties[name]


def stray_hint(name: str, value: Any, owner: str, names: Iterable[str]) -> str:
    """For a property that no var takes. `owner` is the key of a prefab or a scene."""
    return near(name, names) + f"write {owner}.vars.{snake_case(name)} = {_example(value)} to take it"


def holds_places(value: Any, wanted: Any) -> bool:
    """Whether a var that takes this value has to move with the map."""
    items = value if isinstance(value, list) else [value]
    return "vector" in (wanted.name, item_name(wanted)) and all(isinstance(each, MapPoint) for each in items)


def near(name: str, names: Iterable[str]) -> str:
    """The start of a hint."""
    return f"{hint} If not, " if (hint := suggest(name, names)).endswith("?") else ""


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold() or name


def snake_case(name: str) -> str:
    words = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name[:60])).strip("_").lower()
    return words if words.isidentifier() else f"_{words}"


def item_name(value_type: object) -> str:
    is_list = getattr(value_type, "name", "") == "list"
    return str(getattr(value_type, "item").plain.name) if is_list else ""  # noqa: B009


def suited(value: Any, wanted: Any) -> object:
    """Old versions of Tiled have every property as text, and makers leave them so in new ones."""
    match wanted.plain.name, value:
        case _, Reference():
            return suited(value.target, wanted)
        case "list", list():
            return [suited(each, wanted.item) for each in value if each is not None]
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
            return {key: suited(each, parts.get(key) or getattr(wanted, "item", wanted)) for key, each in value.items()}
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
                "{ " + ", ".join(f"{snake_case(key)} = {_example(each)}" for key, each in [*value.items()][:8]) + " }"
            )
    return '""'
