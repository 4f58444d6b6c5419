"""Gives Tiled's XML the form that its JSON has, so that one reader serves both. Numbers stay as text."""

import base64
from typing import Any
from xml.etree.ElementTree import Element

from tomlplay.systems.tilemap.editors.files import Json

_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}


def as_json(root: Element) -> Json:
    if root.tag.startswith("{"):  # the first versions named a namespace
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return _converted(root) | {"type": root.tag}


def _converted(element: Element) -> Json:
    keys: Json = dict(element.attrib)
    for child in element:
        match element.tag, child.tag:
            case _, "properties":
                keys["properties"] = [*keys.get("properties", ()), *map(_property, child.iterfind("property"))]
            case "tile", "objectgroup":
                keys["objectgroup"] = _converted(child)
            case _, tag if tag in _LAYER_TYPES:
                keys.setdefault("layers", []).append(_converted(child) | {"type": _LAYER_TYPES[tag]})
            case "template", "tileset" | "object":
                keys[child.tag] = _converted(child)
            case _, "tileset" | "tile" | "object":
                keys.setdefault(f"{child.tag}s", []).append(_converted(child))
            case _, "image":
                keys |= {f"image{side}": child.get(side) for side in ("width", "height")}
                keys |= {"image": child.get("source"), "transparentcolor": child.get("trans")}
                if not child.get("source") and (data := child.findtext("data")):
                    keys["imagedata"] = base64.b64decode(data + "==")
            case _, "data":
                chunks = [chunk.attrib | {"data": _cells(chunk, child)} for chunk in child.iterfind("chunk")]
                keys |= {"encoding": "xml"} | child.attrib
                keys |= {"chunks": chunks} if chunks else {"data": _cells(child, child)}
            case _, "animation":
                keys["animation"] = [frame.attrib for frame in child]
            case _, "polygon" | "polyline":
                points = (point.split(",") for point in child.get("points", "").split())
                keys[child.tag] = [{"x": x, "y": y} for x, y in points]
            case _, "text":
                keys["text"] = child.attrib | {"text": child.text or ""}
            case _, "tileoffset":
                keys["tileoffset"] = child.attrib
            case _, "point" | "ellipse" | "capsule":
                keys[child.tag] = True
    return keys


def _cells(part: Element, data: Element) -> str | list[int]:
    return (part.text or "").strip() if data.get("encoding") else [int(tile.get("gid") or 0) for tile in part]


def _property(element: Element) -> Json:
    value: Any = element.get("value") or (element.text or "" if not len(element) else "")
    match element.get("type"):
        case "class":
            value = [*map(_property, element.iterfind("properties/property"))]
        case "list":
            value = [*map(_property, element.iterfind("item"))]
    return {"name": element.get("name", ""), "type": element.get("type"), "value": value}
