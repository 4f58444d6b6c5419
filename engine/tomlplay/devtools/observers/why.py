"""Why a rule fired or did not, and what last changed a var."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault, Place, suggest
from tomlplay.devtools.observers.observer import Observer
from tomlplay.devtools.observers.waits import WaitingLine, place_key, resumed, waiting_buttons, waiting_lines
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.run import Output
from tomlplay.ecs.schedule import Phase, System
from tomlplay.ecs.world import Run, World
from tomlplay.language.backends.scalar.compiler import Variables
from tomlplay.language.dispatch import SKIPPED
from tomlplay.language.library.text import entity_text
from tomlplay.language.rules import Rule, waits_in
from tomlplay.language.syntax.source import Span
from tomlplay.persistence.excerpts import LONGEST_VALUE, change_text, excerpt
from tomlplay.persistence.state import prefab_of
from tomlplay.schema.collections import CollectionType, Item, copier
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import Family, ValueType

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

_EXAMPLES = 3
_RESUMED = "(resumed)"  # in a rule's log, beside its scene's name for its new matches
_UNDONE_TICKS = 30_000  # two minutes, which is how far rewind reaches, at up to 250 ticks a second


class Watcher(Observer):
    """Follows everything that goes by a name: `rule`, `scene.rule`, `var`, `scene.var` or `prefab.var`.

    It goes by names alone, so it can follow a run from one version of the game's files to the next.
    """

    def __init__(self, plan: GamePlan, name: str, only_tick: int | None = None) -> None:
        """Following a rule's matches is slow, so with `only_tick` that is done in one tick alone."""
        self.clock: Callable[[], int] | None = None
        """In place of the game's count of ticks, which jumps back when a save is loaded."""
        self._name, self.only_tick = name, only_tick
        self._stories: dict[tuple[str, ...], _RuleStory | _VarStory] = {}
        self._seen: tuple[GamePlan, int, list[Output]] | None = None
        self.take_up(plan)

    def take_up(self, plan: GamePlan) -> None:
        """Go on with an edited game. Raises a fault if nothing in it has the name."""
        subjects, name = _subjects(plan), self._name
        parts = [part for part in name.split(".") if part not in ("scenes", "prefabs", "rules", "vars", "timers")]
        found = subjects.get(name) or subjects.get(".".join(parts))
        if not found:
            is_field = not plan.app.components.keys().isdisjoint(parts[1:])
            hint = "a component's fields are not followed: name a rule that sets it" * is_field
            raise Fault(f"there is no rule or var called '{name}'", hint=hint or suggest(name, subjects))
        self._stories = {story.key: self._stories.get(story.key, story) for story in found}
        for story in found:
            self._stories[story.key].place = story.place
        self._vars = [story for story in self._stories.values() if isinstance(story, _VarStory)]

    def go_back(self, tick: int) -> None:
        """Forget what happened after a tick, since it has been rewound."""
        self._seen = None
        for story in self._stories.values():
            story.go_back(tick)

    def adopt_last_turns(self, other: Watcher) -> None:
        """Take what each rule did in its last turn from a watcher that has seen that turn played again."""
        for key, story in other._stories.items():
            if isinstance(story, _RuleStory) and key in self._stories:
                self._stories[key] = replace(story, log=self._stories[key].log)

    def system(self, system: System, world: World) -> None:
        self._look(world, None)
        system.run(world)
        is_rules = system.plugin == "core" and system.phase == Phase.RULES
        self._look(world, (is_rules and _resumed_buttons(world)) or f"the system '{system.name}'")

    def rule(self, rule: Rule, world: World) -> int:
        self._look(world, None)
        story, tick = self._stories.get(("rule", world.scene.name, rule.name)), self._tick(world.internal.run)
        ran = (
            story.run(rule, world, tick, self.only_tick in (None, tick))
            if isinstance(story, _RuleStory)
            else rule.run(world)
        )
        self._look(world, _RuleName(world.scene.name, rule.name))
        return ran

    def report(self, game: Game) -> list[str]:
        """About the latest tick."""
        tick, open_scenes = self._tick(game.run), [world.scene.name for world in game.run.scenes]
        outside = self._outside(game.run)
        for world in game.run.scenes:
            self._look(world, outside)
        stories = [story for story in self._stories.values() if isinstance(story, _RuleStory)]
        stories = [story for story in stories if story.tick == tick or story.scene in open_scenes] or stories
        lines = [line for story in stories for line in story.report(game, tick)]
        return lines + [line for story in self._vars for line in story.report(game.plan, tick)]

    def _tick(self, run: Run) -> int:
        return self.clock() if self.clock else run.tick

    def _outside(self, run: Run) -> str:
        """What is behind a change that no rule or system has made."""
        plan, tick, outputs = self._seen or (run.game, run.tick, [])
        if plan is not run.game:
            return "an edit of the game's files"
        if run.tick - tick not in (0, 1) or any(output.kind == "load" for output in outputs):
            return "loading a save"
        return "something outside the game, such as a script's `do`"

    def _look(self, world: World, author: Author | None) -> None:
        run = world.internal.run
        for story in self._vars:
            story.look(world, author or self._outside(run), self._tick(run))
        self._seen = run.game, run.tick, run.outputs


