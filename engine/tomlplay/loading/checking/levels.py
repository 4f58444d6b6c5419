"""The names of a game and of each scene. A var's type is worked out when it is first needed."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar, cast

from tomlplay.base.faults import Fault, Place, Report, Reported, faults_in
from tomlplay.ecs.plan import GamePlan, ScenePlan, Var
from tomlplay.language.analysis.uses import Usage
from tomlplay.language.checking.conversions import stored
from tomlplay.language.checking.expressions import outermost_scope
from tomlplay.language.checking.inference import Inference, identity
from tomlplay.language.checking.ownership import known_value
from tomlplay.language.checking.scope import RESERVED, Action, CheckedAction, Formula, Scope, kept_name
from tomlplay.language.evaluation import Evaluator
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Bundle, Starts, TemplateUnit, Unit
from tomlplay.language.spawning import Spawner
from tomlplay.loading.checking.definitions import declared_names, read_action, read_formula, read_start_value
from tomlplay.loading.checking.sharing import Version, Versions
from tomlplay.loading.checking.tables import read_data
from tomlplay.loading.files.tree import Node
from tomlplay.schema import types
from tomlplay.schema.declarations import Field

T = TypeVar("T")

_Definition = Var | Formula | Action | ir.Data

_ELSEWHERE = "it belongs to the scene"


class Lazy(Generic[T]):
    """Works each thing out once, on demand, so that things may refer to each other in any order."""

    def __init__(self, game: GamePlan, report: Report) -> None:
        self._game, self._report = game, report
        self._done: dict[str, T | None] = {}
        self._open: list[str] = []

    def get(self, key: str, place: Place, make: Callable[[], T]) -> T:
        if key in self._open:
            chain = " -> ".join([*self._open[self._open.index(key) :], key])
            raise Fault(f"these values need each other, in a cycle: {chain}", place)
        if key not in self._done:
            self._game.limits.check("chain_depth", len(self._open) + 1, "values that need one another", place)
            self._open.append(key)
            try:
                self._done[key] = make()
            except Fault as fault:
                self._done[key] = None
                self._report.add(fault.at(place))
            finally:
                self._open.pop()
        if (done := self._done[key]) is None:
            raise Reported
        return done


class PrefabSource(Protocol):
    @property
    def declared(self) -> Mapping[str, Iterable[str]]: ...
    def member(self, prefab: str, name: str) -> Field | Formula | Action | None: ...
    def template(self, level: Level, prefab: str, *, added: frozenset[type]) -> TemplateUnit: ...


@dataclass(eq=False)
class Program:
    """What the levels of a game share."""

    game: GamePlan
    inference: Inference
    scenes: dict[str, Level] = field(default_factory=dict)
    prefabs: PrefabSource = field(init=False)
    uncalled: dict[Action, None] = field(default_factory=dict)
    templates: Versions[TemplateUnit] = field(default_factory=Versions)
    plain_vars: dict[Node, tuple[Var, Bundle]] = field(default_factory=dict)
    """The scenes' vars that read none of their scene's names."""
    _usage: Usage = field(default_factory=Usage)
    _new_units: list[tuple[Unit | Bundle, str | None]] = field(default_factory=list)

    def add(self, code: Unit | Bundle, scene: ScenePlan | None) -> None:
        if self.game.nodes is not None:  # what is checked once the game has loaded, such as a script, is no part of it
            self._new_units.append((code, scene.name if scene else None))

    @property
    def usage(self) -> Usage:
        """Ask for it only while no unit is being checked."""
        for unit, scene in self._new_units:
            self._usage.add(unit, scene)
        self._new_units.clear()
        return self._usage


class Level:
    """The game's own names (`scene` is None), or a scene's on top of them."""

    def __init__(
        self, program: Program, scene: ScenePlan | None, table: dict[str, Node], outer: Level | None, report: Report
    ) -> None:
        self.program, self.game, self.scene, self.outer, self.report = program, program.game, scene, outer, report
        self.declared: dict[str, tuple[str, Node]] = {}
        """The section and node of each of this level's own names."""
        self.least_sizes: dict[Formula, int] = {}
        self.inference, self.checked_actions = program.inference, dict[Hashable, CheckedAction]()
        self._lazy = Lazy[_Definition](self.game, report)
        self._templates: dict[tuple[str, frozenset[type]], TemplateUnit] = {}
        self._spawners: dict[ir.Template, Spawner] = {}
        self._meanings: dict[str, Hashable] = {}
        has_actions = ("scene" if scene else "game", "actions") not in self.game.app.sections
        for section, name, node in declared_names(table, report, has_actions=has_actions):
            with report.catching():
                self._declare(section, name, node)
        self._names = ChainMap(self.declared, outer.declared) if outer and self.declared else (outer or self).declared

    def _declare(self, section: str, name: str, node: Node) -> None:
        if name in RESERVED:
            raise kept_name(name, node.key_place)
        other = self.declared.get(name) or (self.outer.declared.get(name) if self.outer else None)
        if other or name in self.game.prefabs:
            where, place = (other[0], other[1].key_place) if other else ("prefabs", self.game.prefabs[name].place)
            message = f"the name '{name}' is used twice: here in {section}, and in {where} at {place}"
            self.report.error(message, node.key_place, "rename one of them")
        self.declared[name] = section, node

    def scope(self, path: str, report: Report | None = None, starts: Starts = "") -> Scope:
        """For a new unit."""
        self.adopt(unit := Unit(path, self.scene is not None, starts))
        return outermost_scope(unit, self, report or self.report)

    def adopt(self, code: Unit | Bundle) -> None:
        self.program.add(code, self.scene)

    def declares(self, name: str) -> bool:
        return self.scene is not None and name in self.declared

    def meanings(self, names: Set[str]) -> dict[str, Hashable]:
        """Equal for two scenes if code that has only these names is the same in both."""
        own = sorted(self.declared.keys() & names) if self.scene else []
        self._meanings |= {name: self._meaning(name) for name in own if name not in self._meanings}
        return {name: self._meanings[name] for name in own}

    def _meaning(self, name: str) -> Hashable:
        section, node = self.declared[name]
        if section in ("formulas", "actions"):
            return node
        try:
            return (var := self.var(name)) and identity(var.type)
        except Reported:
            return self

    def _find(self, name: str, *sections: str) -> _Definition | None:
        if name not in self.declared:
            return self.outer._find(name, *sections) if self.outer else None
        section, node = self.declared[name]
        return (
            self._lazy.get(name, node.place, lambda: self._read(section, name, node)) if section in sections else None
        )

    def _read(self, section: str, name: str, node: Node) -> _Definition:
        if section == "actions":
            return read_action(name, node, self.report)
        if section == "formulas":
            return read_formula(name, node, self.report)
        return read_data(self.scope(name), name, node) if section == "data" else self._check_var(section, name, node)

    def var(self, name: str) -> Var | None:
        return cast(Var | None, self._find(name, "vars", "timers"))

    def formula(self, name: str) -> Formula | None:
        return cast(Formula | None, self._find(name, "formulas"))

    def action(self, name: str) -> Action | None:
        return cast(Action | None, self._find(name, "actions"))

    def data(self, name: str) -> ir.Data | None:
        return cast(ir.Data | None, self._find(name, "data"))

    def _check_var(self, section: str, name: str, node: Node) -> Var:
        known = self.program.plain_vars.get(node)
        if known and self.declared.keys().isdisjoint(known[1].consulted):
            var, code = known
            self.game.count_node()
            self.adopt(code)
        else:
            faults_before, (var, code) = self.report.count, self._new_var(section, name, node)
            if self.scene and self.report.count == faults_before and self.declared.keys().isdisjoint(code.consulted):
                self.program.plain_vars[node] = var, code
        # A var is added after those that it reads, which is the order in which they start.
        (self.scene or self.game).vars[name] = var
        if self.scene and section == "timers":
            self.scene.timers.append(name)
        return var

    def _new_var(self, section: str, name: str, node: Node) -> tuple[Var, Bundle]:
        scope = self.scope(f"{section}.{name}", starts="scene" if self.scene else "game")
        value = stored(read_start_value(scope, node, name, types.TIMER if section == "timers" else None))
        scope.keep(ir.SetVar(value.span, ir.VarName(name, self.scene is not None), value))
        first = known_value(value)
        var = Var(name, value.type, node.key_place, Evaluator(self.game, value), first is not None, first)
        return var, Bundle((scope.unit,))

    def check_vars(self) -> None:
        for name in self.declared:
            with self.report.catching():
                self._find(name, "vars", "timers", "data")

    def names(self) -> Collection[str]:
        return self._names

    def elsewhere(self, name: str) -> str:
        owners = [scene for scene, level in self.program.scenes.items() if name in level.declared]
        return f"{_ELSEWHERE} '{owners[0]}'; to share it, move it to the top level" if owners else ""

    def member(self, prefab: str, name: str) -> Field | Formula | Action | None:
        return self.program.prefabs.member(prefab, name)

    def vars_of(self, scene: str) -> list[str]:
        declared = self.program.scenes[scene].declared
        return [name for name, (section, _) in declared.items() if section in ("vars", "timers")]

    def var_of(self, scene: str, name: str) -> Var:
        return cast(Var, self.program.scenes[scene].var(name))

    def members(self, prefab: str) -> Iterable[str]:
        return self.program.prefabs.declared[prefab]

    def template(self, prefab: str, added: frozenset[type]) -> TemplateUnit:
        """A prefab's values, with the defaults of the components that are `added` to it."""
        key = prefab, added.difference(self.game.prefabs[prefab].components.values())
        if key not in self._templates:
            shared = (*key, self.scene is None)  # random numbers differ outside scenes
            if known := self.program.templates.find(shared, self):
                self.adopt(known.code)
                self._templates[key] = known.result
            else:
                made = self._templates[key] = self.program.prefabs.template(self, prefab, added=key[1])
                self.program.templates.add(shared, Version(self, Bundle((made.unit,)), made))
        return self._templates[key]

    def spawner(self, prefab: str, added: frozenset[type]) -> Spawner:
        template = self.template(prefab, added).template
        return self._spawners.get(template) or self._spawners.setdefault(template, Spawner(self.game, template))


def in_some_level(top: Level, attempt: Callable[[Level], T]) -> T:
    """Prefabs and formulas can read a scene's names, so they need only make sense in one scene."""
    faults = []
    for level in (top, *top.program.scenes.values()):
        try:
            return attempt(level)
        except Reported:
            raise
        except Fault as fault:
            faults.append(fault)
            if len(faults) == 1 and not _needs_a_scene(fault):
                break
    raise min(faults, key=lambda fault: (_needs_a_scene(fault), len(faults_in(fault)), -_offset(fault)))


def _offset(fault: Fault) -> int:
    return fault.place.offset if fault.place else 0


def _needs_a_scene(fault: Fault) -> bool:
    return any(each.hint.startswith(_ELSEWHERE) for each in faults_in(fault))
