"""The one way that includes, mods, `--set` and `extends` put a tree on top of another."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tomlplay.base.faults import Fault, Faults, Place, Report
from tomlplay.base.limits import Limits
from tomlplay.loading.files.tree import KeyPath, Node

VALUE_BYTES = 12  # about what a short key and its value take when written out
_MAX_FAULTS = 100


def merge(base: Node | None, over: Node, *, inheriting: bool = False, keep_history: bool = True) -> Node:
    """Tables merge key by key and any other value replaces, `false` too. Neither tree is changed.

    A merged table is placed where it was first written or, when `inheriting`, where the child wrote it.
    With `keep_history`, what `over` has replaced already stays in its history, after `base`.
    """
    if base is None or base is over:
        return over
    if isinstance(base.value, dict) and isinstance(over.value, dict):
        table = dict(base.value)
        for key, node in over.value.items():
            table[key] = merge(table.get(key), node, inheriting=inheriting, keep_history=keep_history)
        return replace(over if inheriting else base, value=table)
    for step in over.history() if keep_history else [over]:
        removed_twice = step.value is False and base.value is False
        base = replace(step, earlier=(base.earlier or base) if removed_twice else base)
    return base


def leaves(node: Node, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Node]]:
    """Every value that is not a table, with the keys that lead to it."""
    if isinstance(node.value, dict):
        for key, entry in node.value.items():
            yield from leaves(entry, (*path, key))
    else:
        yield path, node


def clashes(base: Node, over: Node, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Node, Node]]:
    """Each value of `base` that merging `over` would replace with a different one."""
    if isinstance(base.value, dict) and isinstance(over.value, dict):
        for key, node in over.value.items():
            if key in base.value:
                yield from clashes(base.value[key], node, (*path, key))
    elif base.plain() != over.plain():
        yield path, base, over


def without(table: Node, *keys: str) -> Node:
    return replace(table, value={key: node for key, node in table.value.items() if key not in keys})


def items(node: Node) -> list[Node]:
    """The items of a list, or the value itself where one may stand for a list."""
    return list(node.value) if isinstance(node.value, list) else [replace(node, key_place=node.place, earlier=None)]


@dataclass(eq=False)
class Merging:
    """What the steps of one load share. Passing a limit ends the load with `Faults`."""

    limits: Limits
    report: Report
    complete: bool = True
    """False once a file could not be read. Whatever seems to be missing may be in that file."""
    _faults: int = 0
    _bytes_read: int = 0
    _bytes_copied: int = 0
    _sizes: dict[Node, int] = field(default_factory=dict)

    def add(self, fault: Fault) -> None:
        self.report.add(fault)
        self._count_fault()

    def error(self, message: str, place: Place | None, hint: str = "") -> None:
        self.add(Fault(message, place, hint))

    def missing(self, message: str, place: Place, hint: str = "") -> None:
        if self.complete:
            self.report.error(message, place, hint)
        self._count_fault()

    def names(self, node: Node | None, what: str) -> list[Node]:
        """The texts in a value that is one text or a list of them. `what` says so if it is something else."""
        listed = [] if node is None or node.value is False else items(node)
        for item in listed:
            if not isinstance(item.value, str):
                self.error(f"{what} in quotes, or a list of them", item.place)
        return [item for item in listed if isinstance(item.value, str)]

    def count_read(self, size: int, place: Place) -> None:
        self._bytes_read += size
        self._check(self._bytes_read, "bytes of TOML in all", place)

    def count_copied(self, size: int, place: Place) -> None:
        """Inheritance and edits multiply a small file, so what they copy has the limit of the files themselves."""
        self._bytes_copied += size
        self._check(self._bytes_copied, "bytes of TOML, with all that is inherited or included written out,", place)

    def size(self, node: Node) -> int:
        """About how many bytes the value would take in a file."""
        value = node.value
        if not isinstance(value, dict | list):
            return VALUE_BYTES + (len(value) if isinstance(value, str) else 0)
        if node not in self._sizes:
            self._sizes[node] = VALUE_BYTES + sum(map(self.size, value.values() if isinstance(value, dict) else value))
        return self._sizes[node]

    def _count_fault(self) -> None:
        self._faults += 1
        if self._faults >= _MAX_FAULTS:
            raise Faults(self.report.faults)

    def _check(self, size: int, what: str, place: Place) -> None:
        if size > self.limits.total_bytes:
            with self.report.catching():
                self.limits.check("total_bytes", size, what, place)
            raise Faults(self.report.faults)
