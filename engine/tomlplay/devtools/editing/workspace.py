"""The files that are open in an editor, and every question that can be asked of them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.devtools.editing import coloring, hovering, renaming, shapes
from tomlplay.devtools.editing.analysis import Analysis, analyse
from tomlplay.devtools.editing.code_completion import Completions
from tomlplay.devtools.editing.completion import complete, string_at
from tomlplay.devtools.editing.definitions import definitions
from tomlplay.devtools.editing.describing import type_name
from tomlplay.devtools.editing.files import NOWHERE, Change, Edit, File, Range, Texts, as_read
from tomlplay.devtools.editing.hovering import Hover
from tomlplay.devtools.editing.index import Index, Occurrence
from tomlplay.devtools.editing.outline import Heading, outline
from tomlplay.devtools.editing.problems import Problem, file_of, problem_at
from tomlplay.devtools.editing.projects import Finder, Project
from tomlplay.devtools.editing.recording import Interruption
from tomlplay.devtools.editing.repairing import Cursor
from tomlplay.devtools.editing.scanning import Token, scan
from tomlplay.devtools.editing.signatures import SignatureHelp, signature_at
from tomlplay.loading.files.folders import has_own_folder
from tomlplay.loading.files.sandbox import real_path
from tomlplay.loading.files.toml import parse_toml
from tomlplay.runtime.plugins.finding import Consent, remembered_consent
from tomlplay.schema import types

Problems = dict[Path, list[Problem]]


class _Checked(NamedTuple):
    projects: Mapping[Path, Project | None]
    """Of each open file."""
    analyses: Mapping[Project, Analysis]
    texts: Mapping[Path, str]
    disk_changes: int = 0


class Workspace:
    """Only `check` and `rename` are slow. All else answers from the last check, and from the texts as they are now.

    So one other thread may run those two meanwhile. Offsets count characters of the text as it was given.
    """

    def __init__(
        self, roots: Sequence[Path] = (), consent: Consent = remembered_consent, project: Project | None = None
    ) -> None:
        """With a `project`, every open file is part of that."""
        self._project = project
        self.roots = list(roots)
        """Folders in which the game of a mod may lie."""
        self._consent = consent
        self._unsaved: dict[Path, str] = {}
        self._checked = _Checked({}, {}, {})
        self._disk_changes = 0

    def set_text(self, path: Path, text: str) -> None:
        """Open a file, or change it. It need not be on disk, unless another includes it."""
        self._unsaved = self._unsaved | {real_path(path): as_read(text)}

    def close(self, path: Path) -> None:
        self._unsaved = {other: text for other, text in self._unsaved.items() if other != real_path(path)}

    def note_disk_change(self) -> None:
        """Have the next check start afresh, since a picture, a plugin or a consent may be new."""
        self._disk_changes += 1

    def file(self, path: Path) -> File:
        return Texts(self._unsaved).file(real_path(path))

    def has_checked(self, path: Path) -> bool:
        return real_path(path) in self._checked.projects

    def check(
        self, on_loaded: Callable[[Problems], None] | None = None, interruption: Interruption | None = None
    ) -> Problems:
        """The problems of each file that has any, in all the games that have a file open.

        `on_loaded` gets them early, without those that take longer to find, if that is news. An `interruption`
        can end the check, unless a file is waiting for its first.
        """
        unsaved, before, disk_changes = self._unsaved, self._checked, self._disk_changes
        now, is_changed = Texts(unsaved), disk_changes != before.disk_changes
        interruption = interruption if unsaved.keys() <= before.projects.keys() else None
        projects = {path: self._project or Finder(now, self.roots).project_of(path) for path in unsaved}
        analyses, fresh = {}, {}
        for project in dict.fromkeys(each for each in projects.values() if each and each.game):
            old = before.analyses.get(project)
            members = (path for path, its in projects.items() if its == project and old and path not in old.files)
            if old and not (is_changed or old.is_stale(now) or any(before.texts.get(p) != unsaved[p] for p in members)):
                analyses[project] = old
            else:
                old = old or next((it for it in before.analyses.values() if it.project.game == project.game), None)
                analyses[project] = analyse(project, texts := Texts(unsaved), self._consent, old, interruption)
                fresh[project] = texts, old is None or old.failed or analyses[project].failed
        checked = _Checked(projects, analyses, unsaved, disk_changes)
        if on_loaded and any(is_news for _, is_news in fresh.values()):
            on_loaded(_problems(checked))
        for project, (texts, _) in fresh.items():
            analyses[project].finish(texts, is_overtaken=self._unsaved is not unsaved)
        self._checked = checked
        return _problems(checked)

    def _index(self, path: Path) -> Index | None:
        """None for a file that has nothing to do with a game."""
        if not self.has_checked(path) and real_path(path) in self._unsaved:
            self.check()
        checked = self._checked
        project = checked.projects.get(real_path(path))
        return project and (((found := checked.analyses.get(project)) and found.index) or _blank_index())

    def _now(self, ranges: Iterable[Range]) -> list[Range]:
        """As the texts are now, without any that has been typed over."""
        found, changes = [], dict[File, tuple[File, Change]]()
        for old, start, end in ranges:
            if old not in changes:
                now = self.file(old.path) if old.path in self._unsaved and old.text else old
                changes[old] = now, Change(old.text, now.text)
            if (moved := changes[old][1].moved(start, end)) is not None:
                found.append(Range(changes[old][0], moved, moved + end - start))
        return found

    def _then(self, index: Index, file: File, offset: int) -> int | None:
        """The offset in the text that was checked."""
        old = index.files.get(file.path)
        return Change(file.text, old.text).moved(offset, offset) if old else None

    def _occurrence(self, index: Index, path: Path, offset: int) -> Occurrence | None:
        then = self._then(index, file := self.file(path), offset)
        found = None if then is None else index.at(file.path, then)
        return found if found and self._now([found.range]) else None

    def complete(self, path: Path, offset: int) -> Completions:
        if (index := self._index(path)) is None:
            return Completions(offset, offset, [])
        return complete(index.model, index.shape_of(file := self.file(path)), file, offset)

    def hover(self, path: Path, offset: int) -> Hover | None:
        if (index := self._index(path)) is None:
            return None
        file, occurrence = self.file(path), self._occurrence(index, path, offset)
        then = self._then(index, file, offset)
        typed = None if then is None else index.type_at(file.path, then)
        if occurrence:
            where, value_type = self._now([occurrence.range])[0], typed and typed[1]
            return hovering.hover_on_symbol(index.model, where, occurrence.symbol, value_type)
        if (token := scan(file.text).token_at(offset)) and token.value is None:
            return hovering.hover_on_key(index.model, index.shape_of(file), Range(file, *token[:2]), token)
        if typed and typed[1].base is not types.TEXT and (moved := self._now([typed[0]])):
            return Hover(moved[0], f"{moved[0].text}: {type_name(typed[1])}")
        found = self._cursor(index, file, offset)
        return found and hovering.hover_by_name(index.model, file, *found)

    def _cursor(self, index: Index, file: File, offset: int) -> tuple[Token, Cursor, int] | None:
        token = string_at(file, offset)
        found = token and Cursor.within(
            token.string or "", token.index_at(offset), index.shape_of(file).at(token.keys).type
        )
        return (token, *found) if token and found else None

    def signature(self, path: Path, offset: int) -> SignatureHelp | None:
        index = self._index(path)
        found = index and self._cursor(index, self.file(path), offset)
        return signature_at(index.model, shapes.edited_keys(found[0].keys), found[1]) if index and found else None

    def definitions(self, path: Path, offset: int) -> list[Range]:
        index = self._index(path)
        found = index and self._occurrence(index, path, offset)
        return self._now(definitions(index, found)) if index and found else []

    def references(self, path: Path, offset: int, *, with_definitions: bool = True) -> list[Range]:
        """In the game, and in those of its mods that are open."""
        index = self._index(path)
        if not (index and (found := self._occurrence(index, path, offset))):
            return []
        main = index.model.merged.main
        analyses = [each for each in self._checked.analyses.values() if each.project.game == main]
        return self._now(each.range for each in renaming.tied(analyses, found) if with_definitions or not each.defines)

    def name_to_rename(self, path: Path, offset: int) -> Range:
        """Raises a fault that says why there is none."""
        return self._now([self._renamable(path, offset).range])[0]

    def _renamable(self, path: Path, offset: int) -> Occurrence:
        index = self._index(path)
        return renaming.check_renamable(self._occurrence(index, path, offset) if index else None)

    def rename(self, path: Path, offset: int, new: str) -> list[Edit]:
        """Raises a fault that says why it cannot be done."""
        self.check()
        projects, analyses, unsaved, _ = self._checked
        own = projects.get(real_path(path))
        if own is None or own.game is None:
            raise Fault("this file is part of no game")
        renaming.refuse_errors([analyses[own]])
        found = self._renamable(path, offset)

        def check(project: Project, changed: Mapping[Path, str]) -> Analysis:
            analysis = analyse(project, texts := Texts({**unsaved, **changed}), self._consent, None)
            analysis.finish(texts)
            return analysis

        now, word = Texts(unsaved), re.compile(rf"\b{re.escape(found.symbol.name)}\b")
        others = [
            project
            for project in dict.fromkeys([*Finder(now, self.roots).mods_of(own.game), *analyses])
            if project != own and project.game == own.game
        ]
        others = [it for it in others if not it.mods or any(word.search(text) for text in Finder(now, ()).texts_of(it))]
        involved = [it if (it := analyses.get(each)) and it.is_whole else check(each, {}) for each in (own, *others)]
        return renaming.rename(involved, found, new, check)

    def outline(self, path: Path) -> list[Heading]:
        return outline(self.file(path)) if self._index(path) else []

    def highlights(self, path: Path) -> list[coloring.Highlight]:
        index, file = self._index(path), self.file(path)
        return list(coloring.highlights(index.model, index.shape_of(file), file)) if index else []

    def swatches(self, path: Path) -> list[coloring.Swatch]:
        if (index := self._index(path)) is None:
            return []
        file = self.file(path)
        named = (where for where, its in index.types.get(file.path, ()) if its is types.COLOR)
        return list(coloring.swatches(index.shape_of(file), file, self._now(named)))


@cache
def _blank_index() -> Index:
    """For a file whose game is not known."""
    main = NOWHERE / "game.toml"
    index = analyse(Project(main), Texts({main: ""}), remembered_consent, None).index
    assert index is not None
    return index


def _problems(checked: _Checked) -> Problems:
    found: dict[Path, dict[tuple[int, str], Problem]] = {}
    texts = Texts(checked.texts)

    def add(fault: Fault, file: File, folders: list[Path]) -> None:
        problem = problem_at(fault, file, folders)
        found.setdefault(file.path, {}).setdefault((problem.range.start, problem.message), problem)

    for project, analysis in checked.analyses.items():
        assert project.game is not None
        main, members = (project.game, *project.mods)[-1], [p for p, its in checked.projects.items() if its == project]
        folders = [main.parent, project.game.parent]
        for fault in analysis.faults:
            file = file_of(fault)
            is_inside = file and (
                file.path in (main, *members) or (has_own_folder(main) and main.parent in file.path.parents)
            )
            if file and (is_inside or not project.mods):
                add(fault, file, folders)
            elif fault.severity == "error":  # the game may be sound without the mod
                add(fault, texts.file(main), folders)
    for path in (path for path, project in checked.projects.items() if project and not project.game):
        if homeless := _homeless(file := texts.file(path)):
            add(homeless, file, [])
    return {path: list(problems.values()) for path, problems in found.items()}


def _homeless(file: File) -> Fault | None:
    try:
        root = parse_toml(file)
    except Fault as fault:
        return fault
    if named := root.find("mod", "game"):
        hint = "open the folder that holds it as well, or put this mod in its mods folder"
        return Fault(
            f"the game {named.value!r:.80} is not found, so this mod is not checked",
            named.place,
            hint,
            severity="warning",
        )
    if not root.value:
        return None
    hint = 'under [mod], write game = "NAME", or name this file in the game\'s `include`'
    place = next(iter(root.value.values())).key_place
    return Fault("this does not say which game it is for, so it is not checked", place, hint, severity="warning")
