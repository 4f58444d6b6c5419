"""Refuses classes that would not work as declarations, and prefabs that do not fit them."""

from __future__ import annotations

import inspect
from dataclasses import is_dataclass
from typing import Any

from tomlplay.base.faults import Fault
from tomlplay.schema.declarations import Component, Declaration, visible_fields


def check_declaration(declared: object, base: type[Declaration]) -> None:
    """Refuse a class that looks like a declaration but would not work as one."""
    name = getattr(declared, "__name__", type(declared).__name__)
    if not (isinstance(declared, type) and issubclass(declared, base)):
        hint = f"write class {name}({base.__name__})" + ", or make it a dataclass" * (base is Component)
        raise Fault(f"{name} must be a class that extends {base.__name__}", hint=hint)
    if is_dataclass(declared) or "__init__" in vars(declared):
        hint = "take out @dataclass or __init__: the annotations are enough"
        raise Fault(f"{name} only declares fields, and the engine makes its instances", hint=hint)
    annotated = inspect.get_annotations(declared)
    for key, value in vars(declared).items():
        is_own = key not in annotated and not hasattr(base, key) and key.islower() and not key.startswith("_")
        if is_own and isinstance(value, int | float | str):
            hint = f"write {key}: {'float' if type(value) is int else type(value).__name__} = {value!r}"
            raise Fault(f"{name}.{key} needs a type to be a field", hint=hint)


def is_object_component(declared: object) -> bool:
    """Whether a class makes its own instances. One that only has annotations was meant to extend Component."""
    if not isinstance(declared, type) or issubclass(declared, Declaration) or declared.__module__ == "builtins":
        return False
    return is_dataclass(declared) or inspect.isfunction(declared.__init__) or not inspect.get_annotations(declared)


def check_given(component: type, given: dict[str, Any]) -> None:
    """Raise a Fault unless a prefab can have a component with these keys. An expression shows as None."""
    if issubclass(component, Component):
        component.check(given)
        return
    try:
        inspect.signature(component).bind(**visible_fields(component))
    except TypeError as error:
        hint = "give that a default in the plugin"
        raise Fault(f"a prefab cannot make a {component.__name__}: {error}", hint=hint) from None
