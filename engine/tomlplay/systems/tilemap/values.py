"""Turns what a legend or an editor has written into the values of vars."""

from collections.abc import Mapping
from typing import Any

import tomli

from tomlplay import Fault
from tomlplay.checks import GamePlan, conformed, suggest


def var_values(game: GamePlan, prefab: str, given: Mapping[str, object]) -> dict[str, object]:
    """Values for a prefab's vars and timers, checked against their types."""
    var_types, values = game.prefabs[prefab].var_types, {}
    for name, value in given.items():
        if name not in var_types:
            hint = suggest(name, var_types) or f"add it to prefabs.{prefab}.vars"
            raise Fault(f"a {prefab} has no var or timer {name!r:.60}", hint=hint)
        values[name] = var_value(game, value, var_types[name], f"the '{name}' of a {prefab}")
    return values


def var_value(game: GamePlan, value: object, var_type: Any, label: str) -> object:
    """A vector may be written as "x, y", a list as "a, b, c", and any list or table as the text of a TOML value."""
    wanted = var_type.plain
    is_collection = wanted.name in ("list", "table")
    if (typed := _as_collection(game, value, var_type) if is_collection else _as_type(value, wanted.name)) is None:
        raise Fault(f"{label} is {wanted}, so it cannot be {value!r:.60}")
    if wanted.name == "text":
        var_type.encode(value, game)
    return typed


def moved(points: Any, by: tuple[float, float]) -> object:
    """A point, or a list of them."""
    return [moved(each, by) for each in points] if isinstance(points, list) else (points[0] + by[0], points[1] + by[1])


def _as_collection(game: GamePlan, value: object, wanted: Any) -> object:
    try:
        if isinstance(value, str):
            value = _parsed(value.strip(), of_texts=getattr(wanted, "item", wanted).plain.name == "text")
        return None if value and _holds_entities(wanted) else conformed(wanted, value, game)
    except (Fault, ValueError, RecursionError):
        return None


def _parsed(text: str, *, of_texts: bool) -> object:
    if not text.startswith(("[", "{")):
        if of_texts or not text:
            return [word.strip() for word in text.split(",")] if text else []
        text = f"[{text}]"
    return tomli.loads(f"value = {text}")["value"]


def _holds_entities(value_type: object) -> bool:
    parts = getattr(value_type, "parts", {}).values()
    return getattr(value_type, "name", "") == "entity" or any(map(_holds_entities, parts))


def _as_type(value: object, wanted: str) -> object:
    match wanted, value:
        case ("bool", bool()) | ("text", str()):
            return value
        case "number", int() | float() if not isinstance(value, bool) and abs(value) < 1e300:
            return float(value)
        case "vector", (x, y):
            pair = _as_type(x, "number"), _as_type(y, "number")
            return None if None in pair else pair
        case "vector", str():
            try:
                return _as_type([float(part) for part in value.strip("[]() ").split(",")], wanted)
            except ValueError:
                return None
    return None
