"""Where the matches of a rule or a button are waiting."""

from typing import Literal, NamedTuple

import numpy as np

from tomlplay.ecs.tables import Rows, grouped
from tomlplay.ecs.world import World
from tomlplay.language.backends.scalar.compiler import routine_code
from tomlplay.language.ir import flow
from tomlplay.language.library.progress import Progress
from tomlplay.language.library.text import entity_text
from tomlplay.language.lowering.steps import WaitPoint
from tomlplay.language.rules import waits_in
from tomlplay.language.syntax.source import Span
from tomlplay.language.waiting.roster import WAIT, columns_of, entity_column
from tomlplay.language.waiting.waits import Waits


class WaitingLine(NamedTuple):
    """The matches that are at one `wait` or `wait_until`. It holds until the rule's next turn."""

    span: Span
    waits: Waits
    rows: Rows
    """Oldest first."""

    @property
    def is_timed(self) -> bool:
        return not self.span.quote.startswith("wait_until")

    def ticks_left(self, world: World) -> list[int]:
        left: list[int] = (world.internal.waiting[self.waits.name].due[self.rows] - world.ticks).tolist()
        return left

    def of_entity(self, world: World, entity: int) -> "WaitingLine":
        matches, is_own = world.internal.waiting[self.waits.name], np.zeros(len(self.rows), bool)
        for number in range(len(self.waits.entities)):
            is_own |= entity_column(matches, number)[self.rows] == entity
        return self._replace(rows=self.rows[is_own])

    def gone(self, world: World) -> set[int]:
        """The ids of its matches' entities that have been destroyed."""
        matches, bound = world.internal.waiting[self.waits.name], enumerate(self.waits.entities)
        ids = np.concatenate([entity_column(matches, number)[self.rows] for number, each in bound if each.guarded])
        return set(ids[world.internal.storage.find(ids) < 0].tolist())

    def who(self, world: World, number: int) -> str:
        """The entities of one of its matches."""
        matches, storage = world.internal.waiting[self.waits.name], world.internal.storage
        ids = [entity_column(matches, each).item(self.rows[number]) for each in range(len(self.waits.entities))]
        return " and ".join(entity_text(world, row) for row in map(storage.find_one, ids) if row >= 0)


def waiting_lines(world: World, name: str, which: Literal["all", "due", "ended"] = "all") -> list[WaitingLine]:
    """In the order of the files. `name` is a key of `world.internal.waiting`.

    The "ended" have lost an entity, and keep their rows until they are due.
    """
    matches = world.internal.waiting.get(name)
    if not (matches and matches.count and (waits := waits_in(world, name))):
        return []
    rows = waits.living_rows(world, matches)
    if which == "due":
        rows = rows[matches.due[rows] <= world.ticks]
    elif which == "ended":
        rows = np.setdiff1d(matches.rows, rows, assume_unique=True)
    found: dict[tuple[str, int], tuple[Span, list[Rows]]] = {}

    def add(span: Span, some: Rows) -> None:  # an action's wait has a copy for each call that is written out
        found.setdefault(place_key(span), (span, []))[1].append(some)

    for wait, chosen in grouped(matches.column(WAIT, np.intp)[rows]) if len(rows) else ():
        point, some = waits.steps.waits[wait], rows[chosen]
        if point.callee is None:
            add(point.span, some)
            continue
        calls = columns_of(matches, _progress_name(point), flow.PROGRESS)[0]
        for number, row in enumerate(some.tolist()):
            add(_innermost(world, point, calls[row]), some[number : number + 1])
    return [WaitingLine(span, waits, np.sort(np.concatenate(parts))) for _, (span, parts) in sorted(found.items())]


def waiting_buttons(world: World) -> list[str]:
    """The names of what has waited in a scene and is no rule."""
    return sorted(world.internal.waiting.keys() - {rule.name for rule in world.scene.rules})


def resumed(world: World, name: str) -> int:
    """How many matches have gone on in this tick, or have tested their `wait_until` again."""
    matches = world.internal.waiting.get(name)
    return matches.woken[1] if matches and matches.woken[0] == world.ticks else 0


def place_key(span: Span) -> tuple[str, int]:
    return span.place.source.name, span.place.offset


def _progress_name(point: WaitPoint) -> str:
    return next(name for name, variable in point.variables.items() if variable.type is flow.PROGRESS)


def _innermost(world: World, point: WaitPoint, progress: Progress) -> Span:
    while point.callee is not None and progress.wait is not None:
        point = routine_code(world.game, point.callee).steps.waits[progress.wait]
        if point.callee is not None:
            progress = progress[list(point.variables).index(_progress_name(point))]
    return point.span
