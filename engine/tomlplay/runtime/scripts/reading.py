"""The one format of scripts, replays and game tests."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from tomlplay.base.faults import Fault, Place, Report, suggest
from tomlplay.base.limits import Limits
from tomlplay.input.keys import key_name
from tomlplay.input.state import CLICK_KEY, InputEvent
from tomlplay.language.syntax.source import Code
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.toml import Document, read_source
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items

FORMAT = 2
SEEDS = 1 << 64
_MOST_TICKS = 1 << 53
_MOST_FAULTS = 20

_INPUTS = ("point", "press", "release", "tap", "hold", "click", "type", "axis")
_CHECKS = ("expect", "scene", "shows", "hash")
_STEP_KEYS = ("tick", *_INPUTS, "do", *_CHECKS, "ticks", "amount", "screen", "every", "until")
_TEXTS = ("game", "started", "snapshot", "rules")
_TABLES = ("bindings", "stored")
_TOP_KEYS = ("steps", "seed", "ticks", "mods", "set", "format", *_TEXTS, *_TABLES)
_COMPANIONS = {"ticks": ("hold",), "amount": ("axis",), "screen": ("point", "click"), "until": ("every",)}

KeyPath = tuple[str | int, ...]


@dataclass(eq=False, slots=True)
class Step:
    """One thing that happens at a tick. A line of a script can give several."""

    tick: int
    kind: str
    """"input", "button", "do", or one of the checks."""
    value: Any
    """An InputEvent for "input", and text for the others."""
    path: KeyPath
    """The keys that lead to it in the file."""
    every: int = 0
    until: int | None = None


@dataclass(eq=False)
class Script:
    document: Document | None = None
    steps: list[Step] = field(default_factory=list)
    """In the order written."""
    last_tick: int = 0
    header: dict[str, Any] = field(default_factory=dict)
    """The other top-level keys, checked for their types."""

    def node(self, *path: str | int) -> Node:
        """Places are found on the first call, which a replay that agrees with its game never makes."""
        assert self.document is not None
        node = self.document.root
        for key in path:
            node = node.value[key]
        return node

    def place(self, *path: str | int) -> Place:
        return self.node(*path).place

    def codes(self, step: Step) -> list[Code]:
        """The strings of a `do`, or the one of an `expect`."""
        return [Code(item.value, item.locate) for item in items(self.node(*step.path))]


def read_script(path: Path, limits: Limits) -> Script:
    """Raises every fault of the file at once."""
    return _Reader(Document(read_source(path, limits, name=str(shown_path(path)), size_limited=False)), limits).read()


def click_at(point: tuple[float, float], on_screen: bool) -> list[InputEvent]:
    move = InputEvent("point", point=point, on_screen=on_screen)
    return [move, InputEvent("press", CLICK_KEY), InputEvent("release", CLICK_KEY)]


class _Reader:
    def __init__(self, document: Document, limits: Limits) -> None:
        self.script, self.data, self.limits = Script(document), document.data, limits
        self.report = Report()

    def read(self) -> Script:
        script, data = self.script, self.data
        if self.whole(("format",), data.get("format", FORMAT), "the format") > FORMAT:
            raise self.fault(("format",), "this file comes from a newer version of tomlplay", "update tomlplay")
        for key, value in data.items():
            with self.report.catching():
                self.read_top(key, value)
        failed = 0
        for number, step in enumerate(script.header.pop("steps", ())):
            try:
                self.read_step(("steps", number), step)
            except Fault as fault:
                self.report.add(fault)
                if (failed := failed + 1) == _MOST_FAULTS:
                    break
        self.report.raise_if_failed()
        script.last_tick = max(script.last_tick, script.header.get("ticks", 0))
        return script

    def read_top(self, key: str, value: Any) -> None:
        path = (key,)
        if key not in _TOP_KEYS:
            hint = "it belongs in a step: steps = [{ tick = 1, ... }]" if key in _STEP_KEYS else suggest(key, _TOP_KEYS)
            raise Fault(f"a script has no key '{key}'", self.script.node(key).key_place, hint)
        if key == "steps" and not isinstance(value, list):
            raise self.fault(path, "'steps' must be a list", 'write steps = [{ tick = 1, press = "right" }]')
        if key in _TABLES and not isinstance(value, dict):
            raise self.fault(path, f"'{key}' must be a table")
        if key == "seed":
            value = self.whole(path, value, "the seed", -SEEDS, SEEDS) % SEEDS
        elif key == "ticks":
            value = self.whole(path, value, "the number of ticks")
        elif key in ("mods", "set"):
            value = [text for _, text in self.texts(path, value)]
        elif key == "bindings":
            value = {
                action: tuple(name for _, name in self.texts((key, action), keys, key_name))
                for action, keys in value.items()
            }
        elif key == "started":
            try:
                value = datetime.fromisoformat(str(value)).isoformat()
            except ValueError:
                raise self.fault(path, "'started' must be a date and time, such as 2030-01-31T18:00:00") from None
        elif key in _TEXTS:
            self.text(path, value)
        self.script.header[key] = value

    def read_step(self, path: KeyPath, step: object) -> None:
        if not isinstance(step, dict):
            raise self.fault(path, "a step must be a table", 'write it as { tick = 1, press = "right" }')
        for key in step:
            if key not in _STEP_KEYS:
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
        for key in sorted(step, key=lambda key: key != "point"):  # the pointer moves before a button goes down
            for delay, kind, value, where in self.parts((*path, key), key, step):
                self.script.steps.append(Step(tick + delay, kind, value, where, every, until and until + delay))
                self.script.last_tick = max(self.script.last_tick, tick + delay)

    def parts(self, path: KeyPath, key: str, step: dict[str, Any]) -> Iterator[tuple[int, str, Any, KeyPath]]:
        """What one key of a step asks for: each part's delay in ticks, kind, value and path."""
        value = step[key]
        if key == "do" and isinstance(value, list):  # its lines share their locals, as in a rule
            yield 0, key, [text for _, text in self.texts(path, value)], path
        elif key == "do" or key in _CHECKS:
            yield from ((0, key, text, where) for where, text in self.texts(path, value))
        elif key == "click" and isinstance(value, str):
            yield 0, "button", value, path
        elif key in _INPUTS:
            yield from ((delay, "input", event, path) for delay, event in self.events(path, key, step))

    def events(self, path: KeyPath, key: str, step: dict[str, Any]) -> Iterator[tuple[int, InputEvent]]:
        value = step[key]
        if key in ("point", "click"):
            if not isinstance(on_screen := step.get("screen", False), bool):
                raise self.fault((*path[:-1], "screen"), "'screen' must be true or false")
            click = click_at(self.point(path, value), on_screen)
            yield from ((0, event) for event in (click if key == "click" else click[:1]))
        elif key == "type":
            if len(self.text(path, value)) > self.limits.typed_text:
                self.limits.check("typed_text", len(value), "typed characters", self.script.place(*path))
            yield 0, InputEvent("text", value)
        elif key == "axis":
            amount = step.get("amount")
            if type(amount) not in (int, float) or not 0 <= step["amount"] <= 1:
                raise self.fault(path, "'axis' needs an amount from 0 to 1", "add it to the step: amount = 0.5")
            yield from ((0, InputEvent("axis", name, amount=float(step["amount"]))) for name in self.keys(path, value))
        else:
            if key == "hold" and "ticks" not in step:
                raise self.fault(path, "'hold' needs a number of ticks", "add it to the step: ticks = 30")
            delay = self.whole((*path[:-1], "ticks"), step["ticks"], "'ticks'", 1) if key == "hold" else 0
            for name in self.keys(path, value):
                if key != "release":
                    yield 0, InputEvent("press", name)
                if key != "press":
                    yield delay, InputEvent("release", name)

    def keys(self, path: KeyPath, value: object) -> list[str]:
        return [name for _, name in self.texts(path, value, key_name)]

    def texts(self, path: KeyPath, value: object, convert: Callable[[str], str] = str) -> Iterator[tuple[KeyPath, str]]:
        """One text or a list of them, each with its path."""
        listed = [((*path, n), item) for n, item in enumerate(value)] if isinstance(value, list) else [(path, value)]
        for where, item in listed:
            try:
                yield where, convert(self.text(where, item))
            except Fault as fault:
                raise fault.at(self.script.place(*where)) from None

    def text(self, path: KeyPath, value: object) -> str:
        if not isinstance(value, str):
            name = next(key for key in reversed(path) if isinstance(key, str))
            hint = f'write {name} = "{str(value).lower()}"' if isinstance(value, int | float) else ""
            raise self.fault(path, f"'{name}' takes text in quotes", hint)
        return value

    def point(self, path: KeyPath, value: object) -> tuple[float, float]:
        if not (isinstance(value, list) and len(value) == 2 and all(map(_is_coordinate, value))):
            button = ", or a button's text in quotes" if path[-1] == "click" else ""
            raise self.fault(path, f"'{path[-1]}' takes two numbers, as in [400, 300]{button}")
        return float(value[0]), float(value[1])

    def whole(self, path: KeyPath, value: object, what: str, low: int = 0, high: int = _MOST_TICKS) -> int:
        if not (type(value) is int or (type(value) is float and value.is_integer())):
            hint = "take the quotes away" if isinstance(value, str) else ""
            raise self.fault(path, f"{what} must be a whole number", hint)
        if not low <= value < high:
            raise self.fault(path, f"{what} must be {f'at least {low:,}' if value < low else f'under {high:,}'}")
        return int(value)

    def fault(self, path: KeyPath, message: str, hint: str = "") -> Fault:
        return Fault(message, self.script.place(*path), hint)


def _is_coordinate(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < _MOST_TICKS


def _step_hint(key: str) -> str:
    return suggest(key, _STEP_KEYS) or f"a step has a tick, and any of: {', '.join((*_INPUTS, 'do', *_CHECKS))}"
