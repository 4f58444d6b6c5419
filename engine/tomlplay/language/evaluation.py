"""Runs checked code that is no rule: a widget's value, a var's start, a script. Each is compiled when first used."""

from collections.abc import Callable
from functools import cached_property
from textwrap import shorten
from typing import cast

from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.world import World
from tomlplay.language.analysis.effects import Effects
from tomlplay.language.analysis.strategy import must_spawn_apart
from tomlplay.language.backends.array.frames import Frame, Kernel
from tomlplay.language.backends.scalar.compiler import Function, ScalarCompiler, Variables
from tomlplay.language.backends.turns import Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.library.numbers import hidden_difference
from tomlplay.language.library.strings import showing
from tomlplay.language.library.text import formatter, value_text
from tomlplay.language.library.values import Single
from tomlplay.language.syntax.source import Span
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.types import NUMBER, TEXT, ValueType

ONLY_MATCH: Variables = {ir.MATCH_KEY: 0}
_LONGEST_SHOWN = 120  # characters of a collection


class Evaluator:
    """An expression."""

    def __init__(self, game: GamePlan, node: ir.Expression) -> None:
        self.node = node
        self._game = game

    @cached_property
    def for_one(self) -> Function:
        if isinstance(node := self.node, ir.Constant):
            return lambda turn, variables: node.value
        return ScalarCompiler(Effects(self._game, node)).expression(node)

    @cached_property
    def for_many(self) -> Kernel:
        return ScalarCompiler(Effects(self._game, self.node)).arrays().kernel(self.node)

    def __call__(self, world: World, variables: Variables = ONLY_MATCH) -> Single:
        return self.for_one(Turn(world), variables)


class SceneSpawn(Evaluator):
    """An entry of a scene's `spawn`. It runs too seldom to repay generated code, so arrays serve wherever they can."""

    @cached_property
    def _suits_arrays(self) -> bool:
        return isinstance(self.node, ir.Spawn) and not must_spawn_apart(self.node, Effects(self._game, self.node))

    def __call__(self, world: World, variables: Variables = ONLY_MATCH) -> Single:
        if not self._suits_arrays:
            return super().__call__(world, variables)
        return cast(Single, self.for_many(Frame(Turn(world), dict(variables), 1)))


class Procedure:
    """Statements that have been lowered."""

    def __init__(self, game: GamePlan, span: Span, body: ir.Block) -> None:
        self._effects, self._span, self._body = Effects(game, *body), span, body

    @cached_property
    def _for_one(self) -> Function:
        generated = ScalarCompiler(self._effects).function(
            self._span, self._body, lambda generator: generator.block(self._body)
        )
        return cast(Function, generated.function)

    @cached_property
    def _for_many(self) -> Callable[[Frame], object]:
        return ScalarCompiler(self._effects).arrays().step(self._body)

    def __call__(self, world: World, variables: Variables = ONLY_MATCH) -> Turn:
        self._for_one(turn := Turn(world), variables)
        return turn

    def for_many(self, frame: Frame) -> None:
        """For matches that cannot affect each other."""
        turn = Turn(frame.world)
        self._for_many(Frame(turn, dict(frame.values), frame.size))
        if turn.fault is not None:
            raise turn.fault


class Explainer:
    """Tells what a condition was made of."""

    def __init__(self, game: GamePlan, condition: ir.Condition) -> None:
        self._parts = {span.excerpt: Evaluator(game, value) for span, value in condition.shown}

    def __call__(self, world: World, variables: Variables) -> list[str]:
        """The value of each part in one match, as `name = value`."""
        lines = []
        for written, part in self._parts.items():
            try:
                text = _text(value_type := part.node.type, value := part(world, variables), world)
            except Fault:  # it is in a branch that was not taken
                continue
            text += hidden_difference(cast(float, value)) if value_type is NUMBER else ""
            lines.append(f"{written} = {text!r}" if value_type.plain is TEXT else f"{written} = {text}")
        return lines


def _text(value_type: ValueType, value: Single, world: World) -> str:
    if not isinstance(value_type, CollectionType):
        return value_text(value_type, value, world)
    show = cast(Callable[..., str], showing(value_type, formatter).function)
    return f"[{shorten(show(world, value), _LONGEST_SHOWN, placeholder=' ...')}]"
