"""Reads single values and the keys of tables, with faults that say what was meant."""

import json
import re
from collections.abc import Callable, Container, Iterable
from functools import cache
from typing import Any, cast

from tomlplay.base.faults import Fault, Place, Report, closest, did_you_mean, suggest
from tomlplay.ecs.values import shown
from tomlplay.language.checking import expressions, literals, operators, text
from tomlplay.language.checking.conversions import coerce
from tomlplay.language.checking.scope import Checked, Scope, constant
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.source import Code, Span
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, are_numbers
from tomlplay.schema.declarations import REQUIRED, Field, bare_field, holds_conditions, keys_of, visible_fields
from tomlplay.schema.types import BOOL, NUMBER, TEXT, ValueType

TABLE_NODES = 10  # what checking a rule, a spawn or a table of settings costs, in parts of code
QUOTED_NUMBER = re.compile(r"\s*[-+]?(\d[\d_]*([.,]\d*)?|\.\d+)\s*")

# Keys that people guess: the key that does the job, and how to write it.
_OTHER_WORDS = {
    ("width", "height", "w", "h"): ("size", "write size = [width, height]"),
    ("radius", "diameter"): ("size", "write size, which for a circle is its diameter"),
    ("x", "y", "pos"): ("position", "write position = [x, y]"),
    ("if", "condition"): ("when", "write when"),
    ("then", "action", "actions"): ("do", "write do"),
    ("params", "parameters", "args", "arguments"): ("takes", "write takes"),
    ("trigger", "event"): ("on", "write on"),
    ("atlas", "spritesheet", "sprite_sheet"): ("sheet", "write sheet"),
    ("font", "fonts"): ("fallback_fonts", "write theme.font, or for the letters that it lacks game.fallback_fonts"),
    ("inherits", "parent", "base"): ("extends", "write extends"),
}


class Missing(Fault):
    """A required key is not there. A prefab that only serves as a parent may leave it to its children."""


def describe(node: Node) -> str:
    names = {dict: "a table", list: "a list", str: "text", bool: "a bool", int: "a number", float: "a number"}
    return names.get(type(node.value), "a date or time")


def is_number(node: Node) -> bool:
    return isinstance(node.value, int | float) and not isinstance(node.value, bool)


def is_removed(node: Node) -> bool:
    """Where any type may be written, `false` removes only what was plainly not a bool."""
    earlier = node.earlier.value if node.value is False and node.earlier else False
    return not isinstance(earlier, bool) and not (isinstance(earlier, str) and earlier.startswith("{"))


def kept_entries(table: Node) -> dict[str, Node]:
    """Those of a table of values that `false` has not removed."""
    return {key: entry for key, entry in table.value.items() if not is_removed(entry)}


def _nothing_to_remove(key: str, entry: Node, hint: str) -> Fault:
    return Fault(f"false removes a key, but there is no {key!r:.80} to remove", entry.key_place, hint)


def table_of(node: Node | None, what: str) -> dict[str, Node]:
    if node is None or node.value is False:
        return {}
    if not isinstance(node.value, dict):
        hint = "give each entry a name, and use [single] brackets" if isinstance(node.value, list) else ""
        raise Fault(f"{what} must be a table, but it is {describe(node)}", node.place, hint)
    return node.value


def entries(
    node: Node | None,
    what: str,
    report: Report,
    keys: Iterable[str] | None = None,
    flags: Container[str] = (),
    *,
    misplaced: Callable[[str], str] = lambda key: "",
) -> dict[str, Node]:
    """A table without its unknown keys, and without those that `false` removes. In `flags`, false is a value.

    `misplaced` gives the hint for an unknown key that belongs somewhere else.
    """
    found: dict[str, Node] = {}
    with report.catching():
        table = table_of(node, what)
        allowed = None if keys is None else dict.fromkeys(keys)
        for key, entry in table.items():
            if allowed is not None and key not in allowed:
                hint = misplaced(key) or _other_word(key, allowed) or suggest(key, allowed)
                lack = f" has no key {key!r:.80}"
                inherited = (it for it in report.faults if it.place == entry.key_place and it.message.endswith(lack))
                report.add(next(inherited, None) or Fault(what + lack, entry.key_place, hint))
            elif entry.value is not False or key in flags:
                found[key] = entry
            elif entry.earlier is None:
                report.add(_nothing_to_remove(key, entry, suggest(key, [other for other in table if other != key])))
    return found


def _other_word(key: str, allowed: Container[str]) -> str:
    return next((hint for words, (meant, hint) in _OTHER_WORDS.items() if key in words and meant in allowed), "")


