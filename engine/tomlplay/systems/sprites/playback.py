"""Runs through the frames of a sprite's sheet. The frame is worked out when it is drawn."""

from typing import Protocol, cast, get_args

import numpy as np

from tomlplay import Fault, Group, Names, World
from tomlplay.arrays import Floats, Mask
from tomlplay.drawing import simplified
from tomlplay.systems.sprites.animation import Animation, ClipKeys, Direction, check_clip
from tomlplay.systems.sprites.sprite import Sprite, pair_column
from tomlplay.systems.sprites.timing import SeenAnimations, follow_fps, follow_tick_rate, frames_gone


class Motion(Protocol):
    """Tells how some entities move, if that is asked."""

    def moving(self) -> Mask: ...

    def heading(self) -> tuple[Floats, Floats]: ...


def _start_new(world: World) -> tuple[list[int], list[int]]:
    """Start the animations of new entities. Gives the numbers of the tables that have clips, and one-shots."""
    with_clips, with_one_shots, tables = [], [], world.tables(Animation, Sprite)
    for number, entities in enumerate(tables):
        animation = entities.view(Animation)
        np.putmask(animation.started, animation.started < 0, world.ticks)
        with_clips += [number] if np.count_nonzero(animation.clips.codes) else []
        with_one_shots += [number] if np.count_nonzero(animation.end == "destroy") else []
    _follow_edited_clips(world, [tables[number] for number in with_clips])
    return with_clips, with_one_shots


def animate(world: World) -> None:
    """Start what is new or has changed clip, and destroy what has ended."""
    follow_tick_rate(world)
    with_clips, with_one_shots = world.cached(_start_new, Animation)
    for number in with_clips:
        entities = world.tables(Animation, Sprite)[number]
        animation = entities.view(Animation)
        if np.count_nonzero(changed := animation.play != animation.playing):
            _take_up_clips(world, entities[changed])
            entities[changed].view(Animation).started = world.ticks
    follow_fps(world)
    for number in with_one_shots:
        entities = world.tables(Animation, Sprite)[number]
        passing = entities[np.asarray(entities.view(Animation).end == "destroy")]
        if len(passing):  # a clip that has just begun can have another end
            columns, _ = pair_column(passing.view(Sprite).sheet, 1)
            shown, length = _progress(world, passing, columns)
            world.destroy(passing[shown >= length])


def _follow_edited_clips(world: World, tables: list[Group]) -> None:
    """A reload, or a save from before an update, can change a clip while it plays."""
    seen, present = world.resource(SeenAnimations), []
    for entities in tables:
        all_clips = entities.view(Animation).clips
        for clips, rows in all_clips.distinct():
            present.append(text := Names.table[all_clips.codes[rows].item(0)])
            if clips and seen.clips and text not in seen.clips:
                animation = entities[rows].view(Animation)
                playing = (animation.play == animation.playing) & np.isin(animation.playing, list(clips))
                _take_up_clips(world, entities[rows][playing])
    seen.clips = present


def _take_up_clips(world: World, entities: Group) -> None:
    all_clips = entities.view(Animation).clips
    for clips, rows in all_clips.distinct():
        some = entities[rows]
        wanted = some.view(Animation).play
        for name in sorted(set(wanted.tolist())):
            animation = some[wanted == name].view(Animation)
            try:
                check_clip(clips or (), name)
            except Fault as fault:
                raise fault.at(world.game.prefabs[some[wanted == name].prefabs[0]].place) from None
            clip = cast(ClipKeys, clips[name]) if clips and name else ClipKeys()
            animation.row, animation.first = clip.get("row", 0), clip.get("first", 0)
            animation.frames, animation.clip_fps = clip.get("frames", 0), clip.get("fps", 0)
            animation.end, animation.playing = clip.get("end", "loop"), name


def _progress(world: World, entities: Group, columns: Floats | float) -> tuple[Floats, Floats]:
    """How many whole frames have gone by, as an array, and how many the animation has."""
    animation, shown = entities.view(Animation), frames_gone(world, entities)
    frames, first = simplified(animation.frames), simplified(animation.first)
    shown += 1e-9  # so that rounding never makes a frame a tick late
    return np.floor(shown, out=shown), np.floor(np.maximum(np.where(frames, frames, columns - first), 1))


def frames_shown(world: World, entities: Group, columns: Floats | float, motion: Motion) -> Floats:
    """Each entity's frame of its sheet."""
    animation = entities.view(Animation)
    shown, length = _progress(world, entities, columns)
    np.minimum(shown, length - 1, out=shown, where=cast(Mask | bool, simplified(animation.end != "loop")))
    shown -= np.floor(shown / length) * length
    if np.count_nonzero(animation.moving):
        shown[animation.moving & ~motion.moving()] = 0
    for directions, rows in animation.directions.distinct():
        if directions:
            x, y = motion.heading()
            angles = np.radians([45 * get_args(Direction).index(name) for name in directions])
            # Rounding makes a diagonal an exact tie, which the earlier row wins.
            across, down = np.cos(angles).round(9), np.sin(angles).round(9)
            nearest = (x[:, None] * across + y[:, None] * down).argmax(axis=1)
            shown[rows] += (nearest * columns)[rows]
    shown += np.floor(simplified(animation.row)) * columns + simplified(animation.first)
    return shown
