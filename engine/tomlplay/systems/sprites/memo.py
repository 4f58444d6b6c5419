"""Keeps what is worked out from the fields of sprites that seldom change, for as long as they do not."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Protocol, TypeAlias, TypeVar, TypeVarTuple, cast

import numpy as np

from tomlplay import Component, Group, World
from tomlplay.systems.collider import Collider
from tomlplay.systems.edges import Edges
from tomlplay.systems.sprites.animation import Animation
from tomlplay.systems.sprites.sprite import SheetGaps, Sprite

Memo: TypeAlias = dict[Hashable, object]

_STEADY: dict[type[Component], tuple[str, ...]] = {
    Sprite: (
        "image", "shape", "size", "color", "layer", "flip_x", "flip_y", "turn", "visible", "glow", "outline", "radius",
        "offset", "sheet",
    ),
    SheetGaps: ("margin", "spacing"),
    Collider: ("size",),
    Edges: ("value",),
    Animation: ("row", "first", "frames", "end", "moving", "directions"),
}  # fmt: skip


class _HasMemo(Protocol):
    memo: Memo


_Self = TypeVar("_Self", bound=_HasMemo)
_Rest = TypeVarTuple("_Rest")
_Result = TypeVar("_Result")


def steady(method: Callable[[_Self, *_Rest], _Result]) -> Callable[[_Self, *_Rest], _Result]:
    """Keeps a method's result in the memo. Of its entities it may read only their components and `_STEADY` fields."""

    @wraps(method)
    def remembered(self: _Self, *arguments: *_Rest) -> _Result:
        if (key := (method, arguments)) not in self.memo:
            self.memo[key] = method(self, *arguments)
        return cast(_Result, self.memo[key])

    return remembered


class Gathered:
    """The sprites of some tables, oldest first, with their memo. It is good until a sprite comes, goes or moves."""

    def __init__(self, world: World, tables: list[Group]) -> None:
        self._rows = Group(world, np.concatenate([table.rows for table in tables])).by_id().rows
        self._fields = {part: names for part, names in _STEADY.items() if any(it.all_have(part) for it in tables)}
        self._seen: object = None
        self._memo: Memo = {}

    def now(self, world: World) -> tuple[Group, Memo]:
        entities = Group(world, self._rows)
        seen = (
            [entities.fingerprint(part, *names) for part, names in self._fields.items()],
            len(world.game.framed_files),
        )
        if seen != self._seen:
            self._seen, self._memo = seen, {}
        return entities, self._memo
