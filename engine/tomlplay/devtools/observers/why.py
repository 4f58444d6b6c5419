"""Why a rule fired or did not, and what last changed a var."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from tomlplay.base.faults import Fault, suggest
from tomlplay.devtools.observers.authors import Author, RuleName
from tomlplay.devtools.observers.observer import Observer
from tomlplay.devtools.observers.rule_stories import RuleStory
from tomlplay.devtools.observers.var_stories import EntityVarStory, VarStory
from tomlplay.devtools.observers.waits import resumed, waiting_buttons
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.run import Output
from tomlplay.ecs.schedule import Phase, System
from tomlplay.ecs.world import Run, World
from tomlplay.language.rules import Rule, waits_in

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game


class Watcher(Observer):
    """Follows everything that goes by a name: `rule`, `scene.rule`, `var`, `scene.var` or `prefab.var`.

    It goes by names alone, so it can follow a run from one version of the game's files to the next.
    """

    def __init__(self, plan: GamePlan, name: str, only_tick: int | None = None) -> None:
        """Following a rule's matches is slow, so with `only_tick` that is done in one tick alone."""
        self.clock: Callable[[], int] | None = None
        """In place of the game's count of ticks, which jumps back when a save is loaded."""
        self._name, self.only_tick = name, only_tick
        self._stories: dict[tuple[str, ...], RuleStory | VarStory] = {}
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
        self._vars = [story for story in self._stories.values() if isinstance(story, VarStory)]

    def go_back(self, tick: int) -> None:
        """Forget what happened after a tick, since it has been rewound."""
        self._seen = None
        for story in self._stories.values():
            story.go_back(tick)

    def adopt_last_turns(self, other: Watcher) -> None:
        """Take what each rule did in its last turn from a watcher that has seen that turn played again."""
        for key, story in other._stories.items():
            if isinstance(story, RuleStory) and key in self._stories:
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
            if isinstance(story, RuleStory)
            else rule.run(world)
        )
        self._look(world, RuleName(world.scene.name, rule.name))
        return ran

    def report(self, game: Game) -> list[str]:
        """About the latest tick."""
        tick, open_scenes = self._tick(game.run), [world.scene.name for world in game.run.scenes]
        outside = self._outside(game.run)
        for world in game.run.scenes:
            self._look(world, outside)
        stories = [story for story in self._stories.values() if isinstance(story, RuleStory)]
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


def _subjects(plan: GamePlan) -> dict[str, list[RuleStory | VarStory]]:
    owned: list[tuple[str, str, RuleStory | VarStory]] = []
    owned += [("game", name, VarStory(name, var.place)) for name, var in plan.vars.items()]
    for scene in plan.scenes.values():
        owned += [(scene.name, rule.name, RuleStory(scene.name, cast(Rule, rule), rule.place)) for rule in scene.rules]
        owned += [(scene.name, name, VarStory(name, var.place, scene.name)) for name, var in scene.vars.items()]
    subjects: dict[str, list[RuleStory | VarStory]] = {}
    for owner, name, story in owned:
        subjects.setdefault(name, []).append(story)
        subjects.setdefault(f"{owner}.{name}", []).append(story)
    plain = set(subjects)
    for prefab in plan.prefabs.values():
        for name, var in prefab.vars.items():
            story = EntityVarStory(name, prefab.place, prefab=prefab.name, var=var)
            subjects.setdefault(f"{prefab.name}.{name}", []).append(story)
            inherited = any(name in plan.prefabs[parent].vars for parent in prefab.ancestors - {prefab.name})
            if name not in plain and not inherited:
                subjects.setdefault(name, []).append(story)
    return subjects


def _resumed_buttons(world: World) -> str:
    found = [waits for name in waiting_buttons(world) if resumed(world, name) and (waits := waits_in(world, name))]
    places = " or ".join(str(waits.steps.waits[0].span.place) for waits in found)
    return places and f"a button that went on from a wait ({places})"
