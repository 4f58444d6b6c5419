"""Checks a table of settings against its declaration."""

import itertools
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import cast

from tomlplay.base.faults import Fault, Report
from tomlplay.ecs.registry import Section
from tomlplay.ecs.values import shown
from tomlplay.ecs.world import World
from tomlplay.language.checking import names, narrowing
from tomlplay.language.checking.bindings import Binder
from tomlplay.language.checking.conversions import coerce, plain, stored
from tomlplay.language.checking.expressions import check_code
from tomlplay.language.checking.scope import Checked, Scope, loaded
from tomlplay.language.checking.statements import check_actions
from tomlplay.language.checking.targets import Target
from tomlplay.language.checking.text import as_any
from tomlplay.language.evaluation import Procedure
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.building import END
from tomlplay.language.ir.units import Bundle
from tomlplay.language.records import (
    Assignable,
    Getter,
    Record,
    actions_getter,
    condition_getter,
    value_getter,
)
from tomlplay.language.rules import Program
from tomlplay.language.syntax.parsing import names_items, parse_expression
from tomlplay.language.syntax.source import Code, Span
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.reader import (
    TABLE_NODES,
    code_of,
    codes_of,
    default_node,
    entries,
    field_nodes,
    list_items,
    read_field,
)
from tomlplay.loading.checking.sharing import Outcome, SharedTables
from tomlplay.loading.files.tree import Node
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, fields_of, value_type_of
from tomlplay.schema.settings import Settings
from tomlplay.schema.types import BOOL, NUMBER, EntityType, ValueType


def check_settings(level: Level, node: Node, declaration: type[Settings], key: str, report: Report) -> Record:
    return _check_record(level.scope(key, report), node, declaration, key.rpartition(".")[2])


class Sections:
    """The tables of settings that systems have added. Scenes share one that they inherit, unless it is tied to one."""

    def __init__(self) -> None:
        self._tables = SharedTables[tuple[str, Record]]()

    def check(self, level: Level, key: str, node: Node, section: Section, report: Report) -> Callable[[World], object]:
        def check_one(name: str, entry: Node) -> Outcome[tuple[str, Record]]:
            faults_before, waiters_before = report.count, len(level.game.waiters)
            scope = level.scope(path := f"{key}.{name}" if section.named else key, report)
            with report.catching(entry.place) if section.named else nullcontext():
                record = _check_record(scope, entry, section.declaration, path.rpartition(".")[2])
                code = Bundle((scope.unit,))
                is_tied = len(level.game.waiters) > waiters_before or any(map(level.declares, code.consulted))
                return ((name, record),), None if is_tied or report.count > faults_before else code
            return (), None

        if not section.named:
            return self._tables.check(level, {key: node}, check_one)[0][1].view
        records = self._tables.check(level, entries(node, key, report), check_one)
        return lambda world: {name: record.view(world) for name, record in records}


def _check_record(
    scope: Scope, node: Node, declaration: type[Settings], what: str, holder: Record | None = None
) -> Record:
    report, fields, game, scene = scope.report, fields_of(declaration), scope.game, scope.level.scene
    game.count_node(TABLE_NODES)
    faults_before, written = report.count, field_nodes(declaration, node, what, report)
    binder = _bound(scope, declaration, written, Span.at(node.place), is_inner=holder is not None)
    places = {key: each.place for key, each in written.items()}
    record = Record(declaration, game, scene.name if scene else None, node.key_place, places, binder.inputs)
    record.repetition = binder.repetition
    record.binding = (
        *(holder.binding if holder else ()),
        *(binder.repetition.values.body if binder.repetition else ()),
    )
    outer = inner = binder.scope
    if "when" in written and fields["when"].type is types.CONDITION:
        inner = _where_it_holds(outer, written["when"])
    for name, field in fields.items():
        if field.type is types.EACH:
            record.constants[name] = name in written
        elif name not in written and field in game.defaults:
            record.constants[name] = game.defaults[field]
        else:
            with report.catching(node.key_place):
                entry = written.get(name) or default_node(field, what, node.key_place)
                _check_key(outer if name == "when" else inner, record, field, entry, f"{what}.{name}")
                if name in record.constants and name not in written:
                    game.defaults[field] = record.constants[name]
    if report.count == faults_before:
        with report.catching(node.key_place):
            record.view(None).validate()
    return record


