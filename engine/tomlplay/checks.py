"""A game as it was loaded, and what checks, audits and triggers need to report on it."""

from tomlplay.base.faults import Place, Report, printable, suggest
from tomlplay.base.limits import Limits
from tomlplay.ecs.plan import GamePlan, Prefab, ScenePlan, Var
from tomlplay.language.analysis.constants import CallSite, Known, Site
from tomlplay.language.triggers import ONCE
from tomlplay.loading.checking.assets import AssetUses
from tomlplay.schema.conforming import conformed
from tomlplay.schema.types import Family

__all__ = [
    "ONCE",
    "AssetUses",
    "CallSite",
    "Family",
    "GamePlan",
    "Known",
    "Limits",
    "Place",
    "Prefab",
    "Report",
    "ScenePlan",
    "Site",
    "Var",
    "conformed",
    "printable",
    "suggest",
]
