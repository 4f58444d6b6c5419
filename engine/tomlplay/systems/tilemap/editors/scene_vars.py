"""Gives a map's own properties, or a level's fields, to the vars of its scene."""

from collections.abc import Iterator

from tomlplay import Fault
from tomlplay.checks import GamePlan
from tomlplay.systems.tilemap.editors.matching import Names, holds_places, stray_hint, suited
from tomlplay.systems.tilemap.model import MOST_WARNINGS, Map
from tomlplay.systems.tilemap.values import moved, var_value


def scene_values(
    game: GamePlan, scene: str, source: Map, position: tuple[float, float]
) -> Iterator[tuple[str, object]]:
    """Each var that takes a property, with its value. `position` is the map's."""
    own = game.scenes[scene].vars
    for _, var, value in Names(own).paired(source.properties):
        if var and value is not None and not isinstance(typed := _typed(game, scene, var, value), Fault):
            yield var, moved(typed, position) if holds_places(value, own[var].type) else typed


def untaken(game: GamePlan, scene: str, source: Map) -> Iterator[Fault]:
    """A warning for each of the others."""
    names = Names(game.scenes[scene].vars)
    for name, var, value in list(names.paired(source.properties))[:MOST_WARNINGS]:
        if not var:
            hint = stray_hint(name, value, f"scenes.{scene}", names)
            if shared := Names(game.vars).find(name):
                hint = f"a map sets only its scene's own vars: move '{shared}' to scenes.{scene}.vars"
            yield Fault(f"the scene '{scene}' has no var for the map's {name!r:.60}", hint=hint, severity="warning")
        elif value is not None and isinstance(fault := _typed(game, scene, var, value), Fault):
            yield fault


def _typed(game: GamePlan, scene: str, var: str, value: object) -> object | Fault:
    wanted = game.scenes[scene].vars[var].type
    try:
        return var_value(game, suited(value, wanted), wanted, f"the var '{var}'")
    except Fault as fault:
        hint = "change the map's property or the var to suit the other; it keeps its own value"
        return Fault(fault.message, hint=fault.hint or hint, severity="warning")
