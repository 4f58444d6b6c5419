"""`mod.multiply` and `mod.append`, which act on a tree that has had its `extends` worked out."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from tomlplay.base.faults import Fault, closest, suggest
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.extends import EXTENDABLE, parents_of
from tomlplay.loading.merging.inputs import with_whole_actions
from tomlplay.loading.merging.merge import VALUE_BYTES, Merging, items, leaves

_EXPRESSION = re.compile(r"\{[^{}]+\}")
_NUMBER = r" *(-?\d{1,30}(?:\.\d+)?) *"
_TWO_NUMBERS = re.compile(rf"\{{list\(\[{_NUMBER},{_NUMBER}\]\)\}}")
_NEW_KEY = "to add to a table, write the new key as the game would, outside [mod]"


@dataclass(eq=False)
class _Patch:
    """The edits to one value, and to those inside it."""

    factors: list[Node] = field(default_factory=list)
    additions: list[Node] = field(default_factory=list)
    inside: "defaultdict[str, _Patch]" = field(default_factory=lambda: defaultdict(_Patch))


def apply_edits(root: Node, headers: list[Node], merging: Merging) -> Node:
    """The tree after the `multiply` and `append` of each `[mod]` table."""
    root = with_whole_actions(root)
    editor = _Editor(root, merging)
    for header in headers:
        for verb in ("multiply", "append"):
            if (table := header.find(verb)) and isinstance(table.value, dict):
                for path, edit in leaves(table):
                    editor.plan(verb, path, edit)
    return editor.rewrite(root, editor.patch, ())


def is_expression(value: object) -> bool:
    return isinstance(value, str) and _EXPRESSION.fullmatch(value) is not None


class _Editor:
    def __init__(self, root: Node, merging: Merging) -> None:
        self.patch = _Patch()
        self._root = root
        self._merging = merging
        self._children: defaultdict[KeyPath, list[KeyPath]] = defaultdict(list)
        for section in EXTENDABLE:
            for name, member in root.entries(section).items():
                for parent in parents_of(member):
                    self._children[section, parent].append((section, name))

    def plan(self, verb: str, path: KeyPath, edit: Node) -> None:
        if verb == "multiply" and not _is_factor(edit):
            hint = "write the number without quotes" * isinstance(edit.value, str)
            self._merging.error("'multiply' takes a number, or [x, y] for a vector", edit.place, hint)
        elif path[0] in EXTENDABLE and path[2:3] == ("extends",):
            self._merging.error(f"'{verb}' acts after 'extends'", edit.key_place, "set 'extends' to the whole list")
        elif not self._is_there(verb, written := self._as_written(verb, path)):
            self._report_missing(verb, written, edit)
        else:
            for owner in self._with_descendants(path[:2], edit):
                target = self._as_written(verb, (*owner, *path[2:]))
                if self._is_there(verb, target):
                    patch = self.patch
                    for key in target:
                        patch = patch.inside[key]
                    (patch.factors if verb == "multiply" else patch.additions).append(edit)

    def rewrite(self, node: Node, patch: _Patch, path: KeyPath) -> Node:
        if patch.inside:
            table = dict(node.value)
            for key, inner in patch.inside.items():
                if key not in table or table[key].value is False:  # a rule's first condition
                    first = inner.additions[0]
                    table[key] = Node([], first.place, first.key_place, table.get(key))
                table[key] = self.rewrite(table[key], inner, (*path, key))
            node = replace(node, value=table)
        # Rounding depends on the order of factors, so the order of mods must not decide it.
        steps = [(_multiplied, edit) for edit in sorted(patch.factors, key=lambda edit: _pair(edit.plain()))]
        for step, edit in steps + [(_appended, edit) for edit in patch.additions]:
            self._merging.count_copied(self._merging.size(node) + self._merging.size(edit), edit.place)
            try:
                node = replace(step(_spelled_out(node, path), edit, path), earlier=node, edit_place=edit.place)
            except Fault as fault:
                fault.notes.append(f"it is set at {node.place}")
                self._merging.add(fault.at(edit.key_place))
        return node

    def _with_descendants(self, owner: KeyPath, edit: Node) -> list[KeyPath]:
        found, seen = [owner], {owner}
        for each in found:
            children = self._children.get(each, [])
            self._merging.count_copied(VALUE_BYTES * len(children), edit.place)
            for child in children:
                if child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    def _as_written(self, verb: str, path: KeyPath) -> KeyPath:
        """An action's code is reached with or without `do`, whichever way it is written. So are an input's `keys`."""
        if verb == "append" and path[0] == "input" and len(path) > 1 and path[2:] in ((), ("keys",)):
            return (*path[:2], "keys") if self._root.entries(*path[:2]) else path[:2]
        if verb != "append" or not (action := _action_of(path)):
            return path
        return (*action, "do") if self._root.entries(*action) else action

    def _is_there(self, verb: str, path: KeyPath) -> bool:
        if verb == "append" and _is_in_rule(path, "when", "do"):
            rule = self._root.find(*path[:-1])
            return rule is not None and isinstance(rule.value, dict)
        node = self._root.find(*path)
        return node is not None and node.value is not False

    def _report_missing(self, verb: str, path: KeyPath, edit: Node) -> None:
        node, depth = self._root, 0
        while depth < len(path) and (inner := node.find(path[depth])) is not None:
            node, depth = inner, depth + 1
        if node.value is False:
            hint, depth = f"it is set to false at {node.place}", depth - 1
        elif "." in path[depth]:
            hint = "in quotes, that is one name: write the key without them"
        elif verb == "append" and depth == len(path) - 1 and len(var_of(path)) in range(1, len(path)):
            hint = suggest(path[depth], node.entries()) if closest(path[depth], node.entries()) else _NEW_KEY
        elif isinstance(node.value, dict):
            hint = suggest(path[depth], node.value)
        elif path[depth] in ("x", "y"):
            hint = "to multiply one axis, give a factor for each: [2, 1]"
        else:
            hint = f"'{'.'.join(path[:depth])}' is not a table"
        purpose = "multiply" if verb == "multiply" else "append to"
        self._merging.missing(f"there is no '{'.'.join(path[: depth + 1])}' to {purpose}", edit.key_place, hint)


def _is_in_rule(path: KeyPath, *keys: str) -> bool:
    return len(path) == 5 and path[0] == "scenes" and path[2] == "rules" and path[4] in keys


def _action_of(path: KeyPath) -> KeyPath:
    """The path of the action whose code this is, if it is any's."""
    size = 4 if path[0] in EXTENDABLE else 2
    return (
        path[:size]
        if path[size - 2 : size - 1] == ("actions",) and path[size:] in ((), ("do",)) and len(path) >= size
        else ()
    )


