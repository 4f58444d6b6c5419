"""Reads prefabs, and checks their values, which make templates."""

from __future__ import annotations

import graphlib
from functools import cache, partial
from typing import Any, cast

from tomlplay.base.faults import Fault, Report, Reported, closest, suggest
from tomlplay.ecs.components import Position
from tomlplay.ecs.layout import Layout
from tomlplay.ecs.plan import GamePlan, Prefab
from tomlplay.language.analysis.effects import own_fields_read
from tomlplay.language.checking import named_numbers
from tomlplay.language.checking.conversions import stored
from tomlplay.language.checking.scope import KEPT, Action, Checked, Formula, Scope, kept_name, loaded
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import TemplateUnit
from tomlplay.language.library.signatures import RANDOM_KEY
from tomlplay.language.syntax.source import Span
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.component_values import ComponentValues, is_names
from tomlplay.loading.checking.conditions import check_conditions
from tomlplay.loading.checking.definitions import declared_names, read_action, read_formula, read_start_value
from tomlplay.loading.checking.levels import Lazy, Level, in_some_level
from tomlplay.loading.checking.reader import (
    codes_of,
    entries,
    read_field,
)
from tomlplay.loading.files.tree import Node
from tomlplay.schema import types
from tomlplay.schema.declarations import (
    Component,
    Field,
    bare_field,
    fields_of,
    holds_conditions,
    keys_of,
    parts_of,
    requirements,
    var_field,
    visible_fields,
    whole_of,
)
from tomlplay.schema.types import NUMBER, EntityType

# One of each for all prefabs, so that heirs can share the code of their values.
_INDEX, _BIRTH = ir.Variable("index", NUMBER, ir.Role.INPUT), ir.Variable("birth", RANDOM_KEY, ir.Role.INPUT)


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


def _is_switch(component: type | None) -> bool:
    """Whether the component is written as one bool."""
    bare = bare_field(component) if component else None
    return bare is not None and bare.type is types.BOOL


