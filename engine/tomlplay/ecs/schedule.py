"""The order of a tick."""

import graphlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, TypeVar

from tomlplay.base.faults import Fault, suggest


class Phase(StrEnum):
    """When a system runs. A tick goes through `INPUT` to `LATE` in this order, in the top scene alone."""

    ENTER = "enter"
    """Not part of a tick: once as a scene starts, after its entities spawn and before its `start` rules."""
    STARTED = "started"
    """Not part of a tick: on each entry into a scene, after its `start` and `enter` rules."""
    INPUT = "input"
    """The first of a tick, when its input has arrived."""
    TIMERS = "timers"
    """Timers count down."""
    COLLISION = "collision"
    """Contacts and clicks are found, for the rules."""
    RULES = "rules"
    """The game's rules have their turns, and then the systems of this phase run."""
    FORCES = "forces"
    """After the rules, before movement."""
    MOVEMENT = "movement"
    """Entities move by their velocity."""
    EDGES = "edges"
    """Entities wrap, bounce or are destroyed at the field's edges."""
    LATE = "late"
    """After movement and edges."""
    COMMIT = "on commit"
    """Not part of a tick: after each tick, closing scene's last turn and entry, to keep what must outlast the run."""
    RESTORE = "on restore"
    """Not part of a tick: after a load, a rewind or a live reload has replaced the state."""
    EXIT = "on exit"
    """Not part of a tick: once when the player closes, leaves or restarts a game that has not ended."""


BETWEEN_TICKS = frozenset([Phase.ENTER, Phase.STARTED, Phase.COMMIT, Phase.RESTORE, Phase.EXIT])
PAINT = "paint"
"""What painters have in place of a phase."""


class Ordered(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def before(self) -> Sequence[str]: ...
    @property
    def after(self) -> Sequence[str]: ...


@dataclass(eq=False, frozen=True)
class System:
    name: str
    plugin: str
    phase: str
    run: Callable[..., object]
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    needs: tuple[type | str, ...] = ()
    """What a scene must have for the system to run: see `App.add_system`."""
    built_in: bool = True

    @property
    def kind(self) -> str:
        return "painter" if self.phase == PAINT else "system"


@dataclass(eq=False, frozen=True)
class PhaseEntry:
    name: str
    before: Sequence[str] = ()
    after: Sequence[str] = ()


T = TypeVar("T", bound=Ordered)


def in_order(entries: Sequence[T], what: str, absent: Sequence[str] = ()) -> list[T]:
    """Declaration order, changed no more than `before` and `after` require. Names in `absent` ask for nothing."""
    by_name = {entry.name: entry for entry in entries}
    earlier: dict[str, list[str]] = {name: [] for name in by_name}
    for entry in entries:
        for other in (*entry.before, *entry.after):
            if other not in by_name and other not in absent:
                raise Fault(
                    f"the {what} '{entry.name}' names an unknown {what} '{other}'", hint=suggest(other, by_name)
                )
        earlier[entry.name] += [other for other in entry.after if other in by_name]
        for other in entry.before:
            earlier.get(other, []).append(entry.name)
    try:
        graphlib.TopologicalSorter(earlier).prepare()
    except graphlib.CycleError as error:
        raise Fault(f"each {what} here must run before the next: {' -> '.join(error.args[1])}") from None
    placed: dict[str, T] = {}

    def place(name: str) -> None:
        if name not in placed:
            for other in earlier[name]:
                place(other)
            placed[name] = by_name[name]

    for name in by_name:
        place(name)
    return list(placed.values())
