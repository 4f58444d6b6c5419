"""A plugin's own state: one instance of a class for each scene, or for the run."""

from __future__ import annotations

import copy
import inspect
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Literal

import numpy as np


@dataclass(eq=False, frozen=True)
class Resource:
    """What `App.add_resource` was given."""

    name: str
    plugin: str
    make: type
    scope: Literal["scene", "game"]
    cosmetic: bool
    before_save: Callable[[Any], object] | None = None
    on_destroy: Callable[[Any, Any], object] | None = None
    on_revive: Callable[[Any, Any, Any], object] | None = None
    on_restore: Callable[[Any, Any], object] | None = None
    on_close: Callable[[Any], object] | None = None


class StashName:
    """Names the stash in which live reload keeps what it has taken out of this state."""

    name = ""


@dataclass
class EntryValues:
    """What `goto` or `push` gave a scene's vars, so that it can be restarted with them."""

    given: dict[str, tuple[str, Any]] = field(default_factory=dict)
    """The name of each one's type, and its value. A list or table is JSON."""


class ClassDefault:
    """Stands for a mutable class attribute. Each instance gets a copy of its own when it first reads it."""

    def __init__(self, name: str, value: object) -> None:
        self.name, self.value = name, value

    def __get__(self, instance: object, owner: type) -> object:
        if instance is None:
            return self.value
        own = vars(instance)[self.name] = copy.deepcopy(self.value)
        return own


def unshare_defaults(resource: type) -> None:
    """Keep instances from sharing the class's lists, dicts and the like, where changes would go unsaved."""
    for name in dir(resource) if resource.__dictoffset__ else ():
        value = inspect.getattr_static(resource, name, None)
        is_record = is_dataclass(type(value))
        if not name.startswith("__") and (is_record or isinstance(value, list | dict | set | deque | np.ndarray)):
            setattr(resource, name, ClassDefault(name, value))
