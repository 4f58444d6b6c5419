"""What became of a rule's matches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, cast

from tomlplay.base.faults import Place
from tomlplay.devtools.observers.authors import Log, times_text
from tomlplay.devtools.observers.waits import WaitingLine, place_key, resumed, waiting_lines
from tomlplay.ecs.world import World
from tomlplay.language.backends.scalar.compiler import Variables
from tomlplay.language.dispatch import SKIPPED
from tomlplay.language.library.text import entity_text
from tomlplay.language.rules import Rule
from tomlplay.language.syntax.source import Span
from tomlplay.schema.types import Family

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

_EXAMPLES = 3
_RESUMED, _ENDED = "(resumed)", "(ended)"  # in a rule's log, beside its scene's name for its new matches


@dataclass
class RuleStory:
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
    gone: set[int] = field(default_factory=set)
    """The destroyed entities whose waiting matches have been noted as ended."""
    log: Log = field(default_factory=Log)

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
        self._note_ended(world, rule.name, tick)
        due = waiting_lines(world, rule.name, "due") if follow else []
        ran = rule.run(world, partial(self._trace, world) if follow else None)
        if due:
            self._note_going_on(due, waiting_lines(world, rule.name))
        if ran:
            self.log.add(self.scene, tick, ran)
        if resumed(world, rule.name):
            self.log.add(_RESUMED, tick)
        return ran

    def _note_ended(self, world: World, name: str, tick: int) -> None:
        noted, self.gone = self.gone, set()
        for line in waiting_lines(world, name, "ended"):
            self.gone |= (gone := line.gone(world))
            if newly := gone - noted:
                cause = f"a match ended here by tick {tick}, because its entity {min(newly)} was destroyed"
                self.log.add(_ENDED, tick, change=f"{line.span.place}: {cause}: {line.span.excerpt}")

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
            f"fired {times_text(ran)}"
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
            lines.append(f"  its trigger {trigger} matched {times_text(self.outcomes.total())}")
            lines += self._outcomes()
        elif self.lacking:
            lines.append(f"  it had no match: it runs for each {self.lacking}, and there was none")
        else:
            lines.append(f"  its trigger {trigger} did not match")
            lines += [f"  alive then: {', '.join(self.present)}"] if self.present else []
        if (last := self.log.tallies.get(_RESUMED)) and not (went_on or waiting):
            lines.append(f"  a match last went on from a wait at tick {last.tick}")
        if ended := self.log.tallies.get(_ENDED):
            lines.append(f"  {ended.change}")
        if (fired := self.log.tallies.get(self.scene)) is None:
            # A fault can end its first turn, and a save can hold matches that wait.
            return lines if ran or last or waiting else [*lines, "  it has never fired so far"]
        return [*lines, f"  it has fired {times_text(fired.times)} so far, last at tick {fired.tick}"]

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
                    f"  {condition.span.place}: this condition was false {times_text(count)}: {condition.span.quote}"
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


def _matches(count: int) -> str:
    return f"{count:,} match{'es' * (count != 1)}"
