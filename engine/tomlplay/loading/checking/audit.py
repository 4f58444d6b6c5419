"""Finds what loads, but is bound to fail later in a game. It reads whole files, so starting a game goes without it."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from string import digits
from typing import Any, TypeVar

from tomlplay.base.faults import Fault, Place, Report, Reported, closest, did_you_mean, faults_in
from tomlplay.ecs.texts import Assigned, SpawnedWith
from tomlplay.language.analysis.constants import CallSite, Doubt, Flow, Known, Literal, Site, Solver, Stored, Use
from tomlplay.language.analysis.tracing import trace_spawn, trace_units
from tomlplay.loading.checking.assets import AssetUses
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.samples import flow_of_key, pinned
from tomlplay.media import images, sounds
from tomlplay.schema.declarations import Component, fields_of
from tomlplay.schema.settings import Settings
from tomlplay.schema.types import EntityType, Family, Symbol, with_article

S = TypeVar("S", bound=Settings)

_LIKENESS = 0.7
_MOST_PER_USE = 20  # faults
_MOST_TRIED = 200  # values of one use that fail, reported or not


class Audit:
    """What the functions in `GamePlan.audits` are given."""

    _internal = ("run",)

    def __init__(self, top: Level, report: Report) -> None:
        self.game = top.game
        """The game, which has loaded."""
        self.report = report
        """Takes the faults that are found."""
        self.scenes = [name for name, scene in top.game.scenes.items() if not scene.abstract]
        """Those that can be entered, without the ones that only serve as parents."""
        self.assets = AssetUses(self.game, report)
        """Takes in how pictures and sounds are used."""
        self._sound_sizes: dict[Path, int] = {}
        self._top, self._flows = top, trace_units(self.game, top.program.usage.scenes_of)
        self._solver = Solver(self._flows, other_writers=bool(self.game.app.modules))
        self._compared = {left.value for _, left, _ in self._flows.comparisons if isinstance(left, Literal)}
        """The constants that the game tests for, and so may treat apart."""
        self._named_at: dict[str, Place] = {}

    def calls(self, function: str) -> list[CallSite]:
        """The calls of a plugin's function or action."""
        return [call for call in self._flows.calls.get(function, ()) if self._runs(call.site.scene)]

    def compared_with(self, *sources: str) -> Iterator[tuple[Site, Flow]]:
        """What is tested for being equal to the result of these functions, or to a name that a trigger provides."""
        for site, left, right in self._flows.comparisons:
            if self._runs(site.scene) and (unknown := self._solver.values(left).unknown) and unknown <= set(sources):
                yield site, right

    def assignments(self, component: type[Component], name: str) -> Iterator[tuple[Site, Flow, Family | None]]:
        """Each value that is given to a field of text, in a rule or at birth, and the prefabs that get it."""
        for write in self._flows.writes.get(fields_of(component)[name], ()):
            site = write.site or Site(self.game.prefabs[str(write.family)].place, None, guarded=False)
            if self._runs(site.scene):
                yield site, write.flow, write.family

    def starting_values(self, component: type[Component], *names: str) -> Iterator[tuple[str, list[Flow]]]:
        """Each prefab with the component, and some fields' first values; again for a scene's own version of it."""
        fields = [fields_of(component)[name] for name in names]
        for (template, _), flows in self._flows.first_values.items():
            if component in template.layout.components:
                yield template.prefab, [flows[field] for field in fields]

    def tables(self, component: type[Component], name: str, prefabs: Family | None) -> list[Any]:
        """The tables or lists that entities of these prefabs are spawned with in a field."""
        field = fields_of(component)[name]
        assert isinstance(field.type, Symbol)
        return [field.type.value_of(found.value) for found in self.values(Stored(field, prefabs, initial=True))]

    def values(self, flow: Flow) -> list[Known]:
        """The constants that can arrive by a flow, such as an argument of a call."""
        return list(self._solver.values(flow).known.values())

    def check(self, site: Site, flow: Flow, check: Callable[[Any], object]) -> None:
        """Report each value that can arrive and for which `check` raises a fault, if it is not plainly kept away."""
        failed: list[tuple[Known, Fault]] = []
        passed: set[Any] = set()
        for found in self.values(flow):
            self._named_at.setdefault(found.value, found.place or site.place)
            try:
                check(found.value)
                passed.update(found.parts)
            except Fault as fault:
                failed.append((found, fault))
                if len(failed) == _MOST_TRIED:
                    break
        direct = isinstance(flow, Literal)
        mistakes = (each for each in failed if direct or not self._is_meant(site, each[0], passed))
        for found, mistake in islice(mistakes, _MOST_PER_USE):
            self._report(site, found, mistake, sure=direct or self._is_sure(site, found))

    def check_key(self, scene: str, settings: Settings, key: str, check: Callable[[Any], object]) -> None:
        """The same for the value of a key, or for each item of its list."""
        self.check(Site(settings.place_of(key), scene, guarded=settings.has("when")), flow_of_key(settings, key), check)

    def check_each(self, scene: str, settings: S, key: str, check: Callable[[S], object]) -> bool:
        """Call `check` with the table as it is for each value of a key. Gives whether it can have no other.

        Its other keys that vary have some value that they can have, or else their defaults.
        """
        flow, site = flow_of_key(settings, key), Site(settings.place_of(key), scene, guarded=False)
        others = fields_of(type(settings)).keys() - {key}

        def check_one(value: Any) -> None:
            try:
                check(pinned(settings, self.values, {key: value}))
            except Fault as fault:
                if fault.place not in (None, site.place) and any(map(settings.varies, others)):
                    raise Reported from None  # the stand-in for another key may be the cause
                fault.place = None if fault.place == site.place else fault.place
                raise

        self.check(site, flow, check_one)
        return not self._solver.values(flow).unknown

    def check_component(self, call: CallSite, argument: str, component: type) -> None:
        """Report a call whose argument is an entity that can never have a component.

        Any plugin could add one as the game runs. So beside another plugin, yours gives a warning and no error.
        """
        given, app = call.types.get(argument), self.game.app
        others = app.modules.keys() - {call.plugin}
        if not isinstance(given, EntityType) or given.family is None or (others and call.plugin in app.built_in):
            return
        layouts = [it.layout for it, _ in self._flows.first_values if it.prefab in given.family.names]
        declared = [self.game.prefabs[prefab].components.values() for prefab in given.family.names]
        if not any(component in held for held in (*declared, *(layout.components for layout in layouts))):
            name = next(name for name, each in app.components.items() if each is component)
            message, hint = (
                f"{with_article(given.family)} has no `{name}`, which this needs",
                f"give the prefab one: {name} = ...",
            )
            is_sure = not (call.site.guarded or others)
            self.report.add(Fault(message, call.site.place, hint, severity="error" if is_sure else "warning"))

    def spawns(self, scene: str, prefab: str, values: Mapping[str, Any], place: Place) -> None:
        """Take in that a system makes an entity, with these values for its vars."""
        level, fields = self._top.program.scenes[scene], self.game.prefabs[prefab].vars
        with self.report.catching(place):
            given = {fields[name]: Literal(value, place) for name, value in values.items() if name in fields}
            trace_spawn(self.game, self._flows, level.template(prefab, frozenset()).template, scene, given)
        self.game.texts.spawned += (SpawnedWith(prefab, fields[it], values[it], place) for it in values if it in fields)
        self._solver.forget()

    def assigns(self, scene: str, var: str, value: Any, place: Place) -> None:
        """Take in that a system gives a value to one of a scene's own vars."""
        self._flows.write(("var", scene, var), Literal(value, place))
        self.game.texts.assigned.append(Assigned(scene, var, value, place))
        self._solver.forget()

    def run(self) -> None:
        for audit in self.game.audits:
            with self.report.catching():
                audit(self)
        uses = [use for use in self._flows.uses if self._runs(use.site.scene)]
        for use in {(use.flow, use.category, use.site.guarded): use for use in reversed(uses)}.values():
            self.check(use.site, use.flow, self._unless_sought(use))
        self._warn_of_misspelt_states()
        for scene, fault in self._flows.latent:
            if self._runs(scene):
                self.report.add(fault)
        examined: set[Path] = set()
        for (category, name), path in list(self.game.assets.items()):
            if path not in examined:
                examined.add(path)
                with self.report.catching(self._named_at.get(name)):
                    self._examine(category, path)
        if not self.report.failed:
            self.assets.check_total(self._sound_sizes, self._named_at)

    def _warn_of_misspelt_states(self) -> None:
        """Only of a near miss, since a mod or a map may give a var other texts, as they may the next of a series."""
        for site, held, sought in self._flows.comparisons:
            if not (isinstance(held, Stored) and isinstance(sought, Literal) and isinstance(sought.value, str)):
                continue
            values, text = self._solver.values(held), sought.value
            if values.unknown or len(values.known) < 2 or text in values.known or not self._runs(site.scene):
                continue
            others = (it for it in values.known if isinstance(it, str) and it.rstrip(digits) != text.rstrip(digits))
            if meant := closest(text, others, _LIKENESS):
                message = f"what is compared with '{text:.60}' is never given that text"
                self.report.warn(message, sought.place or site.place, did_you_mean(meant))

    def _unless_sought(self, use: Use) -> Callable[[str], object]:
        """A game that asks whether a table has a key is ready for the answer no."""
        sought = {found.value for flow in self._flows.sought.get(use.category, ()) for found in self.values(flow)}
        return lambda key: key in sought or use.check(key)

    def _examine(self, category: str, path: Path) -> None:
        if sys.platform == "emscripten":  # a page has no decoders, and its files were examined when it was exported
            return
        if category == "image":
            deque(images.load_frames(path, images.AssetBudget(self.game.limits)), maxlen=0)
        elif category == "sound":
            self._sound_sizes[path] = sounds.check_sound(path, self.game.limits)

    def _runs(self, scene: str | None) -> bool:
        return scene is None or (scene in self.game.scenes and not self.game.scenes[scene].abstract)

    def _is_sure(self, site: Site, found: Known) -> bool:
        tested = (part in self._compared for part in found.parts if found.doubt or isinstance(part, str))
        return found.doubt <= (Doubt.NONE if site.guarded else Doubt.STATE) and not any(tested)

    def _is_meant(self, site: Site, found: Known, passed: set[Any]) -> bool:
        """Whether the value stands for "nothing", or is a mix of parts that each go well with others."""
        if found.doubt is Doubt.COMBINED and passed.issuperset(found.parts[1:]):
            return True
        kept_away = site.guarded or found.doubt is Doubt.REPLACED
        is_blank = "" in found.parts or (found.doubt is Doubt.REPLACED and 0 in found.parts)
        return kept_away and (is_blank or found.value in self._compared)

    def _report(self, site: Site, found: Known, fault: Fault, *, sure: bool) -> None:
        for each in faults_in(fault):
            each.severity = each.severity if sure else "warning"
            each.at(found.place or site.place)
            if each.place and (each.place.source, each.place.line) != (site.place.source, site.place.line):
                each.notes.append(f"it {'is' if sure else 'may be'} used at {site.place}")
            self.report.add(each)