def var_of(path: KeyPath) -> KeyPath:
    """The path of the var that this is, or is inside, if there is one."""
    size = 2 if path[0] not in EXTENDABLE else 6 if path[2:3] == ("spawn",) else 4
    return path[:size] if len(path) >= size and path[size - 2] == "vars" else ()


def stays_list(node: Node, path: KeyPath) -> bool:
    """Whether these are two items that make no vector, since they replace a var's list."""
    if not (isinstance(node.value, list) and len(node.value) == 2 and var_of(path) == path):
        return False
    earlier = (step.value for step in node.history())
    return any(len(value) != 2 if isinstance(value, list) else str(value).startswith("{list(") for value in earlier)


def _spelled_out(node: Node, path: KeyPath) -> Node:
    """A var's list of two numbers has to be written as code, and is edited like any other."""
    found = _TWO_NUMBERS.fullmatch(node.value) if isinstance(node.value, str) and var_of(path) == path else None
    if found is None:
        return node
    numbers = [float(text) if "." in text else int(text) for text in found.groups()]
    return replace(node, value=[Node(number, node.place, node.place) for number in numbers])


def _is_number(value: object) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_factor(edit: Node) -> bool:
    value = edit.plain()
    return len(value) == 2 and all(map(_is_number, value)) if isinstance(value, list) else _is_number(value)


def _pair(factor: Any) -> tuple[float, float]:
    return (factor[0], factor[1]) if isinstance(factor, list | tuple) else (factor, factor)


def _times(number: float, factor: float) -> float:
    """The product of the numbers as they are written, so that 100 times 1.1 is 110."""
    from decimal import Decimal

    product = float(Decimal(repr(number)) * Decimal(repr(factor)))
    if not math.isfinite(product):
        raise Fault("multiplying makes this number too large")
    return int(product) if isinstance(number, int) and product.is_integer() else product


def _multiplied(node: Node, edit: Node, path: KeyPath) -> Node:
    value, name = node.value, ".".join(path)
    x, y = _pair(edit.plain())
    is_formula = path[-2:-1] == ("formulas",) and isinstance(value, str)
    if is_formula or is_expression(value):
        old_x, old_y = _pair(node.factor)
        scale = (_times(old_x, x), _times(old_y, y))
        return replace(node, factor=scale[0] if scale[0] == scale[1] else scale)
    if _is_number(value) and x == y:
        return replace(node, value=_times(value, x), place=edit.place)
    if _is_number(value) and path[-1] == "size":  # one number stands for equal sides
        value = [node, node]
    if isinstance(value, list) and x == y:
        return replace(node, value=[_multiplied(item, items(edit)[0], path) for item in value])
    if isinstance(value, list) and len(value) == 2:
        return replace(node, value=[_multiplied(item, by, path) for item, by in zip(value, edit.value, strict=True)])
    if isinstance(value, list) or _is_number(value):
        raise Fault(f"'{name}' is not a vector, so it takes one factor and not two")
    if isinstance(value, dict):
        raise Fault(f"'{name}' is a table, which cannot be multiplied", hint="name each value in it that should change")
    raise Fault(f"'{name}' cannot be multiplied: it is not a number, a vector or a {{...}} expression")


def _appended(node: Node, edit: Node, path: KeyPath) -> Node:
    may_be_single = _is_in_rule(path, "when", "do", "each") or path[0] == "input" or _action_of(path)
    if not isinstance(node.value, list) and not (may_be_single and isinstance(node.value, str)):
        hint = "name the rule's 'do' or 'when'" * (path[-2:-1] == ("rules",))
        if var_of(path) and isinstance(node.value, dict):
            hint = _NEW_KEY
        elif var_of(path) and str(node.value).startswith("{"):
            hint = "code works it out: replace the whole value, or append to it in a rule with on = 'start'"
        raise Fault(f"'{'.'.join(path)}' is not a list, so nothing can be appended to it", hint=hint)
    return replace(node, value=items(node) + items(edit))
