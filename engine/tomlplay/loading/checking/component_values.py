"""Checks what a prefab writes for one component. Heirs that inherit it as it is share the result."""

import unicodedata
from typing import Any, NamedTuple

from tomlplay.base.faults import Report
from tomlplay.language.checking import named_numbers
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.ir.units import Unit
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.source import Span
from tomlplay.loading.checking.reader import default_node, field_nodes, read_field, read_value, written_value
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items
from tomlplay.schema.declarations import Field, fields_of, whole_of
from tomlplay.schema.validation import check_given


class Values(NamedTuple):
    of_fields: dict[Field, Checked]
    """Of the component's fields, and of any that takes a name for one."""
    given: dict[str, Any]
    """The keys that are written, as `check` gets them."""


class _Shared(NamedTuple):
    values: Values
    unit: Unit
    """What checking them adds to a prefab's unit."""
    random_sites: int


def is_names(node: Node) -> bool:
    """Whether a value is text with no code in it, or a list that starts so."""
    return any(isinstance(first.value, str) and "{" not in first.value for first in items(node)[:1])


def _may_read_self(entry: Node) -> bool:
    texts = (node.value for node in entry.walk() if isinstance(node.value, str))
    return any("self" in unicodedata.normalize("NFKC", text) for text in texts)  # as Python's parser reads names


class ComponentValues:
    def __init__(self) -> None:
        self._defaults: dict[Field, Single] = {}
        self._shared: dict[tuple[object, ...], _Shared] = {}

    def check(self, scope: Scope, component: type, name: str, entry: Node | None, prefab: Node, added: bool) -> Values:
        """`added` says that `spawn` brings the component, and with it the values that have no default."""
        builder, unit = scope.builder, scope.unit
        key = scope.level, component, entry, added, builder.random_sites
        if shared := self._shared.get(key):
            unit.absorb(shared.unit)
            builder.random_sites = shared.random_sites
            return shared.values
        builder.unit = own = Unit(unit.path, unit.in_scene, unit.starts)
        try:
            values = self._check(scope, component, name, entry, prefab, added)
        finally:
            builder.unit = unit
            unit.absorb(own)
        if entry and not scope.report.count and not _may_read_self(entry):
            self._shared[key] = _Shared(values, own, builder.random_sites)
        return values

    def _check(self, scope: Scope, component: type, name: str, entry: Node | None, prefab: Node, added: bool) -> Values:
        report, fields, place = scope.report, fields_of(component), (entry or prefab).key_place
        values: dict[Field, Checked] = {}
        whole = whole_of(component)
        written = field_nodes(whole, entry, name, report if whole is component else Report()) if entry else {}
        for field in fields.values():
            if field in self._defaults and field.name not in written:
                values[field] = constant(field.type, self._defaults[field], Span.at(place))
                continue
            with report.catching():
                node, what = written.get(field.name), f"{name}.{field.name}".removesuffix(".value")
                if node is None and not (added and field.required):
                    node, what = default_node(field, name, place), f"the default of {field.key}"
                if node and field.naming and field.naming.is_fixed and is_names(node):
                    values[field] = constant(field.type, field.naming.stand_in, Span.at(place))
                    values[field.naming.field] = read_field(
                        scope, node, field.naming.field, field.naming.field.type, what
                    )
                elif node and field.naming and not field.naming.is_fixed and isinstance(node.value, str):
                    value = read_value(scope, node, None, what)
                    values |= named_numbers.split(scope, field, value, Span.at(node.place), what)
                else:
                    blank = constant(field.type, field.type.zero, Span.at(place))
                    values[field] = read_field(scope, node, field, field.type, what) if node else blank
                    if field.name not in written and not field.required and values[field].is_constant:
                        self._defaults[field] = values[field].value
        given = {}
        for field in (fields[key] for key in written if key in fields and not report.count):
            value = values.get(field.naming.field, values[field]) if field.naming else values[field]
            given[field.name] = written_value(value) if value.is_constant else None
        if not report.count:
            check_given(component, given)
        return Values(values, given)
