"""Reads the files of a Tiled map, and has pytiled-parser make sense of them.

Left to itself the library would open whatever a map names and unpack whatever it holds. So the files are opened here,
inside the game's folders and limits, and it is handed only parts that name no file and whose size is known.
"""

import base64
import json
import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar, cast
from xml.etree.ElementTree import Element, ParseError, fromstring

from pytiled_parser import Layer, Tileset
from pytiled_parser.parsers.json import layer as json_layer
from pytiled_parser.parsers.json import tileset as json_tileset
from pytiled_parser.parsers.tmx import layer as tmx_layer
from pytiled_parser.parsers.tmx import tileset as tmx_tileset

from tomlplay import Fault
from tomlplay.checks import GamePlan
from tomlplay.systems.tilemap.model import read_text

_Json: TypeAlias = dict[str, Any]
"""An object of JSON, unchecked: `reading` turns what a wrong shape raises into a fault."""
_Form = TypeVar("_Form", Element, _Json)

_LAYER_TAGS = ("layer", "objectgroup", "imagelayer", "group")
_ANY_HEADER = zlib.MAX_WBITS | 32  # zlib's or gzip's
_RESAVE = "open it in Tiled and save it again"


@dataclass
class TiledFiles:
    cell: tuple[int, int]
    shape: tuple[int, int]
    """Rows and columns, or zeros for an infinite map."""
    layers: list[Layer] = field(default_factory=list)
    tilesets: list[tuple[Tileset, str]] = field(default_factory=list)
    """Each with the name of the file that it is in."""


def read_files(game: GamePlan, name: str) -> TiledFiles:
    return _MapReader(game, name).read()


def beside(name: str, path: object) -> str:
    """The game's name for a file that the file `name` points to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), str(path).replace("\\", "/")))


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a damaged file makes the parsers raise into a fault."""
    try:
        yield
    except KeyError as error:
        raise Fault(f"'{name}' is damaged: something in it lacks its {error}", hint=_RESAVE) from None
    except RecursionError:
        raise Fault(f"'{name}' is nested too deeply") from None
    except (
        ArithmeticError,
        AssertionError,
        AttributeError,
        LookupError,
        ParseError,
        RuntimeError,
        TypeError,
        ValueError,
        zlib.error,
    ) as error:
        raise Fault(f"'{name}' is damaged: {error!s:.200}", hint=_RESAVE) from None


def _parsed(text: str) -> Element | _Json:
    """XML or JSON. An unset property becomes empty text: the library refuses such a colour, and calls a file "."."""
    if text.startswith("{"):
        return dict(json.loads(text, object_hook=_with_unset_as_text))
    root = fromstring(text)
    for unset in root.iterfind(".//property[@value='']"):
        unset.set("type", "string")
    return root


def _with_unset_as_text(keys: _Json) -> _Json:
    return keys | {"type": "string"} if keys.get("value") == "" else keys


def _keys_of(part: Element | _Json) -> _Json:
    return part.attrib if isinstance(part, Element) else part


