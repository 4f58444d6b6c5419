"""Types that only uses can tell: what an empty collection holds, and which prefabs the entities in one can be.

A use may come after other code has needed the type, anywhere in the game. So a game is checked again, with all that has
been learnt, until a pass learns nothing that it has already gone without. Only the faults of that pass count.
"""

from collections.abc import Hashable

from tomlplay.base.faults import Fault
from tomlplay.schema.collections import CollectionType, Unknown, all_parts
from tomlplay.schema.types import EntityType, ValueType

Slot = Hashable
"""What has a type to be learnt: a part of a collection, a local, or an action's result."""

MOST_PARTS = 1_000  # of one type
_MOST_PASSES = 64


def identity(value_type: ValueType) -> Hashable:
    """Unlike the type itself, this tells apart entities of different prefabs, and collections that may yet differ."""
    parts = list(all_parts(value_type))
    if not any(isinstance(part, EntityType | Unknown) for part in parts):
        return value_type
    return value_type, *(
        part.family and part.family.names if isinstance(part, EntityType) else getattr(part, "origin", None)
        for part in parts
    )


class Inference:
    def __init__(self) -> None:
        self._known: dict[Slot, ValueType] = {}
        self._guesses: dict[Slot, ValueType] = {}
        self._consulted: set[Slot] = set()
        self.is_stale = False
        """Whether this pass has gone without something that it learnt later."""
        self.has_guessed = False
        self._passes = 0

    @property
    def size(self) -> int:
        """How many slots have a type."""
        return len(self._known)

    def copy(self) -> "Inference":
        other = Inference()
        other._known = dict(self._known)
        return other

    def known(self, slot: Slot) -> ValueType | None:
        """Learning more of the slot after this makes for another pass."""
        self._consulted.add(slot)
        return self.so_far(slot)

    def so_far(self, slot: Slot) -> ValueType | None:
        return self.resolved(self._known[slot]) if slot in self._known else None

    def resolved(self, value_type: ValueType) -> ValueType:
        if isinstance(value_type, Unknown):
            return self.known(value_type.slot) or value_type
        if not isinstance(value_type, CollectionType):
            return value_type
        old, origin = value_type.parts, value_type.origin
        parts = {
            name: (isinstance(part, EntityType) and self.known((origin, name))) or self.resolved(part)
            for name, part in old.items()
        }
        return value_type if all(parts[name] is old[name] for name in old) else value_type.with_parts(parts)

    def learn(self, slot: Slot, found: ValueType) -> None:
        """From a value that is put there."""
        found = self.resolved(found)
        if isinstance(found, Unknown) and found.slot == slot:
            return
        for number, part in enumerate(all_parts(found)):
            if (isinstance(part, Unknown) and part.slot == slot) or number > MOST_PARTS:
                raise Fault("a list or table cannot hold one of its own type", hint="the lists in it would have no end")
        if slot not in self._known or identity(self._known[slot]) != identity(found):
            self._known[slot] = found
            self.is_stale |= slot in self._consulted

    def guess(self, unknown: Unknown, wanted: ValueType) -> None:
        """From how a value that comes from there is used. It counts only if nothing is ever put there."""
        if not isinstance(wanted, Unknown):
            self._guesses.setdefault(unknown.slot, wanted)

    def again(self) -> bool:
        """End a pass, and give whether another is needed."""
        for slot, wanted in () if self.is_stale else self._guesses.items():
            if slot not in self._known and not any(isinstance(part, Unknown) for part in all_parts(wanted)):
                self._known[slot], self.is_stale, self.has_guessed = wanted, True, True
        is_stale, self.is_stale = self.is_stale, False
        self._guesses, self._consulted, self._passes = {}, set(), (self._passes + 1) * is_stale
        if self._passes > _MOST_PASSES:
            hint = "give some of the empty ones a first item, so that their types are plain"
            raise Fault(
                f"the types of lists and tables depend on one another past the limit of {_MOST_PASSES}", hint=hint
            )
        return is_stale
