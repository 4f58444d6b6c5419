"""Resources as plain data, and back."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.resources import ClassDefault, Resource
from tomlplay.persistence.snapshots.data import classes_near, freeze, thaw, to_bytes, untagged
from tomlplay.persistence.snapshots.format import (
    SavedResource,
    SavedResources,
)
from tomlplay.schema.containers import CONTAINERS, attributes_of, refilled, retyped

_CONTENTS = "(contents)"  # of a resource that is itself a container


def pack_resources(plan: GamePlan, held: Mapping[type, object]) -> SavedResources:
    """Resources are made when first asked for, by painters too, so one that is as new counts as absent."""
    found: SavedResources = {"resources": {}, "cosmetic": {}}
    for made, instance in held.items():
        resource = plan.app.resources[made]
        if resource.before_save:
            resource.before_save(instance)
        attributes = _attributes(instance, resource.name, resource.plugin)
        if _compared(attributes) != _as_new(made, resource.name, resource.plugin):
            found["cosmetic" if resource.cosmetic else "resources"][resource.name] = attributes
    return found


def unpack_resource(resource: Resource, attributes: SavedResource) -> object:
    """A new instance, with the attributes that were saved."""
    instance, classes = resource.make(), classes_near(resource.make)
    for name, data in attributes.items():
        value = thaw(data, classes)
        if name.startswith("_"):
            raise ValueError("a cache is never saved")
        if name == _CONTENTS:
            refilled(instance, value)
        else:
            object.__setattr__(instance, name, retyped(getattr(instance, name, None), value))
    return instance


def _attributes(instance: object, resource: str, plugin: str) -> SavedResource:
    held = attributes_of(instance)
    if isinstance(instance, CONTAINERS):
        held[_CONTENTS] = dict(instance) if isinstance(instance, dict) else list(instance)
    attributes = {}
    for name, value in held.items():
        if name.startswith("_") or _is_class_default(instance, name, value):
            continue
        try:
            attributes[name] = freeze(value)
        except TypeError as error:
            message = f"the resource {resource} of the plugin '{plugin}' cannot be saved: in its '{name}', {error}"
            raise Fault(message, hint="start an attribute's name with _ if it is only a cache") from None
    return attributes


def _is_class_default(instance: object, name: str, value: object) -> bool:
    """Whether an attribute is as the class declares it. Reading such a one changes no state, and an edit applies."""
    default = inspect.getattr_static(type(instance), name, None)
    if not isinstance(default, ClassDefault):
        return False
    with suppress(TypeError):
        return _compared(freeze(value)) == _compared(freeze(default.value))
    with suppress(ValueError, RecursionError):  # it is not plain data, as a table of functions is not
        return bool(value == default.value)
    return False


@cache
def _as_new(made: type, resource: str, plugin: str) -> bytes:
    return _compared(_attributes(made(), resource, plugin))


def _compared(frozen: object) -> bytes:
    """What is left out of a snapshot shows in its hash, so tags have no say in that."""
    return to_bytes(untagged(frozen))
