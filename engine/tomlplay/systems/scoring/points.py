"""The score's var, and the points that `award` adds to it."""

import numpy as np

from tomlplay import Audit, Component, Fault, Group, Number, World
from tomlplay.arrays import Floats
from tomlplay.checks import GamePlan
from tomlplay.fields import AnyValue
from tomlplay.systems.scoring.settings import USUAL_VAR, Scoring


class Worth(Component):
    """The points that `award` gives for an entity."""

    value: Number = 0
    """Points; below zero for a penalty."""


def score_var(world: World) -> str:
    scoring = world.settings(Scoring)
    return scoring.var if scoring else USUAL_VAR


def find_var(world: World, name: str) -> object:
    """A var of this scene or of the game, or else of a scene below, as when a dialog asks for a name. Or None."""
    for scene in (world, *reversed(world.scenes)):
        if name in scene.vars or name in world.game_vars:
            return scene.get(name)
    return None


def score_now(world: World) -> float | None:
    score = find_var(world, score_var(world))
    return score if isinstance(score, float) else None


def needed_score(world: World) -> float:
    if (score := score_now(world)) is None:
        name = score_var(world)
        raise Fault(f"there is no var '{name}' that holds the score as a number", hint=f"add {name} = 0 under [vars]")
    return score


def reset_score(world: World) -> None:
    """A scene's var starts afresh by itself."""
    if var := world.game.vars.get(score_var(world)):
        world.game_vars[var.name] = var.start(world)


def _amounts(points: AnyValue) -> Floats:
    if isinstance(points, Group):
        if not points.all_have(Worth):
            prefab = points[~points.has(Worth)].prefabs[0]
            raise Fault(f"the prefab '{prefab}' has no `worth`", hint="give it one, such as worth = 10")
        return points.view(Worth).value
    if not isinstance(points, np.ndarray) or points.dtype == object:
        raise Fault("award(...) takes a number, or an entity that has a `worth`")
    return np.asarray(points, float)


def _floor_in_the_way(world: World, amounts: Floats) -> float | None:
    floor = scoring.floor if (scoring := world.settings(Scoring)) else None
    return floor if floor is not None and (amounts < 0).any() else None


def award(world: World, points: AnyValue) -> None:
    """Add points, or an entity's `worth`, to the score, which stops at `scoring.floor`."""
    amounts, score = _amounts(points), needed_score(world)
    if (floor := _floor_in_the_way(world, amounts)) is None:
        score = np.append(score, amounts).cumsum().item(-1)  # in order, which `sum` is not
    else:
        for amount in amounts.tolist():
            score = total if (total := score + amount) >= floor else max(total, min(floor, score))
    world.set(score_var(world), score)


def added_by_award(world: World, points: AnyValue) -> Number:
    if _floor_in_the_way(world, amounts := _amounts(points)) is not None:
        raise ValueError("the floor may stop these points")
    return amounts


def awarded_var(game: GamePlan) -> str:
    """The var that `award` changes, unless its floor may change between one call and the next."""
    scoring = game.fixed(Scoring)
    return USUAL_VAR if scoring is None else "" if scoring.varies("floor") or scoring.varies("var") else scoring.var


def audit_calls(audit: Audit) -> None:
    for call in audit.calls("award"):
        audit.check_component(call, "points", Worth)