class _RuleName(NamedTuple):
    scene: str
    name: str

    def find(self, plan: GamePlan) -> Rule | None:
        rules = plan.scenes[self.scene].rules if self.scene in plan.scenes else []
        return next((cast(Rule, rule) for rule in rules if rule.name == self.name), None)


Author = _RuleName | str


class _Tally(NamedTuple):
    times: int
    tick: int
    """Of the last."""
    change: str = ""


class _Log:
    """How often each author has acted, and when last. The latest entries can be taken back."""

    def __init__(self) -> None:
        self.tallies: dict[Author, _Tally] = {}
        """The latest last."""
        self._undo: deque[tuple[int, dict[Author, _Tally]]] = deque(maxlen=_UNDONE_TICKS)

    def add(self, author: Author, tick: int, times: int = 1, change: str = "") -> None:
        if not self._undo or self._undo[-1][0] != tick:
            self._undo.append((tick, dict(self.tallies)))
        before = self.tallies.pop(author, None)
        self.tallies[author] = _Tally(times + (before.times if before else 0), tick, change)

    def go_back(self, tick: int) -> None:
        while self._undo and self._undo[-1][0] > tick:
            self.tallies = self._undo.pop()[1]


@dataclass
class _RuleStory:
    scene: str
    rule: Rule
    """As it was in its last turn."""
    place: Place
    tick: int = -1
    """The last tick in which its matches were followed."""
    outcomes: Counter[int] = field(default_factory=Counter)
    """How many matches each condition turned away, by its number; those that ran are under -1."""
    went_on: list[tuple[Span, int]] = field(default_factory=list)
    """The waits that matches went on from, and how many did."""
    examples: dict[int, list[str]] = field(default_factory=dict)
    present: list[str] = field(default_factory=list)
    lacking: Family | None = None
    log: _Log = field(default_factory=_Log)

    @property
    def key(self) -> tuple[str, ...]:
        return "rule", self.scene, self.rule.name

    def go_back(self, tick: int) -> None:
        self.log.go_back(tick)
        self.tick, self.outcomes, self.went_on = -1, Counter(), []

    def run(self, rule: Rule, world: World, tick: int, follow: bool) -> int:
        if follow and (self.tick != tick or self.rule is not rule):
            self.rule, self.tick, self.outcomes, self.examples = rule, tick, Counter(), {}
            self.went_on = []
            families = dict.fromkeys(binding.family for binding in rule.code.inputs.entities)
            self.present = [f"{world.count(family)} {family}" for family in families]
            self.lacking = next((each.family for each in rule.code.inputs.each if not world.count(each.family)), None)
        due = waiting_lines(world, rule.name, only_due=True) if follow else []
        ran = rule.run(world, partial(self._trace, world) if follow else None)
        if due:
            self._note_going_on(due, waiting_lines(world, rule.name))
        if ran:
            self.log.add(self.scene, tick, ran)
        if resumed(world, rule.name):
            self.log.add(_RESUMED, tick)
        return ran

    def _note_going_on(self, due: list[WaitingLine], waiting: list[WaitingLine]) -> None:
        """A match at a `wait_until` is due in every tick, and has gone on only if it has left that line."""
        staying = {place_key(line.span): len(line.rows) for line in waiting if not line.is_timed}
        counts = ((line.span, len(line.rows) - staying.get(place_key(line.span), 0)) for line in due)
        self.went_on += [(span, count) for span, count in counts if count > 0]

    def report(self, game: Game, tick: int) -> list[str]:
        rule, ran = self.rule, self.outcomes[-1]
        trigger = game.loaded.trigger_text(self.scene, rule)
        head = f"{self.place}: the rule '{rule.name}' of the scene '{self.scene}'"
        went_on = self.went_on if self.tick == tick else []
        verb = (
            f"fired {_times(ran)}"
            if self.tick == tick and ran
            else "went on from a wait"
            if went_on
            else "did not fire"
        )
        lines = [f"{head} {verb} at tick {tick}"]
        lines += [f"  {span.place}: {_matches(count)} went on from here: {span.excerpt}" for span, count in went_on]
        waiting = [line for world in game.run.scenes if world.scene.name == self.scene for line in self._waiting(world)]
        lines += waiting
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
        if (last := self.log.tallies.get(_RESUMED)) and not (went_on or waiting):
            lines.append(f"  a match last went on from a wait at tick {last.tick}")
        if (fired := self.log.tallies.get(self.scene)) is None:
            # A fault can end its first turn, and a save can hold matches that wait.
            return lines if ran or last or waiting else [*lines, "  it has never fired so far"]
        return [*lines, f"  it has fired {_times(fired.times)} so far, last at tick {fired.tick}"]

    def _waiting(self, world: World) -> Iterator[str]:
        for line in waiting_lines(world, self.rule.name):
            count, left = len(line.rows), line.ticks_left(world)
            yield f"  {line.span.place}: {_matches(count)} wait{'s' * (count == 1)} here: {line.span.excerpt}"
            for number in range(min(count, _EXAMPLES)):
                until = f"{left[number]:,} tick{'s' * (left[number] != 1)} to go" * line.is_timed
                if text := ": ".join(filter(None, (line.who(world, number), until))):
                    yield f"    {text}"
            if count > _EXAMPLES and text:
                yield f"    and {count - _EXAMPLES:,} more"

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
                condition = self.rule.code.node.conditions[number]
                lines.append(
                    f"  {condition.span.place}: this condition was false {_times(count)}: {condition.span.quote}"
                )
            elif number == SKIPPED:
                same = " with the same entities" * bool(examples)
                lines.append(f'  while_waiting = "skip" dropped {_matches(count)}, since one{same} was still waiting')
            elif examples:
                lines.append("  it ran with:")
            lines += examples + ([f"    and {count - _EXAMPLES:,} more"] if examples and count > _EXAMPLES else [])
        return lines

    def _trace(self, world: World, variables: Variables, failed: int | None) -> None:
        code, number = self.rule.code, -1 if failed is None else failed
        self.outcomes[number] += 1
        if self.outcomes[number] <= _EXAMPLES:
            who = [entity_text(world, cast(int, variables[binding.variable])) for binding in code.inputs.entities]
            explainers = code.explainers if failed is None else [] if failed == SKIPPED else [code.explainers[failed]]
            values = [line for explain in explainers for line in explain(world, variables)]
            parts = (" and ".join(who), ", ".join(dict.fromkeys(values)))
            self.examples.setdefault(number, []).append(": ".join(filter(None, parts)))


