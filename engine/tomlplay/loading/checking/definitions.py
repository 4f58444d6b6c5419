"""Reads what a game, a scene or a prefab defines under a name: vars, timers, formulas, actions and data."""

import keyword
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from tomlplay.base.faults import Fault, Place, Report, Reported
from tomlplay.language.checking.conversions import coerce, stored_type
from tomlplay.language.checking.literals import ANY_LIST
from tomlplay.language.checking.scope import RESERVED, Action, Checked, Formula, Scope
from tomlplay.language.syntax.source import Code, Span
from tomlplay.loading.checking import shapes
from tomlplay.loading.checking.reader import (
    QUOTED_NUMBER,
    code_of,
    entries,
    field_nodes,
    is_number,
    is_removed,
    read_value,
)
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items
from tomlplay.schema import types
from tomlplay.schema.collections import ListType
from tomlplay.schema.types import ValueType

_SECTIONS = ("vars", "timers", "formulas", "actions", "data")


def check_spelling(name: str, place: Place) -> None:
    if keyword.iskeyword(name) or name in ("true", "false"):
        raise Fault(f"'{name}' is a word of the language, so it cannot be a name", place, f"try '{name}_'")
    if not name.isidentifier() or unicodedata.normalize("NFKC", name) != name:
        mended = unicodedata.normalize("NFKC", name).replace("-", "_").replace(" ", "_")
        hint = f"try '{mended:.80}'" if mended.isidentifier() else "use letters, digits and _, with a letter first"
        hint = 'parameters go in a key of their own: takes = ["a", "b"]' if name.endswith(")") else hint
        raise Fault(f"{name!r:.80} cannot be used as a name in expressions", place, hint)


def declared_names(table: dict[str, Node], report: Report, *, has_actions: bool) -> Iterable[tuple[str, str, Node]]:
    """Each (section, name, node) of a table. Without `has_actions`, that key is a plugin's."""
    for section in _SECTIONS:
        node = table.get(section) if has_actions or section != "actions" else None
        written = node.value if node and isinstance(node.value, dict) and section in ("vars", "data") else {}
        flags = {name for name, entry in written.items() if not is_removed(entry)}
        for name, entry in entries(node, section, report, flags=flags).items():
            with report.catching():
                check_spelling(name, entry.key_place)
                yield section, name, entry


def _parameters(node: Node | None) -> tuple[str, ...]:
    takes: list[str] = []
    for parameter in items(node) if node else ():
        takes.append(code_of(parameter, "a parameter").text)
        if "," in takes[-1]:
            listed = ", ".join(f'"{name.strip()}"' for name in takes[-1].split(","))
            raise Fault("each parameter needs quotes of its own", parameter.place, f"write takes = [{listed:.80}]")
        if "=" in takes[-1]:
            raise Fault("a parameter has no default", parameter.place, "give its value in each call")
        check_spelling(takes[-1], parameter.place)
        if takes[-1] in (*RESERVED, *takes[:-1]):
            raise Fault(f"the name '{takes[-1]}' is taken", parameter.place, "leave it out" * (takes[-1] == "self"))
    return tuple(takes)


def read_formula(name: str, node: Node, report: Report) -> Formula:
    if is_number(node):
        return Formula(name, Code(repr(node.value), node.locate))
    if not isinstance(node.value, dict):
        return Formula(name, code_of(node, "a formula"), (), node.factor)
    if lines := node.find("do"):
        raise Fault("a formula is one expression, and has no `do`", lines.key_place, f"make it [actions.{name}]")
    written = field_nodes(shapes.FormulaTable, node, "a formula", report)
    if len(written) < 2:
        raise Fault('write a formula as "code", or as { takes = ["a", "b"], gives = "code" }', node.place)
    takes = _parameters(written["takes"])
    return Formula(name, code_of(written["gives"], "a formula"), takes, written["gives"].factor)


def read_action(name: str, node: Node, report: Report) -> Action:
    written = {"do": node}
    if isinstance(node.value, dict):
        if value := node.find("gives"):
            raise Fault("an action has no `gives`", value.key_place, 'write do = "return ...", or make it a formula')
        if trigger := node.find("on"):
            raise Fault("an action has no `on`: it runs when it is called", trigger.key_place, "or make it a rule")
        faults_before, written = report.count, field_nodes(shapes.ActionTable, node, f"the action '{name}'", report)
        if report.count > faults_before:  # its calls could only mislead
            raise Reported
    if "do" not in written:
        raise Fault(f"the action '{name}' needs `do`", node.key_place)
    lines = items(written["do"])
    codes = tuple(code_of(line, "an action") for line in lines)
    return Action(name, codes, _parameters(written.get("takes")), (node.key_place, *(line.place for line in lines)))


def read_start_value(scope: Scope, node: Node, name: str, wanted: ValueType | None) -> Checked:
    """The first value of a var, or with a type that is `wanted`, of a timer."""
    replaces_number = node.earlier is not None and is_number(node.earlier)
    if replaces_number and isinstance(node.value, str) and QUOTED_NUMBER.fullmatch(node.value):
        wanted = types.NUMBER  # to get the fault about quotes
    if not wanted and isinstance(node.value, list) and any(_was_list(scope, each) for each in node.history()):
        return read_value(scope, node, ANY_LIST, f"'{name}'")  # a mod that leaves two numbers in it makes no vector
    value = read_value(scope, node, wanted, f"'{name}'")
    return value if wanted else coerce(scope, value, stored_type(value.type), Span.at(node.place))


def _was_list(scope: Scope, node: Node) -> bool:
    if isinstance(node.value, str):
        with suppress(Fault):
            return isinstance(read_value(scope.aside(), node, None, "").type, ListType)
    return isinstance(node.value, list) and len(node.value) != 2
