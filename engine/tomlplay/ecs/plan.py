"""A checked and compiled game, whose code runs in a World."""

from tomlplay.ecs.generic_plan import GamePlanOf, Prefab, RulePlanOf, ScenePlanOf, VarOf, known
from tomlplay.ecs.world import World

__all__ = ["GamePlan", "Prefab", "RulePlan", "ScenePlan", "Var", "known"]

GamePlan = GamePlanOf[World]
"""A checked and compiled game: `world.game`, `call.game`, and what a check is given. Any number of runs share it."""
ScenePlan = ScenePlanOf[World]
"""A scene as it was loaded: `world.scene` and `call.scene`."""
RulePlan = RulePlanOf[World]
Var = VarOf[World]
"""A var or timer of the game or of a scene."""
