"""Completion inside code, from what the checker knows at the cursor."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from tomlplay.base.faults import Fault, Report
from tomlplay.devtools.editing import builtins, shapes
from tomlplay.devtools.editing.builtins import Signature
from tomlplay.devtools.editing.describing import comment_on, own_signature, plain_markdown, type_name
from tomlplay.devtools.editing.model import ASSET_SUFFIXES, SECTIONS, Model
from tomlplay.devtools.editing.probing import Reached, Site, is_marker, leaving_no_trace
from tomlplay.devtools.editing.repairing import Cursor, word_start
from tomlplay.language.checking import names, narrowing
from tomlplay.language.checking.members import ComponentOf
from tomlplay.language.checking.scope import Scope
from tomlplay.language.checking.targets import Target
from tomlplay.language.library.data import DataTable
from tomlplay.language.library.signatures import signature_of
from tomlplay.language.syntax.source import Code
from tomlplay.loading.files.tree import KeyPath
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.snippets import self_variable, with_self
from tomlplay.schema import types
from tomlplay.schema.collections import RecordType
from tomlplay.schema.types import EntityType, ValueType

Kind = Literal["key", "value", "variable", "field", "function", "method", "prefab", "keyword", "file", "color"]

_STATEMENT_WORDS = ("if", "elif", "else", "for", "while", "break", "continue", "return", "del", "pass")
_EXPRESSION_WORDS = ("true", "false", "not", "and", "or", "in", "if", "else", "for")


class Completion(NamedTuple):
    label: str
    kind: Kind
    detail: str = ""
    """A type or a signature."""
    about: str = ""
    """In Markdown."""
    insert: str = ""
    """What is written, if that is not the label."""

    @property
    def text(self) -> str:
        return self.insert or self.label


class Completions(NamedTuple):
    start: int
    end: int
    """Each item takes the place of what lies between these offsets."""
    items: list[Completion]
    """The likeliest first. They are not narrowed to what has been typed of the word."""


def complete_code(loaded: Loaded, scene: str, code: str, index: int, self_prefab: str | None = None) -> Completions:
    """For actions or an expression that stand in no file, but would run in a scene, and may have a `self`."""
    level, span = loaded.level(scene), Code.alone(code, "").span
    itself = None if self_prefab is None else self_variable(loaded.plan, self_prefab)
    site = Site(level, lambda: with_self(level.scope("script", Report()), itself, span))
    return complete_at(Model(loaded.merged, loaded.top), site, Cursor(code, index, types.ACTIONS))


def complete_at(model: Model, site: Site, cursor: Cursor) -> Completions:
    items: dict[str, Completion] = {}
    if not cursor.in_comment and not (cursor.code[cursor.word[0] :][:1].isdigit() and not cursor.in_text):
        with leaving_no_trace(site.level):
            for item in _items(model, site, cursor):
                items.setdefault(item.label, item)
    return Completions(*cursor.word, list(items.values()))


def named_values(model: Model, wanted: ValueType) -> Iterator[Completion]:
    is_file = wanted.name in ASSET_SUFFIXES
    kind: Kind = "color" if wanted is types.COLOR else "prefab" if wanted == types.PREFAB else "value"
    return (Completion(name, "file" if is_file else kind, wanted.name) for name in model.names_of(wanted))


def _called(name: str, signature: Signature, kind: Kind = "function") -> Completion:
    return Completion(name, kind, signature.label, signature.about)


def _items(model: Model, site: Site, cursor: Cursor) -> Iterator[Completion]:
    if cursor.type is shapes.TRIGGER and not cursor.opened:
        yield from (_called(name, each) for name, each in builtins.triggers(model.game.app).items())
        return
    if not (reached := site.reach(cursor)):
        return
    want = reached.want if reached.is_exact else None
    for node in ast.walk(reached.node):
        if isinstance(node, ast.Attribute) and is_marker(node):
            yield from _after_dot(model, reached.scope, node.value)
            return
    if want and (found := list(named_values(model, want))):
        is_bare = want.name in ("prefab", "scene", "action", "event")
        for item in found:
            is_ready = cursor.in_text or (is_bare and item.label.isidentifier())
            yield item if is_ready else item._replace(insert=f"'{item.label}'")
        if not (cursor.in_text or is_bare):
            yield from _anything(model, reached, cursor)
        elif not cursor.in_text and cursor.type is not shapes.TRIGGER:
            yield from (item for item in _names(model, reached.scope) if item.detail in ("text", want.name))
    elif cursor.in_text:
        yield from _keys_in_brackets(model, site, cursor)
    else:
        yield from _arguments(model, reached.scope, cursor)
        yield from _anything(model, reached, cursor)


def _anything(model: Model, reached: Reached, cursor: Cursor) -> Iterator[Completion]:
    scope = reached.scope
    before = cursor.code[: cursor.word[0]].rpartition("\n")[2].strip()
    starts_line = cursor.type is types.ACTIONS and not cursor.opened and before[-1:] in ("", ":", ";")
    yield from _names(model, scope)
    yield from named_values(model, types.PREFAB)
    for name, (value_type, about) in builtins.ENGINE_NAMES.items():
        if name not in ("self", "index"):
            yield Completion(name, "variable", value_type, about)
    functions = builtins.functions(model.game.app).items()
    for name, signature in sorted(functions, key=lambda each: each[1].is_action != starts_line):
        if cursor.type is types.ACTIONS or not signature.is_action:
            yield _called(name, signature)
    yield from (Completion(word, "keyword") for word in (*_STATEMENT_WORDS * starts_line, *_EXPRESSION_WORDS))


def _names(model: Model, scope: Scope) -> Iterator[Completion]:
    for name, value in reversed(scope.names.items()):
        yield Completion(name, "variable", type_name(value.type), builtins.ENGINE_NAMES.get(name, ("", ""))[1])
    yield from (Completion(name, "variable", "event") for name in scope.events)
    scene = scope.level.scene
    for owner in [("scenes", scene.name), ()] if scene else [()]:
        for item in _declared(model, owner):
            if scope.actions or model.root.find(*owner, "actions", item.label) is None:
                yield item


def _declared(model: Model, owner: KeyPath, sections: Iterable[str] = SECTIONS) -> Iterator[Completion]:
    """The names of the game, or of one of its scenes or prefabs."""
    for section in sections:
        for name, node in (table.value if (table := model.root.find(*owner, section)) else {}).items():
            if signature := own_signature(name, section, node):
                yield _called(name, signature)
            elif node.value is not False or section == "vars":
                detail = type_name(model.var_type(owner, name)) or SECTIONS[section]
                kind: Kind = "field" if owner[:1] == ("prefabs",) else "variable"
                yield Completion(name, kind, detail, plain_markdown(comment_on(node.key_place)))


def _keys(keys: Iterable[tuple[str, shapes.Shape]]) -> Iterator[Completion]:
    return (Completion(name, "field", type_name(shape.type), shape.about) for name, shape in keys)


def _components(model: Model, written: Iterable[str]) -> Iterator[Completion]:
    known = model.shape.at(("prefabs", "")).keys
    return _keys((name, known[name]) for name in written if name in known)


def _members(model: Model, prefabs: list[str]) -> Iterator[Completion]:
    yield from (item for prefab in prefabs for item in _declared(model, ("prefabs", prefab)))
    components = (name for prefab in prefabs for name in model.game.prefabs[prefab].components)
    yield from _components(model, dict.fromkeys(components))
    yield Completion("id", "field", "number", "Entities are numbered from 1 as they are made.")


def _after_dot(model: Model, scope: Scope, node: ast.expr) -> Iterator[Completion]:
    if isinstance(node, ast.Name) and node.id in scope.events:
        fields = scope.events[node.id].fields.items()
        yield from (Completion(name, "field", type_name(each.type)) for name, each in fields)
    elif isinstance(node, ast.Name) and not scope.knows(node.id):  # as in `any(b.`, before its `for` is typed
        yield from _members(model, list(model.game.prefabs))
    elif isinstance(node, ast.Name) and node.id in model.game.prefabs and node.id not in scope.names:
        yield from _members(model, [node.id])  # it is yet to be bound, or the trigger that binds it has a fault
        return
    with suppress(Fault):
        owner = names.resolve_owner(scope, node)
        if isinstance(owner, ComponentOf):
            yield from _keys(model.shape.at(("prefabs", "", owner.reference.name)).keys.items())
        elif isinstance(owner.type, EntityType):
            entity = owner.read(scope) if isinstance(owner, Target) else owner
            yield from _members(model, sorted(narrowing.possible_prefabs(scope, node, entity)))
        elif owner.type.paired:
            yield from (Completion(axis, "field", "number") for axis in "xy")
        else:
            yield from (item for item in _table_keys(model, scope, node, owner.type) if item.label.isidentifier())
            if not isinstance(owner.type, RecordType):
                for name, signature in builtins.methods(owner.type.plain.name).items():
                    if not signature.is_action or (scope.actions and not isinstance(owner.type, DataTable)):
                        yield _called(name, signature, "method")


def _table_keys(model: Model, scope: Scope, node: ast.expr, table: ValueType) -> Iterator[Completion]:
    parts: dict[str, ValueType | None] = {}
    if isinstance(table, DataTable):
        parts = {key: part for key, (part, _) in table.columns.items()}
    elif isinstance(table, RecordType):
        parts = {key: part for key, part in table.fields if isinstance(key, str)}
    elif isinstance(node, ast.Name):  # it has the keys that it starts with, at least
        scene = ("scenes", scope.level.scene.name) if scope.level.scene else ()
        found = model.declaration(scene, node.id) or model.declaration((), node.id)
        parts = dict.fromkeys(found[1].entries() if found else ())
    return (Completion(key, "field", type_name(part)) for key, part in parts.items())


def _keys_in_brackets(model: Model, site: Site, cursor: Cursor) -> Iterator[Completion]:
    """For `stock['`, those that would follow `stock.`."""
    if len(cursor.opened) > 1 and (bracket := cursor.opened[-2]).text == "[":
        dotted = Cursor(cursor.code[: bracket.start] + ".", bracket.start + 1, cursor.type)
        reached = site.reach(dotted)
        if reached and isinstance(reached.node, ast.Attribute):
            with suppress(Fault):
                table = reached.scope.value(reached.node.value).type
                yield from _table_keys(model, reached.scope, reached.node.value, table)


def _arguments(model: Model, scope: Scope, cursor: Cursor) -> Iterator[Completion]:
    """The names that can come before an `=` in the call around the cursor."""
    call = cursor.opened[-1] if cursor.opened else None
    if not call or call.text != "(" or not call.commas or cursor.code[call.argument_start : cursor.word[0]].strip():
        return
    name = cursor.code[word_start(cursor.code, call.start) : call.start]
    first = cursor.code[call.start + 1 :].partition(",")[0].strip(" '\"\n")
    function, signature = model.game.app.functions.get(name), builtins.functions(model.game.app).get(name)
    optional = re.findall(r"(\w+)=(?!value)", signature.written) if signature else []
    found = [Completion(each, "field") for each in optional]
    if name == "spawn":
        found += _declared(model, ("prefabs", first), ("vars", "timers"))
        own = model.game.prefabs[first].components if first in model.game.prefabs else ()
        found += _components(model, dict.fromkeys([*own, *sorted(model.game.app.components)]))
    elif name == "emit":
        found += (Completion(key, "field", type_name(each)) for key, each in model.game.events.get(first, {}).items())
    elif function and signature_of(function.run).sets_scene_vars:
        found[:0] = _declared(model, ("scenes", first), ("vars", "timers"))
    given = set(re.findall(r"(\w+)=", re.sub(r"\([^()]*\)", "", cursor.code[call.start + 1 : cursor.index])))
    yield from (item._replace(label=f"{item.label}=") for item in found if item.label not in given)
