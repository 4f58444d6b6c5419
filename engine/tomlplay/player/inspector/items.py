"""The items of the lists and tables that the inspector shows and changes."""

from dataclasses import dataclass
from itertools import islice

from tomlplay.base.faults import Fault
from tomlplay.persistence.excerpts import key_text, part_type
from tomlplay.persistence.state import Json, shown_item
from tomlplay.player.inspector.values import Inspected
from tomlplay.runtime.game import Game
from tomlplay.schema import types
from tomlplay.schema.collections import Item, ListType, TableType, Unknown, all_parts, copier
from tomlplay.schema.conforming import blank, conformed
from tomlplay.schema.types import ValueType


@dataclass(frozen=True, kw_only=True)
class InspectedItem(Inspected):
    holder: Inspected
    key: Item
    """Or its index."""

    @property
    def whole(self) -> Inspected:
        return self.holder.whole

    @property
    def depth(self) -> int:
        return self.holder.depth + 1

    @property
    def removable(self) -> bool:
        return isinstance(self.holder.value_type, ListType | TableType)

    def read(self, game: Game) -> Json:
        return shown_item(game.plan, self.value_type, self.stored(game))

    def write(self, game: Game, plain: Json) -> None:
        self.store(game, conformed(self.value_type, plain, game.plan))

    def stored(self, game: Game) -> Item:
        return self._held(game)[self.key]

    def store(self, game: Game, stored: Item) -> None:
        held = self._held(game).copy()
        held[self.key] = stored
        self.holder.store(game, held)

    def remove(self, game: Game) -> None:
        held = self._held(game).copy()
        del held[self.key]
        self.holder.store(game, held)

    def _held(self, game: Game) -> Item:
        held = self.holder.stored(game)
        if self.key not in (held if isinstance(held, dict) else range(len(held))):
            raise Fault("that item is gone")
        return held


@dataclass(frozen=True, kw_only=True)
class NewKey(Inspected):
    """What is typed to add to a table."""

    holder: Inspected

    @property
    def whole(self) -> Inspected:
        return self.holder.whole

    def read(self, game: Game) -> Json:
        return ""

    def write(self, game: Game, plain: Json) -> None:
        held, key = self.holder.stored(game), conformed(self.value_type, plain, game.plan)
        if key in held:
            raise Fault(f"{self.holder.label} has the key {key_text(key)} already")
        self.holder.store(game, held | {key: _new_item(self.holder.value_type, held)})


def items_of(game: Game, holder: Inspected, most: int) -> list[InspectedItem]:
    held = holder.stored(game)
    return [
        InspectedItem(
            key if isinstance(key, str) else key_text(key),
            holder.path,
            part_type(holder.value_type, key),
            holder.entity,
            holder=holder,
            key=key,
        )
        for key in islice(held if isinstance(held, dict) else range(len(held)), most)
    ]


def can_add(game: Game, holder: Inspected) -> bool:
    """With no item to copy, the new one is blank, which an entity or a prefab cannot be."""
    if not isinstance(holder.value_type, ListType | TableType):
        return False
    parts = all_parts(holder.value_type.item)
    return bool(holder.stored(game)) or not any(
        isinstance(part, Unknown | types.EntityType) or part == types.PREFAB for part in parts
    )


def new_key(holder: Inspected) -> NewKey | None:
    """None for a list."""
    if not isinstance(holder.value_type, TableType):
        return None
    return NewKey("the new key", holder.path, holder.value_type.key, holder.entity, holder=holder)


def append_item(game: Game, holder: Inspected) -> None:
    held = holder.stored(game)
    holder.store(game, [*held, _new_item(holder.value_type, held)])


def _new_item(holder_type: ValueType, held: Item) -> Item:
    """A copy of the last."""
    item_type = part_type(holder_type, None)
    if not held:
        return blank(item_type)
    return copier(item_type)(next(reversed(held.values() if isinstance(held, dict) else held)))
