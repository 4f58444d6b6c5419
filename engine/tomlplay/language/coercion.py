"""Building expressions from functions, and converting between kinds."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from tomlplay.base.faults import Fault, Place
from tomlplay.language.flow import Computed, Failing, Flow, OneOf, Use
from tomlplay.language.frames import Frame, Run, refuse, switch
from tomlplay.language.scope import Expr, Scope, constant, slot_reader
from tomlplay.schema import types
from tomlplay.schema.types import EntityType, ValueType, with_article


def apply(kind: ValueType, function: Callable[..., Any], arguments: list[Expr], place: Place) -> Expr:
    """A pure function of the arguments' values, worked out now if they are constant."""
    followed = kind is not types.BOOL and not kind.paired  # no name is made of those
    origin: Flow | None = Computed(function, tuple(argument.flow for argument in arguments)) if followed else None
    if all(argument.constant for argument in arguments):
        try:
            with np.errstate(all="ignore"):
                return constant(kind, function(*(argument.value for argument in arguments)), origin=origin)
        except Fault as fault:  # only if it runs: it may be in a branch that is never taken
            origin = Failing(fault.at(place))
    runs, last = [argument.run for argument in arguments], arguments[-1].value if arguments[-1].constant else None

    def one(frame: Frame, first: Run = runs[0]) -> Any:
        try:
            return function(first(frame))
        except Fault as fault:
            raise frame.blame(fault, place) from None

    def two(frame: Frame, first: Run = runs[0], second: Run = runs[-1]) -> Any:
        try:
            return function(first(frame), second(frame))
        except Fault as fault:
            raise frame.blame(fault, place) from None

    def with_constant(frame: Frame, first: Run = runs[0], second: Any = last) -> Any:
        try:
            return function(first(frame), second)
        except Fault as fault:
            raise frame.blame(fault, place) from None

    def many(frame: Frame) -> Any:
        try:
            return function(*[run(frame) for run in runs])
        except Fault as fault:
            raise frame.blame(fault, place) from None

    shapes: dict[int, Run] = {1: one, 2: with_constant if arguments[-1].constant else two}
    return Expr(kind, shapes.get(len(runs), many), origin=origin)


def blamed(run: Run, place: Place) -> Run:
    def placed(frame: Frame) -> Any:
        try:
            return run(frame)
        except Fault as fault:
            raise frame.blame(fault, place) from None

    return placed


def named(scope: Scope, values: list[Expr]) -> tuple[list[Expr], Run | None]:
    """Stand-ins for values that must be worked out only once, and what to run before they are read."""
    stand_ins, steps = [], []
    for value in values:
        if value.constant or value.slot is not None:
            stand_ins.append(value)
        else:
            steps.append((scope.unit.new_slot(), value.run))
            stand_ins.append(value.carried_by(slot_reader(value.kind, steps[-1][0], present=value.present)))

    def work_out(frame: Frame) -> None:
        for slot, step in steps:
            frame.values[slot] = step(frame)

    return stand_ins, work_out if steps else None


def with_names(scope: Scope, values: list[Expr], body: Callable[[list[Expr]], Expr]) -> Expr:
    """Compile `body` with stand-ins for `values`."""
    stand_ins, work_out = named(scope, values)
    result = body(stand_ins)
    if work_out is None:
        return result

    def run(frame: Frame) -> Any:
        work_out(frame)
        return result.run(frame)

    return result.carried_by(Expr(result.kind, run, present=result.present, options=result.options))


def choose(scope: Scope, chosen: Run, branches: list[Expr], node: ast.AST) -> Expr:
    """One of several branches, by number. The others are not run."""
    kind = common_kind(scope, branches, scope.place(node))
    coerced = [coerce(scope, branch, kind, scope.place(node)) for branch in branches]
    runs, origin = [branch.run for branch in coerced], OneOf(tuple(branch.flow for branch in coerced))
    known = [branch.options for branch in branches if branch.options is not None]
    options = frozenset().union(*known) if len(known) == len(branches) else None
    present = all(branch.present for branch in branches)
    return Expr(
        kind, lambda frame: switch(frame, chosen(frame), runs, kind), present=present, options=options, origin=origin
    )


