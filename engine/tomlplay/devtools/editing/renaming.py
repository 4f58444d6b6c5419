"""Renames across a game, its mods, its tests and its translations, and checks the result before offering it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from tomlplay.base.faults import Fault, Place
from tomlplay.base.paths import BUNDLED
from tomlplay.devtools.editing.analysis import Analysis
from tomlplay.devtools.editing.files import Edit, File, Range, edited
from tomlplay.devtools.editing.index import Index, Occurrence
from tomlplay.devtools.editing.model import ASSET_SUFFIXES
from tomlplay.devtools.editing.projects import Project
from tomlplay.devtools.editing.scanning import Token, scan
from tomlplay.loading.checking.definitions import check_spelling
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.languages import is_language_file
from tomlplay.loading.files.sandbox import real_path

_ENGINES = ("engine", "function", "trigger", "method", "component", "field", "key")
_FILES = (*ASSET_SUFFIXES, "include", "game", "mod")
_MOST_ROUNDS = 4  # of checking, and following the new faults
_LONGEST_CHAIN = 200  # characters

Spot = tuple[Path, int]
"""Where a name starts."""


def check_renamable(occurrence: Occurrence | None) -> Occurrence:
    if occurrence is None:
        raise Fault("there is no name here to rename")
    category, name, _ = occurrence.symbol
    if category in _ENGINES or category in _FILES:
        raise Fault(f"'{name}' is {'the name of a file' if category in _FILES else 'a name of the engine'}")
    return occurrence


def refuse_errors(analyses: list[Analysis]) -> None:
    for error in (fault for analysis in analyses for fault in analysis.faults if fault.severity == "error"):
        raise Fault(f"uses could be missed until this is mended: {_said(error)}")


def _said(fault: Fault) -> str:
    return f"{Path(fault.place.source.name).name}:{fault.place.line}: {fault.message}" if fault.place else fault.message


def tied(analyses: list[Analysis], first: Occurrence) -> list[Occurrence]:
    """All that names the same thing. What two analyses share is told by where it is written."""
    found = {_spot(first.range): first}
    indexes = [analysis.index for analysis in analyses if analysis.index]
    while True:
        count = len(found)
        for index in indexes:
            there = (index.at(*spot) for spot, each in found.items() if _agrees(index, each.range.file))
            symbols = {each.symbol for each in there if each and each.symbol[:2] == first.symbol[:2]}
            found = {_spot(each.range): each for each in index.same_as(symbols)} | found
        if len(found) == count or len(indexes) == 1:
            return [found[spot] for spot in sorted(found)]


def _agrees(index: Index, file: File) -> bool:
    return file.path in index.files and index.files[file.path].text == file.text


def _spot(where: Range) -> Spot:
    return where.file.path, where.start


def rename(
    analyses: list[Analysis], first: Occurrence, new: str, check: Callable[[Project, Mapping[Path, str]], Analysis]
) -> list[Edit]:
    """`check` analyses a project with other texts for some files. Raises a fault if the game would not stay the same.

    A name in a map's legend or in `data` is plain text to the checker. Each shows as a new fault.
    """
    old = first.symbol.name
    check_spelling(new, Place(first.range.file, first.range.start))
    refuse_errors(analyses)
    found = {_spot(each.range): each.range for each in tied(analyses, first)}
    found |= {_spot(where): where for where in _in_translations(analyses, [*found.values()], old)}
    for _ in range(_MOST_ROUNDS):
        _refuse_read_only(first.range.file.path, found)
        files = {where.file.path: where.file for where in found.values()}
        edits = [Edit(where, new) for _, where in sorted(found.items())]
        texts = {
            path: edited(file.text, (each for each in edits if each.range.file.path == path))
            for path, file in files.items()
        }
        results = [check(analysis.project, texts) for analysis in analyses]
        faults = [fault for pair in zip(analyses, results, strict=True) for fault in _new_faults(*pair, old, new)]
        if not faults:
            _refuse_capture(results, edits, old)
            return edits
        more = [_before(where, edits, files) for fault in faults for where in _named_by(fault, old)]
        if all(_spot(where) in found for where in more):
            break
        found |= {_spot(where): where for where in more}
    raise Fault(f"as '{new}', the game would have a fault: {_said(faults[0])}")


def _in_translations(analyses: list[Analysis], uses: list[Range], name: str) -> Iterator[Range]:
    """A translation's key repeats a text of the game, with its `{...}`, and stops working if the two differ."""
    chains: dict[str, set[str]] = {}
    for where in uses:
        if (token := scan(where.file.text).token_at(where.start)) and token.string:
            chains.setdefault(token.string.replace(" ", ""), set()).add(_chain(where))
    files = {path: file for analysis in analyses for path, file in analysis.files.items() if is_language_file(path)}
    for file in files.values():
        for token in (each for each in scan(file.text).tokens if "{" in each.keys[-1] and name in each.keys[-1]):
            key = token.keys[-1].replace(" ", "")
            renamed = {chain for text, found in chains.items() if key in text for chain in found}
            yield from (where for where in _plainly_in(file, token, name) if _chain(where) in renamed)