def _bound(
    scope: Scope, declaration: type[Settings], written: Mapping[str, Node], span: Span, *, is_inner: bool
) -> Binder:
    """With the names that the system provides, and those of the table's `each`."""
    provided = {}
    for name, annotation in declaration.provides.items():
        is_entity = isinstance(value_type := value_type_of(annotation), EntityType)
        variable = provided[name] = ir.Variable(name, value_type, ir.Role.BINDING if is_entity else ir.Role.INPUT)
        if not scope.is_declared(name) and name not in scope.game.prefabs:
            scope = scope.with_name(name, loaded(variable, span))
            scope = scope.but(about=(*scope.about, variable)) if is_entity else scope
    binder = Binder(scope, ir.Inputs(values=provided))
    for name, field in fields_of(declaration).items():
        codes = codes_of(written.get(name), name, scope.report) if field.type is types.EACH else []
        if declaration.each_takes_lists and any(is_inner or _names_list(scope, code) for code in codes):
            if len(codes) > 1:
                hint = 'for every pair from two lists, write each = "a in first for b in second"'
                raise Fault("this `each` takes one string", codes[1].locate(0), hint)
            if not names_items(codes[0]) and scope.is_declared(listed := codes[0].text.strip()):
                hint = f'write each = "o in {listed}", and then use o'
                raise Fault(f"`each` needs a name for the items of '{listed}'", codes[0].locate(0), hint)
            binder.bind_items(codes[0])
        else:
            for code in codes:
                binder.bind_each(code)
    return binder


def _names_list(scope: Scope, code: Code) -> bool:
    name = code.text.strip()
    return names_items(code) or (name not in scope.game.prefabs and scope.is_declared(name))


def _where_it_holds(scope: Scope, node: Node) -> Scope:
    """The scope of the keys beside a `when`. Checking it aside keeps the random sites in the order of the keys."""
    inner = scope.aside()
    with inner.report.catching():
        for code in codes_of(node, "when", inner.report):
            inner = narrowing.assuming(inner, check_code(inner, code, BOOL), True)
    scope.builder.failed_test |= inner.report.count > 0
    return inner.but(builder=scope.builder)


def _check_key(scope: Scope, record: Record, field: Field, node: Node | None, what: str) -> None:
    name = field.name
    if node is None:
        record.constants[name] = None
    elif field.type is types.VARIABLE:
        record.varying.add(name)
        record.getters[name] = _variable(scope, node, record, name)
    elif not isinstance(value := _check_part(scope, node, record, field, field.type, what), Checked):
        record.getters[name] = value
    else:
        record.values[name] = plain(scope, value, Span.at(node.place)).node
        if value.is_constant and value.type is not types.TIMER:
            record.constants[name] = int(cast(float, value.value)) if field.is_int else shown(value.type, value.value)
        else:
            record.getters[name] = _getter(scope, value)


def _getter(scope: Scope, value: Checked) -> Getter:
    return value_getter(
        scope.game, stored(plain(scope, value, value.node.span) if value.type is types.TIMER else value)
    )


