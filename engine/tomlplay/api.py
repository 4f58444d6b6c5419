"""What most plugins need. The rest of the API is in the modules that follow."""

import tomlplay.exact as exact
from tomlplay.base.faults import Fault
from tomlplay.ecs.annotations import (
    ActionName,
    Actions,
    Color,
    Condition,
    Each,
    Flag,
    Image,
    Number,
    PrefabName,
    SceneName,
    Size,
    Sound,
    Text,
    Timer,
    Variable,
    Vector,
)
from tomlplay.ecs.app import App
from tomlplay.ecs.components import Position, Velocity
from tomlplay.ecs.group import Group
from tomlplay.ecs.registry import Uses
from tomlplay.ecs.schedule import Phase
from tomlplay.ecs.values import Names, Point
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Canvas
from tomlplay.language.triggers import Find, Matches, TriggerCall
from tomlplay.loading.checking.audit import Audit
from tomlplay.schema.declarations import Component, Entity
from tomlplay.schema.settings import Settings

__all__ = [
    "ActionName",
    "Actions",
    "App",
    "Audit",
    "Canvas",
    "Color",
    "Component",
    "Condition",
    "Each",
    "Entity",
    "Fault",
    "Find",
    "Flag",
    "Group",
    "Image",
    "Matches",
    "Names",
    "Number",
    "Phase",
    "Point",
    "Position",
    "PrefabName",
    "SceneName",
    "Settings",
    "Size",
    "Sound",
    "Text",
    "Timer",
    "TriggerCall",
    "Uses",
    "Variable",
    "Vector",
    "Velocity",
    "World",
    "exact",
]
