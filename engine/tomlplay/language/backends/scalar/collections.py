"""Writes the Python for the uses of collections. The commonest are written out, and the rest are calls."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from tomlplay.ecs.budget import ITEMS_PER_STEP
from tomlplay.language.backends.scalar.emitter import Term
from tomlplay.language.backends.scalar.values import Writer
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library import data, intrinsics, lists
from tomlplay.language.library.strings import CHARACTERS_PER_STEP
from tomlplay.language.library.values import Single
from tomlplay.schema.collections import ListType, RecordType, TableType


def use(writer: Writer, node: flow.Use) -> Term:
    """A vector is given as one term, and a whole number as an int."""
    emitter, intrinsic = writer.emitter, node.intrinsic
    if intrinsic is intrinsics.ITEM:
        return _item(writer, node.arguments[0], node.arguments[1])
    if intrinsic is intrinsics.SET_ITEM:
        return _item(writer, node.arguments[1], node.arguments[2], emitter.term(writer.value(node.arguments[0])))
    if intrinsic is lists.SLICE and _is_plain_slice(writer, node.arguments[1:]):
        return _slice(writer, node.arguments[0], node.arguments[1:3])
    if intrinsic is lists.POP and writer.integers.gives(node.arguments[1]):
        return _pop(writer, *node.arguments)
    given = [emitter.term(writer.value(each)) for each in node.arguments]
    match intrinsic:
        case intrinsics.MAKE_LIST:
            return emitter.compute(lambda *items: ast.List(list(items), ast.Load()), *given)
        case intrinsics.MAKE_TABLE:
            return emitter.compute(lambda *items: ast.Dict(list(items[::2]), list(items[1::2])), *given)
        case lists.POP_LAST:
            with emitter.branch(emitter.negate(given[0])):
                emitter.call(intrinsic.function, *given)
            return emitter.call_method(given[0], "pop")
        case intrinsics.LENGTH:
            return emitter.pure_call(len, *given)
        case intrinsics.GATHER if len(given) == 3:
            given[0][given[1]] = given[2]
            return given[0]
        case intrinsics.APPEND | intrinsics.GATHER:
            return emitter.call_method(given[0], "append", given[1])
        case intrinsics.CONTAINS:
            if isinstance(node.arguments[1].type, ListType):
                writer.meter.weighed(given[1], ITEMS_PER_STEP)
            return given[1].contains(given[0])
    result = emitter.call(intrinsic.function, *_needed(writer, intrinsic), *given)
    if intrinsic.makes_text and writer.meter.is_repeated and not writer.addressing.meters_texts:
        writer.meter.charge(emitter.pure_call(len, result) // CHARACTERS_PER_STEP)
    return writer.addressing.account_for(result) if intrinsic.makes_text else result


def _needed(writer: Writer, intrinsic: intrinsics.Intrinsic) -> list[Term]:
    match intrinsic.needs:
        case "budget":
            return [writer.meter.budget]
        case "world":
            return [writer.addressing.world]
        case "turn":
            return [writer.emitter.parameters["turn"]]
    return []


def _item(writer: Writer, holder: ir.Expression, key: ir.Expression, new: Term | None = None) -> Term:
    emitter, whole = writer.emitter, writer.single(holder)
    index = emitter.term(writer.value(key)) if holder.type.name == "table" else _index(writer, key)
    if new is not None and isinstance(holder.type, RecordType | TableType):
        whole[index] = new
        return new
    return (
        whole[index]
        if isinstance(holder.type, RecordType)
        else emitter.look_up_or(whole, index, lists.refuse_missing, new)
    )


def _is_left_out(end: ir.Expression) -> bool:
    return isinstance(end, ir.Constant) and end.value is None


def _is_plain_slice(writer: Writer, ends: Sequence[ir.Expression]) -> bool:
    return _is_left_out(ends[2]) and all(_is_left_out(each) or writer.integers.gives(each) for each in ends)


def _slice(writer: Writer, holder: ir.Expression, ends: Sequence[ir.Expression]) -> Term:
    emitter, items = writer.emitter, writer.single(holder)
    cut = [None if _is_left_out(each) else writer.integer(each) for each in ends]
    part = emitter.compute(lambda whole, *at: ast.Subscript(whole, ast.Slice(*at), ast.Load()), items, *cut)
    with emitter.branch(emitter.pure_call(len, part) > ITEMS_PER_STEP):
        emitter.call_method(writer.meter.budget, "spend", emitter.pure_call(len, part) // ITEMS_PER_STEP)
    return part


def _pop(writer: Writer, holder: ir.Expression, key: ir.Expression) -> Term:
    emitter, items, index = writer.emitter, writer.single(holder), writer.integer(key)
    length = emitter.pure_call(len, items)
    with emitter.branch((index >= length) | (index < -length) | (length > lists.MOVED_PER_STEP)):
        emitter.call(lists.before_pop, writer.meter.budget, items, index)
    return emitter.call_method(items, "pop", index)


def data_item(writer: Writer, items: list[Single], index: ir.Expression) -> Term:
    """Of one list of `data`. Its faults are worded as those of arrays are."""
    holder = writer.emitter.term(items)
    return writer.emitter.look_up_or(
        holder, _index(writer, index, partial(data.refuse_index, items)), data.refuse_index
    )


def _index(writer: Writer, key: ir.Expression, refuse_fraction: Callable[[float], object] = lists.whole) -> Term:
    if writer.integers.gives(key):
        return writer.integer(key)

    def convert() -> Term:
        writer.emitter.refuse_fraction(number := writer.single(key), refuse_fraction)
        return number.method("__trunc__")  # a third quicker than `int` or `floor`

    return writer.once("index", key, convert)
