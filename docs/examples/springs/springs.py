"""Springs along links. Shows a scene setting, a plugin that needs another, and an event that rules can answer."""

import numpy as np

from tomlplay import App, Entity, Phase, Position, Settings, Velocity, World
from tomlplay.systems.links import link_ends


class Springs(Settings):
    """Makes every link of the scene a spring. An end with no velocity is held fast."""

    length: float = 30
    """The length at rest, in pixels."""
    stiffness: float = 400
    """Acceleration for each pixel of stretch, per second squared."""
    limit: float = 200
    """A spring longer than this sends the event `overstretched`, in pixels."""


def pull_springs(world: World) -> None:
    springs = world.settings(Springs)
    assert springs  # `needs` sees to that
    a, b = link_ends(world)
    start, end = a.view(Position), b.view(Position)
    across, down = end.x - start.x, end.y - start.y
    length = np.maximum(np.sqrt(across * across + down * down), 1e-9)
    kick = springs.stiffness * (1 - springs.length / length) * world.dt

    # An entity can be the end of many links, so their kicks are added up by row first.
    movers = world.group(None, Velocity)
    rows, size = np.concatenate((a.rows, b.rows)), movers.rows.max(initial=0) + 1
    velocity = movers.view(Velocity)
    velocity.x += np.bincount(rows, np.concatenate((kick * across, -kick * across)), size)[movers.rows]
    velocity.y += np.bincount(rows, np.concatenate((kick * down, -kick * down)), size)[movers.rows]

    strained = length > springs.limit
    world.emit("overstretched", int(strained.sum()), a=a[strained], b=b[strained])


def plugin(app: App) -> None:
    app.require("links")
    app.add_settings("springs", Springs)
    app.add_event("overstretched", a=Entity, b=Entity)
    app.add_system(Phase.FORCES, pull_springs, needs=Springs)
