"""The names of a game and of each scene. A var's type is worked out when it is first needed."""

from __future__ import annotations

import keyword
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar, cast

from tomlplay.base.faults import Fault, Faults, Place, Report, Reported
from tomlplay.ecs.plan import GamePlan, ScenePlan, Var
from tomlplay.language.analysis.uses import Usage
from tomlplay.language.checking.conversions import coerce, stored, stored_type
from tomlplay.language.checking.expressions import outermost_scope
from tomlplay.language.checking.scope import RESERVED, Checked, Formula, Scope, kept_name
from tomlplay.language.evaluation import Evaluator
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Starts, TemplateUnit, Unit
from tomlplay.language.spawning import Spawner
from tomlplay.language.syntax.source import Code, Span
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.reader import QUOTED_NUMBER, code_of, entries, field_nodes, read_value
from tomlplay.loading.checking.tables import is_number, is_removed, read_data
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items
from tomlplay.schema import types
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import EntityType, ValueType

T = TypeVar("T")

_ELSEWHERE = "it belongs to the scene"


def check_spelling(name: str, place: Place) -> None:
    if keyword.iskeyword(name) or name in ("true", "false"):
        raise Fault(f"'{name}' is a word of the language, so it cannot be a name", place, f"try '{name}_'")
    if not name.isidentifier() or unicodedata.normalize("NFKC", name) != name:
        mended = unicodedata.normalize("NFKC", name).replace("-", "_").replace(" ", "_")
        hint = f"try '{mended:.80}'" if mended.isidentifier() else "use letters, digits and _, with a letter first"
        raise Fault(f"{name!r:.80} cannot be used as a name in expressions", place, hint)


def declared_names(table: dict[str, Node], report: Report) -> Iterable[tuple[str, str, Node]]:
    """Each (section, name, node) of a table's vars, timers, formulas and data."""
    for section in ("vars", "timers", "formulas", "data"):
        node = table.get(section)
        written = node.value if node and isinstance(node.value, dict) and section in ("vars", "data") else {}
        flags = {name for name, entry in written.items() if not is_removed(entry)}
        for name, entry in entries(node, section, report, flags=flags).items():
            with report.catching():
                check_spelling(name, entry.key_place)
                yield section, name, entry


def read_formula(name: str, node: Node, report: Report) -> Formula:
    if is_number(node):
        return Formula(name, Code(repr(node.value), node.locate))
    if not isinstance(node.value, dict):
        return Formula(name, code_of(node, "a formula"), (), node.factor)
    written = field_nodes(shapes.FormulaTable, node, "a formula", report)
    if len(written) < 2:
        raise Fault('write a formula as "code", or as { takes = ["a", "b"], gives = "code" }', node.place)
    takes: list[str] = []
    for parameter in items(written["takes"]):
        takes.append(code_of(parameter, "a parameter").text)
        check_spelling(takes[-1], parameter.place)
        if takes[-1] in (*RESERVED, *takes[:-1]):
            raise Fault(f"the name '{takes[-1]}' is taken", parameter.place)
    return Formula(name, code_of(written["gives"], "a formula"), tuple(takes), written["gives"].factor)


def read_start_value(scope: Scope, node: Node, name: str, wanted: ValueType | None) -> Checked:
    """The first value of a var, or with a type that is `wanted`, of a timer."""
    replaces_number = node.earlier is not None and is_number(node.earlier)
    if replaces_number and isinstance(node.value, str) and QUOTED_NUMBER.fullmatch(node.value):
        wanted = types.NUMBER  # to get the fault about quotes
    value, span = read_value(scope, node, wanted, f"'{name}'"), Span.at(node.place)
    return value if wanted else coerce(scope, value, stored_type(value.type, span), span)


def type_identity(value_type: ValueType) -> Hashable:
    """Unlike the type itself, this tells apart entities of different prefabs."""
    return value_type, value_type.family if isinstance(value_type, EntityType) else None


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
    def member(self, prefab: str, name: str) -> Field | Formula | None: ...
    def template(self, level: Level, prefab: str, *, added: frozenset[type]) -> TemplateUnit: ...


