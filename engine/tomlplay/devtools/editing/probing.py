"""Finds what the checker knows at the cursor, by checking once more only the rule or table that holds it."""

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple, cast

from tomlplay.base.faults import Fault, GiveUp, Report
from tomlplay.devtools.editing import shapes
from tomlplay.devtools.editing.model import Model
from tomlplay.devtools.editing.recording import observing
from tomlplay.devtools.editing.repairing import MARKER, Cursor
from tomlplay.devtools.editing.scanning import Address
from tomlplay.language.checking.bindings import Binder
from tomlplay.language.checking.expressions import check_code
from tomlplay.language.checking.mentions import Mention
from tomlplay.language.checking.scope import Scope, loaded
from tomlplay.language.checking.statements import check_actions
from tomlplay.language.ir import nodes as ir
from tomlplay.language.syntax.source import Code, Span
from tomlplay.loading.checking.levels import Level
from tomlplay.loading.checking.prefabs import Prefabs
from tomlplay.loading.checking.reader import node_of
from tomlplay.loading.checking.records import Sections
from tomlplay.loading.checking.rules import Pass, Rules, SceneRules
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.loading.merging.merge import items, merge
from tomlplay.schema import types
from tomlplay.schema.types import EntityType, ValueType

_MOST_REPAIRS = 6  # that are checked in search of the type that is wanted


class Reached(NamedTuple):
    scope: Scope
    node: ast.AST
    """The innermost that the checker came to, of those that hold the marker."""
    want: ValueType | None

    @property
    def is_exact(self) -> bool:
        return is_marker(self.node)

    @property
    def names_argument(self) -> bool:
        return isinstance(self.node, ast.Call) and any(map(is_marker, self.node.keywords))


def is_marker(node: ast.AST) -> bool:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.Constant(str(name)) | ast.keyword(str(name)):
            return name == MARKER
    return False


class _Found(Exception):
    """Ends the check."""


class _Probe:
    """An `Observer`."""

    reached: Reached | None = None

    def begin(self, scope: Scope) -> None:
        pass

    def mention(self, scope: Scope, span: Span, meaning: Mention) -> None:
        pass

    def reach(self, scope: Scope, node: ast.expr | ast.stmt, want: ValueType | None) -> None:
        if MARKER in scope.source.code.text and any(map(is_marker, ast.walk(node))):
            self.reached = Reached(scope.but(names=dict(scope.names)), node, want)
            if self.reached.is_exact:
                raise _Found


@contextmanager
def leaving_no_trace(level: Level) -> Iterator[None]:
    """Checking teaches the game types and events, and the game may be running."""
    game, inference, actions = level.game, level.inference, level.checked_actions
    events, assets, called, waiters = game.events, game.assets, game.called, game.waiters
    game.waiters = dict(waiters)
    game.events, game.assets, game.called = {name: dict(each) for name, each in events.items()}, {**assets}, {*called}
    level.inference, level.checked_actions = inference.copy(), dict(actions)
    try:
        yield
    finally:
        level.inference, level.checked_actions = inference, actions
        game.events, game.called, game.waiters = events, called, waiters
        assets.update(game.assets)  # a file is looked up only once
        game.assets = assets


@dataclass
class Site:
    """Where some code stands."""

    level: Level
    scope: Callable[[], Scope]
    """What it sees, but for the names that the keys beside it bind."""
    check_table: Callable[[str], object] | None = None
    """Given other code for it, checks the rule or table around it."""
    want: ValueType | None = None

    @staticmethod
    def alone(level: Level) -> "Site":
        return Site(level, lambda: level.scope("script", Report()))

    def check_alone(self, text: str, code_type: ValueType) -> None:
        code, scope = Code.alone(text, ""), self.scope()
        if code_type is types.ACTIONS:
            check_actions(scope, [code])
        elif code_type is types.EACH:
            Binder(scope).bind_items(code)
        else:
            check_code(scope, code, self.want if isinstance(self.want, types.Symbol) else None)

    def reach(self, cursor: Cursor) -> Reached | None:
        """Use what it gives while `leaving_no_trace`."""
        return self._best(islice(cursor.repairs(), _MOST_REPAIRS), cursor) or self._best(cursor.last_resorts(), cursor)

    def _best(self, texts: Iterable[str], cursor: Cursor) -> Reached | None:
        best, follows_dot = None, cursor.code[: cursor.word[0]].endswith(".")
        for text in texts:
            found = self.check_table and self._probe(partial(self.check_table, text))
            found = found or self._probe(partial(self.check_alone, text, cursor.type))
            if found and (found.is_exact or found.names_argument or follows_dot):
                return found
            best = best or found
        return best

    def _probe(self, check: Callable[[], object]) -> Reached | None:
        with observing(probe := _Probe()), suppress(_Found, Fault, GiveUp, RecursionError):
            check()
        return probe.reached


