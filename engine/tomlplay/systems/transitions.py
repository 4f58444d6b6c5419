"""How a scene is uncovered when it starts. The scene runs from its first tick all the same."""

from functools import partial
from typing import Annotated, Literal

import numpy as np

from tomlplay import App, Canvas, Color, Number, Phase, Settings, World
from tomlplay.fields import Between

_ON_TOP = 1e30
_SLATS = 10


class Transition(Settings):
    """Uncovers a scene as it starts. At the top level it serves every `goto`; in a scene, a `push` of it too."""

    style: Literal["fade", "wipe", "iris", "blinds", "none"] = "fade"
    """Fades in, sweeps from the left, opens a circle from the middle, or opens like slats."""
    duration: Annotated[Number, Between(0)] = 0.4
    """In seconds."""
    color: Color = "black"
    """What covers the scene at first."""


class Entered:
    """The tick of the run at which the scene was entered. Its own ticks stop under a scene that it pushes at once."""

    def __init__(self) -> None:
        self.tick = -1


def note_entry(world: World) -> None:
    world.resource(Entered).tick = world.tick


def paint_transition(world: World, canvas: Canvas) -> None:
    transition, entered = world.settings(Transition), world.resource(Entered).tick
    wanted = entered >= 0 and (world.scene.has(Transition) or (world.serial > 1 and world is world.scenes[0]))
    elapsed = (world.tick - entered) / world.game.tick_rate
    if transition is None or not wanted or elapsed >= transition.duration:
        return
    done = max(elapsed - (1 - canvas.blend) * world.dt, 0) / transition.duration
    done = done * done * (3 - 2 * done)
    (width, height), left = canvas.size, 1 - done
    cover = partial(canvas.sprites, color=transition.color, layer=_ON_TOP, screen=True)
    match transition.style:
        case "fade":
            cover(width / 2, height / 2, width, height, opacity=left)
        case "wipe":
            cover(width * (1 + done) / 2, height / 2, width * left, height)
        case "iris":
            diagonal = float(np.hypot(width, height))
            cover(width / 2, height / 2, diagonal + 4, diagonal + 4, circle=True, outline=diagonal * left / 2 + 2)
        case "blinds":
            cover(width / 2, (np.arange(_SLATS) + 0.5) * height / _SLATS, width, height / _SLATS * left)


def plugin(app: App) -> None:
    app.add_settings("transition", Transition, scope="game")
    app.add_settings("transition", Transition)
    app.add_resource(Entered, name="transition_start", cosmetic=True)
    app.add_system(Phase.STARTED, note_entry, name="start_transition", needs=Transition)
    app.add_painter(paint_transition, needs=Transition)
