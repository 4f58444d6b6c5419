"""Runs through the frames of a sprite's sheet. The frame is worked out when it is drawn."""

from collections import ChainMap
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol, cast, get_args

import numpy as np

from tomlplay import Fault, Group, Names, World
from tomlplay.arrays import Array, Floats, Indices, Mask
from tomlplay.drawing import Frames, PerItem, simplified
from tomlplay.systems.sprites.animation import Animation, Direction, NamedRun, check_clip, grid_part
from tomlplay.systems.sprites.reels import ClipKeys, Reel, Runs, reel_of
from tomlplay.systems.sprites.sheets import Sheet, distinct_texts, sheets_of
from tomlplay.systems.sprites.sprite import Sprite, pair_column
from tomlplay.systems.sprites.timing import SeenAnimations, follow_fps, follow_tick_rate, frames_gone, plain_fps

_EPSILON = 1e-9  # so that rounding never makes a frame a tick late
_TIMED_FPS = 10.0  # at which a clip with its file's timings counts, so that the animation's `fps` has no say


class Motion(Protocol):
    """Tells how some entities move, if that is asked, and their sprites' `frame`."""

    @property
    def chosen_frame(self) -> PerItem: ...

    def moving(self) -> Mask: ...

    def heading(self) -> tuple[Floats, Floats]: ...


class Playback(NamedTuple):
    """What follows from the fields of some animations that seldom change."""

    columns: Floats | float
    """Of their sheets."""
    in_grid: Runs
    """As if they all had grids."""
    start: PerItem
    """In a grid, the number of the first frame, before turning."""
    ends: PerItem
    only_moving: Mask | None
    """None if none has `moving`."""
    directions: list[tuple[slice | Mask, Floats, Floats]]
    """Some rows, with the x and y of each of their `directions`."""


def playback_of(entities: Group, columns: Floats | float) -> Playback:
    animation, directions = entities.view(Animation), []
    frames, first = simplified(animation.frames), simplified(animation.first)
    length = np.floor(np.maximum(np.where(frames, frames, columns - first), 1))
    for names, rows in animation.directions.distinct():
        if names:
            angles = np.radians([45 * get_args(Direction).index(name) for name in names])
            # Rounding makes a diagonal an exact tie, which the earlier row wins.
            directions.append((rows, np.cos(angles).round(9), np.sin(angles).round(9)))
    start, ends = np.floor(simplified(animation.row)) * columns + first, simplified(animation.end != "loop")
    only_moving = animation.moving if np.count_nonzero(animation.moving) else None
    return Playback(columns, Runs(first, length, length, False, False), start, ends, only_moving, directions)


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
    tables = world.tables(Animation, Sprite) if with_clips or with_one_shots or world.game.framed_files else []
    for number in range(len(tables)) if world.game.framed_files else with_clips:
        if changed := _with_new_clips(world, tables[number], has_clips=number in with_clips):
            _take_up_clips(world, changed)
            changed.view(Animation).started = world.ticks
    follow_fps(world)
    for number in with_one_shots:
        entities = tables[number]
        passing = entities[np.asarray(entities.view(Animation).end == "destroy")]
        if len(passing):  # a clip that has just begun can have another end
            playback = playback_of(passing, pair_column(passing.view(Sprite).sheet, 1)[0])
            ended = np.zeros(len(passing), bool)
            for rows, shown, runs, _ in _progress(world, passing, playback, sheets_of(world, passing)):
                ended[rows] = shown >= runs.steps
            world.destroy(passing[ended])


def _with_new_clips(world: World, entities: Group, *, has_clips: bool) -> Group | None:
    """Of a table. In one with no clips, `play` means something only to those whose files have frames."""
    animation = entities.view(Animation)
    if (play := animation.play).tobytes() == (playing := animation.playing).tobytes():  # the very same texts
        return None
    framed = [] if has_clips else [sheet.rows for sheet in sheets_of(world, entities) if sheet.frames]
    if not (has_clips or framed):
        return None
    may_change = np.full(len(entities), has_clips)
    for rows in framed:
        may_change[rows] = True
    return entities[may_change & (play != playing)]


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
    plain = np.ones(len(entities), bool)
    for rows, _, frames in sheets_of(world, entities):
        if frames:
            plain[rows] = False
            _take_up(world, entities[rows], frames)
    _take_up(world, entities[plain], None)


def _take_up(world: World, entities: Group, frames: Frames | None) -> None:
    for clips, rows in entities.view(Animation).clips.distinct():
        some, own = entities[rows], cast(dict[str, ClipKeys], clips or {})
        wanted, tags = some.view(Animation).play, frames.tags if frames else {}
        for name in sorted(set(wanted.tolist())):
            chosen = some[wanted == name]
            animation, clip = chosen.view(Animation), own.get(name, ClipKeys()) if name else ClipKeys()
            try:
                check_clip(ChainMap[str, Any](own, cast(dict[str, Any], tags)), name)
                animation.first, animation.frames = (0, 0) if frames else grid_part(name, clip)
            except Fault as fault:
                raise fault.at(world.game.prefabs[chosen.prefabs[0]].place) from None
            if clip or not frames:
                animation.end = clip.get("end", "loop")
            elif own:  # a tag goes by the animation's own `end`, unless that is the last clip's
                chosen[np.isin(animation.playing, list(own))].view(Animation).end = "loop"
            is_timed = bool(name and frames and frames.milliseconds)
            animation.row, animation.clip_fps = clip.get("row", 0), clip.get("fps") or _TIMED_FPS * is_timed
            animation.playing = name


