"""Runs through the frames of a sprite's sheet. The frame is worked out when it is drawn, so a loop costs no tick."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from tomlplay import HIDDEN, Between, Component, Fault, Flag, Group, Number, Settings, Text, World, simplified, suggest
from tomlplay.systems.sprites.sprite import Sprite, pair_column

_COMPASS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")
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


class Animation(Component):
    """Shows the frames of the sprite's sheet in turn."""

    fps: NotNegative = 10
    """Frames a second."""
    row: NotNegative = 0
    """The row of the sheet, from 0."""
    first: NotNegative = 0
    """The first frame within that row, from 0."""
    frames: NotNegative = 0
    """How many frames, which may run on into the next rows; 0 for the rest of the row."""
    end: End = "loop"
    """After the last frame: start again, stay on it, or destroy the entity."""
    moving: Flag = False
    """Shows the first frame whenever the entity stands still."""
    directions: list[Direction] | None = None
    """The direction that each row shows, from `row` down. The one nearest to the entity's own is used."""
    clips: dict[str, Clip] | None = None
    """Named runs of frames, each of which sets `row`, `first`, `frames` and `end`."""
    play: Text = ""
    """The clip to show. It starts from its first frame whenever this changes."""
    playing: Annotated[Text, HIDDEN] = ""
    clip_fps: Annotated[Number, HIDDEN] = 0
    started: Annotated[Number, HIDDEN] = -1
    """The scene's tick at which it began, or -1 until the end of the entity's first tick."""

    requires: ClassVar[tuple[type[Component], ...]] = (Sprite,)

    @classmethod
    def check(cls, given: dict[str, Any]) -> None:
        if given.get("play") and "clips" in given:
            _clip_named(given["clips"], given["play"])


def _clip_named(clips: dict[str, Any] | None, name: str) -> Any:
    if not clips or name not in clips:
        raise Fault(f"this animation has no clip called {name!r:.60}", hint=suggest(name, clips or ()))
    return clips[name]


def _start_new(world: World) -> tuple[list[int], list[int]]:
    """Start the animations of new entities. Gives the numbers of the tables that have clips, and one-shots."""
    with_clips, with_one_shots = [], []
    for number, entities in enumerate(world.tables(Animation, Sprite)):
        animation: Any = entities.view(Animation)
        np.putmask(animation.started, animation.started < 0, world.ticks)
        with_clips += [number] if np.count_nonzero(animation.clips.codes) else []
        with_one_shots += [number] if np.count_nonzero(animation.end == "destroy") else []
    return with_clips, with_one_shots


def animate(world: World) -> None:
    """Start what is new or has changed clip, and destroy what has ended. Plain loops need nothing more."""
    for number in world.cached(_start_new, Animation)[0]:
        entities = world.tables(Animation, Sprite)[number]
        animation = entities.view(Animation)
        if np.count_nonzero(changed := animation.play != animation.playing):
            _start_clips(world, entities[changed])
    for number in world.cached(_start_new, Animation)[1]:
        entities = world.tables(Animation, Sprite)[number]
        passing = entities[np.asarray(entities.view(Animation).end == "destroy")]
        columns, _ = pair_column(passing.view(Sprite).sheet, 1)
        shown, length = _progress(world, passing.view(Animation), columns)
        world.destroy(passing[shown >= length])


def _start_clips(world: World, entities: Group) -> None:
    all_clips: Any = entities.view(Animation).clips
    for clips, rows in all_clips.distinct():
        some = entities[rows]
        wanted = some.view(Animation).play
        for name in sorted(set(wanted.tolist())):
            animation = some[wanted == name].view(Animation)
            try:
                clip = _clip_named(clips, name) if name else {}
            except Fault as fault:
                raise fault.at(world.game.prefabs[some[wanted == name].prefabs[0]].place) from None
            animation.row, animation.first = clip.get("row", 0), clip.get("first", 0)
            animation.frames, animation.clip_fps = clip.get("frames", 0), clip.get("fps", 0)
            animation.end, animation.playing, animation.started = clip.get("end", "loop"), name, world.ticks


def _progress(world: World, animation: Animation, columns: Any) -> tuple[Any, Any]:
    """How many frames have gone by, as an array, and how many the animation has."""
    clip_fps, fps, frames, first = map(
        simplified, (animation.clip_fps, animation.fps, animation.frames, animation.first)
    )
    shown = world.ticks - animation.started
    shown[animation.started < 0] = 0
    shown *= np.where(clip_fps, clip_fps, fps) / world.game.tick_rate
    shown += 1e-9  # so that rounding never makes a frame a tick late
    return np.floor(shown, out=shown), np.floor(np.maximum(np.where(frames, frames, columns - first), 1))


def frames_shown(world: World, animation: Any, columns: Any, motion: Any) -> Any:
    """Each entity's frame of its sheet. `motion` tells how they move, if that is asked."""
    shown, length = _progress(world, animation, columns)
    np.minimum(shown, length - 1, out=shown, where=simplified(animation.end != "loop"))
    shown -= np.floor(shown / length) * length
    if np.count_nonzero(animation.moving):
        shown[animation.moving & ~motion.moving()] = 0
    for directions, rows in animation.directions.distinct():
        if directions:
            x, y = motion.heading()
            angles = np.radians([45 * _COMPASS.index(name) for name in directions])
            # Rounding makes a diagonal an exact tie, which the earlier row wins.
            across, down = np.cos(angles).round(9), np.sin(angles).round(9)
            nearest = (x[:, None] * across + y[:, None] * down).argmax(axis=1)
            shown[rows] += (nearest * columns)[rows]
    shown += np.floor(simplified(animation.row)) * columns + simplified(animation.first)
    return shown