class _MapReader:
    def __init__(self, game: GamePlan, name: str) -> None:
        self.game, self.name = game, name.replace("\\", "/")
        self._opened: dict[str, tuple[Element | _Json, int]] = {}
        self._bytes = self._cells = 0

    def read(self) -> TiledFiles:
        root = self._open(self.name)
        with reading(self.name):
            if (root.tag if isinstance(root, Element) else root.get("type", "map")) != "map":
                raise Fault(f"'{self.name}' is not a map", hint="name the .tmx or .tmj file that Tiled saves")
            keys = _keys_of(root)
            if keys["orientation"] != "orthogonal":
                hint = "choose Orthogonal under Map Properties"
                raise Fault(f"'{self.name}' is {keys['orientation']!s:.40}, and cells must be rectangles", hint=hint)
            infinite = bool(int(keys.get("infinite", 0)))
            shape = (0, 0) if infinite else (int(keys["height"]), int(keys["width"]))
            files = self._files = TiledFiles((int(keys["tilewidth"]), int(keys["tileheight"])), shape)
            if not 0 < min(files.cell) <= max(files.cell) <= self.game.limits.image_side or min(shape) < 1 - infinite:
                raise ValueError("its size, or that of its tiles, makes no sense")
            for entry in root.findall("tileset") if isinstance(root, Element) else root["tilesets"]:
                files.tilesets.append(self._tileset(entry))
            if isinstance(root, Element):
                for part in [part for part in root if part.tag in _LAYER_TAGS]:
                    self._vet_xml(part)
                    files.layers.append(tmx_layer.parse(part, "utf-8"))
            else:
                for layer in root["layers"]:
                    self._vet_json(layer)
                    files.layers.append(json_layer.parse(layer, "utf-8"))
        return files

    def _open(self, name: str) -> Element | _Json:
        """A file's XML or JSON. Each use counts toward the limit, since each is parsed again."""
        limits = self.game.limits
        if name not in self._opened:
            text = read_text(self.game, name).lstrip()
            if not text.startswith(("<", "{")):
                raise Fault(f"'{name}' is not a file from Tiled", hint="save it as XML or as JSON")
            if "<!ENTITY" in text or "<!ATTLIST" in text:  # either can swell a small file without bound
                raise Fault(f"'{name}' declares XML shorthands, which Tiled never writes", hint=_RESAVE)
            with reading(name):
                self._opened[name] = _parsed(text), len(text)
        content, size = self._opened[name]
        self._bytes += size
        limits.check("total_bytes", self._bytes, f"bytes in '{self.name}' with its tilesets and templates")
        return content

    def _tileset(self, entry: Element | _Json) -> tuple[Tileset, str]:
        first = int(_keys_of(entry)["firstgid"])
        name = beside(self.name, entry.get("source")) if entry.get("source") else self.name
        raw = self._open(name) if entry.get("source") else entry
        with reading(name):
            # A tile's own shapes are not used, and they could name templates.
            if isinstance(raw, Element):
                for tile in raw.findall("tile"):
                    tile[:] = [part for part in tile if part.tag != "objectgroup"]
                return tmx_tileset.parse(raw, first, "utf-8"), name
            for tile in raw.get("tiles", ()):
                tile.pop("objectgroup", None)
            return json_tileset.parse(cast(json_tileset.RawTileSet, raw), first, "utf-8"), name

    def _vet_xml(self, layer: Element) -> None:
        for each in layer.iter("layer"):
            for data in each.findall("data"):
                if data.get("encoding") not in ("csv", "base64"):
                    hint = "choose CSV as the Tile Layer Format under Map Properties"
                    raise Fault(f"'{self.name}' keeps its tiles in a format that Tiled has retired", hint=hint)
                for part in data.findall("chunk") or ([data] if self._files.shape[0] else []):
                    size = each if part is data else part
                    self._vet_cells(size.attrib, part.text if data.get("encoding") == "base64" else None, data.attrib)
                if not self._files.shape[0] and data.find("chunk") is None:
                    each.remove(data)
        for each in layer.iter("imagelayer"):
            if each.find("image") is None:
                each.append(Element("image", source=""))
        for each in list(layer.iter("object")):
            if template := self._template(each.attrib.pop("template", ""), Element):
                if (base := template[0].find("object")) is None:
                    raise KeyError("object")
                each.attrib = self._own_gid(base.attrib, template[1]) | each.attrib
                properties = Element("properties")
                properties.extend([*base.iterfind("properties/*"), *each.iterfind("properties/*")])
                each[:] = [properties, *base, *each]
            each.attrib = {"width": "0", "height": "0"} | each.attrib  # Tiled omits a zero; the library needs both

    def _vet_json(self, layer: _Json) -> None:
        if layer.get("encoding") == "base64":
            layer.setdefault("compression", "")
        else:
            layer.pop("encoding", None)
        for part in [*(layer.get("chunks") or ()), *([layer] if layer.get("data") is not None else ())]:
            self._vet_cells(part, part["data"] if "encoding" in layer else None, layer)
        for each in layer.get("objects", ()):
            if template := self._template(each.pop("template", ""), dict):
                base = self._own_gid(template[0]["object"], template[1])
                each.update(base | each, properties=[*base.get("properties", ()), *each.get("properties", ())])
        for inner in layer.get("layers", ()):
            self._vet_json(inner)

    def _template(self, path: str, form: type[_Form]) -> tuple[_Form, int] | None:
        """A template, and what to add to its tile's number to get the map's number for that tile."""
        if not path:
            return None
        raw = self._open(name := beside(self.name, path))
        if not isinstance(raw, form):
            raise Fault(f"'{name}' is not in the same format as '{self.name}'", hint="save both as XML or both as JSON")
        tileset = raw.find("tileset") if isinstance(raw, Element) else raw.get("tileset")
        if tileset is None:
            return raw, 0
        source = beside(name, tileset.get("source"))
        first = next((each.firstgid for each, file in self._files.tilesets if file == source), None)
        if first is None:
            raise Fault(f"the template '{name}' uses the tileset '{source}', which the map lacks", hint=_RESAVE)
        return raw, first - int(_keys_of(tileset)["firstgid"])

    @staticmethod
    def _own_gid(keys: _Json, added: int) -> _Json:
        keys = {key: value for key, value in keys.items() if key != "template"}
        return keys | {"gid": int(keys["gid"]) + added} if "gid" in keys else keys

    def _vet_cells(self, size: _Json, packed: str | None, layer: _Json) -> None:
        width, height = int(size["width"]), int(size["height"])
        if min(width, height) < 1:
            raise ValueError("a layer has no size")
        self._cells += width * height
        self.game.limits.check("entities", self._cells, f"cells in the layers of '{self.name}'")
        if packed is None or not (compression := layer.get("compression")):
            return
        if compression not in ("zlib", "gzip"):
            hint = "choose CSV, zlib or gzip as the Tile Layer Format under Map Properties"
            raise Fault(f"'{self.name}' is compressed with {compression!s:.20}, which cannot be read", hint=hint)
        unpacker = zlib.decompressobj(_ANY_HEADER)
        unpacked = unpacker.decompress(base64.b64decode(packed), 4 * width * height + 1)
        if len(unpacked) != 4 * width * height or not unpacker.eof or unpacker.unused_data:
            raise ValueError(f"a layer's tiles do not fill its {width} by {height} cells exactly")