@dataclass
class _VarStory:
    name: str
    place: Place
    scene: str | None = None
    log: _Log = field(default_factory=_Log)
    seen: Any = None
    """A copy, since lists and tables are changed in place."""
    seen_type: ValueType | None = None
    serial: int = 0
    now: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        return "var", self.scene or "", self.name

    def go_back(self, tick: int) -> None:
        self.log.go_back(tick)
        self.seen = None

    def look(self, world: World, author: Author, tick: int) -> None:
        var = (world.scene if self.scene else world.game).vars.get(self.name)
        if var is None or self.scene not in (None, world.scene.name):
            return
        value = (world if self.scene else world.internal.run).vars.get(self.name)
        if self.scene and self.serial != world.serial:
            self.serial, self.seen = world.serial, None
        if value is not None and value != self.seen:
            before, self.now = self.now, excerpt(world.game, var.type, value, LONGEST_VALUE)
            if self.seen is not None and self.seen_type == var.type:
                self.log.add(author, tick, change=change_text(world.game, var.type, self.seen, value))
            elif self.seen is not None:
                self.log.add(author, tick, change=f"{before} -> {self.now}")
            self.seen, self.seen_type = copier(var.type)(value), var.type

    def report(self, plan: GamePlan, tick: int) -> list[str]:
        lines = [f"{self.place}: {self._headline(tick)}"]
        for author, (count, when, change) in reversed(self.log.tallies.items()):
            lines.append(
                f"  tick {when}: {change}, by {_described(author, plan)}, which has changed it {_times(count)}"
            )
        return lines if self.log.tallies else [*lines, "  nothing has changed it so far"]

    def _headline(self, tick: int) -> str:
        owner = f" of the scene '{self.scene}'" if self.scene else ""
        state = f"is {self.now} at tick {tick}" if self.now else f"has not been set by tick {tick}"
        return f"the var '{self.name}'{owner} {state}"


