"""The names of a game and of each scene. A var's type is worked out when it is first needed."""

from __future__ import annotations

import keyword
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from tomlplay.base.faults import Fault, Faults, Place, Report, Reported
from tomlplay.ecs.plan import GamePlan, ScenePlan, Var
from tomlplay.ecs.world import World
from tomlplay.language.actions import storage_kind
from tomlplay.language.coercion import coerce
from tomlplay.language.flow import UNKNOWN, Literal
from tomlplay.language.frames import Frame, Turn
from tomlplay.language.scope import RESERVED, Expr, Formula, Scope, Unit, Usage, kept_name
from tomlplay.language.spawning import Template
from tomlplay.language.syntax import Code
from tomlplay.language.targets import to_id
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.reader import QUOTED_NUMBER, code_of, entries, field_nodes, read_value
from tomlplay.loading.checking.tables import is_removed, read_data
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items
from tomlplay.schema import types
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import ValueType

if TYPE_CHECKING:
    from tomlplay.loading.checking.prefabs import Prefabs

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
    if isinstance(node.value, int | float) and not isinstance(node.value, bool):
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


def read_start_value(scope: Scope, node: Node, name: str, kind: ValueType | None) -> Expr:
    """The first value of a var, or with a `kind`, of a timer."""
    replaces_number = node.earlier is not None and type(node.earlier.value) in (int, float)
    if replaces_number and isinstance(node.value, str) and QUOTED_NUMBER.fullmatch(node.value):
        kind = types.NUMBER  # to get the fault about quotes
    value = read_value(scope, node, kind, f"'{name}'")
    try:
        return value if kind else coerce(scope, value, storage_kind(value.kind), node.place)
    except Fault as fault:
        raise fault.at(node.place) from None


class Lazy:
    """Works each thing out once, on demand, so that things may refer to each other in any order."""

    def __init__(self, game: GamePlan, report: Report) -> None:
        self._game, self._report = game, report
        self._done: dict[Any, Any] = {}
        self._open: list[Any] = []

    def get(self, key: str, place: Place, make: Callable[[], Any]) -> Any:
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
        if self._done[key] is None:
            raise Reported
        return self._done[key]


class Level:
    """The game's own names (`scene` is None), or a scene's on top of them."""

    def __init__(
        self, game: GamePlan, scene: ScenePlan | None, table: dict[str, Node], outer: Level | None, report: Report
    ) -> None:
        self.game, self.scene, self.outer, self.report = game, scene, outer, report
        self.path = f"scenes.{scene.name}." if scene else ""
        self.usage: Usage = outer.usage if outer else Usage()
        self.scenes: dict[str, Level] = outer.scenes if outer else {}
        self.prefabs: Prefabs = outer.prefabs if outer else None  # type: ignore[assignment]  # set once they are read
        self.declared: dict[str, tuple[str, Node]] = {}
        """The section and node of each of this level's own names."""
        self._lazy = Lazy(game, report)
        self._templates: dict[Any, Template] = {}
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

    def scope(self, path: str, report: Report | None = None) -> Scope:
        return Scope(Unit(self, self.path + path, report or self.report))

    def _find(self, name: str, sections: tuple[str, ...], make: Callable[[Level, str, Node], Any]) -> Any:
        if name not in self.declared:
            return self.outer._find(name, sections, make) if self.outer else None
        section, node = self.declared[name]
        return self._lazy.get(name, node.place, lambda: make(self, name, node)) if section in sections else None

    def var(self, name: str) -> tuple[Var, bool] | None:
        return self._find(name, ("vars", "timers"), Level._compile_var)  # type: ignore[no-any-return]

    def formula(self, name: str) -> Formula | None:
        return self._find(name, ("formulas",), lambda level, name, node: read_formula(name, node, level.report))  # type: ignore[no-any-return]

    def data(self, name: str) -> Expr | None:
        found: Expr | None = self._find(name, ("data",), Level._read_data)
        if found:
            self.usage.read.add(name)
        return found

    def _read_data(self, name: str, node: Node) -> Expr:
        value, inside = read_data(self.scope(name), node), list(node.walk())[::-1]
        places = {key: entry.key_place for table in inside for key, entry in table.entries().items()}
        places |= {text.value: text.place for text in inside if isinstance(text.value, str)}
        return replace(value, origin=Literal(value.value, node.place, places))

    def _compile_var(self, name: str, node: Node) -> tuple[Var, bool]:
        section = self.declared[name][0]
        scope = self.scope(f"{section}.{name}").but(starting="scene" if self.scene else "game")
        value = read_start_value(scope, node, name, types.TIMER if section == "timers" else None)
        scope.unit.finish()
        run = to_id(value)

        def start(world: World) -> Any:
            return run(Frame(world, Turn(), [0] * scope.unit.size))

        # A var is added after those that it reads, which is the order in which they start.
        var = (self.scene or self.game).vars[name] = Var(name, value.kind, node.key_place, start)
        scope.flows.write(var, UNKNOWN if section == "timers" else value.flow, initial=True)
        if self.scene and section == "timers":
            self.scene.timers.append(name)
        return var, self.scene is not None

    def compile_vars(self) -> None:
        for name, (section, node) in self.declared.items():
            with self.report.catching():
                self.var(name)
                if section == "data":
                    self._lazy.get(name, node.place, partial(self._read_data, name, node))

    def names(self) -> Iterable[str]:
        return self._names

    def elsewhere(self, name: str) -> str:
        owners = [scene for scene, level in self.scenes.items() if name in level.declared]
        return f"{_ELSEWHERE} '{owners[0]}'; to share it, move it to the top level" if owners else ""

    def member(self, prefab: str, name: str) -> Field | Formula | None:
        return self.prefabs.member(prefab, name)

    def members(self, prefab: str) -> Iterable[str]:
        return self.prefabs.declared[prefab]

    def template(self, prefab: str, added: frozenset[type]) -> Template:
        key = prefab, added.difference(self.game.prefabs[prefab].components.values())
        if key not in self._templates:
            self._templates[key] = self.prefabs.template(self, prefab, added=key[1])
            self.scope("").mention("prefab", prefab)
        return self._templates[key]


def in_some_level(top: Level, attempt: Callable[[Level], Any]) -> Any:
    """Prefabs and formulas can read a scene's names, so they need only make sense in one scene."""
    faults = []
    for level in (top, *top.scenes.values()):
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
