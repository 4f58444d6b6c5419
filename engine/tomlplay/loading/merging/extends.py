"""Gives each prefab and scene what it inherits."""

from collections.abc import Iterator
from dataclasses import replace

from tomlplay.base.faults import Fault, closest, suggest
from tomlplay.base.includes import include_hint
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import VALUE_BYTES, Merging, merge, without

EXTENDABLE = {"prefabs": "prefab", "scenes": "scene"}
"""The sections whose entries can have `extends`, with the word for one entry."""
_SHARED_TABLES = ("rules", "spawn")
_SHARED_BYTES = 4  # for each entry


def inherit(root: Node, merging: Merging) -> Node:
    """The tree with parents merged into their children. Each `extends` left is a list of parents that exist."""
    tables = dict(root.value)
    for key, noun in EXTENDABLE.items():
        if members := {name: node for name, node in root.entries(key).items() if isinstance(node.value, dict)}:
            resolved = _Hierarchy(noun, tables[key], members, merging).resolve()
            tables[key] = replace(tables[key], value=tables[key].value | resolved)
    return replace(root, value=tables)


def parents_of(member: Node | None) -> list[str]:
    """The names that a prefab or a scene extends."""
    return list(extends.texts()) if member and (extends := member.find("extends")) else []


class _Hierarchy:
    def __init__(self, noun: str, table: Node, members: dict[str, Node], merging: Merging) -> None:
        self._noun = noun
        self._table = table
        self._members = members
        self._merging = merging
        self._resolved: dict[str, Node] = {}
        self._heritage: dict[str, Node] = {}
        """What each member passes on: everything but its `extends`."""
        self._depths: dict[str, int] = {}

    def resolve(self) -> dict[str, Node]:
        """Depth first, on a stack of its own, since a chain is only known to be too long at its end."""
        for start in self._members:
            if start in self._resolved:
                continue
            stack, open_names = [self._visit(start)], {start}
            while stack:
                name, waiting, parents = stack[-1]
                parent = next(waiting, None)
                if parent is None:
                    self._finish(name, parents)
                    open_names.remove(stack.pop()[0])
                elif parent.value in open_names:
                    self._report_cycle([visit[0] for visit in stack], parent)
                else:
                    parents.append(parent)
                    if parent.value not in self._resolved:
                        stack.append(self._visit(parent.value))
                        open_names.add(parent.value)
        return self._resolved

    def _visit(self, name: str) -> tuple[str, Iterator[Node], list[Node]]:
        named = self._merging.names(self._members[name].find("extends"), f"'extends' takes a {self._noun}'s name")
        return name, filter(None, (self._found(parent, name) for parent in named)), []

    def _found(self, parent: Node, child: str) -> Node | None:
        """A misspelt parent is reported, and the one meant stands in, so that its child gives no further faults."""
        if parent.value in self._members:
            return parent
        other = self._table.find(parent.value)
        if other is None or other.value is False:  # any other value is reported where it is written
            others = [name for name in self._members if name != child]
            hint = f"it is removed at {other.place}" if other else include_hint(f"{self._noun}s", parent.value)
            hint = hint or suggest(parent.value, others)
            self._merging.missing(f"there is no {self._noun} '{parent.value}' to extend", parent.place, hint)
            if not other and (meant := closest(parent.value, others)):
                return replace(parent, value=meant)
        return None

    def _report_cycle(self, names: list[str], parent: Node) -> None:
        cycle = [names[-1], *names[names.index(parent.value) :]]
        fault = Fault(f"'extends' forms a cycle: {' -> '.join(cycle)}", parent.place)
        for name in cycle[1:-1][: self._merging.limits.chain_depth]:
            fault.notes.append(f"'{name}' extends at {self._members[name].value['extends'].place}")
        self._merging.add(fault)

    def _inherited_bytes(self, heritage: Node) -> int:
        """A scene's rules and spawns are shared, so each costs an heir little more than a pointer."""
        shared = _SHARED_TABLES if self._noun == "scene" else ()
        return VALUE_BYTES + sum(
            _SHARED_BYTES * len(node.value)
            if key in shared and isinstance(node.value, dict)
            else self._merging.size(node)
            for key, node in heritage.value.items()
        )

    def _finish(self, name: str, parents: list[Node]) -> None:
        own = self._members[name]
        inherited, depth, kept = None, 0, []
        for parent in parents:
            try:
                self._merging.limits.check("chain_depth", self._depths[parent.value] + 1, "levels of 'extends'")
            except Fault as fault:
                self._merging.add(fault.at(parent.place))
                continue
            heritage = self._heritage[parent.value]
            self._merging.count_copied(self._inherited_bytes(heritage), parent.place)
            inherited = merge(inherited, heritage, inheriting=True, keep_history=False)
            depth = max(depth, self._depths[parent.value] + 1)
            kept.append(parent)
        self._depths[name] = depth
        self._heritage[name] = self._resolved[name] = merge(inherited, without(own, "extends"), inheriting=True)
        if (written := own.find("extends")) is not None:
            if written.value is False and written.earlier is None:
                self._merging.missing(f"'{name}' has no 'extends' to remove", written.key_place)
            table = {"extends": replace(written, value=kept)} | self._heritage[name].value
            self._resolved[name] = replace(self._heritage[name], value=table)
