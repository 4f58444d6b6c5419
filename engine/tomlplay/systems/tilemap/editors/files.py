"""Opens the files of a map, inside the game's folders and limits."""

import codecs
import json
import math
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, ParseError, fromstring

from tomlplay import Fault
from tomlplay.checks import GamePlan
from tomlplay.systems.tilemap.reading import decoded, read_bytes

Json: TypeAlias = dict[str, Any]
"""An object of JSON, unchecked: `reading` turns what a wrong shape raises into a fault."""

RESAVE = "open it in its editor and save it again"
_DECLARED = re.compile(rb"""(?i)<\?xml[^>]{0,80}encoding=["']((?:iso|windows|cp|shift|euc|gb|big|koi)[\w-]{0,20})""")
_LARGEST = 1e12


class MapFiles:
    def __init__(self, game: GamePlan, name: str) -> None:
        self.game, self.name = game, name.replace("\\", "/")
        self._opened: dict[str, Element | Json] = {}
        self._bytes = 0

    def open(self, name: str) -> Element | Json:
        """A file's XML or JSON."""
        if name not in self._opened:
            content = read_bytes(self.game, name, "total_bytes")
            self._bytes += len(content)
            self.game.limits.check("total_bytes", self._bytes, f"bytes in '{self.name}' and the files that it uses")
            self._opened[name] = _parsed(decoded(content, name, _encoding(content)).lstrip(), name)
        return self._opened[name]


def _encoding(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return str(declared[1], "ascii") if (declared := _DECLARED.match(content)) else "utf-8-sig"


def _parsed(text: str, name: str) -> Element | Json:
    if not text:
        raise Fault(f"'{name}' is empty", hint=RESAVE)
    if not text.startswith(("<", "{")):
        raise Fault(f"'{name}' is not a file from Tiled or LDtk", hint="save it as XML or as JSON")
    if text[0] == "<" and ("<!ENTITY" in text or "<!ATTLIST" in text):  # either can swell a small file without bound
        raise Fault(f"'{name}' declares XML shorthands, which Tiled never writes", hint=RESAVE)
    with reading(name):
        return fromstring(text) if text[0] == "<" else dict(json.loads(text, strict=False))


def beside(name: str, path: str) -> str:
    """The game's name for a file that the file `name` points to."""
    path = path.replace("\\", "/")
    return path if re.match("[A-Za-z]:", path) else posixpath.normpath(posixpath.join(posixpath.dirname(name), path))


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a damaged file makes its reader raise into a fault."""
    try:
        yield
    except KeyError as error:
        raise Fault(f"'{name}' is damaged: something in it lacks its {error!s:.40}", hint=RESAVE) from None
    except RecursionError:
        raise Fault(f"'{name}' is nested too deeply") from None
    except (ArithmeticError, AttributeError, IndexError, ParseError, TypeError, ValueError) as error:
        raise Fault(f"'{name}' is damaged: {error!s:.200}", hint=RESAVE) from None


@contextmanager
def named_in(file: str) -> Iterator[None]:
    """Have the fault of a file say which other file leads to it."""
    try:
        yield
    except Fault as fault:
        fault.notes += [f"'{file}' names it"] if file else []
        raise


def number(keys: Json, key: str, default: float | None = 0) -> float:
    """A key's number, which XML has as text. With no default, the key is needed."""
    if (value := keys[key] if default is None else keys.get(key)) in (None, "") and default is not None:
        return default
    return finite(value)


def whole(keys: Json, key: str, default: int | None = 0) -> int:
    return int(number(keys, key, default))


def pair(keys: Json, x: str, y: str, default: float | None = 0) -> tuple[float, float]:
    return number(keys, x, default), number(keys, y, default)


def finite(value: Any) -> float:
    if not (math.isfinite(result := float(value)) and abs(result) < _LARGEST):
        raise ValueError(f"{value!s:.40} is too large a number")
    return result


def flag(keys: Json, key: str, default: bool = False) -> bool:
    return default if (value := keys.get(key)) is None else value not in (False, "0", "false", "")
