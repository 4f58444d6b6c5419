"""`mod.unset` and `mod.before`, which do what merging cannot: take a key out with no trace, and move one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tomlplay.base.faults import Fault, suggest
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.merge import Merging, merge, without
from tomlplay.loading.merging.overrides import key_path

_Table = dict[str, Node]
_Named = dict[str, Node]
"""For some keys of one table, the value in `[mod]` that goes with each."""


class _Target(NamedTuple):
    path: KeyPath
    written: Node


def put_on_top(root: Node, tree: Node, merging: Merging) -> Node:
    """For a file or a `--set`: first its `unset`, then its own keys, and then its `before`."""
    listed = merging.names(tree.find("mod", "unset"), "'unset' takes a key")
    unset = list(_targets("unset", root, ((item.value, item) for item in listed), merging))
    root = merge(_rewritten(root, unset, _less), without(tree, "mod"))
    moved = list(_targets("before", root, tree.entries("mod", "before").items(), merging))
    return _rewritten(root, moved, partial(_reordered, merging))


def _targets(verb: str, root: Node, keys: Iterable[tuple[str, Node]], merging: Merging) -> Iterator[_Target]:
    for key, written in keys:
        try:
            path = key_path(key)
        except Fault as fault:
            merging.add(fault.at(written.key_place))
            continue
        if not isinstance(written.value, str):
            hint = 'write the whole key in quotes, as in "scenes.play.rules.bonus" = "lose"'
            merging.error("'before' takes the name of another key of the same table", written.place, hint)
        elif root.find(*path):
            yield _Target(path, written)
        else:
            hint = suggest(path[-1], root.entries(*path[:-1]))
            merging.missing(f"'{verb}' names {key!r:.200}, but there is no such key", written.key_place, hint)


def _rewritten(node: Node, targets: list[_Target], change: Callable[[_Table, _Named], _Table]) -> Node:
    """Each table is copied once, however many targets lie in it."""
    if not targets:
        return node
    inside, named = defaultdict[str, list[_Target]](list), {}
    for (key, *rest), written in targets:
        if rest:
            inside[key].append(_Target(tuple(rest), written))
        else:
            named[key] = written
    table = node.value | {key: _rewritten(node.value[key], inner, change) for key, inner in inside.items()}
    return replace(node, value=change(table, named))


def _less(table: _Table, unset: _Named) -> _Table:
    return {key: node for key, node in table.items() if key not in unset}


def _reordered(merging: Merging, table: _Table, anchors: _Named) -> _Table:
    ahead = defaultdict[str, list[str]](list)
    for key, anchor in anchors.items():
        if anchor.value not in table:
            message = f"there is no {anchor.value!r:.80} beside {key!r:.80} to put it before"
            merging.missing(message, anchor.place, suggest(anchor.value, table))
        elif anchor.value in anchors:
            merging.error(f"{anchor.value!r:.80} is itself moved", anchor.place, "name a key that keeps its place")
        else:
            ahead[anchor.value].append(key)
    moved = {key for keys in ahead.values() for key in keys}
    return {key: table[key] for staying in table if staying not in moved for key in (*ahead[staying], staying)}
