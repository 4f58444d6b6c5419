"""What names mean, beyond the references that a unit keeps. Only an editor asks for these."""

from typing import NamedTuple

from tomlplay.base.faults import Place
from tomlplay.language.ir.units import Referent
from tomlplay.schema.types import ValueType


class Bound(NamedTuple):
    """A local, a parameter, or a name that `on`, `each` or a comprehension binds."""

    name: str
    is_new: bool = False
    owner: Place | None = None
    """For a keyword of a call: where the formula's code or the action's name is written."""


class BuiltIn(NamedTuple):
    name: str
    category: str
    """It is "function", "trigger", or the name of the type whose method it is."""


class SceneVar(NamedTuple):
    """A var that the call which opens a scene sets."""

    name: str
    scenes: tuple[str, ...]


class Typed(NamedTuple):
    """A name or a constant text, whatever else it is."""

    name: str
    type: ValueType


Mention = Referent | Bound | BuiltIn | SceneVar | Typed
