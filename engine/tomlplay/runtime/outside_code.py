"""Runs code that comes from outside a game's files, in a game that is running: a script's, a test's or the console's.

`depth` is how many scenes lie above the one that the code is for. `entity` is the id of `self`, which is alive there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from tomlplay.base import symbols
from tomlplay.ecs.guests import hosting
from tomlplay.ecs.values import shown
from tomlplay.ecs.world import World
from tomlplay.language.backends.scalar.compiler import Variables
from tomlplay.language.checking.expressions import check_code, check_condition
from tomlplay.language.checking.ownership import as_collection
from tomlplay.language.evaluation import Evaluator, Explainer
from tomlplay.language.ir.nodes import MATCH_KEY, Variable
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.source import Code, Span
from tomlplay.runtime.snippets import check_script_actions, check_snippet, self_variable, with_self
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.types import EntityType, ValueType

if TYPE_CHECKING:
    from tomlplay.runtime.game import Game


class _Setting:
    """The scene and the entity that a piece of code is about."""

    def __init__(self, game: Game, depth: int, entity: int = 0) -> None:
        self._game, self._depth, self._entity = game, depth, entity
        world = game.run.scenes[-1 - depth]
        self.level, self.place, storage = game.loaded.level(world.scene.name), world.scene.place, world.internal.storage
        self.itself: Variable | None = None
        if entity:
            self.itself = self_variable(game.plan, symbols.NAMES[storage.prefabs.item(storage.find_one(entity))])

    @contextmanager
    def match(self) -> Iterator[tuple[World, Variables]]:
        game, top = self._game, self._game.world.internal
        top.random_calls += 1
        world = game.run.scenes[-1 - self._depth]
        if self._depth:  # a frozen scene has no ticks of its own to renew its random numbers
            world.internal.reseed(turn=(game.run.tick << 20) + top.random_calls)
        key = top.random_calls
        with hosting(world), game.in_scene(world):
            itself = {self.itself: world.internal.storage.find_one(self._entity)} if self.itself else {}
            yield world, {MATCH_KEY: key, **itself}


def compile_actions(game: Game, code: Code | Sequence[Code], depth: int = 0, entity: int = 0) -> Callable[[], None]:
    """Of a `do`. Call the result from `after_timers`, or pass it to `Game.act`."""
    codes, setting = [code] if isinstance(code, Code) else list(code), _Setting(game, depth, entity)
    actions = check_script_actions(setting.level, codes, Span.at(setting.place), setting.itself)

    def run() -> None:
        with setting.match() as (world, variables):
            actions.run_once(world, variables)
        world.internal.settle()

    return run


def compile_condition(game: Game, code: Code, depth: int = 0) -> Callable[[], list[str] | None]:
    """The result gives None if the condition holds, and else its operands' values."""
    setting = _Setting(game, depth)
    condition, _ = check_snippet(setting.level, lambda scope: check_condition(scope, code), lambda made: made[0])
    holds, explain = Evaluator(game.plan, condition.value), Explainer(game.plan, condition)

    def test() -> list[str] | None:
        with setting.match() as (world, variables):
            return None if holds(world, variables) else explain(world, variables)

    return lambda: game.guarded(test)


def compile_value(game: Game, code: Code, depth: int = 0, entity: int = 0) -> Callable[[], tuple[ValueType, Single]]:
    """The result gives an expression's type and its stored value."""
    setting = _Setting(game, depth, entity)
    node = check_snippet(
        setting.level,
        lambda scope: as_collection(check_code(with_self(scope, setting.itself, code.span), code)).node,
        lambda node: node,
    )

    def read() -> tuple[ValueType, Single]:
        with setting.match() as (world, variables):
            value = Evaluator(game.plan, node)(world, variables)
            is_row = isinstance(node.type, EntityType)
            return node.type, world.internal.storage.id_of(cast(int, value)) if is_row else value

    return lambda: game.guarded(read)


def evaluate(game: Game, code: Code) -> Any:
    """An expression's value now: a float, bool, str or (x, y), an entity's id or None, or a list or dict."""
    value_type, stored = compile_value(game, code)()
    if isinstance(value_type, EntityType):
        return stored or None
    return shown(value_type, stored) if isinstance(value_type, CollectionType) else value_type.decode(stored, game.plan)
