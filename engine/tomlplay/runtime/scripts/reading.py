"""The one format of scripts, replays and game tests."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict, TypeGuard

from tomlplay.base.faults import Fault, Place, Report, suggest
from tomlplay.base.limits import Limits
from tomlplay.input.keys import button_key, key_name
from tomlplay.input.state import CLICK_KEY, InputEvent
from tomlplay.language.syntax.source import Code
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.toml import Document, read_source
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items
from tomlplay.runtime.interventions import Command, Intervention, Move, Restart

FORMAT = 4
SEEDS = 1 << 64
_MOST_TICKS = 1 << 53
_MOST_FAULTS = 20
_USUAL_PATIENCE = 3_600  # ticks

CueKind: TypeAlias = Literal["input", "button", "do", "by hand", "expect", "scene", "shows", "hash", "wait_until"]

_INPUTS = ("point", "press", "release", "tap", "hold", "click", "type", "axis", "scroll_to", "started", "saved")
_CHECKS: tuple[CueKind, ...] = ("expect", "scene", "shows", "hash")
_BY_HAND = ("console", "move", "restart")
_TABLES = ("bindings", "stored")
_PACKED = ("snapshot", "rules", "languages")
TOP_KEYS = ("steps", "seed", "ticks", "mods", "set", "format", "game", "started", *_PACKED, *_TABLES)
_COMPANIONS = {
    "ticks": ("hold", "wait_until"),
    "amount": ("axis",),
    "screen": ("point", "click"),
    "button": ("click",),
    "self": ("console",),
    "to": ("move",),
    "until": ("every",),
}
_FIRST_IN_STEP = ("wait_until", "point")  # the pointer moves before a button goes down
STEP_KEYS = ("tick", "wait_until", *_INPUTS, "do", *_BY_HAND, *_CHECKS, "every", *_COMPANIONS)

DataPath: TypeAlias = tuple[str | int, ...]
"""The keys and list indexes that lead to a value in the file."""


@dataclass(eq=False, slots=True)
class Cue:
    """One thing that happens at a tick. A step of a script can give several."""

    tick: int
    kind: CueKind
    path: DataPath
    text: str = ""
    """What a check looks for, or the words on a button."""
    event: InputEvent | None = None
    """For "input"."""
    every: int = 0
    until: int | None = None
    key: str = CLICK_KEY
    """For "button": the key that clicks it."""
    intervention: Intervention | None = None
    """For "by hand"."""
    patience: int = 0
    """For "wait_until": the most ticks to wait."""


class ScriptHeader(TypedDict, total=False):
    """A script's top-level keys, other than its format and steps."""

    game: str
    mods: list[str]
    set: list[str]
    seed: int
    ticks: int
    started: str
    bindings: dict[str, tuple[str, ...]]
    stored: object
    """A table, which `Store.from_data` checks."""
    snapshot: str
    rules: str
    languages: str
    """These three are compressed plain data, in base64."""


@dataclass(eq=False)
class Script:
    document: Document | None = None
    cues: list[Cue] = field(default_factory=list)
    """In the order written."""
    last_tick: int = 0
    format: int = FORMAT
    header: ScriptHeader = field(default_factory=ScriptHeader)

    def node(self, *path: str | int) -> Node:
        """Places are found on the first call, which a replay that agrees with its game never makes."""
        assert self.document is not None
        node = self.document.root
        for key in path:
            node = node.value[key]
        return node

    def place(self, *path: str | int) -> Place:
        return self.node(*path).place

    def codes(self, cue: Cue) -> list[Code]:
        """The strings of a `do`, or the one of an `expect`."""
        return [Code(item.value, item.locate) for item in items(self.node(*cue.path))]


def read_script(path: Path, limits: Limits) -> Script:
    """Raises every fault of the file at once."""
    source = read_source(path, limits, name=str(shown_path(path)), size_limited=False)
    return _ScriptReader(Document(source), limits).read()


def click_at(point: tuple[float, float], on_screen: bool, key: str = CLICK_KEY) -> list[InputEvent]:
    move = InputEvent("point", point=point, on_screen=on_screen)
    return [move, InputEvent("press", key), InputEvent("release", key)]


