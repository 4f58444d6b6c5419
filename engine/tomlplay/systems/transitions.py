"""How a scene is uncovered when it starts. The scene runs from its first tick all the same."""

from typing import Annotated, Any, Literal

import numpy as np

from tomlplay import App, Canvas, Color, Number, Settings, World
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


def paint_transition(world: World, canvas: Canvas) -> None:
    transition, scenes = world.settings(Transition), world.scenes
    wanted = world.scene.has(Transition) or (world.serial > 1 and len(scenes) == 1)
    if transition is None or not wanted or world is not scenes[-1] or world.time >= transition.duration:
        return
    done = max(world.time - (1 - canvas.blend) * world.dt, 0) / transition.duration
    done = done * done * (3 - 2 * done)
    (width, height), left = canvas.size, 1 - done
    diagonal = float(np.hypot(width, height))
    covers: dict[str, Any] = {
        "fade": {"opacity": left},
        "wipe": {"x": width * (1 + done) / 2, "width": width * left},
        "iris": {"width": diagonal + 4, "height": diagonal + 4, "circle": True, "outline": diagonal * left / 2 + 2},
        "blinds": {"y": (np.arange(_SLATS) + 0.5) * height / _SLATS, "height": height / _SLATS * left},
    }
    if transition.style in covers:
        cover = {"x": width / 2, "y": height / 2, "width": width, "height": height} | covers[transition.style]
        canvas.sprites(**cover, color=transition.color, layer=_ON_TOP, screen=True)


def plugin(app: App) -> None:
    app.add_settings("transition", Transition, scope="game")
    app.add_settings("transition", Transition)
    app.add_painter(paint_transition, needs=Transition)
