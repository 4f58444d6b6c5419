"""Writes the files that tools make for the user, and never over a file of another kind."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tomlplay.base.faults import Fault, cause_of
from tomlplay.userdata import write_atomically

SAVE_MARK = b"# tomlplay save\n"
PICTURE_MARK = "Made by tomlplay run"
"""In the metadata of each screenshot and GIF. It tells them from someone's art."""

_MARKED_BYTES = 1 << 16  # at each end of a file


class FileType(NamedTuple):
    name: str
    recognizes: Callable[[bytes], object]
    """Whether a file that begins and ends with these bytes is of this kind."""


SAVE = FileType("save", lambda data: data.startswith(SAVE_MARK))
REPLAY = FileType("replay", re.compile(rb'format = \d+\r?\ngame = "(?s:.*)\nstarted = "').match)
SCREENSHOT = FileType("screenshot", lambda data: PICTURE_MARK.encode() in data and not data.startswith(b"GIF8"))
GIF = FileType("GIF", lambda data: PICTURE_MARK.encode() in data and data.startswith(b"GIF8"))
SCHEMA = FileType("schema", re.compile(rb'\{[^{]*"title": "A tomlplay game or mod"').match)
REFERENCE = FileType("reference", re.compile(rb"# Reference\s+Every key, trigger, function\b").match)


def may_write(path: Path, file_type: FileType) -> bool:
    """Whether nothing would be lost but an earlier file of the same kind."""
    if not path.is_file() or not (size := path.stat().st_size):
        return not path.is_dir()
    with path.open("rb") as file:
        start = file.read(_MARKED_BYTES)
        file.seek(max(size - _MARKED_BYTES, len(start)))
        return bool(file_type.recognizes(start + file.read()))


def check_output(path: Path, file_type: FileType) -> None:
    """Raise a fault unless `may_write`. Call it before slow work too, so that none is wasted."""
    try:
        if not may_write(path, file_type):
            found = "a folder" if path.is_dir() else f"already there, and is not a {file_type.name} that tomlplay made"
            raise Fault(f"the {file_type.name} could not be written: '{path}' is {found}", hint="choose another name")
    except OSError as error:
        raise _failure(path, file_type.name, error) from None


def write_output(path: Path, data: bytes, file_type: FileType) -> None:
    """Write to a path that the user chose."""
    check_output(path, file_type)
    write_file(path, data, file_type.name)


def write_file(path: Path, data: bytes, what: str) -> None:
    """Write atomically, or raise a fault that says what could not be written and why."""
    try:
        write_atomically(path, data)
    except OSError as error:
        raise _failure(path, what, error) from None


def _failure(path: Path, what: str, error: OSError) -> Fault:
    return Fault(f"the {what} could not be written to {path}: {cause_of(error)}")


def storable(name: str) -> str:
    """A file's name can hold surrogates, which TOML cannot."""
    return name.encode(errors="replace").decode()
