"""The `animation` component."""

from collections.abc import Collection, Mapping
from typing import Annotated, ClassVar, Literal, TypedDict

from tomlplay import Component, Fault, Flag, Number, Settings, Text
from tomlplay.checks import suggest
from tomlplay.fields import HIDDEN, Between, Choice, Shared
from tomlplay.systems.sprites.sprite import Sprite

Direction = Literal["right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right"]
End = Literal["loop", "hold", "destroy"]
NotNegative = Annotated[Number, Between(0)]


class Clip(Settings):
    """A named run of frames, chosen with the animation's `play`."""

    row: NotNegative = 0
    """The row of the sheet, from 0."""
    first: NotNegative = 0
    """The first frame within that row, from 0."""
    frames: NotNegative = 0
    """How many frames; 0 for the rest of the row."""
    fps: NotNegative = 0
    """Frames a second; 0 for the animation's own."""
    end: End = "loop"
    """After the last frame: start again, stay on it, or destroy the entity."""


class ClipKeys(TypedDict, total=False):
    """A `Clip` as an entity holds it: the keys that are written."""

    row: float
    first: float
    frames: float
    fps: float
    end: End


class Animation(Component):
    """Shows the frames of the sprite's sheet in turn."""

    fps: NotNegative = 10
    """Frames a second. After a change it carries on from the frame that it has reached; 0 pauses it."""
    row: NotNegative = 0
    """The row of the sheet, from 0."""
    first: NotNegative = 0
    """The first frame within that row, from 0."""
    frames: NotNegative = 0
    """How many frames, which may run on into the next rows; 0 for the rest of the row."""
    end: Choice[End] = "loop"
    """After the last frame: start again, stay on it, or destroy the entity."""
    moving: Flag = False
    """Shows the first frame whenever the entity stands still."""
    directions: Shared[list[Direction] | None] = None
    """The direction that each row shows, from `row` down. The one nearest to the entity's own is used."""
    clips: Shared[dict[str, Clip] | None] = None
    """Named runs of frames, each of which sets `row`, `first`, `frames` and `end`."""
    play: Text = ""
    """The clip to show. It starts from its first frame whenever this changes."""
    playing: Annotated[Text, HIDDEN] = ""
    clip_fps: Annotated[Number, HIDDEN] = 0
    started: Annotated[Number, HIDDEN] = -1
    """The scene's tick at which it began or last changed its fps, or -1 until the end of the entity's first tick."""

    requires: ClassVar[tuple[type[Component], ...]] = (Sprite,)

    @classmethod
    def check(cls, given: Mapping[str, object]) -> None:
        if isinstance(play := given.get("play"), str) and "clips" in given:
            check_clip(clips if isinstance(clips := given["clips"], Mapping) else (), play)


def check_clip(clips: Collection[str], name: str) -> None:
    """The empty name plays no clip."""
    if name and name not in clips:
        raise Fault(f"this animation has no clip called {name!r:.60}", hint=suggest(name, clips))
