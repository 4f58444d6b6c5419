"""The actions that change scene, and what outlasts that. The first change asked for in a tick is made at its end."""

from tomlplay import App, Component, Find, Flag, Group, Phase, SceneName, TriggerCall, World, hooks
from tomlplay.checks import ONCE
from tomlplay.playing import SceneRequest, SceneVar
from tomlplay.systems.attach import with_attached
from tomlplay.systems.sprites import Animation


class Keep(Component):
    """Moves the entity with every `goto`, with its id and its values, and with what is attached to it."""

    value: Flag = True
    """While it is false, the entity stays behind."""


def goto(world: World, scene: SceneName, **values: SceneVar) -> None:
    """Leaves all open scenes and enters this one. Keywords set its vars."""
    world.request(SceneRequest("goto", scene, world.place, values))


def push(world: World, scene: SceneName, **values: SceneVar) -> None:
    """Enters a scene on top. Those below are drawn but frozen. Keywords set its vars."""
    world.request(SceneRequest("push", scene, world.place, values))


def pop(world: World) -> None:
    """Leaves the top scene and returns to the one below. From the last scene, quits."""
    world.request(SceneRequest("pop", place=world.place))


def quit_game(world: World) -> None:
    """Ends the game."""
    world.request(SceneRequest("quit", place=world.place))


def forget(world: World, scene: SceneName = "") -> None:
    """Drops what is remembered of a scene. With no scene, of all, and the kept entities go too."""
    world.forget(scene or None)
    for each in () if scene else world.scenes:
        each.remove(kept_entities(each))


def enter(call: TriggerCall) -> Find:
    """`enter`: on every entry into the scene, also into one that is remembered. On the first, after `start`."""
    call.expect()
    return lambda world: ONCE if world.is_entering else None


def kept_entities(world: World) -> Group:
    marked = world.group(Keep)
    return world.find(with_attached(world, marked.ids[marked.view(Keep).value]))[0]


def restart_animations(world: World) -> None:
    """They go by the clock of their scene."""
    arrived = world.find(world.arrivals)[0]
    arrived[arrived.has(Animation)].view(Animation).started = -1


def plugin(app: App) -> None:
    for name, action in {"goto": goto, "push": push, "pop": pop, "quit": quit_game}.items():
        app.add_action(name, action, ordered=True)  # type: ignore[arg-type]
    app.add_action("forget", forget)
    app.add_trigger("enter", enter)
    app.add_component("keep", Keep)
    app.add_hook(hooks.kept_entities, kept_entities)
    app.add_system(Phase.STARTED, restart_animations, before=["start_animations"], needs=Keep)
