"""Keys as a player reads them, for instructions that follow the player's own keys and device."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

from tomlplay import ActionName, SceneName, World
from tomlplay.playing import KEYS, TextSource
from tomlplay.systems.ui.declarations import key_names
from tomlplay.systems.ui.popups import Popup

_SHORT_NAMES = {"lb": "LB", "rb": "RB", "lt": "LT", "rt": "RT"}
_DIRECTIONS = ("left", "right", "up", "down")
_CLUSTERS = {
    "Arrows": set(_DIRECTIONS),
    "WASD": set("wasd"),
    "D-pad": {f"pad-{way}" for way in _DIRECTIONS},
    "Stick": {f"pad-stick-{way}" for way in _DIRECTIONS},
    "Right stick": {f"pad-right-stick-{way}" for way in _DIRECTIONS},
}


class Showing:
    """The device for which widgets are being painted. To a rule it is always a US keyboard."""

    _gamepad = False
    _layout: Mapping[str, str] = {}

    def printed(self, key: str) -> str:
        return self._layout.get(key, key)

    @property
    def gamepad(self) -> bool:
        return self._gamepad

    @contextmanager
    def device(self, *, gamepad: bool = False, layout: Mapping[str, str] = _layout) -> Iterator[None]:
        before, self._gamepad, self._layout = (self._gamepad, self._layout), gamepad, layout
        try:
            yield
        finally:
            self._gamepad, self._layout = before


def using_gamepad(world: World) -> bool:
    """For a widget's text: whether the player's last press was on a gamepad. To a rule or a click it is false."""
    return world.resource(Showing).gamepad


def _shown_key(world: World, keys: Sequence[str]) -> str:
    buttons = [key for key in keys if key.startswith("pad-")] if using_gamepad(world) else []
    return next(iter(buttons or keys), "–")


def key_for(world: World, action: ActionName) -> str:
    """The name of the action's first key as the player has set it, such as "Space", for instructions on the screen.

    A widget shows the gamepad's button in its place while the player uses a gamepad.
    """
    return printed_text(world, _shown_key(world, world.input.bindings[action]))


def keys_for(
    world: World,
    first: ActionName,
    second: ActionName,
    third: ActionName | None = None,
    fourth: ActionName | None = None,
) -> str:
    """As `key_for`, for two to four directions at once: "Arrows", "WASD", "D-pad", "Stick", or such as "J/L"."""
    keys = [_shown_key(world, world.input.bindings[action]) for action in (first, second, third, fourth) if action]
    for name, cluster in _CLUSTERS.items():
        if cluster == set(keys) or (cluster > set(keys) and keys[0].startswith("pad-")):
            return "".join(printed_text(world, key) for key in "wasd") if name == "WASD" else name
    return "/".join(printed_text(world, key) for key in keys)


def popup_key(world: World, scene: SceneName) -> str:
    """As `key_for`, for the key that opens a scene with `popup`, such as the pause menu."""
    popup = world.game.scenes[scene].fixed(Popup)
    return printed_text(world, _shown_key(world, key_names(popup, "keys") if popup else ()))


@cache
def key_texts() -> TextSource:
    """The names of keys that are words, and the forms in which several are listed."""
    names = (name for name in map(key_text, KEYS) if len(name) > 1 and not name[1:].isdigit())
    return TextSource.own(*names, *_CLUSTERS, "{a}/{b}", "{a}/{b}/{c}", "{a}/{b}/{c}/{d}")


def printed_text(world: World, key: str) -> str:
    """As `key_text`, but a widget shows what is printed on the player's own keyboard."""
    printed = world.resource(Showing).printed(key)
    return printed if printed in ("ß", "µ") else key_text(printed)  # those two have no capital on any keyboard


def key_text(key: str) -> str:
    """A key's name as a player reads it."""
    bare = key.removeprefix("pad-")
    if bare != key and bare in _DIRECTIONS:
        return f"D-pad {bare}"
    return _SHORT_NAMES.get(bare) or (bare if len(bare) == 1 else bare.replace("-", " ")).capitalize()
