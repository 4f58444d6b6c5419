"""Conditions in components. An entity holds their code, which is compiled for the scene that asks about it."""

from collections.abc import Sequence

from tomlplay.base.faults import Report
from tomlplay.ecs.world import World
from tomlplay.language.checking.expressions import check_condition
from tomlplay.language.checking.scope import Scope, loaded
from tomlplay.language.evaluation import Evaluator
from tomlplay.language.ir import nodes as ir
from tomlplay.language.syntax.source import Code, Span
from tomlplay.loading.checking.levels import Level
from tomlplay.schema import types


def check_conditions(scope: Scope, prefab: str, codes: Sequence[Code]) -> tuple[ir.Variable, list[ir.Expression]]:
    """Gives the variable that is `self`, and each condition."""
    family = scope.game.family_of(frozenset([prefab]), prefab)
    itself, parts = ir.Variable("self", types.EntityType(family=family), ir.Role.BINDING), []
    scope = scope.with_name("self", loaded(itself, Span.at(scope.game.prefabs[prefab].place))).but(about=(itself,))
    for code in codes:
        condition, scope = check_condition(scope, code)
        scope.keep(condition.value)
        parts.append(condition.value)
    return itself, parts


class EntityConditions:
    """What stands behind `World.holds`."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._compiled: dict[tuple[str, tuple[str, ...]], tuple[ir.Variable, list[Evaluator]]] = {}

    def __call__(self, world: World, prefab: str, row: int, texts: tuple[str, ...]) -> bool:
        if (prefab, texts) not in self._compiled:
            self._compiled[prefab, texts] = self._compile(prefab, texts)
        itself, tests = self._compiled[prefab, texts]
        return all(test(world, {ir.MATCH_KEY: 0, itself: row}) for test in tests)

    def _compile(self, prefab: str, texts: tuple[str, ...]) -> tuple[ir.Variable, list[Evaluator]]:
        """Code that does not suit the scene never holds. It came from another scene, or from an older game's save."""
        game, report = self._level.game, Report()
        codes = [Code(text, lambda _: game.prefabs[prefab].place) for text in texts]
        with report.catching():
            itself, parts = check_conditions(self._level.scope("conditions", report), prefab, codes)
        if report.count:
            return self._compile(prefab, ("false",))
        return itself, [Evaluator(game, part) for part in parts]
