"""Reads a TOML file into a tree that knows where everything is written."""

import re
import stat
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import tomli

from tomlplay.base.faults import Fault, Place, Source
from tomlplay.base.limits import Limits
from tomlplay.loading.files.positions import KEY, MAX_DEPTH, scan, too_deep, too_large
from tomlplay.loading.files.tree import STRING, Node

_NEXT_PART = rf"(?>\.[ \t]*{KEY}[ \t]*)"
_LONG_KEY = re.compile(rf"{_NEXT_PART}{{{MAX_DEPTH}}}")
_TOKEN = re.compile(rf"{STRING.pattern}|#[^\n]*|(?P<key>{_LONG_KEY.pattern})|(?P<bracket>[\[\]{{}}])")
_LONG_NUMBER = re.compile(r"(?<![\d_])[\d_]{600}")


class OpenFiles(Protocol):
    """What an editor holds, in place of what is on disk."""

    def is_open(self, path: Path) -> bool: ...
    def source(self, path: Path, name: str) -> Source: ...


OPEN_FILES: ContextVar[OpenFiles | None] = ContextVar("open_files", default=None)


class Document:
    """A parsed file. Places are found only when `root` is asked for, so a long replay can do with `data`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.data: dict[str, Any] = _parse(source)

    @cached_property
    def root(self) -> Node:
        return scan(self.source, self.data)


def read_toml(path: Path, limits: Limits, *, name: str | None = None, size_limited: bool = True) -> Node:
    """The tree of a file. Faults call it `name`, or else by its path."""
    return parse_toml(read_source(path, limits, name=name, size_limited=size_limited))


def parse_toml(source: Source) -> Node:
    return Document(source).root


def read_source(path: Path, limits: Limits, *, name: str | None = None, size_limited: bool = True) -> Source:
    if editor := OPEN_FILES.get():
        return editor.source(path, name or str(path))
    return read_saved(path, limits, name or str(path), size_limited=size_limited)


def read_saved(path: Path, limits: Limits, name: str, *, size_limited: bool = True) -> Source:
    start = Place(Source(name, ""))
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
            raise Fault(f"this is {kind}, not a TOML file", start)
        if size_limited:
            limits.check("file_bytes", status.st_size, "bytes in one file", start)
        return Source(name, path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        offset = len(error.object[: error.start].decode())
        place = Place(Source(name, error.object[: error.start + 200].decode(errors="replace")), offset)
        from tomlplay.loading.files.toml_errors import SAVE_AS_UTF8

        raise Fault("this is not a UTF-8 text file", place, SAVE_AS_UTF8) from None
    except (FileNotFoundError, ValueError):
        raise Fault("there is no such file", start) from None
    except OSError as error:
        raise Fault(f"this file cannot be read: {error.strerror}", start) from None


def _parse(source: Source) -> dict[str, Any]:
    if _LONG_KEY.search(source.text):  # the parser's memory grows with the square of a key's length
        _refuse_depth(source)
    try:
        return tomli.loads(source.text)
    except tomli.TOMLDecodeError as error:
        from tomlplay.loading.files.toml_errors import explain

        raise explain(source, error) from None
    except RecursionError:
        _refuse_depth(source)
        raise too_deep(Place(source)) from None
    except ValueError:  # Python refuses to convert an integer of thousands of digits
        digits = _LONG_NUMBER.search(source.text)
        raise too_large(Place(source, digits.start() if digits else 0)) from None


def _refuse_depth(source: Source) -> None:
    """Raise a fault where brackets or the parts of a key go too deep, in text that need not be valid."""
    depth = 0
    for token in _TOKEN.finditer(source.text):
        if token["bracket"]:
            depth += 1 if token[0] in "[{" else -1
        if token["key"] or depth > MAX_DEPTH:
            raise too_deep(Place(source, token.start()))
