"""Reads prefabs, and compiles their values into templates."""

from __future__ import annotations

import graphlib
from functools import cache, partial
from typing import Any

from tomlplay.base.faults import Fault, Report, Reported, closest, suggest
from tomlplay.ecs.components import Position
from tomlplay.ecs.layout import Layout
from tomlplay.ecs.plan import GamePlan, Prefab
from tomlplay.language.effects import BORN, Access
from tomlplay.language.scope import KEPT, Expr, Formula, Scope, constant, is_switch, kept_name, slot_reader
from tomlplay.language.spawning import INDEX_SLOT, SELF_SLOT, Template
from tomlplay.language.targets import to_id
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.levels import Lazy, Level, declared_names, in_some_level, read_formula, read_start_value
from tomlplay.loading.checking.reader import default_node, entries, field_nodes, read_field
from tomlplay.loading.files.tree import Node
from tomlplay.schema import types
from tomlplay.schema.declarations import (
    Field,
    bare_field,
    check_given,
    fields_of,
    requirements,
    var_field,
    visible_fields,
)
from tomlplay.schema.types import NUMBER, EntityType


def list_prefabs(game: GamePlan, nodes: dict[str, Node], report: Report) -> None:
    """Give the plan its prefabs' names and ancestry, which everything else may refer to."""

    @cache
    def ancestors(name: str) -> frozenset[str]:
        extends = nodes[name].find("extends")
        parents = [parent.value for parent in extends.value] if extends and isinstance(extends.value, list) else []
        return frozenset([name]).union(*(ancestors(parent) for parent in parents if parent in nodes))

    game.add_prefabs(Prefab(name, node.key_place, ancestors(name)) for name, node in nodes.items())
    for name, node in nodes.items():
        if name in (*KEPT, ""):
            report.add(kept_name(name, node.key_place))


def _with_required(components: list[type]) -> list[type]:
    found: list[type] = list(dict.fromkeys([Position, *components]))
    for component in found:
        found += [required for required in requirements(component) if required not in found]
    return found


class Prefabs:
    def __init__(self, top: Level, nodes: dict[str, Node], switched: frozenset[tuple[str, str]]) -> None:
        """`switched` has each (prefab, component) in which `false` is a value even where it replaces another."""
        self.top, self.nodes, self.game = top, nodes, top.game
        self.declared: dict[str, dict[str, tuple[str, Node]]] = {}
        """For each prefab, the section and node of each var, timer and formula."""
        self.removed: set[tuple[str, str]] = set()
        """Each (prefab, component) that `false` has removed, though it could have switched it off."""
        self._switched = switched
        self._lazy = Lazy(top.game, top.report)
        self._names = {component: name for name, component in self.game.app.components.items()}
        for name, node in nodes.items():
            keys = [*shapes.PREFAB_KEYS, *self.game.app.components]
            what, flags = f"the prefab '{name}'", self.switched_off(name, node)
            table = entries(node, what, top.report, keys, flags, misplaced=partial(self._home_of, node))
            self.declared[name] = _members(table, top.report)
            components = _with_required(
                [self.game.app.components[key] for key in table if key not in shapes.PREFAB_KEYS]
            )
            for component in components:
                if component in self._names:
                    self.game.prefabs[name].components[self._names[component]] = component
                else:
                    top.report.error(f"this prefab needs {component.__name__}, which no plugin adds", node.key_place)

    def switched_off(self, prefab: str, node: Node) -> dict[str, Node]:
        """The components, written as one bool, that the prefab has with the value false.

        A false that replaces something removes the component instead, unless the game's code uses it.
        """
        found = {}
        for name, entry in node.value.items() if isinstance(node.value, dict) else ():
            if entry.value is False and is_switch(self.game.app.components.get(name)):
                if (prefab, name) in self._switched or all(step.value is False for step in entry.history()):
                    found[name] = entry
                else:
                    self.removed.add((prefab, name))
        return found

    def _home_of(self, prefab: Node, key: str) -> str:
        """Where a key that is written straight into a prefab belongs, unless it looks like a misspelling."""
        components = self.game.app.components
        homes = [section for section in ("vars", "timers") if key in prefab.entries(section)]
        tables = [name for name in prefab.entries() if name in components and not bare_field(components[name])]
        homes += [name for name in tables if key in visible_fields(components[name])]
        if homes:
            return f"write {' or '.join(f'{home}.{key}' for home in homes)}"
        is_own = not isinstance(prefab.value[key].value, dict | list) and key not in ("x", "y", "parent", "base")
        if is_own and not closest(key, [*shapes.PREFAB_KEYS, *components], 0.75):
            return f"a value of your own goes under vars: write vars.{key:.80}"
        return ""

    def scope(self, level: Level, prefab: str, path: str, report: Report) -> Scope:
        scope = level.scope(path, report)
        scope.unit.size = SELF_SLOT + 1
        itself = EntityType(family=self.game.family_of(frozenset([prefab]), prefab))
        names = {"index": slot_reader(NUMBER, INDEX_SLOT), "self": slot_reader(itself, SELF_SLOT, bound=True)}
        return scope.but(names=names, starting="entity")

    def member(self, prefab: str, name: str) -> Field | Formula | None:
        if name not in self.declared[prefab]:
            return None
        section, node = self.declared[prefab][name]

        def typed() -> Field | Formula:
            if section == "formulas":
                return read_formula(name, node, self.top.report)
            kind = types.TIMER if section == "timers" else in_some_level(self.top, first_value).kind
            self.game.prefabs[prefab].var_types[name] = kind
            field = self.game.prefabs[prefab].vars[name] = var_field(
                name, types.ENTITY if kind == types.ENTITY else kind
            )
            return field

        def first_value(level: Level) -> Expr:
            return read_start_value(self.scope(level, prefab, name, Report()), node, name, None)

        return self._lazy.get(f"{prefab}.{name}", node.place, typed)  # type: ignore[no-any-return]

    def template(
        self, level: Level, prefab: str, *, added: frozenset[type] = frozenset(), node: Node | None = None
    ) -> Template:
        """`node` is the prefab with a scene's overrides merged in. Raises all the faults in its values."""
        report, known, node = Report(), self.game.app.components, node or self.nodes[prefab]
        table = node.entries() | self.switched_off(prefab, node)
        # A path of its own for each prefab would serve no purpose: birth keys already differ.
        scope = self.scope(level, prefab, "prefabs", report)
        components = _with_required(
            [*(known[key] for key in table if key in known), *sorted(added, key=self._names.__getitem__)]
        )
        values: dict[Field, tuple[Expr, list[Access]]] = {}

        def keep(field: Field, value: Expr, first_access: int, first_read: int) -> None:
            reads = scope.unit.accesses[first_access:]
            if SELF_SLOT in scope.unit.slots_read[first_read:]:
                reads.append(Access(BORN if isinstance(value.kind, EntityType) else "self", "read", SELF_SLOT))
            values[field] = value, reads

        for component in filter(self._names.__contains__, components):
            name = self._names[component]
            entry = table.get(name)
            with report.catching(entry.key_place if entry else node.key_place):
                written = field_nodes(component, entry, name, report) if entry else {}
                for field in fields_of(component).values():
                    marks, what = (
                        (len(scope.unit.accesses), len(scope.unit.slots_read)),
                        f"{name}.{field.name}".removesuffix(".value"),
                    )
                    with report.catching():
                        keep(
                            field,
                            _field_value(
                                scope, field, written.get(field.name), what, entry or node, component in added
                            ),
                            *marks,
                        )
                if not report.count:
                    check_given(component, {key: _written(values[fields_of(component)[key]][0]) for key in written})
        own = []
        for name, (section, entry) in _members(table, Report()).items():
            try:
                member = self.member(prefab, name)
            except Reported as reported:
                report.add(reported)
                continue
            if section == "formulas":
                continue
            if not isinstance(member, Field) or section != self.declared[prefab][name][0]:
                others = [other for other, (kind, _) in self.declared[prefab].items() if kind == section]
                report.error(
                    f"the prefab '{prefab}' has no '{name}' in its {section}", entry.key_place, suggest(name, others)
                )
                continue
            own.append(member)
            with report.catching():
                marks, kind = (
                    (len(scope.unit.accesses), len(scope.unit.slots_read)),
                    self.game.prefabs[prefab].var_types[name],
                )
                keep(member, read_field(scope, entry, member, kind, f"'{name}'"), *marks)
        report.raise_if_failed()
        if report.count:
            raise Reported
        scope.unit.finish()
        template = Template(prefab, Layout(frozenset(components), frozenset(own)), slots=scope.unit.size)
        _sort_values(template, values, node)
        scope.flows.first_values[template] = {
            field: value.flow
            for field, (value, _) in values.items()
            if field in own or field.type is types.TEXT or isinstance(field.type, types.Symbol)
        }
        return template


