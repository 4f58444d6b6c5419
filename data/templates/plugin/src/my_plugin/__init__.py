"""A plugin for tomlplay. It adds the component `wind`."""

from tomlplay import App, Component, Phase, Vector, Velocity, World


class Wind(Component):
    """Pushes an entity along."""

    push: Vector = (60, 0)
    """Acceleration, in pixels per second squared."""


def blow(world: World) -> None:
    # Each field is a numpy column, so these lines serve one entity or a million.
    for velocity, wind in world.query(Velocity, Wind):
        velocity.x += wind.push.x * world.dt
        velocity.y += wind.push.y * world.dt


def plugin(app: App) -> None:
    app.add_component("wind", Wind)
    app.add_system(Phase.FORCES, blow)