def _writes_part(entry: Node, whole: type, part: type) -> bool:
    """Whether a component's table has a key of the part, or a name that goes into it."""
    fields, table = visible_fields(whole), entry.entries()
    named = (fields[key] for key, node in table.items() if key in fields and is_names(node))
    in_part = (field.naming and field.naming.field.component is part for field in named)
    return bool(table.keys() & visible_fields(part).keys()) or any(in_part)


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
        """For each prefab, the section and node of each var, timer, formula and action."""
        self.removed: set[tuple[str, str]] = set()
        """Each (prefab, component) left out unless code uses it: an unwritten part, or one that `false` has removed."""
        self._switched = switched
        self._values = ComponentValues()
        self._lazy = Lazy[Field | Formula | Action](top.game, top.report)
        self._names = {component: name for name, component in self.game.app.components.items()}
        for name, node in nodes.items():
            keys = [*shapes.PREFAB_KEYS, *self.game.app.components]
            what, flags = f"the prefab '{name}'", self.switched_off(name, node)
            table = entries(node, what, top.report, keys, flags, misplaced=partial(self._home_of, node))
            self.declared[name] = self._members(table, top.report)
            components = _with_required(self._written(name, table))
            for component in components:
                if component in self._names:
                    self.game.prefabs[name].components[self._names[component]] = component
                else:
                    top.report.error(f"this prefab needs {component.__name__}, which no plugin adds", node.key_place)

    def _written(self, prefab: str, table: dict[str, Node]) -> list[type]:
        """The components in a prefab's table, with each part whose keys are written there or used by code."""
        found = []
        for name, entry in table.items():
            if (component := self.game.app.components.get(name)) and whole_of(component) is component:
                found.append(component)
                for part in parts_of(component):
                    is_used = (prefab, self._names[part]) in self._switched
                    if is_used or _writes_part(entry, component, part):
                        found.append(part)
                    else:
                        self.removed.add((prefab, self._names[part]))
        return found

    def switched_off(self, prefab: str, node: Node) -> dict[str, Node]:
        """The components, written as one bool, that the prefab has with the value false.

        A false that replaces something removes the component instead, unless the game's code uses it.
        """
        found = {}
        for name, entry in node.value.items() if isinstance(node.value, dict) else ():
            if entry.value is False and _is_switch(self.game.app.components.get(name)):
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
        homes += [name for name in tables if key in keys_of(components[name])]
        if homes:
            return f"write {' or '.join(f'{home}.{key}' for home in homes)}"
        is_own = not isinstance(prefab.value[key].value, dict | list) and key not in ("x", "y", "parent", "base")
        if is_own and not closest(key, [*shapes.PREFAB_KEYS, *components], 0.75):
            return f"a value of your own goes under vars: write vars.{key:.80}"
        return ""

    def scope(self, level: Level, prefab: str, path: str, report: Report) -> Scope:
        """In which `self` is a new entity of the prefab, and random numbers come from its birth key."""
        span, family = Span.at(self.game.prefabs[prefab].place), self.game.family_of(frozenset([prefab]), prefab)
        itself = ir.Variable("self", EntityType(family=family), ir.Role.NEWBORN)
        names = {variable.name: loaded(variable, span) for variable in (_INDEX, itself)}
        return level.scope(path, report, "entity").but(names=names, key=_BIRTH)

    def member(self, prefab: str, name: str) -> Field | Formula | Action | None:
        if name not in self.declared[prefab]:
            return None
        section, node = self.declared[prefab][name]

        def typed() -> Field | Formula | Action:
            if section == "actions":
                return read_action(name, node, self.top.report)
            if section == "formulas":
                return read_formula(name, node, self.top.report)
            found = types.TIMER if section == "timers" else in_some_level(self.top, first_value).type
            self.game.prefabs[prefab].var_types[name] = found
            field = self.game.prefabs[prefab].vars[name] = var_field(
                name, types.ENTITY if found == types.ENTITY else found
            )
            return field

        def first_value(level: Level) -> Checked:
            return read_start_value(self.scope(level, prefab, name, Report()), node, name, None)

        return self._lazy.get(f"{prefab}.{name}", node.place, typed)

    def template(
        self, level: Level, prefab: str, *, added: frozenset[type] = frozenset(), node: Node | None = None
    ) -> TemplateUnit:
        """`node` is the prefab with a scene's overrides merged in. Raises all the faults in its values."""
        report, node = Report(), node or self.nodes[prefab]
        table = node.entries() | self.switched_off(prefab, node)
        # A path of its own for each prefab would serve no purpose: birth keys already differ.
        scope = self.scope(level, prefab, "prefabs", report)
        components = _with_required([*self._written(prefab, table), *sorted(added, key=self._names.__getitem__)])
        values: dict[Field, Checked] = {}
        names: dict[Field, Checked] = {}
        given: dict[type, dict[str, Any]] = {}
        for component in filter(self._names.__contains__, components):
            name = self._names[whole := whole_of(component)]
            with report.catching((table.get(name) or node).key_place):
                found, keys = self._values.check(scope, component, name, table.get(name), node, component in added)
                values |= {field: value for field, value in found.items() if field.component is component}
                names |= {field: value for field, value in found.items() if field.component is not component}
                given.setdefault(whole, {}).update(keys)
                _check_conditions(level, scope, prefab, component, table.get(name))
        family = self.game.family_of(frozenset([prefab]), prefab)
        for field, value in names.items():
            if field.component in components:
                values[field] = value
            else:  # the next pass has the part
                named_numbers.may_lack(scope, field, family, value.node.span)
        for whole, keys in given.items():
            for key in keys:
                self.game.note_set(keys_of(whole)[key], family)
                if not report.count:
                    entry = table[self._names[whole]]
                    with report.catching((entry.find(key) or entry).place):
                        self._check_key(whole, key, given)
        own = self._var_values(scope, prefab, table)
        report.raise_if_failed()
        if report.count:
            raise Reported
        scope.keep(
            template := _template(scope, prefab, Layout(frozenset(components), frozenset(own)), values | own, node)
        )
        return TemplateUnit(template, scope.unit)

    def _check_key(self, holder: type, key: str, given: dict[type, dict[str, Any]]) -> None:
        for component in (each for each in given if issubclass(each, Component)):
            if component is holder:
                component.check_key(key, given, self.game)
            elif holder in requirements(component):
                component.check_key(f"{self._names[holder]}.{key}", given, self.game)

    def _var_values(self, scope: Scope, prefab: str, table: dict[str, Node]) -> dict[Field, Checked]:
        values, declared = {}, self.declared[prefab]
        for name, (section, entry) in self._members(table, Report()).items():
            with scope.report.catching():
                member = self.member(prefab, name)
                if section in ("formulas", "actions"):
                    continue
                if not isinstance(member, Field) or section != declared[name][0]:
                    hint = suggest(name, [other for other, (where, _) in declared.items() if where == section])
                    raise Fault(f"the prefab '{prefab}' has no '{name}' in its {section}", entry.key_place, hint)
                values[member] = read_field(
                    scope, entry, member, self.game.prefabs[prefab].var_types[name], f"'{name}'"
                )
        return values

    def _members(self, table: dict[str, Node], report: Report) -> dict[str, tuple[str, Node]]:
        found: dict[str, tuple[str, Node]] = {}
        for section, name, node in declared_names(table, report, has_actions="actions" not in self.game.app.components):
            if name in found:
                report.error(f"the name '{name}' is used twice: in {section} and in {found[name][0]}", node.key_place)
            found.setdefault(name, (section, node))
        return found


def _check_conditions(level: Level, template: Scope, prefab: str, component: type, entry: Node | None) -> None:
    """They are worked out long after the entity is made, so each is a unit of its own."""
    for name, field in fields_of(component).items():
        if holds_conditions(field) and entry and (node := entry.find(name)):
            scope = level.scope("conditions", template.report)
            check_conditions(scope, prefab, codes_of(node, name, Report()))
            template.unit.included.append(scope.unit)


def _template(scope: Scope, prefab: str, layout: Layout, values: dict[Field, Checked], node: Node) -> ir.Template:
    index, itself = (cast(ir.Load, cast(Checked, scope.names[name]).node).variable for name in ("index", "self"))
    constants, early, late, needs = [], [], {}, {}
    for field, value in values.items():
        given = ir.FieldValue(value.node.span, field, stored(value))
        if value.is_constant:
            constants.append(given)
        elif (read := own_fields_read(value.node, itself)) is None:
            early.append(given)
        else:
            late[field], needs[field] = given, read
    try:
        order = [
            *graphlib.TopologicalSorter({key: filter(late.get, read) for key, read in needs.items()}).static_order()
        ]
    except graphlib.CycleError as error:
        chain = " -> ".join(map(ir.field_label, error.args[1]))
        raise Fault(f"these values of '{prefab}' need each other, in a cycle: {chain}", node.key_place) from None
    family, span = scope.game.family_of(frozenset([prefab]), prefab), Span.at(node.key_place)
    parts = tuple(constants), tuple(early), tuple(late[field] for field in order)
    return ir.Template(span, prefab, family, layout, scope.key, index, itself, *parts)
