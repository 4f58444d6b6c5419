"""Everything that `from tomlplay import ...` gives: all that a plugin, or a built-in system, imports."""

from tomlplay.core import chance, exact, fonts, sets, spatial
from tomlplay.core.app import App, Uses
from tomlplay.core.canvas import BLACK, WHITE, Canvas, Cells, Pan, Rect, View, simplified
from tomlplay.core.colors import mix_colors, parse_color
from tomlplay.core.components import Position, Velocity
from tomlplay.core.declarations import (
    HIDDEN,
    ActionName,
    Actions,
    Between,
    Color,
    Component,
    Condition,
    Each,
    Entity,
    File,
    Flag,
    Image,
    Number,
    PrefabName,
    SceneName,
    Settings,
    Size,
    Sound,
    Text,
    Timer,
    Value,
    Variable,
    Vector,
)
from tomlplay.core.faults import Fault, Place, Report, printable, suggest
from tomlplay.core.input import CLICK_KEY, InputEvent
from tomlplay.core.keys import key_name
from tomlplay.core.kinds import Family, Symbol
from tomlplay.core.ordering import id_order
from tomlplay.core.plan import GamePlan
from tomlplay.core.run import SceneRequest
from tomlplay.core.schedule import Phase
from tomlplay.core.storage import Ranking, Store
from tomlplay.core.views import Group, Names, Point
from tomlplay.core.world import World
from tomlplay.language.functions import Draw, Members
from tomlplay.language.numbers import number_text
from tomlplay.language.triggers import ONCE, Find, Matches, TriggerCall
from tomlplay.loading.checking.audit import Audit

__all__ = [
    "BLACK",
    "CLICK_KEY",
    "HIDDEN",
    "ONCE",
    "WHITE",
    "ActionName",
    "Actions",
    "App",
    "Audit",
    "Between",
    "Canvas",
    "Cells",
    "Color",
    "Component",
    "Condition",
    "Draw",
    "Each",
    "Entity",
    "Family",
    "Fault",
    "File",
    "Find",
    "Flag",
    "GamePlan",
    "Group",
    "Image",
    "InputEvent",
    "Matches",
    "Members",
    "Names",
    "Number",
    "Pan",
    "Phase",
    "Place",
    "Point",
    "Position",
    "PrefabName",
    "Ranking",
    "Rect",
    "Report",
    "SceneName",
    "SceneRequest",
    "Settings",
    "Size",
    "Sound",
    "Store",
    "Symbol",
    "Text",
    "Timer",
    "TriggerCall",
    "Uses",
    "Value",
    "Variable",
    "Vector",
    "Velocity",
    "View",
    "World",
    "chance",
    "exact",
    "fonts",
    "id_order",
    "key_name",
    "mix_colors",
    "number_text",
    "parse_color",
    "printable",
    "sets",
    "simplified",
    "spatial",
    "suggest",
]
