"""Checks a game from the editor's texts, as `check` does, and keeps what the checker learns on the way."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ParamSpec, TypeVar

from tomlplay.base.faults import Fault, Faults, GiveUp, Place, Report, faults_in
from tomlplay.devtools.editing import shapes
from tomlplay.devtools.editing.files import LIMITS, File, Texts
from tomlplay.devtools.editing.index import Index
from tomlplay.devtools.editing.model import Call, Model
from tomlplay.devtools.editing.probing import leaving_no_trace
from tomlplay.devtools.editing.projects import Project
from tomlplay.devtools.editing.recording import Interruption, Recorder, observing
from tomlplay.language.checking.expressions import check_code
from tomlplay.language.checking.statements import check_actions
from tomlplay.language.syntax.source import Code
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.reader import codes_of
from tomlplay.loading.files.toml import Document, parse_toml
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.merge import items
from tomlplay.loading.merging.mods import Merged, load_tree
from tomlplay.runtime.audit import audit
from tomlplay.runtime.load import Loaded, check_tree
from tomlplay.runtime.plugins.finding import Consent, build_app
from tomlplay.runtime.scripts.suite import read_test

P = ParamSpec("P")
T = TypeVar("T")

_MOST_BLANKED = 20  # lines of one file


def _detached(work: Callable[P, T]) -> Callable[P, T]:
    """Runs it under a generator, whose frame forgets its caller.

    A fault's traceback leads to the frames of all callers. These hold the last analysis, so none would ever be freed.
    """

    def run(*arguments: P.args, **keywords: P.kwargs) -> T:
        return next(work(*arguments, **keywords) for _ in range(1))

    return run


@dataclass(eq=False)
class Analysis:
    project: Project
    files: Mapping[Path, File]
    """The TOML files that were read."""
    faults: list[Fault]
    index: Index | None = None
    """From an earlier text, while this one cannot be parsed."""
    loaded: Loaded | None = field(default=None, repr=False)
    """Until it has been audited."""
    is_whole: bool = False

    @property
    def failed(self) -> bool:
        return any(fault.severity == "error" for fault in self.faults)

    def is_stale(self, texts: Texts) -> bool:
        return not self.is_whole or any(texts.file(path).text != file.text for path, file in self.files.items())

    @_detached
    def finish(self, texts: Texts, *, is_overtaken: bool = False) -> None:
        """Add the faults that only the slower audit finds, unless the texts have changed already."""
        loaded, self.loaded, self.is_whole = self.loaded, None, not (self.loaded and is_overtaken)
        if loaded and self.index and not is_overtaken:
            report = Report()
            with texts.in_force():
                faults = audit(loaded)
                for script in self.project.scripts:
                    with report.catching():
                        read_test(script, LIMITS)
            self.faults, self.files = faults + report.faults, {**texts.read, **self.files}
            self.index.files = self.files
            for file in self.files.values():
                _record_script(self.index, file)
        if self.index:
            self.index.prepare()


def _record_script(index: Index, file: File) -> None:
    """Which scene a step meets shows only in a run, so its code is taken to be for the first that it suits."""
    if index.shape_of(file) is not shapes.SCRIPT:
        return
    levels, steps = list(index.model.scenes.values()), None
    with suppress(Fault):
        steps = parse_toml(file).find("steps")
    for step in items(steps) if steps else ():
        for key, node in step.entries().items():
            codes = codes_of(node, key, Report()) if key in ("do", "expect") else []
            suited = next((level for level in levels if _suits(level, key, codes)), None) if codes else None
            if suited:
                levels.insert(0, levels.pop(levels.index(suited)))
                with observing(index.recorder):
                    _suits(suited, key, codes)


def _suits(level: Level, key: str, codes: list[Code]) -> bool:
    with leaving_no_trace(level), (report := Report()).catching():
        scope = level.scope("script", report)
        check_actions(scope, codes) if key == "do" else [check_code(scope, code) for code in codes]
    return not report.count


class _Blanked(Texts):
    """Leaves out the lines that are not TOML."""

    def source(self, path: Path, name: str) -> File:
        file = super().source(path, name)
        for _ in range(_MOST_BLANKED):
            try:
                Document(file)
                break
            except Fault as fault:
                file = _without_line(file, fault.place.offset if fault.place else 0)
        self.read[file.path] = file
        return file


def _without_line(file: File, offset: int) -> File:
    """The last line, up to that of the offset, that is not blank."""
    end = len((file.text[:offset] + file.text[offset:].partition("\n")[0]).rstrip())
    start = file.text.rfind("\n", 0, end) + 1
    return File(file.name, file.text[:start] + " " * (end - start) + file.text[end:], file.path)


def analyse(
    project: Project, texts: Texts, consent: Consent, before: Analysis | None, interruption: Interruption | None = None
) -> Analysis:
    """As far as loading goes. `texts` must not have been read from."""
    report, earlier = Report(), before.index if before else None
    merged = _merge(project, texts, report)
    if merged and (merged.complete or not earlier):
        index, loaded = _check(merged, texts, consent, report, interruption)
        return Analysis(project, dict(texts.read), report.faults, _following(earlier, index), loaded)
    merged, index = _merge(project, blanked := _Blanked(texts.unsaved), Report()), None
    if merged and (not earlier or (merged.complete and _has_new_lines(blanked, earlier))):
        index, _ = _check(merged, blanked, consent, Report(), interruption)
    files = {**(before.files if before else {}), **texts.read}
    return Analysis(project, files, report.faults, _following(earlier, index))


def _has_new_lines(texts: Texts, earlier: Index) -> bool:
    """If not, the earlier text says more, since it also had the line that is now half typed."""
    known = {line.strip() for file in earlier.files.values() for line in file.text.splitlines()}
    return any(
        line.strip() not in known for file in texts.read.values() for line in file.text.splitlines() if line.strip()
    )


def _following(earlier: Index | None, index: Index | None) -> Index | None:
    """Parameters keep their types while the code that has them, or calls it, is broken."""
    if index and earlier:
        calls = {keys: call for keys, call in earlier.model.calls.items() if index.model.root.find(*keys)}
        index.model.calls = calls | index.model.calls
    return index or earlier


@_detached
def _merge(project: Project, texts: Texts, report: Report) -> Merged | None:
    assert project.game is not None
    try:
        with texts.in_force():
            merged = load_tree(project.game, project.mods, (), LIMITS, report)
    except (Faults, GiveUp):
        return None
    return merged if set(project.mods) <= {mod.path for mod in merged.mods} else None


@_detached
def _check(
    merged: Merged, texts: Texts, consent: Consent, report: Report, interruption: Interruption | None
) -> tuple[Index | None, Loaded | None]:
    """Without all of its files and plugins, a game is checked only to learn its names: its faults would mislead."""
    recorder, loaded, is_whole = Recorder(interruption), None, merged.complete
    try:
        app, plugin_files = build_app(merged, consent=consent)
    except Fault as fault:
        report.add(fault)
        (app, plugin_files), is_whole = build_app(), False
    try:
        with observing(recorder):
            loaded = check_tree(merged, app, LIMITS, report.copy() if is_whole else Report(), plugin_files)
        found = loaded.warnings
    except Fault as fault:
        found = faults_in(fault)
    with suppress(GiveUp):
        for each in found if is_whole else ():
            report.add(each)
    if recorder.top is None:
        return None, None
    recorder.top.game.nodes = None  # as after a check that was not cut short
    calls = dict(_calls(merged.root, recorder.calls))
    return Index(Model(merged, recorder.top, calls), recorder, dict(texts.read)), loaded if is_whole else None


def _calls(root: Node, calls: Mapping[Place, Call]) -> Iterator[tuple[KeyPath, Call]]:
    """By their keys, which outlast an edit that breaks their code."""
    for owner in (), *((table, name) for table in ("prefabs", "scenes") for name in root.entries(table)):
        for section in "formulas", "actions":
            for name, node in root.entries(*owner, section).items():
                if call := calls.get(Index.owner_of_parameters(section, node)):
                    yield (*owner, section, name), call
