"""A checked and compiled game, whose code runs in a World."""

from tomlplay.ecs.generic_plan import GamePlanOf, Prefab, RulePlanOf, ScenePlanOf, VarOf, known
from tomlplay.ecs.world import World

__all__ = ["GamePlan", "Prefab", "RulePlan", "ScenePlan", "Var", "known"]

GamePlan = GamePlanOf[World]
ScenePlan = ScenePlanOf[World]
RulePlan = RulePlanOf[World]
Var = VarOf[World]