def _members(table: dict[str, Node], report: Report) -> dict[str, tuple[str, Node]]:
    found: dict[str, tuple[str, Node]] = {}
    for section, name, node in declared_names(table, report):
        if name in found:
            report.error(f"the name '{name}' is used twice: in {section} and in {found[name][0]}", node.key_place)
        found.setdefault(name, (section, node))
    return found


def _written(value: Expr) -> Any:
    if not value.constant:
        return None
    return value.kind.value_of(value.value) if isinstance(value.kind, types.Symbol) else value.value


def _field_value(scope: Scope, field: Field, written: Node | None, what: str, owner: Node, added: bool) -> Expr:
    """`added` says that `spawn` brings the component, and with it the values that have no default."""
    if written is None and not (added and field.required):
        written = default_node(field, what.partition(".")[0], owner.key_place)
        what = f"the default of {field.key}"
    return read_field(scope, written, field, field.type, what) if written else constant(field.type, field.type.zero)


def _sort_values(template: Template, values: dict[Field, tuple[Expr, list[Access]]], node: Node) -> None:
    late = {
        field.key: field for field, (_, reads) in values.items() if any(read.subject == SELF_SLOT for read in reads)
    }
    needs = {
        key: [read.resource for read in values[field][1] if read.subject == SELF_SLOT and read.resource in late]
        for key, field in late.items()
    }
    try:
        template.late = [
            (late[key], to_id(values[late[key]][0])) for key in graphlib.TopologicalSorter(needs).static_order()
        ]
    except graphlib.CycleError as error:
        chain = " -> ".join(key.rpartition(":")[2].removesuffix(".value").lower() for key in error.args[1])
        raise Fault(
            f"these values of '{template.prefab}' need each other, in a cycle: {chain}", node.key_place
        ) from None
    for field, (value, reads) in values.items():
        template.reads += [
            read._replace(subject=None) for read in reads if read.subject is None or read.resource == BORN
        ]
        if value.constant:
            stored: Any = max(value.value, 0) if isinstance(value.kind, EntityType) else value.value
            template.constants[field] = stored
        elif field.key not in late:
            template.early.append((field, to_id(value)))
