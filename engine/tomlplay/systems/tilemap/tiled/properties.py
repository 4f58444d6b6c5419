"""Custom properties and colours, as each version of Tiled writes them."""

import re
from contextlib import suppress
from typing import Any

from tomlplay.systems.tilemap.editors.files import Json
from tomlplay.systems.tilemap.editors.matching import Reference
from tomlplay.systems.tilemap.model import ONE_WAY, OPEN, SOLID

_COLOR = re.compile(r"#([0-9a-f]{2})?([0-9a-f]{6})", re.IGNORECASE)


def properties_of(owner: Json) -> Json:
    written = owner.get("properties") or ()
    if isinstance(written, dict):  # JSON before 1.2
        types = owner.get("propertytypes") or {}
        return {name: _value(types.get(name), value) for name, value in written.items()}
    return {str(each["name"]): _value(each.get("type"), each.get("value")) for each in written}


def class_of(owner: Json) -> str:
    """Version 1.9 alone writes `class`."""
    return str(owner.get("class") or owner.get("type") or "")


def color_of(written: object) -> int | None:
    """Tiled has the alpha first, and reads #rgb too."""
    found = _COLOR.fullmatch(re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", str(written)))
    return int(found[2] + (found[1] or "ff"), 16) if found else None


def clear_color(owner: Json) -> tuple[int, ...]:
    """The red, green and blue that stand for transparent in a picture, if any do."""
    color = color_of("#" + str(owner.get("transparentcolor")).removeprefix("#"))
    return () if color is None else tuple(color.to_bytes(4)[:3])


def blocks_of(properties: Json) -> int | None:
    """What `solid` and `one_way` say, if anything: as bools, or as the text that Tiled offers first."""
    said = {re.sub("[-_ ]", "", name.lower()): str(value).lower() for name, value in properties.items()}
    if said.get("oneway") in ("true", "1"):
        return ONE_WAY
    return {"true": SOLID, "1": SOLID, "false": OPEN, "0": OPEN}.get(said.get("solid", ""))


def _value(type_name: str | None, value: Any) -> Any:
    with suppress(ValueError, OverflowError):  # it stays text, which matters only if a var is to take it
        match type_name, value:
            case "int", str():
                return round(float(value))
            case "float", str():
                return float(value)
            case "bool", str():
                return value in ("true", "1")
            case "object", str() | int():
                return Reference(int(value))
            case "file", str():
                return value.replace("\\", "/").removeprefix("./")
            case "color", str() if (color := color_of(value)) is not None:
                return f"#{color:08x}"
            case "class", list():
                return properties_of({"properties": value})
            case "list", list():
                return [_value(each.get("type"), each.get("value")) for each in value]
    return value
