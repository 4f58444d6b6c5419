"""What the page's editor asks of a game's files. Answers are JSON, and offsets count UTF-16, as JavaScript's do."""

import base64
import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tomlplay.base.faults import Fault, errors_in, faults_in
from tomlplay.devtools.editing.files import Range, as_read
from tomlplay.devtools.editing.problems import Problem, file_of, problem_at
from tomlplay.devtools.editing.projects import Project
from tomlplay.devtools.editing.workspace import Workspace
from tomlplay.loading.merging.merge import leaves
from tomlplay.player.game_stage import GameStage
from tomlplay.player.modding.links import MAIN
from tomlplay.player.modding.sources import ModdedSources

_Json = dict[str, object]


class Editor:
    """JavaScript calls these methods. A file's `name` is one that `files` has given."""

    def __init__(self, stage: GameStage, sources: ModdedSources) -> None:
        self._stage, self._sources, self._copy = stage, sources, sources.copy
        project = Project(self._copy.main, tuple(self._copy.mods))
        self._service = Workspace(consent=self._copy.may_run, project=project)
        self._paths = {name: self._copy.path_of(name) for name in self._copy.texts}
        self._shared = self._copy.shared_files()
        self._paths |= self._shared
        self._refused: list[Fault] = []  # why the texts do not load
        self._checked: list[Problem] = []
        sources.drafts.is_on = True
        sources.take_drafts()

    def files(self) -> str:
        """Each has the `original` to go back to, unless it cannot be edited. The one to show first has `first`."""
        copy, first = self._copy, MAIN if self._sources.link else self._copy.main.name
        for name, text in copy.texts.items():
            self._service.set_text(self._paths[name], text)
        own = [
            {"name": name, "text": text, "original": copy.unedited[name], "first": name == first}
            for name, text in copy.texts.items()
        ]
        shared = [{"name": name, "text": self._text(name)} for name in self._shared]
        return json.dumps(own + shared)

    def _text(self, name: str) -> str:
        return self._service.file(self._paths[name]).text

    def edit(self, name: str, text: str) -> None:
        self._sources.edit(name, text := as_read(text))
        self._service.set_text(self._paths[name], text)

    def apply(self) -> None:
        """Play the texts as they are, if they load."""
        try:
            self._sources.apply()
            self._refused = []
        except Fault as fault:
            self._refused = faults_in(fault)

    def check(self) -> None:
        """Slower than `apply`. It finds more faults, and brings completion and hover up to date."""
        self._checked = [problem for found in self._service.check().values() for problem in found]

    def problems(self) -> str:
        """Of the files and of the running game, errors first. One in a text that has changed since is left out."""
        cards = (card for card in (self._stage.error, self._stage.warning) if card)
        running = [fault for card in cards for fault in errors_in(card.fault)]
        found = [
            *map(self._problem, (*self._refused, *running, *self._shadowed())),
            *self._checked * (not self._refused),
        ]
        names = {path: name for name, path in self._paths.items()}
        current = {
            (name, each.range.start, each.message): _problem_json(name, each)
            for each in sorted(found, key=lambda problem: problem.severity)
            if (name := names.get(each.range.file.path)) and each.range.file.text == self._text(name)
        }
        return json.dumps(list(current.values()))

    def _problem(self, fault: Fault) -> Problem:
        """One that lies in no file of the editor's is shown at the top of the main one."""
        copy, file = self._copy, file_of(fault)
        file = file if file and file.path in self._paths.values() else self._service.file(copy.main)
        return problem_at(fault, file, [copy.main.parent, copy.path_of(MAIN).parent])

    def _shadowed(self) -> Iterator[Fault]:
        """Edits that change nothing, since a mod sets the same key."""
        if not (self._stage.running and self._sources.is_edited):
            return
        mods = set(map(str, self._copy.mods))
        for path, node in leaves(self._stage.running.loaded.merged.written):
            under = node.earlier if node.place.source.name in mods else None
            was = under and self._copy.original.written.find(*path)
            if under and was and all(step.plain() != under.plain() for step in was.history()):
                cause = f"{Path(node.place.source.name).name} sets it too, on line {node.place.line}"
                yield Fault(f"this has no effect, since {cause}", under.place, severity="warning")

    def complete(self, name: str, offset: int) -> str:
        text = self._text(name)
        start, end, items = self._service.complete(self._paths[name], _in_python(text, offset))
        options = [
            {"label": it.label, "apply": it.text, "type": it.kind, "detail": it.detail, "about": it.about}
            for it in items
        ]
        return json.dumps({"from": _in_page(text, start), "to": _in_page(text, end), "options": options})

    def hover(self, name: str, offset: int) -> str:
        found = self._service.hover(self._paths[name], _in_python(self._text(name), offset))
        said = found and {"title": found.title, "about": found.about, "origins": "\n".join(found.origins)}
        return json.dumps(found and said and _span(found.range) | said)

    def highlights(self, name: str) -> str:
        """Of the code inside strings."""
        found = self._service.highlights(self._paths[name]) if self._service.has_checked(self._paths[name]) else []
        return json.dumps([_span(where) | {"style": style} for where, style in found])

    def inspect(self) -> None:
        self._stage.run_tool("f1")

    def restart(self) -> None:
        """The scene, if its beginning has been edited, and otherwise the game."""
        stage = self._stage
        stage.begin_frame()  # which takes up the edits
        stage.run_tool("f3" if stage.running and stage.running.beginnings.outdated(stage.running.game) else "f2")

    def share(self, title: str) -> str:
        """The mod's `link` and `file`, or an `error` in place of the first or of both."""
        title = as_read(title).strip() or self._copy.title or "Remix"
        answer: _Json = {"title": title}
        try:
            mod = self._copy.as_mod(title)
            name, content = mod.as_file(title)
            command = f"tomlplay play {_as_word(mod.game)} --mod {_as_word(name)}"
            answer["file"] = {"name": name, "base64": base64.b64encode(content).decode(), "command": command}
            answer["link"] = mod.as_link()
        except Fault as fault:
            problem = self._problem(first := errors_in(fault)[0])
            place = f"{problem.range.file.path.name}, line {first.place.line}: " if first.place else ""
            opening = "No link was made. " if "file" in answer else "Nothing was shared. "
            answer["error"] = opening + place + problem.message + f" ({problem.hint})" * bool(problem.hint)
        return json.dumps(answer)


def _as_word(name: str) -> str:
    """For a shell that is not known. Double quotes are the ones that they all take."""
    return name if re.fullmatch(r"[\w.-]+", name) else f'"{name}"'


def _problem_json(name: str, problem: Problem) -> _Json:
    fixes = [
        {"title": title, "edits": [_span(where) | {"insert": text} for where, text in edits]}
        for title, edits in problem.fixes
    ]
    line = problem.range.file.text.count("\n", 0, problem.range.start) + 1
    said = {"severity": problem.severity, "message": problem.text}
    return {"file": name, "line": line, "fixes": fixes} | said | _span(problem.range)


def _span(where: Range) -> _Json:
    return {"from": _in_page(where.file.text, where.start), "to": _in_page(where.file.text, where.end)}


@lru_cache(maxsize=8)
def _pairs(text: str) -> list[int]:
    """Where the characters are that take two units of UTF-16."""
    return [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]


def _in_page(text: str, offset: int) -> int:
    return offset + bisect_left(_pairs(text), offset)


def _in_python(text: str, offset: int) -> int:
    return bisect_left(range(len(text)), offset, key=lambda index: _in_page(text, index))