class _ScriptReader:
    def __init__(self, document: Document, limits: Limits) -> None:
        self.script, self.data, self.limits = Script(document), document.data, limits
        self.report = Report()

    def read(self) -> Script:
        script, data = self.script, self.data
        script.format = self.whole(("format",), data.get("format", FORMAT), "the format")
        if script.format > FORMAT:
            raise self.fault(("format",), "this file comes from a newer version of tomlplay", "update tomlplay")
        for key, value in data.items():
            with self.report.catching():
                self.read_top(key, value)
        failed = 0
        for number, step in enumerate(steps if isinstance(steps := data.get("steps"), list) else ()):
            try:
                self.read_step(("steps", number), step)
            except Fault as fault:
                self.report.add(fault)
                if (failed := failed + 1) == _MOST_FAULTS:
                    break
        self.report.raise_if_failed()
        script.last_tick = max(script.last_tick, script.header.get("ticks", 0))
        return script

    def read_top(self, key: str, value: object) -> None:
        path, header = (key,), self.script.header
        if key not in TOP_KEYS:
            hint = "it belongs in a step: steps = [{ tick = 1, ... }]" if key in STEP_KEYS else suggest(key, TOP_KEYS)
            raise Fault(f"a script has no key '{key}'", self.script.node(key).key_place, hint)
        if key == "steps" and not isinstance(value, list):
            raise self.fault(path, "'steps' must be a list", 'write steps = [{ tick = 1, press = "right" }]')
        if key in _TABLES and not isinstance(value, dict):
            raise self.fault(path, f"'{key}' must be a table")
        match key:
            case "seed":
                header["seed"] = self.whole(path, value, "the seed", -SEEDS, SEEDS) % SEEDS
            case "ticks":
                header["ticks"] = self.whole(path, value, "the number of ticks")
            case "mods" | "set":
                header[key] = [text for _, text in self.texts(path, value)]
            case "bindings" if isinstance(value, dict):
                header["bindings"] = {action: tuple(self.keys((key, action), keys)) for action, keys in value.items()}
            case "stored":
                header["stored"] = value
            case "started":
                header["started"] = self.date(path, value)
            case "game" | "snapshot" | "rules" | "languages":
                header[key] = self.text(path, value)

    def read_step(self, path: DataPath, step: object) -> None:
        if not isinstance(step, dict):
            raise self.fault(path, "a step must be a table", 'write it as { tick = 1, press = "right" }')
        for key in step:
            if key not in STEP_KEYS:
                raise Fault(f"a step has no key '{key}'", self.script.node(*path, key).key_place, _step_hint(key))
            if key in _COMPANIONS and step.keys().isdisjoint(_COMPANIONS[key]):
                wanted = " or ".join(f"'{other}'" for other in _COMPANIONS[key])
                raise Fault(f"'{key}' only goes with {wanted}", self.script.node(*path, key).key_place)
        if "tick" not in step:
            raise self.fault(path, "this step does not say when it happens", "add the tick: { tick = 1, ... }")
        tick = self.whole((*path, "tick"), step["tick"], "a tick")
        every = self.whole((*path, "every"), step["every"], "'every'", 1) if "every" in step else 0
        until = self.whole((*path, "until"), step["until"], "'until'", tick) if "until" in step else None
        self.script.last_tick = max(self.script.last_tick, until or tick)
        for key in filter(step.__contains__, dict.fromkeys((*_FIRST_IN_STEP, *step))):
            for cue in self.cues((*path, key), key, step, tick):
                cue.every, cue.until = every, until and until + cue.tick - tick
                self.script.cues.append(cue)
                self.script.last_tick = max(self.script.last_tick, cue.tick)

    def cues(self, path: DataPath, key: str, step: dict[str, object], tick: int) -> list[Cue]:
        """What one key of a step asks for."""
        value = step[key]
        if key == "do":  # its lines share their locals, as in a rule
            return [Cue(tick, "do", path, "\n".join(text for _, text in self.texts(path, value)))]
        if key == "wait_until":
            if "every" in step:
                raise self.fault(path, "a step with 'wait_until' cannot repeat", "put 'every' in the next step")
            most = _USUAL_PATIENCE if "hold" in step else step.get("ticks", _USUAL_PATIENCE)
            patience = self.whole((*path[:-1], "ticks"), most, "'ticks'", 1)
            return [Cue(tick, "wait_until", path, self.text(path, value), patience=patience)]
        if key in _BY_HAND:
            return [Cue(tick, "by hand", path, intervention=self.intervention(path, key, step))]
        if key in _CHECKS:
            return [Cue(tick, key, where, text) for where, text in self.texts(path, value)]
        if key == "click" and isinstance(value, str):
            return [Cue(tick, "button", path, value, key=self.click_key(path, step))]
        events = self.events(path, key, step) if key in _INPUTS else ()
        return [Cue(tick + delay, "input", path, event=event) for delay, event in events]

    def intervention(self, path: DataPath, key: str, step: dict[str, object]) -> Intervention:
        if key == "console":
            entity = self.whole((*path[:-1], "self"), step.get("self", 0), "an entity's id")
            return Command(self.text(path, step[key]), entity)
        if key == "restart":
            return Restart(self.text(path, step[key]))
        if "to" not in step:
            raise self.fault(path, "'move' needs a point", "add it to the step: to = [400, 300]")
        return Move(self.whole(path, step[key], "an entity's id"), self.point((*path[:-1], "to"), step["to"]))

    def events(self, path: DataPath, key: str, step: dict[str, object]) -> Iterator[tuple[int, InputEvent]]:
        """Each with its delay in ticks."""
        value = step[key]
        if key in ("point", "click"):
            if not isinstance(on_screen := step.get("screen", False), bool):
                raise self.fault((*path[:-1], "screen"), "'screen' must be true or false")
            click = click_at(self.point(path, value), on_screen, self.click_key(path, step))
            yield from ((0, event) for event in (click if key == "click" else click[:1]))
        elif key == "type":
            if len(typed := self.text(path, value)) > self.limits.typed_text:
                self.limits.check("typed_text", len(typed), "typed characters", self.script.place(*path))
            yield 0, InputEvent("text", typed)
        elif key in ("scroll_to", "saved"):
            yield 0, InputEvent("saved" if key == "saved" else "scroll_to", self.text(path, value))
        elif key == "started":
            yield 0, InputEvent("started", self.date(path, value))
        elif key == "axis":
            if not (_is_number(amount := step.get("amount")) and 0 <= amount <= 1):
                raise self.fault(path, "'axis' needs an amount from 0 to 1", "add it to the step: amount = 0.5")
            yield from ((0, InputEvent("axis", name, amount=float(amount))) for name in self.keys(path, value))
        else:
            if key == "hold" and "ticks" not in step:
                raise self.fault(path, "'hold' needs a number of ticks", "add it to the step: ticks = 30")
            delay = self.whole((*path[:-1], "ticks"), step["ticks"], "'ticks'", 1) if key == "hold" else 0
            for name in self.keys(path, value):
                if key != "release":
                    yield 0, InputEvent("press", name)
                if key != "press":
                    yield delay, InputEvent("release", name)

    def date(self, path: DataPath, value: object) -> str:
        try:
            return datetime.fromisoformat(str(value)).isoformat()
        except ValueError:
            raise self.fault(path, "'started' must be a date and time, such as 2030-01-31T18:00:00") from None

    def click_key(self, path: DataPath, step: dict[str, object]) -> str:
        path = (*path[:-1], "button")
        try:
            return button_key(self.text(path, step.get("button", "left")))
        except Fault as fault:
            raise fault.at(self.script.place(*path)) from None

    def keys(self, path: DataPath, value: object) -> list[str]:
        return [name for _, name in self.texts(path, value, key_name)]

    def texts(
        self, path: DataPath, value: object, convert: Callable[[str], str] = str
    ) -> Iterator[tuple[DataPath, str]]:
        """One text or a list of them, each with its path."""
        listed = [((*path, n), item) for n, item in enumerate(value)] if isinstance(value, list) else [(path, value)]
        for where, item in listed:
            try:
                yield where, convert(self.text(where, item))
            except Fault as fault:
                raise fault.at(self.script.place(*where)) from None

    def text(self, path: DataPath, value: object) -> str:
        if not isinstance(value, str):
            name = next(key for key in reversed(path) if isinstance(key, str))
            hint = f'write {name} = "{str(value).lower()}"' if isinstance(value, int | float) else ""
            raise self.fault(path, f"'{name}' takes text in quotes", hint)
        return value

    def point(self, path: DataPath, value: object) -> tuple[float, float]:
        if not (isinstance(value, list) and len(value) == 2 and all(map(_is_coordinate, value))):
            button = ", or a button's text in quotes" if path[-1] == "click" else ""
            raise self.fault(path, f"'{path[-1]}' takes two numbers, as in [400, 300]{button}")
        return float(value[0]), float(value[1])

    def whole(self, path: DataPath, value: object, what: str, low: int = 0, high: int = _MOST_TICKS) -> int:
        if not (type(value) is int or (type(value) is float and value.is_integer())):
            hint = "take the quotes away" if isinstance(value, str) else ""
            raise self.fault(path, f"{what} must be a whole number", hint)
        if not low <= value < high:
            raise self.fault(path, f"{what} must be {f'at least {low:,}' if value < low else f'under {high:,}'}")
        return int(value)

    def fault(self, path: DataPath, message: str, hint: str = "") -> Fault:
        return Fault(message, self.script.place(*path), hint)


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_coordinate(value: object) -> bool:
    return _is_number(value) and abs(value) < _MOST_TICKS


def _step_hint(key: str) -> str:
    return suggest(key, STEP_KEYS) or f"a step has a tick, and any of: {', '.join((*_INPUTS, 'do', *_CHECKS))}"
