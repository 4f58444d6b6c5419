"""What a person does to a game by hand between two ticks, in a form that a replay can hold and do again."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

from tomlplay.base import randomness
from tomlplay.base.faults import Fault
from tomlplay.ecs.components import Position
from tomlplay.ecs.hooks import is_overlay
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.source import Code
from tomlplay.runtime.outside_code import compile_actions, compile_value
from tomlplay.schema.declarations import fields_of
from tomlplay.schema.types import ValueType

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game

T = TypeVar("T")

CONSOLE = "console"
"""What faults call the source of a command."""


class Command(NamedTuple):
    """A line of code. `self` in it is the `entity` with this id, if there is one."""

    text: str
    entity: int = 0


class Move(NamedTuple):
    entity: int
    to: tuple[float, float]


class Restart(NamedTuple):
    """Of the topmost open scene of this name."""

    scene: str


Intervention: TypeAlias = Command | Move | Restart


def overlays(game: Game) -> int:
    """How many of the scenes on top are only popups or dialogs."""
    return sum(1 for _ in itertools.takewhile(is_overlay, game.run.scenes[:0:-1]))


def for_scene_in_play(game: Game, compile_at: Callable[[int], T]) -> T:
    """Compile for the game under any menus, unless the code needs the names of the scene on top."""
    try:
        return compile_at(overlays(game))
    except Fault as fault:
        try:
            return compile_at(0)
        except Fault:
            raise fault from None


def depth_of(game: Game, entity: int) -> int:
    """How many scenes lie above a living entity's."""
    for depth, world in enumerate(reversed(game.run.scenes)):
        if world.internal.storage.find_one(entity) >= 0:
            return depth
    raise Fault(f"entity {entity} is gone")


def prepare(game: Game, intervention: Intervention, number: int) -> Callable[[], None]:
    """Check it, and give what carries it out. Each `number` draws other random numbers."""
    if isinstance(intervention, Command):
        with _waking_nothing(game, unless_it_works=True):
            work = _compiled(game, intervention, compile_actions)
    elif isinstance(intervention, Move):
        work = partial(_move, game, depth_of(game, intervention.entity), intervention)
    else:
        names = [world.scene.name for world in reversed(game.run.scenes)]
        if intervention.scene not in names:
            raise Fault(f"the scene {intervention.scene!r:.80} is not open")
        work = partial(game.restart, names.index(intervention.scene))

    def carry_out() -> None:
        _begin_turn(game, number)
        game.act(work)

    return carry_out


def look(game: Game, command: Command, number: int) -> tuple[ValueType, Single] | None:
    """An expression's type and stored value, or None if the command is actions. It leaves no trace in the run."""
    with _waking_nothing(game):
        try:
            read = _compiled(game, command, compile_value)
        except Fault:
            _compiled(game, command, compile_actions)  # whose faults suit either
            return None
        _begin_turn(game, number)
        return read()


def _compiled(game: Game, command: Command, compile_code: Callable[[Game, Code, int, int], T]) -> T:
    code = Code.alone(command.text, CONSOLE)
    if command.entity:
        return compile_code(game, code, depth_of(game, command.entity), command.entity)
    return for_scene_in_play(game, lambda depth: compile_code(game, code, depth, 0))


@contextmanager
def _waking_nothing(game: Game, *, unless_it_works: bool = False) -> Iterator[None]:
    """Checking a call starts the systems that it needs, which a replay would not know of unless the code is in it."""
    called = set(game.plan.called)
    try:
        yield
        called |= game.plan.called if unless_it_works else set()
    finally:
        game.plan.called &= called


def _begin_turn(game: Game, number: int) -> None:
    """So that neither the frames that were painted since the tick, nor what was looked at, have a say in chance."""
    game.run.pairs = game.run.combinations = 0
    for world in game.run.scenes:
        world.internal.reseed(turn=randomness.mix(game.run.next_id, number))
        world.internal.random_calls = number


def _move(game: Game, depth: int, move: Move) -> None:
    state = game.run.scenes[-1 - depth].internal
    state.storage.write(fields_of(Position)["value"], state.storage.find_one(move.entity), move.to)
    state.settle()
