"""Scenes that a key opens on top of the game, and closes again, with no rule."""

from collections.abc import Iterator

from tomlplay import Flag, SceneName, Settings, World
from tomlplay.checks import GamePlan, Report
from tomlplay.playing import SceneRequest
from tomlplay.systems.ui.declarations import key_names


class Popup(Settings):
    """Lets a key open this scene on top of the game, as for a pause menu. The same key closes it."""

    keys: list[str]
    """The keys that open and close it."""
    over: list[SceneName] | None = None
    """The scenes that it opens over. Left out: any lone scene that is no menu, by keys that no action has."""

    def validate(self) -> None:
        self.require_fixed("keys", "over")
        key_names(self, "keys")


class Pausable(Settings):
    """For a scene that is pushed as a part of play, such as a conversation."""

    value: Flag = True
    """Whether a `popup` opens over it, as it would over the scene below."""

    def validate(self) -> None:
        self.require_fixed("value")


class PartOfPlay:
    """Enabled in the scenes that are part of the game, however much they look like menus."""


def claim_popups(game: GamePlan, report: Report) -> None:
    """A key opens these, though no rule leads to them."""
    report.in_use["scene"] |= {name for name, scene in game.scenes.items() if scene.has(Popup)}


def _popups(world: World) -> Iterator[tuple[str, Popup]]:
    for name, scene in world.game.scenes.items():
        if popup := scene.fixed(Popup):
            yield name, popup


def popup_keys(world: World) -> set[str]:
    return {key for _, popup in _popups(world) for key in key_names(popup, "keys")}


def is_bound(world: World, key: str) -> bool:
    """Whether one of the game's actions has the key."""
    return any(key in keys for keys in world.input.bindings.values())


def popup_request(world: World, key: str, in_menu: bool) -> SceneRequest | None:
    """The change of scene that a key asks for."""
    *below, base = (each.scene for each in world.scenes)
    while below and (pausable := base.fixed(Pausable)) and pausable.value:
        base, in_menu = below.pop(), False
    is_usual = not (below or (in_menu and not base.has(PartOfPlay)) or is_bound(world, key))
    for name, popup in _popups(world):
        if key not in key_names(popup, "keys"):
            continue
        if name == world.scene.name:
            return SceneRequest("pop", place=popup.place_of()) if len(world.scenes) > 1 else None
        if is_usual if popup.over is None else not {world.scene.name, base.name}.isdisjoint(popup.over):
            return SceneRequest("push", name, popup.place_of())
    return None
