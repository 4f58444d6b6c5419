"""Checks what a plugin's functions, actions and triggers give back, while it is still known who gave it."""

import functools
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.ecs.annotations import Color
from tomlplay.ecs.copies import Copies
from tomlplay.ecs.group import Group
from tomlplay.ecs.registry import Function, Trigger
from tomlplay.ecs.values import Names, PackedColor
from tomlplay.ecs.views import Scene, storable
from tomlplay.ecs.world import World
from tomlplay.language.ir.nodes import Binding, Variable
from tomlplay.language.library.signatures import signature_of
from tomlplay.language.triggers import Find, Matches, TriggerCall
from tomlplay.runtime.plugins.guards import definition_of
from tomlplay.schema import types

T = TypeVar("T")

_CONVERSIONS: dict[object, Callable[[Any], object]] = {
    int: lambda number: types.as_number(float(number), whole=True),
    Color: PackedColor,
}


def writing_back(world: Scene, work: Callable[[], T]) -> T:
    """Run a plugin's code, and keep what it changes in copies of fields."""
    state = world.internal
    outer, state.copies = state.copies, (copies := Copies(state.storage))
    try:
        result = work()
        copies.close()
        return result
    finally:
        copies.abandon()
        state.copies = outer


def watched_function(function: Function) -> Callable[..., Any]:
    subject = f"{function.name}(...) of the plugin '{function.plugin}'"
    try:
        result_type = signature_of(function.run).result
    except (TypeError, NameError) as error:
        hint = "annotate each parameter and the result, as in def double(x: float) -> float"
        raise Fault(f"in the plugin '{function.plugin}': {error}", definition_of(function.run), hint) from None
    hints = {} if function.vectorized else typing.get_type_hints(function.run, include_extras=True)
    conversions = {name: convert for name in hints for made, convert in _CONVERSIONS.items() if hints[name] is made}

    @functools.wraps(function.run)
    def run(*arguments: Any, **keywords: Any) -> Any:
        for name, convert in conversions.items():
            if isinstance(keywords.get(name), int | float):
                keywords[name] = convert(keywords[name])
        called_at = arguments[0].place if arguments else None
        result: Any
        try:
            if function.action and (world := arguments[0] if arguments else _scene_of(keywords.values())):
                result = writing_back(world, lambda: function.run(*arguments, **keywords))
            else:
                result = function.run(*arguments, **keywords)
        except Exception as error:
            if called_at:
                error.add_note(f"{function.name}(...) was called at {called_at}")
            raise
        if result_type is None or result_type is types.NOTHING:
            return result
        if not _fits(result, result_type):
            message = f"{subject} must return {result_type}, but returned {result!r:.80}"
            raise Fault(message, definition_of(function.run))
        if function.vectorized:
            asked, given = (
                _lengths(keywords.values()),
                _lengths(result if result_type.paired else [list(result) if isinstance(result, tuple) else result]),
            )
            if asked and (wrong := given - asked):
                message = f"{subject} was given arrays of {max(asked)}, but returned one of {wrong.pop()}"
                raise Fault(message, definition_of(function.run), "a vectorized function gives a value for each call")
        return result

    return run


def _scene_of(arguments: Iterable[object]) -> Scene | None:
    return next((each._columns.world for each in arguments if isinstance(each, Group)), None)


def _lengths(values: Iterable[object]) -> set[int]:
    """Of those that hold a value for each match."""
    found: set[int] = set()
    for value in values:
        if isinstance(value, tuple):
            found |= _lengths(value)
        elif isinstance(value, Names):
            found.add(len(value.codes))
        elif isinstance(value, list | Group) or (isinstance(value, np.ndarray) and value.ndim):
            found.add(len(value))
    return found


def _fits(result: Any, result_type: types.ValueType) -> bool:
    if result_type.paired:
        return hasattr(result, "__iter__") and len(parts := list(result)) == 2 and all(map(_is_numeric, parts))
    if result_type in (types.NUMBER, types.BOOL):
        return _is_numeric(result)
    return result_type is not types.TEXT or isinstance(result, str | list) or hasattr(result, "dtype")


def _is_numeric(value: Any) -> bool:
    return isinstance(value, int | float | list) or (hasattr(value, "dtype") and np.ndim(value) < 2)


def watched_trigger(trigger: Trigger) -> Callable[[TriggerCall], Find]:
    subject = f"the trigger '{trigger.name}' of the plugin '{trigger.plugin}'"

    @functools.wraps(trigger.build)
    def build(call: TriggerCall) -> Find:
        find = trigger.build(call)
        if not callable(find):
            message = f"{subject} must return a function, but returned {find!r:.80}"
            raise Fault(message, definition_of(trigger.build), "define find(world) in it, and end with `return find`")
        inputs, place = call._binder.inputs, definition_of(find) or definition_of(trigger.build)
        bindings, provided = list(inputs.entities), dict(inputs.values)

        def checked(world: World) -> Matches | None:
            if (matches := find(world)) is None:
                return None
            try:
                return _conforming(matches, bindings, provided, world)
            except Fault as fault:
                raise Fault(f"{subject} gave {fault.message}", place, fault.hint) from None
            except (TypeError, ValueError) as error:
                raise Fault(f"{subject} gave a value of another type than it provides: {error}", place) from None

        return checked

    return build


def _conforming(
    matches: object, bindings: Sequence[Binding], provided: Mapping[str, Variable], world: World
) -> Matches:
    hint = "return Matches.of(group), with a group for each call.entity(...), or None for no match"
    if not isinstance(matches, Matches):
        raise Fault(f"{matches!r:.80} in place of Matches", hint=hint)
    count, groups = matches.count, matches.entities
    if not isinstance(count, int | np.integer | np.bool_) or count < 0:
        raise Fault(f"{count!r:.80} as the number of its matches", hint=hint)
    if not count:
        return matches
    if not isinstance(groups, Sequence) or not all(isinstance(group, Group) for group in groups):
        raise Fault(f"{groups!r:.80} in place of a list of groups", hint=hint)
    if len(groups) < len(bindings):
        raise Fault(f"fewer groups than the {len(bindings)} that it binds with call.entity(...)", hint=hint)
    for group, binding in zip(groups, bindings, strict=False):
        if len(group) != count:
            raise Fault(f"{count} as the number of its matches, but a group of {len(group)}", hint=hint)
        if not (fitting := group.is_a(binding.family)).all():
            stray = f"an entity of the prefab '{group[~fitting].prefabs[0]}' where it binds '{binding.family}'"
            raise Fault(stray, hint="take them from world.group(family), with what call.entity(...) returned")
    values: dict[str, Any] = {}
    for name, variable in provided.items():
        if name not in matches.values:
            raise Fault(f"no value for '{name}', which it provides", hint=f"return Matches.of(group, {name}=values)")
        values[name] = storable(variable.type, matches.values[name], world)
        if isinstance(values[name], np.ndarray | tuple) and (wrong := _lengths([values[name]]) - {count}):
            raise Fault(f"{count} as the number of its matches, but {wrong.pop()} values for '{name}'")
    return Matches(int(count), groups, values)