@dataclass(kw_only=True)
class _EntityVarStory(_VarStory):
    prefab: str
    var: Field

    @property
    def key(self) -> tuple[str, ...]:
        return "entity", self.prefab, self.var.key

    def look(self, world: World, author: Author, tick: int) -> None:
        if self.prefab not in world.game.prefabs:
            return
        rows = world.internal.storage.members(world.game.family(self.prefab), by_id=True)
        rows = rows[world.internal.storage.has(self.var, rows)] if len(rows) else rows
        if not len(rows):
            return
        ids, columns = (
            world.internal.storage.ids[rows],
            [world.internal.storage.read(self.var, rows, axis) for axis in self.var.type.axes],
        )
        if (seen := self.seen) and np.array_equal(seen[0], ids) and all(map(np.array_equal, seen[1], columns)):
            return
        if isinstance(self.var.type, CollectionType):
            columns = [np.fromiter(map(copier(self.var.type), columns[0]), object, len(ids))]
        self.seen = ids, columns
        if seen is None:
            return
        _, then, now = np.intersect1d(seen[0], ids, assume_unique=True, return_indices=True)
        differs = np.logical_or.reduce([old[then] != new[now] for old, new in zip(seen[1], columns, strict=True)])
        if count := np.count_nonzero(differs):
            then, now = then[differs][0], now[differs][0]
            who = f"{prefab_of(world, int(rows[now]))} {ids[now]}"
            old, new = self._value(seen[1], then), self._value(columns, now)
            change = f"{change_text(world.game, self.var.type, old, new)} for {who}"
            self.log.add(author, tick, change=change + (f" (and {count - 1:,} more)" if count > 1 else ""))

    def _value(self, columns: list[Array], index: int) -> Item:
        parts = tuple(column[index] for column in columns)
        return parts if self.var.type.paired else parts[0]

    def _headline(self, tick: int) -> str:
        return f"the var '{self.name}' of each {self.prefab}, up to tick {tick}"


def _subjects(plan: GamePlan) -> dict[str, list[_RuleStory | _VarStory]]:
    owned: list[tuple[str, str, _RuleStory | _VarStory]] = []
    owned += [("game", name, _VarStory(name, var.place)) for name, var in plan.vars.items()]
    for scene in plan.scenes.values():
        owned += [(scene.name, rule.name, _RuleStory(scene.name, cast(Rule, rule), rule.place)) for rule in scene.rules]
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


def _described(author: Author, plan: GamePlan) -> str:
    if isinstance(author, str):
        return author
    rule = author.find(plan)
    return f"the rule '{author.name}' ({rule.place if rule else 'since removed'})"


def _resumed_buttons(world: World) -> str:
    found = [waits for name in waiting_buttons(world) if resumed(world, name) and (waits := waits_in(world, name))]
    places = " or ".join(str(waits.steps.waits[0].span.place) for waits in found)
    return places and f"a button that went on from a wait ({places})"


def _matches(count: int) -> str:
    return f"{count:,} match{'es' * (count != 1)}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