@dataclass(eq=False)
class Program:
    """What the levels of a game share."""

    game: GamePlan
    scenes: dict[str, Level] = field(default_factory=dict)
    prefabs: PrefabSource = field(init=False)
    _usage: Usage = field(default_factory=Usage)
    _new_units: list[tuple[Unit, str | None]] = field(default_factory=list)

    def add(self, unit: Unit, scene: ScenePlan | None) -> None:
        if self.game.nodes is not None:  # what is checked once the game has loaded, such as a script, is no part of it
            self._new_units.append((unit, scene.name if scene else None))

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
        self._lazy = Lazy[Var | Formula | ir.Data](self.game, report)
        self._templates: dict[tuple[str, frozenset[type]], TemplateUnit] = {}
        self._spawners: dict[ir.Template, Spawner] = {}
        for section, name, node in declared_names(table, report):
            with report.catching():
                self._declare(section, name, node)
        self._names = {**(outer.declared if outer else {}), **self.declared}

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

    def adopt(self, unit: Unit) -> None:
        self.program.add(unit, self.scene)

    def declares(self, name: str) -> bool:
        return self.scene is not None and name in self.declared

    def meanings(self, names: Iterable[str]) -> dict[str, Hashable]:
        """Equal for two scenes if code that has only these names is the same in both."""
        return {name: self._meaning(name) for name in names if name in self.declared}

    def _meaning(self, name: str) -> Hashable:
        section, node = self.declared[name]
        if section == "formulas":
            return node
        try:
            return (var := self.var(name)) and type_identity(var.type)
        except Reported:
            return self

    def _find(self, name: str, *sections: str) -> Var | Formula | ir.Data | None:
        if name not in self.declared:
            return self.outer._find(name, *sections) if self.outer else None
        section, node = self.declared[name]
        return (
            self._lazy.get(name, node.place, lambda: self._read(section, name, node)) if section in sections else None
        )

    def _read(self, section: str, name: str, node: Node) -> Var | Formula | ir.Data:
        if section == "formulas":
            return read_formula(name, node, self.report)
        return read_data(self.scope(name), name, node) if section == "data" else self._check_var(section, name, node)

    def var(self, name: str) -> Var | None:
        return cast(Var | None, self._find(name, "vars", "timers"))

    def formula(self, name: str) -> Formula | None:
        return cast(Formula | None, self._find(name, "formulas"))

    def data(self, name: str) -> ir.Data | None:
        return cast(ir.Data | None, self._find(name, "data"))

    def _check_var(self, section: str, name: str, node: Node) -> Var:
        scope = self.scope(f"{section}.{name}", starts="scene" if self.scene else "game")
        value = stored(read_start_value(scope, node, name, types.TIMER if section == "timers" else None))
        scope.keep(ir.SetVar(value.span, ir.VarName(name, self.scene is not None), value))
        # A var is added after those that it reads, which is the order in which they start.
        var = Var(name, value.type, node.key_place, Evaluator(self.game, value), isinstance(value, ir.Constant))
        (self.scene or self.game).vars[name] = var
        if self.scene and section == "timers":
            self.scene.timers.append(name)
        return var

    def check_vars(self) -> None:
        for name in self.declared:
            with self.report.catching():
                self._find(name, "vars", "timers", "data")

    def names(self) -> Collection[str]:
        return self._names

    def elsewhere(self, name: str) -> str:
        owners = [scene for scene, level in self.program.scenes.items() if name in level.declared]
        return f"{_ELSEWHERE} '{owners[0]}'; to share it, move it to the top level" if owners else ""

    def member(self, prefab: str, name: str) -> Field | Formula | None:
        return self.program.prefabs.member(prefab, name)

    def members(self, prefab: str) -> Iterable[str]:
        return self.program.prefabs.declared[prefab]

    def template(self, prefab: str, added: frozenset[type]) -> TemplateUnit:
        """A prefab's values, with the defaults of the components that are `added` to it."""
        key = prefab, added.difference(self.game.prefabs[prefab].components.values())
        if key not in self._templates:
            self._templates[key] = self.program.prefabs.template(self, prefab, added=key[1])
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
    raise min(faults, key=lambda fault: (_needs_a_scene(fault), len(_parts(fault)), -_offset(fault)))


def _parts(fault: Fault) -> list[Fault]:
    return fault.faults if isinstance(fault, Faults) else [fault]


def _offset(fault: Fault) -> int:
    return fault.place.offset if fault.place else 0


def _needs_a_scene(fault: Fault) -> bool:
    return any(each.hint.startswith(_ELSEWHERE) for each in _parts(fault))
