"""Calls the functions and actions that plugins add, in the terms that those use: ids, names and groups."""

from collections.abc import Iterable, Sequence
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from tomlplay.ecs.group import Group
from tomlplay.ecs.tables import Rows
from tomlplay.ecs.values import shown
from tomlplay.ecs.views import storable
from tomlplay.ecs.world import World
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.signatures import signature_of
from tomlplay.language.library.values import Single, Value, finite, item, spread
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.declarations import Entity
from tomlplay.schema.types import EntityType, ValueType


def argument(world: World, value_type: ValueType, value: Value) -> object:
    if not isinstance(value_type, EntityType):
        return shown(value_type, value)
    return (
        Group(world, value) if isinstance(value, np.ndarray) else Entity(world.internal.storage.id_of(cast(int, value)))
    )


class PluginCall:
    def __init__(self, node: ir.Call) -> None:
        self.signature = signature_of(node.function.run)
        self.place = node.span.place
        self._run, self._is_vectorized = node.function.run, node.function.vectorized
        self._parameters = [(each.name, each.value.type) for each in node.arguments]

    def invoke(self, world: World, values: Sequence[Value], count: int | None) -> object:
        """Call the plugin with single values, or with arrays of `count`."""
        keywords = {
            name: argument(world, wanted, value if count is None else spread(value, count, wanted.dtype))
            for (name, wanted), value in zip(self._parameters, values, strict=True)
        }
        world.place = self.place
        return self._run(world, **keywords) if self.signature.takes_world else self._run(**keywords)

    def result(self, world: World, returned: object) -> Value:
        """What the plugin gives, as a value of the language."""
        wanted = self.signature.result
        if wanted is types.NOTHING or wanted is None:
            return False
        if isinstance(returned, Group):
            return returned.rows
        if isinstance(wanted, CollectionType) and self._is_vectorized:
            returned = np.fromiter(cast(Iterable[object], returned), object)
        value = storable(wanted, returned, world)
        if isinstance(wanted, EntityType):
            storage = world.internal.storage
            return (
                storage.find(cast(Rows, value)) if isinstance(value, np.ndarray) else storage.find_one(cast(int, value))
            )
        return finite(value) if wanted.dtype is np.float64 else value

    def for_one_lane(self, world: World, *values: Value) -> Single:
        """Call a vectorized function for one match."""
        return item(self.result(world, self.invoke(world, values, 1)), 0)


_calls: WeakKeyDictionary[ir.Call, PluginCall] = WeakKeyDictionary()


def plugin_call(node: ir.Call) -> PluginCall:
    return _calls.get(node) or _calls.setdefault(node, PluginCall(node))
