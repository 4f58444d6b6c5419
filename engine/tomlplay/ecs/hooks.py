"""Hooks: what the window, the inspector and scripts ask of a game's plugins. Each function here is the default."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

import numpy as np

from tomlplay.base.arrays import Floats, Ints
from tomlplay.base.faults import Fault
from tomlplay.ecs.group import Group
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Rect
from tomlplay.input.state import InputEvent
from tomlplay.spatial.convex import NO_CONVEX, Convex
from tomlplay.spatial.outlines import NO_OUTLINES, Outlines

P = ParamSpec("P")
R = TypeVar("R")


class Hook(Generic[P, R]):
    """Decorates a function of the world, so that a plugin can replace it with `App.add_hook`."""

    _internal = ("name",)

    def __init__(self, default: Callable[Concatenate[World, P], R]) -> None:
        self.name = default.__name__
        self.__doc__ = default.__doc__
        self._default = default

    def __call__(self, world: World, /, *arguments: P.args, **keywords: P.kwargs) -> R:
        function: Callable[Concatenate[World, P], R] = world.game.app.hooks.get(self.name, self._default)
        with (world.input_translation or world.game).fonts.in_use():
            return function(world, *arguments, **keywords)


@dataclass
class Preferences:
    """The player's own settings. Volumes are from 0 to 1.

    No expression can read them, so a replay is the same whatever they are.
    """

    master: float = 1.0
    """The volume of everything."""
    music: float = 1.0
    """The volume of music."""
    effects: float = 1.0
    """The volume of sound effects."""
    muted: bool = False
    """Whether all sound is off."""
    fullscreen: bool = False
    """Whether the window fills the display."""


class Target(NamedTuple):
    """Something on the screen that a click works, such as a button."""

    center: tuple[float, float]
    """A point of the screen, in pixels."""
    text: str
    """What it shows."""
    hotkeys: tuple[str, ...] = ()
    """The keys that work it too."""


@Hook
def window_title(world: World) -> str:
    """The title that the window should have while `world` is the top scene."""
    return world.game.live_title(world)


@Hook
def wanted_music(world: World) -> tuple[str, float] | None:
    """The track that should be looping while `world` is the top scene, and its volume from 0 to 1."""
    return None


@Hook
def show_preferences(world: World, preferences: Preferences) -> None:
    """Called before each frame in a window, for widgets that show the player's settings."""


@Hook
def find_button(world: World, text: str) -> tuple[float, float]:
    """The point of the screen at the centre of the button that shows `text`. It is a fault if there is none."""
    raise Fault(f"the scene '{world.scene.name}' shows no button that reads {text!r:.80}")


@Hook
def reach_button(world: World, text: str) -> list[InputEvent]:
    """The input, if any, that must come before a click on the point that `find_button` gives."""
    return []


@Hook
def button_at(world: World, point: tuple[float, float]) -> Target | None:
    """The button at a point of the screen."""
    return None


@Hook
def usable_controls(world: World) -> list[Target]:
    """The controls that can be used now, in reading order."""
    return []


@Hook
def takes_text(world: World) -> bool:
    """Whether a text field has the focus, so that a phone should show its keyboard."""
    return False


@Hook
def is_overlay(world: World) -> bool:
    """Whether a scene is only a popup or a dialog, so that a script's code is meant for the scene below."""
    return False


@Hook
def unsaved_scenes(world: World) -> int:
    """How many scenes, from the top down, are menus that a save in a slot leaves out."""
    return 0


@Hook
def can_quick_save(world: World) -> bool:
    """Whether the player's quick save would hold a game in progress."""
    return True


@Hook
def after_quick_save(world: World, slot: str) -> None:
    """The player has saved in this slot. This comes before the next tick, in a replay too."""


@Hook
def before_load(world: World, slot: str) -> None:
    """The save in this slot is about to take the game's place. One that is in no slot has ""."""


@Hook
def before_suspend(world: World) -> None:
    """The game's page is out of sight, and a phone may end it with no `exit`: save and store what should last."""


@Hook
def sprite_outlines(world: World, entities: Group) -> Outlines:
    """The parts of the field that the entities' pictures cover."""
    return NO_OUTLINES


@Hook
def collider_outlines(world: World, entities: Group) -> Outlines:
    """The parts of the field that the entities' colliders cover, apart from those that `collider_shapes` gives."""
    return NO_OUTLINES


@Hook
def collider_shapes(world: World, entities: Group | None) -> Convex:
    """Shapes in place of colliders, among these entities or all, for touches, the pointer and the inspector."""
    return NO_CONVEX


@Hook
def pairs_that_met(world: World) -> tuple[Ints, Ints]:
    """The ids of pairs that met in the last move, and so count as overlapping. One of each has `collider_shapes`."""
    return NO_CONVEX.entity, NO_CONVEX.entity


@Hook
def sprites_drawn_elsewhere(world: World) -> Ints:
    """The ids of entities whose sprites another painter draws. Only their text is drawn as usual."""
    return NO_CONVEX.entity


@Hook
def carry_dragged(world: World, entity: Group, point: tuple[float, float]) -> bool:
    """Whether a plugin takes it on itself to bring the entity that is being dragged to a position, in this tick."""
    return False


@Hook
def obstacle_edges(world: World, area: Rect) -> Floats:
    """The edges, in a part of the field, of what stops bodies and is no entity. The rows are x1, y1, x2 and y2."""
    return np.empty((4, 0))


@Hook
def kept_entities(world: World) -> Group:
    """Those that move from a closing scene to the one that a `goto` opens."""
    return world.find([])[0]


@Hook
def placed_entities(world: World) -> object:
    """Stands for the entities that files other than TOML placed on entering the scene. A reload compares two."""
    return None