def site_of(model: Model, written: Node, address: Address, wanted: ValueType | None) -> Site:
    """`written` is the root of the file as it is now, which may be newer than the model."""
    appends = address[:2] == ("mod", "append")
    if address[:2] in shapes.EDITS:
        written, address = written.find(*cast(KeyPath, address[:2])) or written, address[2:]
    keys = tuple(step for step in address if isinstance(step, str))

    if appends and (before := _before_appending(model.root.find(*keys))):
        own = written.find(*keys)
        written = _along(written, keys, replace(before, value=items(before) + (items(own) if own else [])))
        address = (*keys, len(items(before)) + (address[-1] if isinstance(address[-1], int) else 0))

    def table(depth: int, code: str) -> Node:
        """The game's table, with the file's on top, and the code in place."""
        string = code if wanted in shapes.CODE else f"{{ {code} }}"
        own = _along(written.find(*keys[:depth]), address[depth:], node_of(string, model.root.place))
        return _pruned(merge(model.root.find(*keys[:depth]), own), address[depth:])

    depth = 2 if keys[:1] in (("scenes",), ("prefabs",)) else 0
    if keys[depth : depth + 1] in (("formulas",), ("actions",)) and keys[depth + 1 :]:
        return _of_definition(model, keys[: depth + 2], written, address)
    match keys:
        case ("prefabs", prefab, *_):
            site = _of_prefab(model, model.level_of_prefab(prefab), prefab)
        case ("scenes", scene, "spawn", entry, _, *_):
            given = written.find(*keys[:4], "prefab") or model.root.find(*keys[:4], "prefab")
            site = _of_prefab(model, model.level(scene), str(given.value) if given else entry)
        case ("scenes", scene, "rules", name, _, *_) if scene in model.scenes:
            site = Site.alone(model.level(scene))
            site.check_table = lambda code: _check_rule(site.level, name, table(4, code))
        case ("steps", *_):
            site = Site.alone(_scene_of_script(model, written))
        case _:
            site = Site.alone(model.level(keys[1] if keys[:1] == ("scenes",) and keys[1:] else None))
            key = keys[depth] if keys[depth:] else ""
            if section := model.game.app.sections.get(("scene" if depth else "game", key)):
                site.check_table = lambda code: Sections().check(
                    site.level, key, table(depth + 1, code), section, Report()
                )
    site.want = wanted
    return site


def _check_rule(level: Level, name: str, rule: Node) -> None:
    rules = SceneRules(Rules(()), level, Report())
    rules.listeners = {name: merge(node_of({"on": "tick"}, rule.place), rule)}
    rules.check_listeners(Pass())  # which, unlike `check`, leaves no kind of rule for later


def _scene_of_script(model: Model, script: Node) -> Level:
    """The last that it expects, or else the one with the most rules, in which most scripts spend their time."""
    steps = script.find("steps")
    named = [str(scene.value) for step in (items(steps) if steps else ()) if (scene := step.find("scene"))]
    busiest = max(model.scenes, key=lambda name: len(model.root.entries("scenes", name, "rules")), default=None)
    return model.level(named[-1] if named else busiest)


def _before_appending(node: Node | None) -> Node | None:
    """The last check may have seen an earlier text of what is being appended."""
    return node.earlier if node and node.edit_place else node


def _along(node: Node | None, address: Address, new: Node) -> Node:
    """A copy of the node with another value at an address in it."""
    if not address:
        return new
    step, held = address[0], node.value if node else None
    if isinstance(step, int):
        listed = held if isinstance(held, list) else []
        inner = _along(next(iter(listed[step:]), None), address[1:], new)
        return Node([*listed[:step], inner, *listed[step + 1 :]], new.place, new.place)
    table = held if isinstance(held, dict) else {}
    return Node(table | {step: _along(table.get(step), address[1:], new)}, new.place, new.place)


def _pruned(node: Node, address: Address) -> Node:
    """Without the tables beside those on the way, which take long to check and bind nothing."""
    if not address or not isinstance(node.value, dict):
        return node
    kept = {key: each for key, each in node.value.items() if not isinstance(each.value, dict)}
    return replace(node, value=kept | {address[0]: _pruned(node.value[address[0]], address[1:])})


def _of_prefab(model: Model, level: Level, prefab: str) -> Site:
    if prefab not in model.game.prefabs:
        return Site.alone(level)
    prefabs = cast(Prefabs, level.program.prefabs)
    return Site(level, lambda: prefabs.scope(level, prefab, "prefabs", Report()))


def _of_definition(model: Model, keys: KeyPath, written: Node, address: Address) -> Site:
    """A parameter has the type that a call gives it. With no call, it is taken for an entity."""
    call, owner = model.calls.get(keys), keys[1] if len(keys) > 2 else None
    given = dict(call.parameters) if call else {}
    takes = written.find(*keys, "takes") or model.root.find(*keys, "takes")
    names = [*(takes.texts() if takes else ()), *["self"] * (keys[0] == "prefabs")]
    for name in names:
        prefab = owner if name == "self" else name
        if name == "self" or name not in given:
            given[name] = EntityType(family=model.game.family(prefab) if prefab in model.game.prefabs else None)
    level = model.level(owner if keys[0] == "scenes" else call.scene if call else None)
    lines = written.find(*(step for step in address if isinstance(step, str)))
    earlier = items(lines)[: address[-1]] if lines and isinstance(address[-1], int) else []

    def scope() -> Scope:
        span = Span.at(model.root.place)
        values = {name: loaded(ir.Variable(name, given[name], ir.Role.INPUT), span) for name in names}
        return level.scope(keys[-1], Report()).but(names=values)

    def check_lines(code: str) -> None:
        check_actions(scope(), [Code.alone(text, "") for text in (*(str(line.value) for line in earlier), code)])

    return Site(level, scope, check_lines if earlier else None)
