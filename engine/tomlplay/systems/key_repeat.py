"""A held key presses its action again, if the action has a `repeat`."""

import math

from tomlplay import App, Phase, World
from tomlplay.checks import GamePlan, Report

_TOLERANCE = 1e-9  # seconds; a time this near has come


class HeldActions:
    def __init__(self) -> None:
        self.pressed_at: dict[str, float] = {}
        """The scene's time at which each was pressed. A press that a widget took, or another scene, does not count."""


def _repeats_due(seconds: float, delay: float, gap: float) -> int:
    late = seconds + _TOLERANCE - delay
    return math.floor(late / gap) + 1 if late >= 0 else 0


def repeat_keys(world: World) -> None:
    given, state = world.input, world.resource(HeldActions)
    held = {}
    for action, (delay, gap) in world.game.repeats.items():
        if given.held(action) and given.count("press", action):
            held[action] = world.time
        elif given.held(action) and action in state.pressed_at:
            held[action] = state.pressed_at[action]
            seconds, delay, gap = world.time - held[action], max(delay, world.dt), max(gap, world.dt)
            if _repeats_due(seconds, delay, gap) > _repeats_due(seconds - world.dt, delay, gap):
                given.repeated.append(action)
    state.pressed_at = held


def _enable(game: GamePlan, report: Report) -> None:
    for scene in game.scenes.values() if game.repeats else ():
        scene.enable(HeldActions)


def plugin(app: App) -> None:
    app.add_resource(HeldActions, name="held_actions")
    app.add_check(_enable)
    app.add_system(Phase.INPUT, repeat_keys, after=["use_widgets"], needs=HeldActions)
