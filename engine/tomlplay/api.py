"""Everything that `from tomlplay import ...` gives: all that a plugin, or a built-in system, imports."""

from tomlplay.base import exact, randomness
from tomlplay.base.arrays import Array, Floats, Indices, Ints, Mask, Selector, concat_ranges
from tomlplay.base.faults import Fault, Place, Report, printable, suggest
from tomlplay.ecs import hooks
from tomlplay.ecs.annotations import (
    ActionName,
    Actions,
    AnyValue,
    Choice,
    Color,
    Condition,
    Each,
    File,
    Flag,
    Image,
    Number,
    PrefabName,
    Reference,
    SceneName,
    Shared,
    Size,
    Sound,
    Text,
    Timer,
    Variable,
    Vector,
)
from tomlplay.ecs.app import App
from tomlplay.ecs.components import Position, Velocity
from tomlplay.ecs.ordering import id_order
from tomlplay.ecs.plan import GamePlan
from tomlplay.ecs.registry import Uses
from tomlplay.ecs.run import SceneRequest
from tomlplay.ecs.schedule import Phase
from tomlplay.ecs.values import Names, Pair, Point
from tomlplay.ecs.views import Group
from tomlplay.ecs.world import World
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import BLACK, WHITE, Canvas, Cells, Pan, Rect, View, simplified
from tomlplay.graphics.colors import mix_colors, parse_color
from tomlplay.input.keys import key_name
from tomlplay.input.state import CLICK_KEY, InputEvent
from tomlplay.language.library.numbers import number_text
from tomlplay.language.library.signatures import Members, RandomKey
from tomlplay.language.triggers import ONCE, Find, Matches, TriggerCall
from tomlplay.loading.checking.audit import Audit
from tomlplay.schema.declarations import HIDDEN, Between, Component, Entity, Settings
from tomlplay.schema.types import Family, Symbol, Vocabulary
from tomlplay.userdata import Ranking, Store

__all__ = [
    "BLACK",
    "CLICK_KEY",
    "HIDDEN",
    "ONCE",
    "WHITE",
    "ActionName",
    "Actions",
    "AnyValue",
    "App",
    "Array",
    "Audit",
    "Between",
    "Canvas",
    "Cells",
    "Choice",
    "Color",
    "Component",
    "Condition",
    "Each",
    "Entity",
    "Family",
    "Fault",
    "File",
    "Find",
    "Flag",
    "Floats",
    "GamePlan",
    "Group",
    "Image",
    "Indices",
    "InputEvent",
    "Ints",
    "Mask",
    "Matches",
    "Members",
    "Names",
    "Number",
    "Pair",
    "Pan",
    "Phase",
    "Place",
    "Point",
    "Position",
    "PrefabName",
    "RandomKey",
    "Ranking",
    "Rect",
    "Reference",
    "Report",
    "SceneName",
    "SceneRequest",
    "Selector",
    "Settings",
    "Shared",
    "Size",
    "Sound",
    "Store",
    "Symbol",
    "Text",
    "Timer",
    "TriggerCall",
    "Uses",
    "Variable",
    "Vector",
    "Velocity",
    "View",
    "Vocabulary",
    "World",
    "concat_ranges",
    "exact",
    "fonts",
    "hooks",
    "id_order",
    "key_name",
    "mix_colors",
    "number_text",
    "parse_color",
    "printable",
    "randomness",
    "simplified",
    "suggest",
]