def common_kind(scope: Scope, values: list[Expr], place: Place) -> ValueType:
    kind = values[0].kind
    for other in (value.kind for value in values[1:]):
        if isinstance(kind, EntityType) and isinstance(other, EntityType):
            kind = EntityType(family=scope.game.union(kind.family, other.family))
        elif {kind.plain, other.plain} == {types.NUMBER, types.BOOL}:
            kind = types.NUMBER
        elif kind.plain != other.plain:
            raise Fault(f"these must have one type, but one is {kind.plain} and another is {other.plain}", place)
        elif kind != other:
            kind = types.COLOR if types.COLOR in (kind, other) else kind.plain
    return kind


def plain(scope: Scope, value: Expr, place: Place) -> Expr:
    """A coded value as its base kind."""
    kind, game = value.kind, scope.game
    if kind.base is None:
        return value
    return apply(kind.base, lambda stored: kind.decode(stored, game), [value], place)


def _as_number(flag: Any) -> Any:
    return flag.astype(np.float64) if type(flag) is ndarray else float(flag)


def coerce(scope: Scope, value: Expr, want: ValueType, place: Place, what: str = "this") -> Expr:
    """`value` as the kind `want`. A bool serves as a number, and a number as a size."""
    if isinstance(want, EntityType) and isinstance(value.kind, EntityType):
        return _narrow_entity(value, want, place, what)
    if value.kind == want or want is types.ANY:
        return value
    found, value = value.kind, plain(scope, value, place)
    if value.kind is types.BOOL and want.plain is types.NUMBER:
        value = apply(types.NUMBER, _as_number, [value], place)
    if value.kind is types.NUMBER and want is types.SIZE:
        value = apply(types.VECTOR, lambda side: (side, side), [value], place)
    if value.kind != want.plain:
        raise mismatch(want, found, place, what)
    if want.base is None:
        return value
    game = scope.game
    if isinstance(want, types.Symbol):
        scope.mention(want.name, value.value if value.constant else "")

    def encode(given: Any) -> Any:
        return want.encode(given, game)

    if want.base is types.TEXT:
        scope.flows.uses.append(Use(scope.site(place), value.flow, encode, want))
    if not value.constant:
        return apply(want, encode, [value], place)
    try:
        options = frozenset([value.value]) if want == types.PREFAB else None
        return constant(want, encode(value.value), options, Computed(encode, (value.flow,)))
    except Fault as fault:
        raise fault.at(place) from None


def mismatch(want: ValueType, found: ValueType, place: Place, what: str) -> Fault:
    hint = ""
    if found == types.PREFAB and isinstance(want, EntityType):
        hint = "bind an entity of that prefab with `each` or in `on`, or take one with first(...) or nearest(...)"
    elif want is types.BOOL:
        hints = {
            "number": "write true or false, or compare it, as in x != 0",
            "entity": "write alive(...)",
            "text": "compare it with ==",
        }
        hint = "write count(...) > 0" if found == types.PREFAB else hints.get(found.plain.name, "")
    elif want is types.VECTOR and found is types.NUMBER:
        hint = "write both parts, as in [x, y]"
    elif want is types.VECTOR and isinstance(found, EntityType):
        hint = "take its .position"
    elif want is types.NUMBER and found.paired:
        hint = "take its .x, its .y or its length(...)"
    elif want is types.TEXT:
        hint = "to fill a value into text, write f'{value}'"
    shown = found if found == types.PREFAB or found is types.COLOR else found.plain
    return Fault(f"{what} must be {types.NUMBER if want is types.TIMER else want}, but it is {shown}", place, hint)


def _narrow_entity(value: Expr, want: EntityType, place: Place, what: str) -> Expr:
    have, family = value.family, want.family
    if family is None or (have is not None and have.codes <= family.codes):
        return value
    if have is not None and have.codes.isdisjoint(family.codes):
        raise Fault(f"{what} must be {with_article(family)}, but it is {with_article(have)}", place)

    def checked(frame: Frame) -> Any:
        slots = value.run(frame)
        if frame.world.storage.tables:
            stranger = ~family.mask[frame.world.storage.prefabs[slots]] & (slots >= 0)
            refuse(stranger, f"{what} must be {with_article(family)}, but this entity is not")
        return slots

    return Expr(want, blamed(checked, place), present=value.present)
