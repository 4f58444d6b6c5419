"""From the protocol's URIs and positions to paths and offsets, and back."""

from bisect import bisect_left
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from tomlplay.base.faults import Place
from tomlplay.devtools.editing.files import NOWHERE, File, Range
from tomlplay.loading.files.sandbox import real_path


class _Open(NamedTuple):
    uri: str
    version: int


def _given_path(uri: str) -> Path | None:
    with suppress(ValueError):
        if (name := to_fs_path(uri)) and "\0" not in name and name.encode() and Path(name).is_absolute():
            return Path(name)
    return None


def path_of(uri: str) -> Path:
    """A text that is no file, such as "untitled:1", gets a path that leads nowhere."""
    given = _given_path(uri)
    return real_path(given) if given else NOWHERE / f"{quote(uri, safe='', errors='replace')}.toml"


class Documents:
    def __init__(self) -> None:
        self.codec = PositionCodec()
        """Counts characters as the editor does. Its own lines are not used, since they also end at U+2028."""
        self.open: dict[Path, _Open] = {}

    def note(self, uri: str, version: int) -> Path:
        self.open[path := path_of(uri)] = _Open(uri, version)
        return path

    def uri_of(self, path: Path) -> str:
        """As the editor spells it, and through the links by which it came to the folder."""
        if path in self.open:
            return self.open[path].uri
        for real, (uri, _) in self.open.items():
            for given, folder in zip((_given_path(uri) or real).parents, real.parents, strict=False):
                if path.is_relative_to(folder) and real_path(given) == folder:
                    return (given / path.relative_to(folder)).as_uri()
        return path.as_uri()

    def offset(self, file: File, position: lsp.Position) -> int:
        """A position past the end of its line means that end."""
        if position.line >= len(file.line_starts):
            return len(file.text)
        start = file.line_starts[position.line]
        line = file.text[start:].partition("\n")[0].removesuffix("\r")
        return start + bisect_left(range(len(line)), position.character, key=lambda end: self.units(line[:end]))

    def units(self, text: str) -> int:
        return len(text) if text.isascii() else int(self.codec.client_num_units(text))

    def position(self, file: File, offset: int) -> lsp.Position:
        line = Place(file, offset).line - 1
        return lsp.Position(line, self.units(file.text[file.line_starts[line] : offset]))

    def range(self, where: Range) -> lsp.Range:
        return lsp.Range(self.position(where.file, where.start), self.position(where.file, where.end))

    def location(self, where: Range) -> lsp.Location:
        return lsp.Location(self.uri_of(where.file.path), self.range(where))