def field_nodes(declaration: type, node: Node, what: str, report: Report) -> dict[str, Node]:
    """What is written for each field of a declaration."""
    if bare_field(declaration):
        return {"value": node}
    if node.value is True:
        return {}
    fields = keys_of(declaration)
    if not isinstance(node.value, dict):
        example = f"write it as {{ {next(iter(fields), '')} = ... }}" if fields else "write it as {}"
        raise Fault(f"{what} must be a table, but it is {describe(node)}", node.place, example)
    return entries(node, what, report, fields, _flags(declaration))


@cache
def _flags(declaration: type) -> set[str]:
    fields = keys_of(declaration)
    return {
        name
        for name, field in fields.items()
        if field.type in (BOOL, types.ANY, types.CONDITION) or holds_conditions(field)
    }


def code_of(node: Node, what: str) -> Code:
    if isinstance(node.value, bool):
        return Code(str(node.value).lower(), node.locate)
    if not isinstance(node.value, str):
        raise Fault(f"{what} must be code in quotes, but it is {describe(node)}", node.place)
    return Code(node.value, node.locate)


def codes_of(node: Node | None, what: str, report: Report) -> list[Code]:
    codes = []
    for item in items(node) if node else ():
        with report.catching():
            codes.append(code_of(item, what))
    return codes