class _Progress(NamedTuple):
    """Of some animations."""

    rows: slice | Indices
    shown: Floats
    """How many whole frames have gone by."""
    runs: Runs
    reel: Reel | None = None


def _progress(
    world: World, entities: Group, playback: Playback, sheets: list[Sheet], turns: Floats | None = None
) -> Iterator[_Progress]:
    """First that of all the entities as if they had grids, unless none has; then that of the others."""
    gone, framed = frames_gone(world, entities), [sheet for sheet in sheets if sheet.frames]
    if not (framed and isinstance(framed[0].rows, slice)):
        shown = gone.copy() if framed else gone
        shown += _EPSILON
        yield _Progress(slice(None), np.floor(shown, out=shown), playback.in_grid)
    for with_sheet, _, file in framed:
        for texts, rows in distinct_texts(_reel_columns(world, entities), with_sheet):
            reel = reel_of(cast(Frames, file), *texts)
            runs = _runs(world, entities[rows], reel, None if turns is None else turns[rows])
            yield _Progress(rows, _steps_gone(entities[rows], gone[rows], reel, runs), runs, reel)


def _reel_columns(world: World, entities: Group) -> list[Array]:
    """The codes of what `reel_of` takes."""
    columns: list[Array] = [entities.view(Animation).clips.codes]
    if world.tables(NamedRun) and (named := entities.has(NamedRun)).any():
        run = entities[named].view(NamedRun)
        for names in run.first_name, run.frame_names:
            columns.append(np.zeros_like(columns[0]))
            columns[-1][named] = names.codes
    return columns


def _runs(world: World, entities: Group, reel: Reel, turns: Floats | None) -> Runs:
    animation = entities.view(Animation)
    rows = reel.rows_of(animation.playing)
    if turns is not None:  # each tag is a row
        is_turned = (turns >= 0) & (rows <= reel.tags)
        rows = np.where(is_turned, np.minimum(np.maximum(rows, 1) + animation.row + turns, reel.tags), rows)
        rows = rows.clip(0).astype(np.intp)
    runs = reel.runs(rows, simplified(animation.first), simplified(animation.frames))
    if np.any(runs.timed) and np.any(follows_fps := simplified(animation.clip_fps) == 0):
        has_fps = world.game.prefabs_that_set(Animation, "fps").mask.take(entities.prefabs.codes)
        return runs._replace(timed=simplified(runs.timed & ~(has_fps & follows_fps)))
    return runs


def _steps_gone(entities: Group, gone: Floats, reel: Reel, runs: Runs) -> Floats:
    if not np.any(runs.timed):
        return np.floor(gone + _EPSILON)
    steps = reel.steps_after(gone * (1000 / np.maximum(simplified(plain_fps(entities)), _EPSILON)), runs)
    return steps if np.all(runs.timed) else np.where(runs.timed, steps, np.floor(gone + _EPSILON))


def _turns(playback: Playback, motion: Motion) -> Floats | None:
    """Which of its `directions` is nearest to each entity's own, or -1 if it has none. None if none has any."""
    if not playback.directions:
        return None
    x, y = motion.heading()
    turns = np.full(len(x), -1.0)
    for rows, across, down in playback.directions:
        turns[rows] = (x[rows, None] * across + y[rows, None] * down).argmax(axis=1)
    return turns


def frames_shown(world: World, entities: Group, playback: Playback, sheets: list[Sheet], motion: Motion) -> Floats:
    """Each entity's frame of its sheet, with the `frame` that is added to it, except to a clip of named frames."""
    added, turns, frames = motion.chosen_frame, _turns(playback, motion), np.empty(0)
    has_added = isinstance(added, np.ndarray) or added != 0
    for rows, shown, runs, reel in _progress(world, entities, playback, sheets, turns):
        ends = cast(Mask | bool, playback.ends[rows] if isinstance(playback.ends, np.ndarray) else playback.ends)
        if (ends := ends | cast(bool, runs.stops)) is not False:
            np.minimum(shown, runs.steps - 1, out=shown, where=ends)
        if playback.only_moving is not None:
            shown[(playback.only_moving & ~motion.moving())[rows]] = 0
        if reel:
            shown = reel.frames_at(shown, runs)
            if has_added:
                shown += np.broadcast_to(added, len(entities))[rows] * (entities.view(Animation).playing[rows] == "")
        else:
            shown -= np.floor(shown / runs.length) * runs.length
            if turns is not None:
                shown += np.maximum(turns, 0) * playback.columns
            shown += playback.start
            if has_added:
                shown += added
        if isinstance(rows, slice):
            frames = shown
        else:
            frames = frames if len(frames) else np.empty(len(entities))
            frames[rows] = shown
    return frames


def frame_by_the_clock(world: World, frames: Frames) -> float:
    """Of a file that plays by itself."""
    runs = (reel := reel_of(frames)).runs(0)
    return reel.frames_at(reel.steps_after(np.array([world.ticks * 1000 / world.game.tick_rate]), runs), runs).item()
