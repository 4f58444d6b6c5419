"""Faults as an editor marks them, with the edits that their hints call for."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.devtools.editing.files import Edit, File, Range
from tomlplay.devtools.editing.scanning import Token, scan
from tomlplay.devtools.show import dotted, literal
from tomlplay.runtime.plugins.finding import NeedsConsent

_MARKED = re.compile(r"""f?'[^'\n]*'|\w+|[-+*/%<>=!&|~:]+|[^\r\n]?""")
_QUOTED = re.compile(r"""'([^']+)'|"([^"]+)\"""")


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]


class Problem(NamedTuple):
    range: Range
    severity: Literal["error", "warning"]
    message: str
    hint: str = ""
    notes: tuple[str, ...] = ()
    fixes: tuple[Fix, ...] = ()
    plugin: tuple[Path, str] | None = None
    """The Python file that was not run for want of consent, and its digest."""

    @property
    def text(self) -> str:
        return "\n".join([self.message, *[f"hint: {self.hint}"] * bool(self.hint), *self.notes])


def file_of(fault: Fault) -> File | None:
    """It may be a map or a plugin as well as TOML."""
    source = fault.place and fault.place.source
    if source is None or isinstance(source, File):
        return source
    is_there = os.path.isabs(source.name) and os.path.isfile(source.name)  # noqa: PTH113, PTH117
    return File(source.name, source.text, Path(source.name)) if is_there else None


def problem_at(fault: Fault, file: File, folders: list[Path]) -> Problem:
    """Shown at the file's start if it lies in another. Paths in its words lose the `folders`."""

    def short(text: str) -> str:
        for folder in folders:
            text = text.replace(f"{folder}{os.sep}", "")
        return text

    plugin = (fault.path, fault.digest) if isinstance(fault, NeedsConsent) else None
    hint = "read it, and then allow it with the quick fix" if plugin else short(fault.hint)
    own, notes = file_of(fault), tuple(map(short, fault.notes))
    if fault.place is None or own is None or own.path != file.path:
        message = f"{fault.place}: {fault.message}" if fault.place else fault.message
        return Problem(_first_line(file), fault.severity, short(message), hint, notes, (), plugin)
    where = _marked(own, fault.place.offset)
    return Problem(where, fault.severity, short(fault.message), hint, notes, tuple(_fixes(fault, where)), plugin)


def _first_line(file: File) -> Range:
    line = re.search(r"(?m)^[^#\r\n]*[^#\s]", file.text)
    return Range(file, *(line.span() if line else (0, 0)))


def _token(where: Range) -> Token | None:
    return scan(where.file.text).token_at(where.start) if where.file.path.suffix.lower() == ".toml" else None


def _marked(file: File, offset: int) -> Range:
    token, match = _token(Range(file, offset, offset)), _MARKED.match(file.text, offset)
    if token and token.start == offset:
        return Range(file, offset, offset + len(file.text[offset : token.end].splitlines()[0]))
    return Range(file, offset, match.end() if match else offset)


def _culprit(fault: Fault, where: Range) -> Range:
    """The word that the message quotes, if it is at the fault or follows in the same string. Else what is marked."""
    token, text = _token(where), where.file.text
    words = [match[1] or match[2] for match in _QUOTED.finditer(fault.message)]
    end = token.end if token else where.end
    found = (re.compile(rf"(?<!\w){re.escape(word)}(?!\w)").search(text, where.start, end) for word in words)
    if nearest := min(filter(None, found), key=re.Match.start, default=None):
        return Range(where.file, *nearest.span())
    is_quoted = len(where.text) > 1 and where.text[0] == where.text[-1] in "'\""
    return Range(where.file, where.start + is_quoted, where.end - is_quoted)


def _word(fault: Fault, where: Range, new: str) -> Edit | None:
    culprit, token = _culprit(fault, where), _token(where)
    if token and token.value is None:
        return Edit(Range(where.file, token.start, token.end), dotted((new,)))
    is_writable = token and new.isprintable() and not re.search(r'["\\]', new)
    if token and "'" in new and where.file.text[token.start] == "'":
        new = new.replace("'", '"')
    return Edit(culprit, new) if is_writable else None


def _keys(fault: Fault, where: Range, new: str) -> Edit | None:
    token = _token(where)
    is_same = token and token.value is None and (new.endswith(f".{where.text}") or new.isidentifier())
    return Edit(where, new) if is_same else None


def _operator(fault: Fault, where: Range, new: str) -> Edit | None:
    text, found = where.file.text, re.match(r"&&|\|\||!|else +if|elseif|=(?!=)", where.file.text[where.start :][:20])
    if found is None:
        return None
    start, end = where.start, where.start + found.end()
    before, after = (
        " " * (new.isalpha() and not re.match(r"""[\s"'(\[]""", each)) for each in (text[start - 1], text[end:])
    )
    return Edit(Range(where.file, start, end), before + new + after)


def _value(fault: Fault, where: Range, new: str) -> Edit | None:
    token = _token(where)
    return Edit(where, new) if token and token.string is not None and where[1:] == token[:2] else None


def _braced(fault: Fault, where: Range, new: str) -> Edit | None:
    return _value(fault, where, f"{where.text[:1]}{{{where.text[1:-1]}}}{where.text[:1]}")


def _unquoted(fault: Fault, where: Range, new: str) -> Edit | None:
    return _value(fault, where, str(where.text[1:-1].strip().lower() in ("true", "yes", "on")).lower())


def _include(fault: Fault, where: Range, new: str) -> Edit | None:
    file, name = where.file, literal(new)
    listed = [token for token in scan(file.text).tokens if token.keys == ("include",)]
    if not listed:
        start = file.text.rfind("\n", 0, _first_line(file).start) + 1
        line_end = "\r\n" if "\r\n" in file.text else "\n"
        return Edit(Range(file, start, start), f"include = [{name}]{line_end * 2}")
    if listed[-1].value is None:
        return None
    first = Range(file, listed[1].start, listed[1].end)
    return Edit(first, f"{name}, {first.text}" if len(listed[1].address) > 1 else f"[{name}, {first.text}]")


_Mend = Callable[[Fault, Range, str], Edit | None]
_FIXES: list[tuple[str, _Mend, str]] = [
    (r"did you mean '(.+)'\?", _word, "Change to '{}'"),
    (r"try '(\w+)'", _word, "Change to '{}'"),
    (r"(?:if it is text, )?put it in quotes: ('\w+')", _word, "Write {}"),
    (r"(?:for the action, )?write ((?:held|press)\(\w+\))", _word, "Write {}"),
    (r'write "(#\w+)"', _word, "Write {}"),
    (r"(?:to compare, )?write '?(and|or|not|elif|==)'?", _operator, "Write {}"),
    (r"(?:a value of your own goes under vars: )?write ([\w.]+)", _keys, "Write {}"),
    (r"a number is written without quotes.*: (\S+)", _value, "Write {}"),
    (r"write true or false, without quotes()", _unquoted, "Write it without quotes"),
    (r"an expression goes in braces: (.*)", _braced, "Put it in braces"),
    (r'it comes with "(.+)": add that to `include`.*', _include, 'Include "{}"'),
]
"""A hint that leaves no choice, how to follow it, and the title. The pattern's group is what to write."""


def _fixes(fault: Fault, where: Range) -> Iterator[Fix]:
    for pattern, mend, title in _FIXES:
        if (match := re.fullmatch(pattern, fault.hint)) and (edit := mend(fault, where, match[1])):
            yield Fix(title.format(match[1]), (edit,))
