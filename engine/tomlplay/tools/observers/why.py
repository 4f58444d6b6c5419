"""Why a rule fired or did not, and what last changed a var."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from tomlplay.core.declarations import Field
from tomlplay.core.faults import Fault, Place, suggest
from tomlplay.core.kinds import EntityKind, Family
from tomlplay.core.plan import GamePlan
from tomlplay.core.schedule import System
from tomlplay.core.world import World
from tomlplay.language.frames import Frame
from tomlplay.language.rules import Condition, Rule
from tomlplay.language.scope import Expr
from tomlplay.language.text import value_text
from tomlplay.runtime.state import prefab_of, shown_value
from tomlplay.tools.observers.observer import Observer

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

_EXAMPLES = 3


class Watcher(Observer):
    """Follows everything that goes by a name: `rule`, `scene.rule`, `var`, `scene.var` or `prefab.var`."""

    def __init__(self, plan: GamePlan, name: str, only_tick: int | None = None) -> None:
        """Following a rule's matches is slow, so with `only_tick` that is done in one tick alone."""
        self._only_tick = only_tick
        subjects = _subjects(plan)
        parts = [part for part in name.split(".") if part not in ("scenes", "prefabs", "rules", "vars", "timers")]
        found = subjects.get(name) or subjects.get(".".join(parts))
        if not found:
            is_field = not plan.app.components.keys().isdisjoint(parts[1:])
            hint = "a component's fields are not followed: name a rule that sets it" * is_field
            raise Fault(f"there is no rule or var called '{name}'", hint=hint or suggest(name, subjects))
        self._rules = {subject.rule: subject for subject in found if isinstance(subject, _RuleStory)}
        self._vars = [subject for subject in found if isinstance(subject, _VarStory)]

    def system(self, system: System, world: World) -> None:
        self._look(world, None)
        system.run(world)
        self._look(world, f"the system '{system.name}'")

    def rule(self, rule: Rule, world: World) -> int:
        self._look(world, None)
        story = self._rules.get(rule)
        ran = story.run(world, self._only_tick in (None, world.tick)) if story else rule.run(world)
        self._look(world, rule)
        return ran

    def report(self, game: Game) -> list[str]:
        """About the latest tick."""
        tick, open_scenes = game.run.tick, [world.scene.name for world in game.run.scenes]
        for world in game.run.scenes:
            self._look(world, None)
        stories = list(self._rules.values())
        stories = [story for story in stories if story.tick == tick or story.scene in open_scenes] or stories
        lines = [line for story in stories for line in story.report(game)]
        return lines + [line for story in self._vars for line in story.report(tick)]

    def _look(self, world: World, author: Rule | str | None) -> None:
        for story in self._vars:
            story.look(world, author)


@dataclass
class _RuleStory:
    scene: str
    rule: Rule
    tick: int = -1
    """The last tick in which its matches were followed."""
    outcomes: Counter[int] = field(default_factory=Counter)
    """How many matches each condition turned away, by its number; those that ran are under -1."""
    examples: dict[int, list[str]] = field(default_factory=dict)
    present: list[str] = field(default_factory=list)
    lacking: Family | None = None
    fired: int = 0
    last_fired: int | None = None

    def run(self, world: World, follow: bool) -> int:
        if follow and self.tick != world.tick:
            self.tick, self.outcomes, self.examples = world.tick, Counter(), {}
            families = dict.fromkeys(cast(EntityKind, bound.kind).family for bound in self._bound().values())
            self.present = [f"{world.count(family)} {family}" for family in families if family]
            self.lacking = next((family for family in self.rule.bindings.each if not world.count(family)), None)
        ran = self.rule.run(world, self._trace if follow else None)
        if ran:
            self.fired, self.last_fired = self.fired + ran, world.tick
        return ran

    def report(self, game: Game) -> list[str]:
        rule, tick, ran = self.rule, game.run.tick, self.outcomes[-1]
        trigger = game.loaded.trigger_text(self.scene, rule)
        head = f"{rule.place}: the rule '{rule.name}' of the scene '{self.scene}'"
        lines = [f"{head} fired {_times(ran)} at tick {tick}" if self.tick == tick and ran else ""]
        lines[0] = lines[0] or f"{head} did not fire at tick {tick}"
        if self.tick != tick:
            lines.append(f"  {self._idle(game, trigger)}")
        elif self.outcomes.total():
            lines.append(f"  its trigger {trigger} matched {_times(self.outcomes.total())}")
            lines += self._outcomes()
        elif self.lacking:
            lines.append(f"  it had no match: it runs for each {self.lacking}, and there was none")
        else:
            lines.append(f"  its trigger {trigger} did not match")
            lines += [f"  alive then: {', '.join(self.present)}"] if self.present else []
        if self.last_fired is None:
            return lines if ran else [*lines, "  it has never fired so far"]  # a fault can end its first turn
        return [*lines, f"  it has fired {_times(self.fired)} so far, last at tick {self.last_fired}"]

    def _idle(self, game: Game, trigger: str) -> str:
        scenes = [world.scene.name for world in game.run.scenes]
        if self.scene not in scenes:
            return f"its scene was not open: the game was in '{scenes[-1]}'"
        if self.scene != scenes[-1]:
            return f"its scene was frozen under '{scenes[-1]}'"
        return f"its trigger {trigger} did not match"

    def _outcomes(self) -> list[str]:
        lines = []
        for number, count in sorted(self.outcomes.items()):
            examples = [f"    {example}" for example in self.examples[number] if example]
            if number >= 0:
                condition = self.rule.conditions[number]
                lines.append(f"  {condition.place}: this condition was false {_times(count)}: {condition.text}")
            elif examples:
                lines.append("  it ran with:")
            lines += examples + ([f"    and {count - _EXAMPLES:,} more"] if examples and count > _EXAMPLES else [])
        return lines

    def _bound(self) -> dict[str, Expr]:
        names = self.rule.bindings.scope.names
        return {name: value for name, value in names.items() if isinstance(value, Expr) and value.subject is not None}

    def _trace(self, frame: Frame, failed: Condition | None) -> None:
        conditions = self.rule.conditions
        number = next((number for number, condition in enumerate(conditions) if condition is failed), -1)
        self.outcomes[number] += 1
        if self.outcomes[number] <= _EXAMPLES:
            who = [value_text(bound.kind, bound.run(frame), frame.world) for bound in self._bound().values()]
            values = [line for condition in ([failed] if failed else conditions) for line in condition.explain(frame)]
            parts = (" and ".join(who), ", ".join(dict.fromkeys(values)))
            self.examples.setdefault(number, []).append(": ".join(filter(None, parts)))


