"""Warnings about a game that loads but holds what is surely a mistake. Where there is doubt, there is no warning."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice

from tomlplay.base.faults import Place, Report, Source, closest, did_you_mean, is_shared
from tomlplay.ecs.plan import GamePlan
from tomlplay.input import keys
from tomlplay.language.analysis.uses import Usage
from tomlplay.language.checking.scope import Action
from tomlplay.language.syntax.recovery import words_and_quotes_in
from tomlplay.loading.checking.levels import Program
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.extends import parents_of
from tomlplay.loading.merging.inputs import keys_of
from tomlplay.loading.merging.merge import items
from tomlplay.loading.merging.mods import Merged

_LIKENESS = 0.7
_MAX_WARNINGS = 100  # of each sort, since a hint searches all the game's names


def warn(plan: GamePlan, merged: Merged, program: Program, report: Report) -> None:
    lint = _Lint(plan, merged, program.usage, report.in_use)
    sorts: list[Callable[[], Warnings]] = [lint.unsent_events, lint.false_conditions, lint.kept_keys, lint.empty_mods]
    sorts.append(partial(lint.uncalled_actions, program.uncalled))
    if plan.app.plugins.keys() <= plan.app.built_in:  # a plugin can read any var, spawn any prefab and open any scene
        sorts += [lint.unread_vars, lint.unreached_scenes, lint.unspawned_prefabs]
    for sort in sorts:
        own = (mistake for mistake in sort() if not is_shared(mistake[1]))
        for mistake in islice(own, _MAX_WARNINGS):
            report.warn(*mistake)


Warnings = Iterator[tuple[str, Place, str]]
"""A message, a place and a hint for each."""


class _Lint:
    def __init__(self, plan: GamePlan, merged: Merged, usage: Usage, in_use: dict[str, set[str]]) -> None:
        self._in_use = in_use
        self._plan = plan
        self._root, self._mods = merged.root, merged.mods
        self._usage = usage
        self._scenes = {name: node for name, node in merged.root.entries("scenes").items() if name in plan.scenes}

    def unread_vars(self) -> Warnings:
        read, owners = self._usage.entity_vars_read, [(None, self._root), *self._scenes.items()]
        # An inherited var is one var, however many prefabs or scenes have it.
        used: defaultdict[tuple[str, Place], bool] = defaultdict(bool)
        for scene, owner in owners:
            for name, node in owner.entries("vars").items():
                if name in (self._plan if scene is None else self._plan.scenes[scene]).vars:
                    used[name, _origin(node)] |= self._usage.is_read(scene, name)
        for prefab in self._root.entries("prefabs").values():
            for name, node in prefab.entries("vars").items():
                used[name, _origin(node)] |= name in read
        for (name, place), is_read in used.items():
            if not (is_read or name in self._quoted or name in self._dropped):
                hint = _near(name, (other for (other, _), is_read in used.items() if is_read))
                hint = hint or "use it in a rule or on the screen, or remove it"
                yield f"the var '{name}' is never read", place, hint

    def unsent_events(self) -> Warnings:
        sent = [*self._usage.emits, *self._plan.app.events]
        for place, name in self._usage.listeners.items():
            if name not in sent and name not in self._dropped:
                hint = _near(name, sent) or f"send it with emit({name})"
                yield f"the event '{name}' is never sent, so this rule cannot match", place, hint

    def unreached_scenes(self) -> Warnings:
        if "" in self._usage.named_anywhere("scene"):  # a name that is worked out while running could be any
            return
        reached = {self._plan.start, *self._in_use["scene"]} | self._usage.named_in(None, "scene")
        queue = list(reached)
        for name in queue:
            found = self._usage.named_in(name, "scene") - reached
            reached |= found
            queue += found
        for name, scene in self._scenes.items():
            if name not in reached and name not in self._parents and name not in self._dropped:
                hint = f"open it with goto({name}) or push({name}) from a scene that is, or make it game.start"
                yield f"the scene '{name}' is never reached", _origin(scene), hint

    def unspawned_prefabs(self) -> Warnings:
        if "" in self._usage.named_anywhere("prefab") or self._usage.named_anywhere("file"):  # a map can name prefabs
            return
        anywhere = self._usage.named_in(None, "prefab") | self._dropped
        possible: defaultdict[tuple[str, Place], bool] = defaultdict(bool)
        for unit, bindings in self._usage.bound.items():
            for family, place in ((binding.family, binding.span.place) for binding in bindings):
                for scene in filter(self._scenes.__contains__, self._usage.scenes_of[unit]):
                    made = anywhere, self._usage.named_in(scene, "prefab")
                    possible[family.label, place] |= not all(map(family.names.isdisjoint, made))
                    if possible[family.label, place]:
                        break
        for (name, place), can_match in possible.items():
            if not can_match:
                hint = f"add it to the scene's `spawn`, or write spawn({name}) in a rule"
                yield f"no '{name}' is ever spawned in this scene, so this rule cannot match", place, hint

    def uncalled_actions(self, uncalled: Iterable[Action]) -> Warnings:
        """One without parameters is checked all the same, and may be meant for mods or tests."""
        for action in uncalled:
            if action.takes and action.name not in self._dropped:
                message = f"the action '{action.name}' is never called, so its code cannot be checked"
                yield message, action.places[0], f"call it in a rule, as {action.name}({', '.join(action.takes)})"

    def false_conditions(self) -> Warnings:
        for place in self._usage.never:
            yield "this condition is never true, so what it guards never happens", place, ""

    def kept_keys(self) -> Warnings:
        for action in self._root.entries("input").values():
            for item in items(keys_of(action) or action):
                if purpose := keys.WINDOW_KEYS.get(key := keys.key_name(str(item.value))):
                    message = f"the window keeps '{key}' for {purpose}, so the game never gets it"
                    yield message, item.place, "choose another key"

    def empty_mods(self) -> Warnings:
        for mod in self._mods:
            if mod.path.is_file() and not mod.path.stat().st_size:
                place = Place(Source(str(shown_path(mod.path)), ""))
                yield "this mod's file is empty", place, "copy it or save it again"

    @cached_property
    def _parents(self) -> set[str]:
        return {parent for scene in self._root.entries("scenes").values() for parent in parents_of(scene)}

    @cached_property
    def _quoted(self) -> set[str]:
        """The vars that systems may read: whole texts, which is how settings name one, and those that they claim."""
        return {*self._root.texts(skip=("on", "do", "text", "title")), *self._in_use["var"]}

    @cached_property
    def _dropped(self) -> set[str]:
        """What is mentioned by values that were replaced or removed. Whoever did so meant it to go unused.

        Those values are never parsed, so their words are all that there is to go by.
        """
        earlier = {step for node in self._root.walk(seen=set()) for step in node.history()[:-1]}
        words = words_and_quotes_in(text for step in earlier for text in step.texts())
        for spawn in filter(None, (scene.find("spawn") for scene in self._scenes.values())):
            tables = [step.value for step in spawn.history() if isinstance(step.value, dict)]
            words |= {key for table in tables for key in table} - set(spawn.entries())
        return words


def _origin(node: Node) -> Place:
    return node.history()[0].key_place


def _near(word: str, choices: Iterable[str]) -> str:
    """A name that is valid as it stands is only taken for a mistake if it is very like another."""
    return did_you_mean(closest(word, choices, _LIKENESS))
