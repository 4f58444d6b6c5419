"""Lets a game print a line to the console."""

from tomlplay import App, Entity, World
from tomlplay.checks import printable
from tomlplay.drawing import number_text
from tomlplay.fields import AnyValue


def print_line(
    world: World, value: AnyValue, second: AnyValue = None, third: AnyValue = None, fourth: AnyValue = None
) -> None:
    """Print up to four values on one line of the console, with spaces between them."""
    words = (_text(world, each) for each in (value, second, third, fourth) if each is not None)
    world.output("print", printable(" ".join(words)))


def _text(world: World, value: Entity | bool | float | str | tuple[float, float]) -> str:
    if isinstance(value, Entity):
        return f"{world.find(value, destroyed=True)[0].prefabs[0]} {value}"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, tuple):
        return f"[{', '.join(map(number_text, value))}]"
    return value if isinstance(value, str) else number_text(value)


def plugin(app: App) -> None:
    app.add_action("print", print_line, ordered=True)