def _chain(where: Range) -> str:
    """The name with what leads to it, as in `hero.hp`."""
    return re.split(r"[^\w.]", where.file.text[max(0, where.start - _LONGEST_CHAIN) : where.end])[-1]


def _refuse_read_only(origin: Path, found: Mapping[Spot, Range]) -> None:
    """A bundled game is changed only from one of its own files."""
    games, data = real_path(BUNDLED / "games"), real_path(BUNDLED / "data")
    for path, _ in found:
        is_shared = path.is_relative_to(data) or (path.is_relative_to(games) and not origin.is_relative_to(games))
        if (is_shared and path != origin) or shown_path(path) != path:
            raise Fault(f"this name is also in {path.parent.name}/{path.name}, which is not yours to change")


def _new_faults(before: Analysis, after: Analysis, old: str, new: str) -> Iterator[Fault]:
    def gist(fault: Fault) -> str:
        return re.sub(rf"\b(?:{re.escape(old)}|{re.escape(new)})\b|:\d+", "", fault.message)

    known = Counter(map(gist, before.faults))
    for fault in after.faults:
        known[gist(fault)] -= 1
        if known[gist(fault)] < 0:
            yield fault


def _named_by(fault: Fault, name: str) -> Iterator[Range]:
    """In the key and value at the fault."""
    if fault.place is None or not isinstance(file := fault.place.source, File):
        return
    tokens = scan(file.text).tokens
    first = next((token for token in tokens if token.end > fault.place.offset), None)
    for token in (each for each in tokens if first and each.keys[: len(first.keys)] == first.keys):
        yield from _plainly_in(file, token, name)


def _plainly_in(file: File, token: Token, name: str) -> Iterator[Range]:
    """The key or value if it is the name and nothing more, or else each use of the name in its `{...}`."""
    written = file.text[token.start : token.end]
    for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", written):
        before = written[: match.start()]
        if written.strip("'\"") == name or before.rfind("{") > before.rfind("}"):
            yield Range(file, token.start + match.start(), token.start + match.end())


def _before(where: Range, edits: list[Edit], files: Mapping[Path, File]) -> Range:
    """The same stretch in the text that the edits were made to."""
    start = where.start
    for (file, edit_start, edit_end), text in edits:
        if file.path == where.file.path and edit_start < start:
            start -= len(text) - (edit_end - edit_start)
    return Range(files.get(where.file.path, where.file), start, start + where.end - where.start)


def _refuse_capture(results: list[Analysis], edits: list[Edit], old: str) -> None:
    """Two things of one name can become one without any fault, as two locals do, or a game's var and a mod's."""
    new, seen, renamed = edits[0].text, Counter[Path](), set()
    for (file, start, _), _ in edits:
        renamed.add((file.path, start + seen[file.path] * (len(new) - len(old))))
        seen[file.path] += 1
    for index in filter(None, (result.index for result in results)):
        symbols = {found.symbol for spot in renamed if (found := index.at(*spot))}
        for other in index.same_as(symbols):
            if _spot(other.range) not in renamed and new != old:
                raise Fault(f"the name '{new}' is taken, in {other.range.file.path.name}")
