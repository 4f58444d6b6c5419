"""What can follow the dot after a list, a table or a text."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from tomlplay.base.faults import Fault, suggest
from tomlplay.language.analysis.ownership import ownership
from tomlplay.language.checking import collections, comprehensions, iteration, sequences
from tomlplay.language.checking.conversions import check_as, coerce, holding, plain
from tomlplay.language.checking.forms import arguments
from tomlplay.language.checking.items import from_item, to_put, to_seek
from tomlplay.language.checking.literals import wanted_part
from tomlplay.language.checking.mentions import BuiltIn
from tomlplay.language.checking.ownership import as_collection, owned, use
from tomlplay.language.checking.scope import Checked, Scope
from tomlplay.language.ir.flow import Ownership
from tomlplay.language.library import intrinsics, lists, strings, tables
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import CollectionType, ListType, RecordType, TableType, TupleType
from tomlplay.schema.types import BOOL, NOTHING, NUMBER, TEXT, ValueType


@dataclass
class _Call:
    scope: Scope
    node: ast.Call
    span: Span
    owner: Checked
    given: dict[str, ast.expr]

    @property
    def holder(self) -> ListType | TableType:
        return cast(ListType | TableType, self.owner.type)

    def value(self, name: str, want: ValueType) -> Checked | None:
        return check_as(self.scope, self.given[name], want, f"the '{name}' here") if name in self.given else None

    def item(self, name: str) -> Checked:
        value = self.scope.value(self.given[name], wanted_part(self.holder))
        what = f"an item of {self.scope.excerpt(cast(ast.Attribute, self.node.func).value)}"
        return to_put(self.scope, value, self.holder, "item", what, self.scope.span(self.given[name]))

    def seeking(self, name: str, result: ValueType, intrinsic: Intrinsic) -> Checked:
        def seek(held: list[Checked]) -> Checked:
            value = self.scope.value(self.given[name], wanted_part(self.holder) if name == "item" else None)
            sought = to_seek(self.scope, value, held[0], f"the {name} to look for", self.scope.span(self.given[name]))
            default = [self.item("default")] if "default" in self.given else []
            owner = collections.weighed(held[0]) if name == "item" and self.holder.is_nested else held[0]
            return use(
                result, intrinsic, [owner, sought, *(map(owned, default) if intrinsic.changes else default)], self.span
            )

        return holding([self.owner], self.span, seek)

    def use(self, result: ValueType, intrinsic: Intrinsic, *given: Checked | None) -> Checked:
        return use(result, intrinsic, [self.owner, *given], self.span)


class Method(NamedTuple):
    signature: str
    """An optional parameter has a default."""
    description: str
    check: Callable[[_Call], Checked]
    changes: bool = False

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def parameters(self) -> list[str]:
        return [each for each in self.signature.partition("(")[2][:-1].split(", ") if each]


def extended(scope: Scope, items: Checked, more: ast.expr, span: Span) -> Checked:
    added = coerce(scope, iteration.as_list(scope, more), items.type, scope.span(more), "what is added")
    return use(NOTHING, lists.EXTEND, [items, owned(added)], span)


def _pop(call: _Call) -> Checked:
    index = call.value("index", NUMBER)
    return from_item(
        call.use(call.holder.item, lists.POP, index) if index else call.use(call.holder.item, lists.POP_LAST)
    )


def _sort(call: _Call) -> Checked:
    if call.node.args:
        raise call.scope.fault(call.node.args[0], "name this value", "write key=... or reverse=true")
    return sequences.sort(call.scope, call.owner, call.given, call.span, in_place=True)


def _by_key(call: _Call, intrinsic: Intrinsic) -> Checked:
    found = call.seeking("key", call.holder.item, intrinsic)
    return from_item(Checked(replace(found.node, type=call.scope.inference.resolved(call.holder.item))))


def _join(call: _Call) -> Checked:
    texts = iteration.as_list(call.scope, node := call.given["list"])
    try:
        return call.use(
            TEXT, strings.JOIN, coerce(call.scope, texts, ListType(item=TEXT), call.scope.span(node), "what is joined")
        )
    except Fault as fault:
        fault.hint = "make each item text, as in: f'{x}' for x in LIST"
        raise


def _on_text(result: ValueType, intrinsic: Intrinsic, *names: str) -> Callable[[_Call], Checked]:
    return lambda call: call.use(result, intrinsic, *(call.value(name, TEXT) for name in names))


_COPY = Method("copy()", "A new one with the same items.", lambda call: owned(call.owner))
_KEYS = Method("keys()", "A list of the keys.", lambda call: iteration.items_of(call.scope, call.owner, call.span))
METHODS = {
    "list": [
        Method(
            "append(item)",
            "Adds an item at the end.",
            lambda call: call.use(NOTHING, intrinsics.APPEND, owned(call.item("item"))),
            True,
        ),
        Method(
            "insert(index, item)",
            "Adds an item before the one at an index.",
            lambda call: call.use(NOTHING, lists.INSERT, call.value("index", NUMBER), owned(call.item("item"))),
            True,
        ),
        Method(
            "extend(list)",
            "Adds the items of another list at the end, as `+=` does.",
            lambda call: extended(call.scope, call.owner, call.given["list"], call.span),
            True,
        ),
        Method("pop(index=-1)", "Takes an item out, and gives it. By default it is the last.", _pop, True),
        Method(
            "remove(item)",
            "Takes out the first that is equal to the item, which must be there.",
            lambda call: call.seeking("item", NOTHING, lists.REMOVE),
            True,
        ),
        Method("clear()", "Takes every item out.", lambda call: call.use(NOTHING, lists.CLEAR), True),
        Method("sort(key=..., reverse=false)", "Puts the items in the order of `sorted`.", _sort, True),
        Method("reverse()", "Turns the order round.", lambda call: call.use(NOTHING, lists.REVERSE), True),
        Method(
            "index(item)",
            "Where the item first is, counted from 0. It must be there.",
            lambda call: call.seeking("item", NUMBER, lists.INDEX_OF),
        ),
        Method(
            "count(item)",
            "How many items are equal to this one.",
            lambda call: call.seeking("item", NUMBER, lists.COUNT),
        ),
        _COPY,
    ],
    "table": [
        Method(
            "get(key, default)",
            "The key's value, or the default if the key is not there.",
            lambda call: _by_key(call, tables.GET),
        ),
        Method(
            "pop(key, default=...)",
            "Takes a key out, and gives its value. With no default, it must be there.",
            lambda call: _by_key(call, tables.POP_OR if "default" in call.given else tables.POP),
            True,
        ),
        Method("clear()", "Takes every key out.", lambda call: call.use(NOTHING, tables.CLEAR), True),
        _KEYS,
        Method("values()", "A list of the values.", lambda call: iteration.values_of(call.owner, call.span)),
        Method(
            "items()",
            "Each key with its value, as in `for name, n in stock.items()`.",
            lambda call: comprehensions.gathered(call.scope, call.node),
        ),
        _COPY,
    ],
    "text": [
        Method("upper()", "The text in capitals.", _on_text(TEXT, strings.UPPER)),
        Method("lower()", "The text in small letters.", _on_text(TEXT, strings.LOWER)),
        Method(
            "strip(characters=...)",
            "The text without spaces, or these characters, at its ends.",
            _on_text(TEXT, strings.STRIP, "characters"),
        ),
        Method(
            "split(separator=...)",
            "A list of its words, or of the pieces between separators.",
            _on_text(ListType(item=TEXT), strings.SPLIT, "separator"),
        ),
        Method("join(list)", "The texts of a list, with this one between them.", _join),
        Method(
            "replace(old, new)",
            "The text with `new` in place of each `old`.",
            _on_text(TEXT, strings.REPLACE, "old", "new"),
        ),
        Method("startswith(start)", "Whether it starts so.", _on_text(BOOL, strings.STARTS_WITH, "start")),
        Method("endswith(end)", "Whether it ends so.", _on_text(BOOL, strings.ENDS_WITH, "end")),
    ],
}

# What people write who know other languages, or more of Python. {} is what comes before the dot.
_OTHER_SPELLINGS = {
    ("append", "insert"): "for a table, write {}[key] = value; texts are joined with +",
    ("push", "add", "push_back"): "write {}.append(item), or for a table {}[key] = value",
    ("len", "length", "size"): "write len({})",
    ("contains", "includes", "has", "has_key"): "write: item in {}",
    ("shift", "popleft"): "write {}.pop(0)",
    ("unshift", "appendleft"): "write {}.insert(0, item)",
    ("discard", "delete", "remove"): "write: if key in {}: del {}[key]",
    ("find", "indexOf", "index"): "for a text, test with 'in', or write list({}).index(character)",
    ("count",): "for a text, write len({}.split(piece)) - 1",
    ("update",): "write: for key, value in other.items(): {}[key] = value",
    ("setdefault",): "write: if key not in {}: {}[key] = value",
    ("format",): "write an f before the quotes, and the values inside the braces: f'{{score}} points'",
    ("title", "capitalize"): "write {}[:1].upper() + {}[1:]",
    ("splitlines",): "write {}.split('\\n')",
    ("isdigit", "isnumeric"): "write: all(c in '0123456789' for c in {})",
    ("join",): "the separator comes first: ', '.join({})",
    ("map", "filter", "forEach"): "write: [VALUE for x in {} if CONDITION], or a `for` loop",
    ("shuffle", "sum", "min", "max", "first", "pick", "sorted"): "it is a function: write NAME({})",
}


def hint_for(name: str, owner: ValueType, written: str) -> str:
    """For something that does not follow the dot of a value of this type."""
    own = [method.name for method in METHODS.get(owner.plain.name, ())]
    if name in own:
        return f"it needs round brackets: {written}.{name}(...)"
    if owner.paired and name in (method.name for method in METHODS["list"]):
        return collections.VECTOR_HINT
    if not own:
        return ""
    spelling = next((hint for names, hint in _OTHER_SPELLINGS.items() if name in names), "")
    return spelling.replace("NAME", name).format(written, written) or suggest(name, own)


def check_method(scope: Scope, owner: Checked, call: ast.Call) -> Checked | None:
    """None if values of the owner's type have no methods."""
    attribute, span = cast(ast.Attribute, call.func), scope.span(call)
    name, written, owner = attribute.attr, scope.excerpt(attribute.value), plain(scope, owner, span)
    method = next((each for each in METHODS.get(owner.type.name, ()) if each.name == name), None)
    if method is None:
        if hint := hint_for(name, owner.type, written):
            raise Fault(
                f"{written} is {owner.type}, which has no '{name}'", scope.source.name_span(attribute).place, hint
            )
        return None
    scope.mention(attribute, BuiltIn(name, owner.type.name))
    if isinstance(owner.type, TupleType) and not method.changes:
        owner = iteration.items_of(scope, owner, span)
    owner = collections.changeable(owner, span) if method.changes else as_collection(owner)
    if isinstance(owner.type, RecordType) and method not in (_COPY, _KEYS):
        hint = "write its key after a dot" if owner.type.name == "table" else "for a list, write square brackets"
        hint = collections.odd_one_out(owner.type) or hint
        raise scope.fault(call, f"{written} is {owner.type}, whose values differ in type, so it has no '{name}'", hint)
    if method.changes and not scope.actions and ownership(owner.node) is not Ownership.OWNED:
        raise scope.fault(call, f".{name}(...) changes the {owner.type.name}, so it can only be used in a `do`")
    assert isinstance(owner.type, CollectionType) or owner.type is TEXT
    names = [each.partition("=")[0] for each in method.parameters]
    optional = [each.partition("=")[0] for each in method.parameters if "=" in each]
    return method.check(_Call(scope, call, span, owner, arguments(scope, call, names, optional)))
