"""The built-in calls that make, order and sum up lists, and read texts."""

import ast
from typing import Literal, cast

from tomlplay.base.faults import Fault
from tomlplay.language.checking import collections, comprehensions, iteration, literals
from tomlplay.language.checking.comprehensions import for_each
from tomlplay.language.checking.conversions import apply, check_as, coerce, holding, numeric, stored_type, unify
from tomlplay.language.checking.forms import Forms, arguments, keywords
from tomlplay.language.checking.items import from_item
from tomlplay.language.checking.iteration import as_list, temporary
from tomlplay.language.checking.ownership import owned, referable, use
from tomlplay.language.checking.scope import Checked, Scope, constant, loaded
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import lists, operators, strings
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import CollectionType, ListType, RecordType, TableType, TupleType, Unknown, all_parts
from tomlplay.schema.conforming import blank
from tomlplay.schema.types import BOOL, NOTHING, NUMBER, TEXT, VECTOR, EntityType, ValueType

FORMS = Forms()


def _only_list(scope: Scope, call: ast.Call) -> Checked:
    return as_list(scope, arguments(scope, call, ["list"])["list"])


def item_type(items: Checked) -> ValueType:
    return cast(ListType, items.type).item


@FORMS.add("list(x)")
def _list(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """A new list: of a list's items, a table's keys, a text's characters, a vector's parts or a group's members."""
    if not call.args and not call.keywords:
        return literals.list_of(scope, [], scope.span(call), want)
    return owned(_only_list(scope, call))


@FORMS.add("range(start=0, stop, step=1)")
def _range(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The whole numbers from `start` up to, but without, `stop`. `range(3)` is 0, 1 and 2."""
    return use(ListType(item=NUMBER), lists.RANGE, iteration.check_range(scope, call), scope.span(call))


@FORMS.add("enumerate(list, start=0)")
def _enumerate(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Each item after its number, as in `for i, card in enumerate(hand)`."""
    return comprehensions.gathered(scope, call)


@FORMS.add("zip(a, b, ...)")
def _zip(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The items of lists side by side, until the shortest ends, as in `for name, hp in zip(names, hps)`."""
    return comprehensions.gathered(scope, call)


@FORMS.add("reversed(list)")
def _reversed(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The items from the last to the first."""
    items = _only_list(scope, call)
    return use(items.type, lists.REVERSED, [items], scope.span(call))


@FORMS.add("sorted(list, key=..., reverse=false)")
def _sorted(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The items from the least to the greatest, or by `key=lambda f: f.hp`. Equal ones keep their order."""
    if len(call.args) > 1:
        raise scope.fault(call.args[1], "name this value", "write key=... or reverse=true")
    given = arguments(scope, call, ["list", "key", "reverse"], ["key", "reverse"])
    return sort(scope, as_list(scope, given["list"]), given, scope.span(call), in_place=False)


def sort(scope: Scope, items: Checked, given: dict[str, ast.expr], span: Span, *, in_place: bool) -> Checked:
    def ordered(held: list[Checked]) -> Checked:
        keys = _keys(scope, held[0], given.get("key"), span)
        reverse = (
            check_as(scope, given["reverse"], BOOL, "reverse") if "reverse" in given else constant(BOOL, False, span)
        )
        return use(
            NOTHING if in_place else items.type,
            lists.SORT if in_place else lists.SORTED,
            [held[0], keys, reverse],
            span,
        )

    return holding([items], span, ordered, copying=False) if "key" in given else ordered([items])


def _keys(scope: Scope, items: Checked, function: ast.expr | None, span: Span) -> Checked | None:
    keys = comprehensions.keys_of(scope, items, function) if function else None
    refuse_unordered(item_type(keys or items), scope.span(function) if function else span)
    return keys


def refuse_unordered(value_type: ValueType, span: Span) -> None:
    """In a pair or a list, entities are in the order of their ages."""
    tables = (part for part in all_parts(value_type) if isinstance(part, TableType | RecordType))
    if isinstance(value_type, EntityType) or not all(isinstance(part, TupleType) for part in tables):
        raise Fault(f"{value_type} has no order", span.place, "say what to go by, as in key=lambda f: f.hp")


@FORMS.add("number(text, default=...)")
def _number(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """The number that a text spells, such as '12' or '-0.5'. Any other text gives the default, or stops the game."""
    given = arguments(scope, call, ["text", "default"], ["default"])
    spelt = check_as(scope, given["text"], TEXT, "what number(...) reads")
    default = check_as(scope, given["default"], NUMBER, "the default") if "default" in given else None
    return use(NUMBER, strings.NUMBER_IN, [spelt, default], scope.span(call))


@FORMS.add("shuffle(list)", action=True)
def _shuffle(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Puts the items of the list itself in a random order."""
    node, span = arguments(scope, call, ["list"])["list"], scope.span(call)
    if not isinstance((items := collections.changeable(scope.value(node), span)).type, ListType):
        hint = collections.VECTOR_HINT if items.type.paired else "put list(...) of it in a local, and shuffle that"
        raise scope.fault(node, f"shuffle(...) takes a list, but this is {items.type}", hint)
    return use(NOTHING, lists.SHUFFLE, [items, Checked(scope.random_key(span))], span)


# What `reductions` does for anything but a group


def count(scope: Scope, node: ast.expr, span: Span) -> Checked:
    items = as_list(scope, node)
    if item_type(items) is BOOL and isinstance(node, ast.GeneratorExp):
        raise Fault("count(...) counts items, not true values", span.place, "write: x for x in LIST if CONDITION")
    return collections.item_count(items, span)


def total(scope: Scope, node: ast.expr, span: Span) -> Checked:
    if not isinstance(node, ast.GeneratorExp) and item_type(as_list(scope.aside(), node)) is NUMBER:
        return use(NUMBER, lists.TOTAL, [as_list(scope, node)], span)
    variable = temporary(scope, "sum", NUMBER)

    def add(inner: Scope, item: Checked) -> ir.Block:
        item = numeric(inner, item, span)
        variable.type = VECTOR if item.type is VECTOR else NUMBER
        both = [loaded(variable, span), coerce(inner, item, variable.type, span, "what sum() adds")]
        adding = operators.ADD.per_axis if variable.type.paired else operators.ADD
        return (ir.Assign(span, variable, apply(variable.type, adding, both, span).node),)

    loops = for_each(scope, node, add)
    return _after(variable, constant(variable.type, variable.type.zero, span), loops, loaded(variable, span))


def _after(variable: ir.Variable, start: Checked, loops: ir.Block, result: Checked) -> Checked:
    span = start.node.span
    return Checked(flow.Do(span, result.type, (ir.Assign(span, variable, start.node), *loops), result.node))


def quantified(scope: Scope, node: ast.expr, name: Literal["any", "all"], span: Span) -> Checked:
    decided = loaded(variable := temporary(scope, "decided", BOOL), span)

    def test(inner: Scope, item: Checked) -> ir.Block:
        item = coerce(inner, item, BOOL, span, f"what {name}() tests")
        return (ir.Assign(span, variable, (item if name == "any" else apply(BOOL, operators.NOT, [item], span)).node),)

    result = decided if name == "any" else apply(BOOL, operators.NOT, [decided], span)
    return _after(variable, constant(BOOL, False, span), for_each(scope, node, test, decided), result)


def first(scope: Scope, node: ast.expr, default: ast.expr | None, span: Span) -> Checked:
    found, kept = temporary(scope, "found", BOOL), temporary(scope, "first", NOTHING)

    def keep(inner: Scope, item: Checked) -> ir.Block:
        kept.type = stored_type(item.type)
        item = referable(coerce(inner, item, kept.type, span))
        return ir.Assign(span, kept, item.node), ir.Assign(span, found, ir.Constant(span, BOOL, True))

    loops = for_each(scope, node, keep, loaded(found, span))
    if default:
        otherwise = scope.value(default, kept.type)
    else:
        is_entity = isinstance(kept.type, EntityType)
        otherwise = constant(kept.type, -1, span) if is_entity else use(kept.type, lists.NOTHING_FIRST, [], span)
    result = either(scope, loaded(found, span), loaded(kept, span), otherwise, span)
    unset = ir.Constant(span, kept.type, blank(kept.type) if isinstance(kept.type, CollectionType) else kept.type.zero)
    return _after(found, constant(BOOL, False, span), (ir.Assign(span, kept, unset), *loops), result)


def either(scope: Scope, test: Checked, then: Checked, otherwise: Checked, span: Span) -> Checked:
    both = unify(scope, [then, otherwise], span)
    return Checked(ir.Conditional(span, both.type, test.node, *both.nodes))


def _unless_empty(scope: Scope, items: Checked, then: Checked, otherwise: Checked, span: Span) -> Checked:
    has_any = apply(BOOL, operators.GREATER, [collections.item_count(items, span), constant(NUMBER, 0.0, span)], span)
    return either(scope, has_any, then, otherwise, span)


def pick(scope: Scope, items: Checked, fraction: Checked, span: Span) -> Checked:
    def picked(held: list[Checked]) -> Checked:
        item = from_item(use(found := item_type(items), lists.PICK, [held[0], fraction], span))
        return (
            _unless_empty(scope, held[0], item, constant(found, -1, span), span)
            if isinstance(found, EntityType)
            else item
        )

    return holding([items], span, picked, copying=False)


def extreme(scope: Scope, call: ast.Call, name: Literal["min", "max"]) -> Checked:
    span, named = scope.span(call), keywords(scope, call)
    for word in named.keys() - {"key", "default"}:
        raise scope.fault(named[word], f"{name}(...) has no '{word}'", "it takes key=... and default=...")
    if not call.args:
        raise scope.fault(call, f"{name}(...) needs two or more values, or a list")
    written = call.args[0] if len(call.args) == 1 else ast.copy_location(ast.List(call.args), call)

    def found(held: list[Checked]) -> Checked:
        keys = _keys(scope, held[0], named["key"].value if "key" in named else None, span)
        item = from_item(use(item_type(held[0]), lists.EXTREMES[name], [held[0], keys], span))
        if "default" not in named:
            return item
        hint = None if isinstance(item.type, Unknown) else item.type
        return _unless_empty(scope, held[0], item, scope.value(named["default"].value, hint), span)

    return holding([as_list(scope, written)], span, found, copying=False)
