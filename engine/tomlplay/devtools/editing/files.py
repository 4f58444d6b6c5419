"""Files as an editor holds them, and stretches of them. Offsets count characters."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tomlplay.base.faults import Fault, Place, Source
from tomlplay.base.limits import Limits
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.files.toml import OPEN_FILES, read_saved

LIMITS = Limits()
NOWHERE = real_path(Path(__file__)) / "unsaved"
"""A folder that cannot exist, for files that are on no disk."""


@dataclass(eq=False, frozen=True)
class File(Source):
    path: Path
    """Absolute, and with no links in it."""


class Range(NamedTuple):
    file: File
    start: int
    end: int

    @staticmethod
    def of(place: Place, length: int) -> "Range | None":
        """None for a place outside the game's TOML."""
        return Range(place.source, place.offset, place.offset + length) if isinstance(place.source, File) else None

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]


class Edit(NamedTuple):
    range: Range
    text: str


def as_read(text: str) -> str:
    """An editor's text as it would be read once saved, with each character kept in its place."""
    text = re.sub(r"\r(?!\n)", "\n", re.sub(r"^\ufeff", " ", text))
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text)


def edited(text: str, edits: Iterable[Edit]) -> str:
    for (_, start, end), new in sorted(edits, key=lambda edit: -edit.range.start):
        text = text[:start] + new + text[end:]
    return text


class Change:
    """Carries offsets from one version of a text to another, taking all that differs as one stretch."""

    def __init__(self, old: str, new: str) -> None:
        self._start = len(old) if old == new else len(os.path.commonprefix([old, new]))  # noqa: RUF071
        kept = len(os.path.commonprefix([old[self._start :][::-1], new[self._start :][::-1]]))  # noqa: RUF071
        self._end, self._growth = len(old) - kept, len(new) - len(old)

    def moved(self, start: int, end: int) -> int | None:
        """Where a stretch starts now. None if it has been changed."""
        return start if end <= self._start else start + self._growth if start >= self._end else None


class Texts:
    """The unsaved texts of one moment, in front of the disk."""

    def __init__(self, unsaved: Mapping[Path, str]) -> None:
        self.unsaved = unsaved
        self.read: dict[Path, File] = {}

    def is_open(self, path: Path) -> bool:
        return real_path(path) in self.unsaved

    def source(self, path: Path, name: str) -> File:
        real = real_path(path)
        if real in self.unsaved:
            text = self.unsaved[real]
            LIMITS.check("file_bytes", len(text), "bytes in one file", Place(File(name, "", real)))
        else:
            text = read_saved(path, LIMITS, name).text
        self.read[real] = File(name, text, real)
        return self.read[real]

    def file(self, path: Path) -> File:
        """An empty one if it cannot be read."""
        try:
            return self.read.get(path) or self.source(path, str(path))
        except Fault:
            return File(str(path), "", path)

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Loading reads these."""
        token = OPEN_FILES.set(self)
        try:
            yield
        finally:
            OPEN_FILES.reset(token)