def node_of(value: object, place: Place) -> Node:
    """A Python value as if it were written at `place`."""
    if isinstance(value, dict):
        value = {key: node_of(item, place) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        value = [node_of(item, place) for item in value]
    return Node(value, place, place)


def default_node(field: Field, what: str, place: Place) -> Node | None:
    """None where the default is "nothing"."""
    if field.default is REQUIRED:
        raise Missing(f"{what} needs a value for '{field.name}'", place)
    nothing = field.default is None or (field.default == "" and isinstance(field.type, types.Symbol))
    return None if nothing else node_of(field.default, place)


def read_value(scope: Scope, node: Node, wanted: ValueType | None, what: str) -> Checked:
    """A value in which `{...}` holds an expression. With no `wanted`, it has whichever type is written."""
    scope.keep((value := _value(scope, node, wanted, what)).node)
    return value


def _value(scope: Scope, node: Node, wanted: ValueType | None, what: str) -> Checked:
    value, place, span = node.value, node.place, Span.at(node.place)
    if isinstance(value, str):
        found = expressions.check_template(scope, Code(value, node.locate), wanted)
        if wanted and found.type is TEXT and wanted.plain is not TEXT and "{" not in value:
            raise Fault(f"{what} must be {_spoken(wanted)}, but it is text", place, _unquoting_hint(value))
        found = operators.scaled(scope, found, node.factor, span)
        if wanted is TEXT:
            found = text.as_text(scope, found, "", span)
    elif isinstance(value, list | dict) and isinstance(wanted, CollectionType | None):
        found = _collection(scope, node, wanted, what)
    elif isinstance(value, list) and wanted and wanted.paired:
        if len(value) != 2:
            hint = "a decimal is written with a point, as in 1.5"
            raise Fault(f"{what} must be a vector, [x, y], but this list has {len(value)} items", place, hint)
        found = literals.vector(scope, [_value(scope, part, NUMBER, f"each part of {what}") for part in value], span)
    elif isinstance(value, int | float) and (wanted is None or (wanted is BOOL) == isinstance(value, bool)):
        found = expressions.literal(scope, value, span)
        if wanted and wanted.plain is TEXT:
            raise Fault(f"{what} must be {wanted}, but it is a number", place, "put it in quotes")
    else:
        expected = _spoken(wanted) if wanted else "a number, a bool, a text, a list or a table"
        hint = ""
        if wanted is types.COLOR and isinstance(value, list):
            hint = 'write a name, "#ff8800" or "{rgb(255, 136, 0)}"'
        raise Fault(f"{what} must be {expected}, but it is {describe(node)}", place, hint)
    return coerce(scope, found, wanted, span, what) if wanted and wanted is not literals.ANY_LIST else found


def _collection(scope: Scope, node: Node, wanted: CollectionType | None, what: str) -> Checked:
    span = Span.at(node.place)
    if isinstance(node.value, list):
        item = literals.wanted_part(wanted)
        if item is None and _are_rows(node.value):
            item = literals.ANY_LIST
        return literals.list_of(
            scope, [_value(scope, each, item, f"each item of {what}") for each in node.value], span, wanted
        )
    table = kept_entries(node)
    _refuse_misspelt_removal(table)
    is_numbered = are_numbers(table) and (wanted is None or wanted.parts.get("key") is NUMBER)
    pairs = [
        (
            expressions.literal(scope, int(key) if is_numbered else key, Span.at(entry.key_place)),
            _value(scope, entry, literals.wanted_part(wanted, key), f"'{key}'"),
        )
        for key, entry in table.items()
    ]
    return literals.table_of(scope, pairs, span, wanted)


def _refuse_misspelt_removal(table: dict[str, Node]) -> None:
    """A false from another file, beside a key that is much like its own, would turn the table into a record."""
    flags = [(key, entry) for key, entry in table.items() if isinstance(entry.value, bool)]
    if len(flags) == 1 and (entry := flags[0][1]).value is False and entry.earlier is None:
        key, others = flags[0][0], [name for name, each in table.items() if each.place.source != entry.place.source]
        if near := closest(key, others, 0.75):
            raise _nothing_to_remove(key, entry, did_you_mean(near))


def _are_rows(nodes: list[Node]) -> bool:
    """Lists side by side are vectors only if each has two items."""
    return all(isinstance(each.value, list) for each in nodes) and any(len(each.value) != 2 for each in nodes)


def _spoken(wanted: ValueType) -> str:
    return {types.TIMER: "a number of seconds", BOOL: "true or false"}.get(wanted, str(wanted))


def _unquoting_hint(value: str) -> str:
    if QUOTED_NUMBER.fullmatch(value):
        point = ", and with a decimal point for the comma" if "," in value else ""
        return f"a number is written without quotes{point}: {value.strip().replace(',', '.')}"
    if value.strip().lower() in ("true", "false", "yes", "no", "on", "off"):
        return "write true or false, without quotes"
    return f'an expression goes in braces: "{{{value:.80}}}"'


def _read_declared(scope: Scope, node: Node, wanted: ValueType, what: str) -> Checked:
    """A system's key that takes any value still takes no list or table that is written out."""
    if wanted is not types.ANY:
        return read_value(scope, node, wanted, what)
    if isinstance(node.value, dict):
        raise Fault(f"{what} must be a number, a bool, a text or a vector, but it is a table", node.place)
    return read_value(scope, node, types.VECTOR if isinstance(node.value, list) else None, what)


def read_field(scope: Scope, node: Node, field: Field, wanted: ValueType, what: str) -> Checked:
    if isinstance(wanted, types.Fixed):
        fixed = json.dumps(read_fixed(scope, node, wanted.shape, what))
        return constant(wanted, cast(Single, wanted.encode(fixed, scope.game)), Span.at(node.place))
    value = _read_declared(scope, node, wanted, what)
    if field.is_int and value.is_constant and cast(float, value.value) % 1:
        raise Fault(f"{what} must be a whole number", node.place)
    if field.bounds and value.is_constant:
        low, high = field.bounds.low, field.bounds.high
        if not all(
            low <= part <= high for part in cast(Iterable[float], value.value if wanted.paired else [value.value])
        ):
            span = f"at least {low:,g}" if high == float("inf") else f"from {low:,g} up to the limit of {high:,g}"
            raise Fault(f"{what} must be {span}", node.place)
    return value


def read_fixed(scope: Scope, node: Node, wanted: ValueType, what: str) -> Any:
    """A value that cannot change, as plain data."""
    report = scope.report
    if isinstance(wanted, types.OrName):
        texts = [each for each in items(node)[:1] if isinstance(each.value, str)]
        is_named = any(read_value(scope, each, None, what).type.plain is TEXT for each in texts)
        wanted = wanted.named if is_named else wanted.numeric
    if isinstance(wanted, types.ListOf):
        return [read_fixed(scope, item, wanted.item, f"each item of {what}") for item in list_items(node, wanted)]
    if isinstance(wanted, types.MapOf):
        table = entries(node, what, report, flags=table_of(node, what) if wanted.item is BOOL else ())
        return {key: read_fixed(scope, entry, wanted.item, f"{what}.{key}") for key, entry in table.items()}
    if isinstance(wanted, types.TableOf):
        written, result = field_nodes(wanted.declaration, node, what, report), {}
        for name, field in visible_fields(wanted.declaration).items():
            entry = written.get(name) or default_node(field, what, node.key_place)
            result[name] = entry and read_fixed(scope, entry, field.type, f"{what}.{name}")
        return result
    if wanted is types.CONDITION:
        return code_of(node, what).text
    value = _read_declared(scope, node, wanted, what)
    if not value.is_constant:
        raise Fault(f"{what} cannot depend on the game's state: write the value itself", node.place)
    return written_value(value)


def written_value(constant: Checked) -> object:
    """A constant as systems see it."""
    return shown(constant.type, constant.value) if isinstance(constant.type, types.Symbol) else constant.value


def list_items(node: Node, wanted: types.ListOf) -> list[Node]:
    lone_vector = wanted.item.paired and isinstance(node.value, list) and len(node.value) == 2
    return [node] if lone_vector and all(isinstance(part.value, int | float) for part in node.value) else items(node)
