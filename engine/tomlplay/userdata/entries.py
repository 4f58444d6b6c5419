"""The text of a stored file: TOML with a format version, from which the whole parts can be read after damage."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import tomli
import tomli_w

EntryKey = tuple[str, ...]
FileEntries = dict[EntryKey, Any]
"""Every value of a file, by its whole key path."""

_UNREADABLE = (ValueError, RecursionError)
_STATEMENT_END = re.compile(r"\n(?![ \t\]])")  # an array's further lines are indented, or close it

# A file name that is not UTF-8 reaches Python with lone surrogates, which TOML cannot hold.
# Each is written as U+FDD0, which Unicode reserves for a program's own use, and four hex digits.
_TO_ESCAPE = re.compile("[\ud800-\udfff\ufdd0]")
_ESCAPED = re.compile("\ufdd0(d[89a-f][0-9a-f]{2}|fdd0)")


class DecodedFile(NamedTuple):
    entries: FileEntries
    damaged: bool = False
    newer: bool = False


def encode(entries: FileEntries, version: int) -> bytes:
    tree: dict[str, Any] = {"format": version}
    for key, value in entries.items():
        table = tree
        for part in key[:-1]:
            table = table.setdefault(part, {})
        table[key[-1]] = value
    tree["end"] = {}  # TOML that was cut short is often still valid, so its end is marked
    return _TO_ESCAPE.sub(lambda match: f"\ufdd0{ord(match[0]):04x}", tomli_w.dumps(tree)).encode()


def decode(data: bytes, is_valid: Callable[[EntryKey, object], bool], newest: int) -> DecodedFile:
    """Every valid entry that can be read from `data`, whatever it holds. Each version has only added entries."""
    found = _read_whole(data)
    whole = found is not None
    if found is None:
        found = _salvage(_unescape(data.decode("utf-8-sig", "replace")))
    version = found.pop(("format",), None)
    if type(version) is int and version > newest:
        return DecodedFile({}, newer=True)
    entries = {key: value for key, value in found.items() if is_valid(key, value)}
    is_known = version in range(1, newest + 1)
    return DecodedFile(entries, damaged=not (whole and is_known) or len(entries) < len(found))


def _read_whole(data: bytes) -> FileEntries | None:
    with suppress(*_UNREADABLE):
        tree = tomli.loads(_unescape(data.decode("utf-8-sig")))
        if "end" in tree:
            return dict(_flatten(tree))
    return None


def _salvage(text: str) -> FileEntries:
    """Read each statement alone. One whose table is in doubt is left out, rather than put in the wrong table."""
    found: FileEntries = {}
    table: EntryKey | None = ()
    for statement in _STATEMENT_END.split(text.replace("\r\n", "\n"))[:-1]:  # the last has no end, so may be cut
        if not statement:
            table = None  # a header should come next
        elif statement.startswith("["):
            table = next((key[:-1] for key in _read_statement(f"{statement}\nprobe = 0")), None)
        elif table is not None:
            for key, value in _read_statement(statement).items():
                found.setdefault(table + key, value)
    return found


def _read_statement(text: str) -> FileEntries:
    try:
        return dict(_flatten(tomli.loads(text)))
    except _UNREADABLE:
        return {}


def _flatten(table: Mapping[str, Any], path: EntryKey = ()) -> Iterator[tuple[EntryKey, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, (*path, name))
        else:
            yield (*path, name), value


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)