@dataclass
class _VarStory:
    name: str
    place: Place
    scene: str | None = None
    changes: dict[Rule | str, tuple[int, int, str]] = field(default_factory=dict)
    """For each author, the latest last: how many changes, and the tick and content of the last."""
    seen: Any = None
    serial: int = 0
    now: str = ""

    def look(self, world: World, author: Rule | str | None) -> None:
        if self.scene not in (None, world.scene.name):
            return
        var = (world.scene if self.scene else world.game).vars[self.name]
        value = (world if self.scene else world.run).vars.get(self.name)
        if self.scene and self.serial != world.serial:
            self.serial, self.seen = world.serial, None
        if value is not None and value != self.seen:
            before, self.now = self.now, _text(shown_value(world.game, var.kind, value))
            if self.seen is not None:
                self._note(author, world.tick, f"{before} -> {self.now}")
            self.seen = value

    def report(self, tick: int) -> list[str]:
        lines = [f"{self.place}: {self._headline(tick)}"]
        for author, (count, when, change) in reversed(self.changes.items()):
            who = author if isinstance(author, str) else f"the rule '{author.name}' ({author.place})"
            lines.append(f"  tick {when}: {change}, by {who}, which has changed it {_times(count)}")
        return lines if self.changes else [*lines, "  nothing has changed it so far"]

    def _headline(self, tick: int) -> str:
        owner = f" of the scene '{self.scene}'" if self.scene else ""
        state = f"is {self.now} at tick {tick}" if self.now else f"has not been set by tick {tick}"
        return f"the var '{self.name}'{owner} {state}"

    def _note(self, author: Rule | str | None, tick: int, change: str) -> None:
        author = author or "something outside the game, such as a script's `do`"
        count, _, _ = self.changes.pop(author, (0, 0, ""))
        self.changes[author] = count + 1, tick, change


@dataclass(kw_only=True)
class _EntityVarStory(_VarStory):
    prefab: str
    var: Field

    def look(self, world: World, author: Rule | str | None) -> None:
        slots = world.rows.members(world.game.family(self.prefab), by_id=True)
        slots = slots[world.rows.have(slots, self.var.key)] if len(slots) else slots
        if not len(slots):
            return
        ids, columns = world.columns["id"][slots], [world.columns[name][slots] for name in self.var.columns]
        seen, self.seen = self.seen, (ids, columns)
        if seen is None:
            return
        _, then, now = np.intersect1d(seen[0], ids, assume_unique=True, return_indices=True)
        differs = np.logical_or.reduce([old[then] != new[now] for old, new in zip(seen[1], columns, strict=True)])
        if count := np.count_nonzero(differs):
            then, now = then[differs][0], now[differs][0]
            who = f"{prefab_of(world, slots[now])} {ids[now]}"
            change = f"{self._value(world, seen[1], then)} -> {self._value(world, columns, now)} for {who}"
            self._note(author, world.tick, change + (f" (and {count - 1:,} more)" if count > 1 else ""))

    def _value(self, world: World, columns: list[Any], row: int) -> str:
        parts = tuple(column[row] for column in columns)
        return _text(shown_value(world.game, self.var.kind, parts if self.var.kind.paired else parts[0]))

    def _headline(self, tick: int) -> str:
        return f"the var '{self.name}' of each {self.prefab}, up to tick {tick}"


def _subjects(plan: GamePlan) -> dict[str, list[_RuleStory | _VarStory]]:
    owned: list[tuple[str, str, _RuleStory | _VarStory]] = []
    owned += [("game", name, _VarStory(name, var.place)) for name, var in plan.vars.items()]
    for scene in plan.scenes.values():
        owned += [(scene.name, rule.name, _RuleStory(scene.name, cast(Rule, rule))) for rule in scene.rules]
        owned += [(scene.name, name, _VarStory(name, var.place, scene.name)) for name, var in scene.vars.items()]
    subjects: dict[str, list[_RuleStory | _VarStory]] = {}
    for owner, name, story in owned:
        subjects.setdefault(name, []).append(story)
        subjects.setdefault(f"{owner}.{name}", []).append(story)
    plain = set(subjects)
    for prefab in plan.prefabs.values():
        for name, var in prefab.vars.items():
            story = _EntityVarStory(name, prefab.place, prefab=prefab.name, var=var)
            subjects.setdefault(f"{prefab.name}.{name}", []).append(story)
            inherited = any(name in plan.prefabs[parent].vars for parent in prefab.ancestors - {prefab.name})
            if name not in plain and not inherited:
                subjects.setdefault(name, []).append(story)
    return subjects


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return f"{value:.10g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
