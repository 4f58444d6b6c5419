"""What there is to say of the functions, actions, methods, triggers and names that a game has without defining them."""

import re
from functools import lru_cache
from typing import NamedTuple

from tomlplay.devtools.reference.page import call_row, trigger_row
from tomlplay.devtools.reference.schema import flowed, summary
from tomlplay.ecs.registry import Registry
from tomlplay.language.checking.calls import FORMS
from tomlplay.language.checking.methods import METHODS
from tomlplay.language.library import maths


class Signature(NamedTuple):
    written: str
    """Such as "polar(length, angle)"."""
    about: str = ""
    result: str = ""
    is_action: bool = False

    @property
    def label(self) -> str:
        return f"{self.written} -> {self.result}" if self.result else self.written

    @property
    def parameters(self) -> list[tuple[int, int]]:
        """Where each starts and ends in the label."""
        inside = re.compile(r"(?:\[[^]]*\]|[^,() ]| (?=\w)(?<=[\w=] ))+")
        return [
            match.span() for match in inside.finditer(self.written, self.written.find("(") + 1 or len(self.written))
        ]


ENGINE_NAMES = {
    "width": ("number", "The width of the scene's field, in pixels."),
    "height": ("number", "The height of the scene's field, in pixels."),
    "dt": ("number", "The length of one tick, in seconds."),
    "time": ("number", "Seconds since the scene began."),
    "pointer": ("vector", "Where the pointer is in the field."),
    "self": ("entity", "The entity whose value, formula or action this is."),
    "index": ("number", "Counts the entities that are spawned together, from 0."),
}
"""The type and meaning of each."""


@lru_cache(maxsize=4)
def functions(app: Registry) -> dict[str, Signature]:
    """With the actions."""
    found = {name: Signature(form.signature, form.description, "", form.action) for name, form in FORMS.items()}
    for name, function in app.functions.items():
        written, result = call_row(function)
        found[name] = Signature(written, summary(function.run), result, function.action)
    for name, pure in maths.FUNCTIONS.items():
        found[name] = Signature(f"{name}({', '.join(pure.parameters)})", flowed(pure.description), pure.result.name)
    return dict(sorted(found.items()))


def triggers(app: Registry) -> dict[str, Signature]:
    rows = {name: trigger_row(name, summary(trigger.build)) for name, trigger in sorted(app.triggers.items())}
    return {name: Signature(written.split("`")[1], about) for name, (written, about) in rows.items()}


def methods(type_name: str) -> dict[str, Signature]:
    return {
        each.name: Signature(each.signature, each.description, "", each.changes) for each in METHODS.get(type_name, ())
    }
