from tomlplay import App, Component, Phase, Velocity, World


class Wind(Component):
    """Added as `gust`."""

    push: float = 30
    heard: list[str] = []


class Gust(Component):
    """Added as `wind`."""

    since: float = 0


class Shake(Component):
    """Added as `tremor`. A built-in resource has a class of this name."""

    value: float = 1


class Log:
    blown = 0


def blow(world: World) -> None:
    for entity, (velocity, wind, shake) in world.entities(Velocity, Wind, Shake):
        velocity.x += wind.push * shake.value * world.dt
        if world.tick == 20 * entity:
            world.add_component(entity, Gust, since=world.time)
            world.resource(Log).blown += 1


def plugin(app: App) -> None:
    app.add_component("gust", Wind)
    app.add_component("wind", Gust)
    app.add_component("tremor", Shake)
    app.add_resource(Log)
    app.add_system(Phase.FORCES, blow)
