"""The types of the functions and actions that plugins add, read from their annotations."""

import inspect
import typing
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Annotated, NamedTuple, NewType

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Floats, Mask
from tomlplay.ecs.group import Group
from tomlplay.ecs.values import Point
from tomlplay.ecs.world import World
from tomlplay.schema import types
from tomlplay.schema.collections import from_declared
from tomlplay.schema.declarations import value_type_of
from tomlplay.schema.types import ValueType

RANDOM_KEY = ValueType("random key", np.uint64, 0)
RandomKey = Annotated[int, RANDOM_KEY]
"""A parameter that games do not write. Each call gets a fresh random key; a vectorized one, an array of uint64."""


SceneVar = NewType("SceneVar", object)
"""For the `**values` of an action whose first parameter is a scene. Each must suit the var of that name there."""


class Members(NamedTuple):
    """What a vectorized function returns to give a group for each of its calls."""

    owners: NDArray[np.intp]
    """For each member, the index of the call that it belongs to."""
    entities: Group
    """The members of all the groups, in any order."""


class Parameter(NamedTuple):
    name: str
    type: ValueType
    default: object


class Signature(NamedTuple):
    takes_world: bool
    parameters: list[Parameter]
    result: ValueType | None
    """None for Members."""
    random_keys: list[str]
    """The names of the RandomKey parameters, which are not among `parameters`."""
    var_name: str
    """The `Variable` parameter, if any. It is not written, but gets the name of a var given as the first argument."""
    sets_scene_vars: bool = False


_COLUMN_TYPES = [(Group, types.ENTITY), (Floats, types.NUMBER), (Mask, types.BOOL), (Point[Floats], types.VECTOR)]
"""What a vectorized function is really given, and so may be annotated with."""


def _type_of(annotation: object) -> ValueType:
    """`Annotated[Names, Sound]` is a column of sounds, and `Floats | float` a column with one number as its default."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    column = arguments[0] if origin in (typing.Union, UnionType) else annotation
    if typing.get_origin(column) is Annotated and _is_type(written := typing.get_args(column)[-1]):
        return value_type_of(written)
    found = next((found for columns, found in _COLUMN_TYPES if columns == column), None)
    return found or from_declared(value_type_of(annotation))


def _is_type(metadata: object) -> bool:
    return isinstance(metadata, type) or typing.get_origin(metadata) is not None


@cache
def signature_of(function: Callable[..., object]) -> Signature:
    hints = typing.get_type_hints(function, include_extras=True)
    declared = list(inspect.signature(function).parameters.values())
    for name in (*(parameter.name for parameter in declared), "return"):
        if name not in hints:
            raise TypeError(f"{function.__name__} needs a type annotation for '{name}', so that calls can be checked")
    if sets_scene_vars := bool(declared) and hints[declared[-1].name] is SceneVar:
        declared.pop()
    takes_world = bool(declared) and hints[declared[0].name] is World
    parameters = [Parameter(each.name, _type_of(hints[each.name]), each.default) for each in declared[takes_world:]]
    result = None if hints["return"] is Members else _type_of(hints["return"])
    keys = [each.name for each in parameters if each.type is RANDOM_KEY]
    var_name = next((each.name for each in parameters if each.type is types.VARIABLE), "")
    written = [each for each in parameters if each.name not in (*keys, var_name)]
    return Signature(takes_world, written, result, keys, var_name, sets_scene_vars)
