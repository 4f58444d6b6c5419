"""The `animation` component."""

import json
from collections.abc import Collection
from typing import Annotated, ClassVar, Literal

from tomlplay import Component, Fault, Flag, Number, Settings, Text
from tomlplay.checks import GamePlan, suggest
from tomlplay.fields import HIDDEN, OR_NAME, Between, Choice, Shared
from tomlplay.systems.sprites.reels import ClipKeys, End, named_run, reel_of, spoken
from tomlplay.systems.sprites.sprite import Given, Sprite, frames_given

Direction = Literal["right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right"]
NotNegative = Annotated[Number, Between(0)]


class Clip(Settings):
    """A named run of frames, chosen with the animation's `play`."""

    row: NotNegative = 0
    """The row of the sheet, from 0."""
    first: Annotated[float | str, OR_NAME] = 0
    """The first frame within that row, from 0, or its name."""
    frames: Annotated[float | list[str], OR_NAME] = 0
    """How many frames, with 0 for the rest of the row; or names of frames and tags, in which `*` fits any letters."""
    fps: NotNegative = 0
    """Frames a second; 0 for the timings in the picture's file, or else the animation's own."""
    end: End = "loop"
    """After the last frame: start again, stay on it, or destroy the entity."""


class Animation(Component):
    """Shows the frames of the sprite's sheet in turn."""

    fps: NotNegative = 10
    """Frames a second. After a change it carries on from the frame that it has reached; 0 pauses it."""
    row: NotNegative = 0
    """The row of the sheet, from 0."""
    first: NotNegative = 0
    """The first frame within that row, from 0, or its name."""
    frames: NotNegative = 0
    """How many frames, which may run on into the next rows; 0 for the rest of the row. Or names, as in a clip."""
    end: Choice[End] = "loop"
    """After the last frame: start again, stay on it, or destroy the entity."""
    moving: Flag = False
    """Shows the first frame whenever the entity stands still."""
    directions: Shared[list[Direction] | None] = None
    """The direction that each row shows, from `row` down. The one nearest to the entity's own is used."""
    clips: Shared[dict[str, Clip] | None] = None
    """Named runs of frames, each of which sets `row`, `first`, `frames` and `end`."""
    play: Text = ""
    """The clip, or the tag of the sprite's file, to show. It starts from its first frame whenever this changes."""
    playing: Annotated[Text, HIDDEN] = ""
    clip_fps: Annotated[Number, HIDDEN] = 0
    started: Annotated[Number, HIDDEN] = -1
    """The scene's tick at which it began or last changed its fps, or -1 until the end of the entity's first tick."""

    requires: ClassVar[tuple[type[Component], ...]] = (Sprite,)

    @classmethod
    def check_key(cls, key: str, given: Given, game: GamePlan) -> None:
        own, sprite = given[Animation], given.get(Sprite, {})
        if key not in ("clips", "play", "first", "frames") or (
            sprite.get("image", "") is None and not sprite.get("sheet")
        ):
            return
        frames, clips = frames_given(sprite, game), own.get("clips") or {}
        if key == "play" and own[key] and (frames or "clips" in own):
            check_clip([*clips, *(frames.tags if frames else ())], own[key])
        elif key == "clips" and frames:
            reel_of(frames, json.dumps(clips))
        elif key == "clips" and sprite.get("image"):
            for name, clip in clips.items():
                grid_part(name, clip)
        elif key in ("first", "frames") and isinstance(own[key], list):
            first, listed = (each if isinstance(each, list) else None for each in (own.get("first"), own.get("frames")))
            if frames:
                reel_of(frames, "", json.dumps(first), json.dumps(listed))
            elif sprite.get("image"):
                grid_part("", named_run(first, listed))


class NamedRun(Component):
    """The names that are written in an animation's `first` and `frames`."""

    first_name: Annotated[Shared[list[str] | None], HIDDEN] = None
    frame_names: Annotated[Shared[list[str] | None], HIDDEN] = None

    requires: ClassVar[tuple[type[Component], ...]] = (Animation,)
    _part_of = Animation
    _names = {"first": ("first_name", 0), "frames": ("frame_names", 0)}


class AnimationSpeed(Component):
    """The key of an animation that is about its pace."""

    speed: NotNegative = 1
    """Multiplies the pace, also of a clip or a file that has its own; 0 pauses it."""

    requires: ClassVar[tuple[type[Component], ...]] = (Animation,)
    _part_of = Animation


def grid_part(name: str, clip: ClipKeys) -> tuple[float, float]:
    """The `first` and `frames` of a clip of a grid."""
    first, frames = clip.get("first", 0), clip.get("frames", 0)
    if isinstance(first, str) or isinstance(frames, list):
        hint = "give numbers, without quotes; frames have names in an atlas, and tags in an Aseprite file"
        raise Fault(f"{spoken(name)} names frames, but those of this sprite have no names", hint=hint)
    return first, frames


def check_clip(clips: Collection[str], name: str) -> None:
    """The empty name plays no clip."""
    if name and name not in clips:
        hint = suggest(name, clips, clips) or "it has none: take `play` out to show all the frames, or add `clips`"
        raise Fault(f"this animation has no clip called {name!r:.60}", hint=hint)
