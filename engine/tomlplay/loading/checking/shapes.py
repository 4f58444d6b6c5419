"""The tables of the core format. Loading checks against these, and the schema and reference are made from them."""

from typing import Annotated, Literal

from tomlplay.ecs.annotations import Actions, Condition, Each, Font, Image, SceneName, Size, Vector
from tomlplay.loading.files.languages import CODE_HINT, language_code
from tomlplay.schema.declarations import Between
from tomlplay.schema.settings import Settings


class GameTable(Settings):
    """The game as a whole."""

    id: str = ""
    """Names the game for good: a player's scores, saves and keys follow it wherever the game lies. `new` writes one."""
    edition: str = ""
    """Names a changed form of the game, such as a demo, that has scores and saves of its own."""
    title: str = ""
    """The name shown in the launcher and on the window. By default, the name of the game's folder."""
    description: str = ""
    """A line or two for the launcher."""
    language: str = "en"
    """The code of the language that the game is written in, such as "es" or "pt-BR"."""
    image: Image | None = None
    """A picture for the launcher."""
    size: Annotated[Size, Between(1)] = (800, 600)
    """The screen's size in pixels. The window scales it to fit."""
    pixelated: bool = False
    """Keep the pixels of enlarged images square, in place of smoothing them."""
    fallback_fonts: dict[str, Font] | None = None
    """TTF or OTF files, under any names, for the letters that a text's own font lacks. They are tried in order."""
    tick_rate: Annotated[float, Between(1, 10_000)] = 60
    """Ticks a second."""
    start: SceneName | None = None
    """The first scene. By default, the first one in the main file."""
    plugins: list[str] = []
    """Installed plugins, or Python files in the game's folder."""
    without: list[str] = []
    """Built-in plugins to switch off, so that others can take their place."""

    def validate(self) -> None:
        self.require_fixed("id", "edition", "fallback_fonts", "language")
        if not language_code(self.language):
            raise self.fault(f"{self.language!r:.40} is not a language's code", "language", CODE_HINT)


class FieldSize(Settings):
    """A scene's `size`."""

    value: Size
    """The field's width and height, in pixels."""


class ViewTable(Settings):
    """The part of the screen that shows a scene's field."""

    position: Vector = (0, 0)
    """Its top left corner on the screen."""
    size: Annotated[Size, Between(1, 8192)] = None
    """By default, as much of the field as fits on the screen."""


class RuleTable(Settings):
    """Something that happens, and what to do about it."""

    on: str
    """The trigger, such as `tick`, `press(jump)` or `touch(player, item)`."""
    each: Each = None
    """Repeats the rule for every entity of a prefab, or for every combination from a list of them."""
    when: Condition = None
    """A condition, or a list that must all hold."""
    do: Actions
    """The actions: one string or a list of them."""
    while_waiting: Literal["also", "skip", "restart"] | None = None
    """What a new match does while one with the same entities is at a `wait`: it runs beside it, is dropped, or replaces
    it. By default `skip` for `tick` and `overlap`, and otherwise `also`."""
    before: str = ""
    """Runs just before the rule with this name."""
    after: str = ""
    """Runs just after the rule with this name."""


class FormulaTable(Settings):
    """A formula with parameters. One without any is written as just its code."""

    takes: list[str]
    """The names of its parameters."""
    gives: str
    """Its code."""


class ActionTable(Settings):
    """An action of the game's own. One without parameters may be written as just its code."""

    takes: list[str] = []
    """The names of its parameters."""
    do: Actions
    """Its code: one string or a list of them. It may `return` a value, `wait` and call itself."""


TOP_KEYS = {
    "game": "The title, size and other facts of the game as a whole.",
    "vars": "Values that last for the whole run.",
    "formulas": "Named expressions, worked out whenever they are read.",
    "actions": "Named pieces of code, called like the built-in actions.",
    "data": "Lists and lookup tables that never change.",
    "input": "Actions, each with a list of keys, or a table of `keys` and `repeat`.",
    "prefabs": "Kinds of entity.",
    "scenes": "The screens of the game.",
}
"""Besides `include` and `mod`, which are gone once files are merged, and the tables that plugins add."""

INPUT_KEYS = {
    "keys": "The action's keys.",
    "repeat": "Seconds until a held key presses again, and between the presses after that. One number is both.",
}
PREFAB_KEYS = {
    "extends": "A prefab, or a list of them, to inherit from.",
    "vars": "Values that each entity has of its own.",
    "timers": "Seconds that count down by themselves, for each entity.",
    "formulas": "Named expressions, which can read `self`.",
    "actions": "Named pieces of code, which can read `self`, and are called as `entity.name(...)`.",
}
"""Besides components."""

SPAWN_KEYS = {
    "prefab": "The prefab to spawn. By default, the entry's own name.",
    "count": "How many. By default, one.",
    "vars": "Values in place of the prefab's.",
    "timers": "Values in place of the prefab's.",
}
"""Of a table in a scene's `spawn`, besides components."""

SCENE_KEYS = {
    "extends": "A scene, or a list of them, to inherit from.",
    "size": "The field's size. By default, the game's.",
    "view": "The part of the screen that shows the field.",
    "vars": "Values that start afresh each time the scene is entered.",
    "timers": "Seconds that count down by themselves while the scene is on top.",
    "formulas": "Named expressions, worked out whenever they are read.",
    "actions": "Named pieces of code, called like the built-in actions.",
    "remember": "Leaving the scene keeps it, to go on from later: `true`, or a `{...}` with a value for each room.",
    "spawn": "The entities made on entry: a count for a prefab, or a table.",
    "rules": "What happens, in order.",
}
"""Besides the keys that plugins add."""

YIELDED_KEYS = {"actions", "remember"}
"""A plugin may take these for a component or a table of its own, and the game then does without them there."""