def _check_part(
    scope: Scope, node: Node, record: Record, owner: Field, wanted: ValueType, what: str
) -> Getter | Checked:
    """The value of a key, or an item in it."""
    if isinstance(wanted, types.TableOf):
        inner = _check_record(scope, node, wanted.declaration, what, record)
        record.varying.update([owner.name] if inner.varying else [])
        return inner.view_within
    if wanted in (types.CONDITION, types.ACTIONS):
        record.varying.add(owner.name)
        return _conditions(scope, node, what) if wanted is types.CONDITION else _actions(scope, node, record, what)
    if (
        wanted is owner.type
        and owner.name in record.declaration.also_numbers
        and not isinstance(node.value, dict | list)
    ):
        wanted = NUMBER
    if isinstance(wanted, types.MapOf | types.ListOf):
        return _collection(scope, node, record, owner, wanted, what)
    value = read_field(scope, node, owner, wanted, what)
    record.varying.update([] if value.is_constant else [owner.name])
    return as_any(scope, value, Span.at(node.place)) if wanted is types.ANY else value


def _collection(
    scope: Scope, node: Node, record: Record, owner: Field, wanted: types.MapOf | types.ListOf, what: str
) -> Getter:
    nodes: dict[str | int, Node]
    if isinstance(wanted, types.ListOf):
        nodes = dict(enumerate(list_items(node, wanted)))
    else:
        flags = node.value if wanted.item in (BOOL, types.ANY) and isinstance(node.value, dict) else ()
        nodes = dict(entries(node, what, scope.report, flags=flags).items())
    parts: dict[str | int, Getter] = {}
    for key, entry in nodes.items():
        with scope.report.catching(entry.place):
            label = f"{what}.{key}" if isinstance(wanted, types.MapOf) else f"each item of {what}"
            if isinstance(part := _check_part(scope, entry, record, owner, wanted.item, label), Checked):
                record.items.setdefault(owner.name, []).append(plain(scope, part, Span.at(entry.place)).node)
            parts[key] = _getter(scope, part) if isinstance(part, Checked) else part
    if isinstance(wanted, types.MapOf):
        return lambda source: {key: get(source) for key, get in parts.items()}
    return lambda source: [get(source) for get in parts.values()]


def _conditions(scope: Scope, node: Node, what: str) -> Getter:
    parts, inner = [], scope
    for code in codes_of(node, what, scope.report):
        with scope.report.catching():
            condition = check_code(inner, code, BOOL, "a condition")
            parts.append(condition.node)
            inner = narrowing.assuming(inner, condition, True)
    scope.keep(whole := parts[0] if len(parts) == 1 else ir.Logical(Span.at(node.place), BOOL, False, tuple(parts)))
    return condition_getter(scope.game, whole)


def _actions(scope: Scope, node: Node, record: Record, what: str) -> Getter:
    body = check_actions(scope, codes_of(node, what, scope.report))
    span, waiters = Span.at(node.place), scope.game.waiters
    scene = scope.level.scene.name if scope.level.scene else None
    scope.keep(flow.Region(span, END, (*record.binding, *body)))
    names = (f"({scope.unit.path}: {what}{f' {number}' * (number > 1)})" for number in itertools.count(1))
    name = next(name for name in names if (scene, name) not in waiters)
    program = Program(scope.game, name, ir.MatchLoop(span, record.inputs, (), body))
    waiters[scene, name] = lambda: program.waits
    return actions_getter(program)


def _variable(scope: Scope, node: Node, record: Record, name: str) -> Getter:
    (source, body), span = parse_expression(code_of(node, name)), Span.at(node.place)
    scope = scope.begin(source)
    target = names.resolve(scope, body)
    if not isinstance(target, Target) or isinstance(target.type, EntityType):
        hint = 'for an item of a list, write each = "i, o in enumerate(LIST)" and var = "LIST[i]"'
        raise Fault(f"{name} must name a var that can be assigned", node.place, hint if record.binding else "")
    new_value = ir.Variable("new", target.type.plain, ir.Role.INPUT, is_players=True)
    store = target.assign(scope, coerce(scope, loaded(new_value, span), target.type, span))
    scope.keep(flow.Region(span, END, (*record.binding, store)) if record.binding else store)
    record.assignable[name] = Assignable(new_value, Procedure(scope.game, span, (store,)))
    value = plain(scope, target.read(scope), span)
    scope.keep(value.node)
    return _getter(scope, value)
