"""The actions that change scene. They take effect at the end of the tick, and the first in a tick wins."""

from tomlplay import App, SceneName, World
from tomlplay.playing import SceneRequest


def goto(world: World, scene: SceneName) -> None:
    """Drops all open scenes and starts this one afresh."""
    world.request(SceneRequest("goto", scene, world.place))


def push(world: World, scene: SceneName) -> None:
    """Starts a scene on top. Those below are drawn but frozen."""
    world.request(SceneRequest("push", scene, world.place))


def pop(world: World) -> None:
    """Drops the top scene and returns to the one below. From the last scene, quits."""
    world.request(SceneRequest("pop", place=world.place))


def quit_game(world: World) -> None:
    """Ends the game."""
    world.request(SceneRequest("quit", place=world.place))


def plugin(app: App) -> None:
    for name, action in {"goto": goto, "push": push, "pop": pop, "quit": quit_game}.items():
        app.add_action(name, action, ordered=True)  # type: ignore[arg-type]
