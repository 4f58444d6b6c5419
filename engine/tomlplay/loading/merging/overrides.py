"""The `--set KEY=VALUE` lines of the command line."""

import re
from dataclasses import replace

from tomlplay.base.faults import Fault, Place, Source, suggest
from tomlplay.loading.files.toml import parse_toml
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.edits import is_expression, var_of
from tomlplay.loading.merging.extends import EXTENDABLE, parents_of
from tomlplay.loading.merging.merge import Merging, leaves

SOURCE_NAME = "--set"
_LINE = re.compile(r"([^=\n\[#]+=)[ \t]*(.*?)[ \t]*", re.DOTALL)


def parse_override(line: str, root: Node) -> Node:
    """The tree that a line stands for. A shell strips quotes, so a bare value is text where text is wanted."""
    source = Source(SOURCE_NAME, line)
    if re.search("[\ud800-\udfff]", line):
        raise Fault("this is not UTF-8 text", Place(source))
    parts = _LINE.fullmatch(line)
    if parts is None:
        raise Fault("--set takes a key, = and a value", Place(source), "for example: --set vars.speed=40")
    try:
        [(path, _)] = leaves(parse_toml(Source(SOURCE_NAME, f"{parts[1]}0")))
    except Fault:
        return parse_toml(source)  # raises with the line as it was typed
    if path[0] == "include":
        raise Fault("--set cannot include a file", Place(source), "use --mod")
    old, word = root.find(*path), parts[2]
    if old is None and len(path) == 1 and root.find("vars", *path):
        raise Fault(f"'{path[0]}' is a var", Place(source), f"write vars.{line.strip()}")
    was_text = old is not None and isinstance(old.value, str)
    try:
        tree = parse_toml(source)
    except Fault:
        if word.startswith(("'", '"', "[")) or not (was_text or is_expression(word) or (old is None and word)):
            raise
    else:
        new = tree.find(*path)
        if not (old and was_text and new) or is_expression(old.value) or new.value is False:
            return tree
        if isinstance(new.value, str | list | dict):
            return tree
    return _nested(path, Node(word, Place(source, parts.start(2)), Place(source)))


def key_path(key: str) -> KeyPath:
    try:
        [(path, _)] = leaves(parse_toml(Source("", f"{key} = 0")))
    except (Fault, ValueError):
        raise Fault(f"'{key}' is not a key", hint="write names with dots between them, as in vars.speed") from None
    return path


def check_override(override: Node, root: Node, merging: Merging) -> None:
    """Report each var that only `--set` gives a value, in a tree that has had its `extends` worked out."""
    for path, node in leaves(override):
        if len(var := var_of(path)) in (2, 4) and _is_new(root.find(*var)) and not _is_inherited(var, root):
            merging.missing(f"there is no var '{'.'.join(var)}' to set", node.key_place, _hint(var, root))


def _is_inherited(var: KeyPath, root: Node) -> bool:
    """A table that a child adds to is placed where the child wrote it."""
    parents = parents_of(root.find(*var[:2])) if len(var) == 4 else []
    tables = (root.find(var[0], parent, *var[2:]) for parent in parents)
    return any(table and isinstance(table.value, dict) for table in tables)


def _is_new(node: Node | None) -> bool:
    return node is not None and all(step.place.source.name == SOURCE_NAME for step in node.history())


def _hint(path: KeyPath, root: Node) -> str:
    owners: list[KeyPath] = [(), *((section, name) for section in EXTENDABLE for name in root.entries(section))]
    for owner in owners:
        if (node := root.find(*owner, "vars", path[-1])) and not _is_new(node):
            return f"did you mean '{'.'.join((*owner, 'vars', path[-1]))}'?"
    table = root.find(*path[:-1])
    return suggest(path[-1], [name for name, node in table.value.items() if not _is_new(node)] if table else [])


def _nested(path: KeyPath, node: Node) -> Node:
    for key in reversed(path):
        node = replace(node, value={key: node}, place=node.key_place)
    return node
