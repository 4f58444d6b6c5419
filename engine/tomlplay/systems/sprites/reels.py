"""The runs of frames that an animated file or an atlas can play, laid end to end: any mix of them is one look-up."""

import fnmatch
import json
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple, TypedDict, cast
from weakref import WeakKeyDictionary

import numpy as np

from tomlplay import Fault
from tomlplay.arrays import Array, Floats, Indices
from tomlplay.drawing import Frames, PerItem, Tag, simplified

_EPSILON = 1e-6  # so that rounding never makes a frame a tick late
_MOST_FRAMES = 1_000_000
_SLOTS = 1 << 12  # of the hash table that tells clips' names apart
_FINEST = 1 << 18  # steps of time in a reel, up to which a table stands in for a search


End = Literal["loop", "hold", "destroy"]


class ClipKeys(TypedDict, total=False):
    """A `Clip` as an entity holds it."""

    row: float
    first: float | str
    frames: float | list[str]
    fps: float
    end: End


class Runs(NamedTuple):
    """The run of frames that each entity plays."""

    start: PerItem
    """In the reel."""
    length: PerItem
    steps: PerItem
    """How many frames it shows before it ends, going round its length."""
    stops: PerItem
    """It ends even if its animation says to loop."""
    timed: PerItem
    """It goes by the file's timings."""


class Reel:
    """Its rows are `unnamed`, which plays when no clip does, then each tag, then each clip of the game's own."""

    def __init__(self, frames: Frames, clips: Mapping[str, ClipKeys], unnamed: ClipKeys) -> None:
        whole = Tag(frames.order or range(len(frames.sizes)))
        own, total = {}, 0
        for name, clip in clips.items():
            own[name] = _run_of(frames, whole, name, clip, _MOST_FRAMES - total)
            total += len(own[name].frames)
        runs = [Tag(_run_of(frames, whole, "", unnamed, _MOST_FRAMES).frames), *frames.tags.values(), *own.values()]
        self.rows = {name: row for row, name in enumerate([*frames.tags, *own], 1)}
        self.tags = len(frames.tags)
        self.frames = np.concatenate([run.frames for run in runs]).astype(float)
        lengths = np.array([len(run.frames) for run in runs], float)
        steps = np.array([run.steps or len(run.frames) for run in runs], float)
        stops = np.array([False, *(tag.steps > 0 for tag in frames.tags.values()), *(False for _ in own)])
        timed = np.array([True] * (1 + self.tags) + [not clip.get("fps") for clip in clips.values()])
        columns = lengths.cumsum() - lengths, lengths, steps, stops, timed & bool(frames.milliseconds)
        self._runs = Runs(*map(simplified, columns))
        times = np.take(frames.milliseconds or [1] * len(frames.sizes), self.frames.astype(np.intp))
        self._begins = np.append(0.0, times.cumsum())
        """Milliseconds from the start of the reel, and then its end."""
        self._grain = int(np.gcd.reduce(times))
        is_coarse = self._begins[-1] / self._grain <= _FINEST
        self._at_time = np.arange(len(times), dtype=float).repeat(times // self._grain) if is_coarse else None

    def rows_of(self, playing: Array) -> PerItem:
        """For a column of clips' names. One that the file lacks, as after a change of picture, plays all the frames."""
        # Entities that took up a clip together hold the very same text, and addresses are far quicker to compare.
        addresses = simplified(np.frombuffer(playing.tobytes(), np.intp))
        if not isinstance(addresses, np.ndarray):
            return self.rows.get(playing.item(0), 0)
        slots, examples = addresses >> 4 & _SLOTS - 1, np.full(_SLOTS, -1)
        examples[slots] = np.arange(len(slots))
        by_slot, used = np.zeros(_SLOTS, np.intp), examples >= 0
        by_slot[used] = [self.rows.get(name, 0) for name in playing[examples[used]].tolist()]
        rows, collided = by_slot.take(slots), (addresses.take(examples).take(slots) != addresses).nonzero()[0]
        rows[collided] = [self.rows.get(name, 0) for name in playing[collided].tolist()]
        return rows

    def runs(self, rows: PerItem, first: PerItem = 0, count: PerItem = 0) -> Runs:
        """Of these rows. In the first row, `first` and `count` choose a part."""
        runs = Runs(*(simplified(np.take(each, np.asarray(rows))) if np.ndim(each) else each for each in self._runs))
        if not (np.any(first) or np.any(count)):
            return runs
        first = np.where(rows, 0, np.clip(np.floor(first), 0, runs.length - 1))
        length = np.where(np.logical_or(rows, count < 1), runs.length, np.floor(count)).clip(1, runs.length - first)
        return runs._replace(start=runs.start + first, length=length, steps=np.where(rows, runs.steps, length))

    def steps_after(self, milliseconds: Floats, runs: Runs) -> Floats:
        """How many frames of each run have gone by."""
        start = np.asarray(runs.start, np.intp)
        begin = self._begins.take(start)
        period = self._begins.take(start + np.asarray(runs.length, np.intp)) - begin
        cycles = np.floor((time := np.floor(milliseconds + _EPSILON)) / period)
        time -= cycles * period - begin
        if self._at_time is None:
            place = self._begins.searchsorted(time, "right") - 1.0
        else:
            place = self._at_time.take((time / self._grain).astype(np.intp), mode="clip")
        return cast(Floats, place + (cycles * runs.length - runs.start))

    def frames_at(self, steps: Floats, runs: Runs) -> Floats:
        within = steps - np.floor(steps / runs.length) * runs.length
        return self.frames.take(cast(Indices, (within + runs.start).astype(np.intp)), mode="clip")


_reels: WeakKeyDictionary[Frames, dict[tuple[str, ...], Reel]] = WeakKeyDictionary()


def reel_of(frames: Frames, clips: str = "", first: str = "", names: str = "") -> Reel:
    """For an animation's `clips`, and the names in its `first` and `frames`: each is JSON, as a column holds it."""
    if (key := (clips, first, names)) not in (reels := _reels.setdefault(frames, {})):
        own, start, listed = (json.loads(each or "null") for each in key)
        reels[key] = Reel(frames, own or {}, named_run(start, listed))
    return reels[key]


def named_run(first: list[str] | None, frames: list[str] | None) -> ClipKeys:
    return ClipKeys(first=first[0] if first else 0, frames=frames or 0)


def _run_of(frames: Frames, whole: Tag, name: str, clip: ClipKeys, room: int) -> Tag:
    """A clip that has a tag's name and names no frames is that tag, or a part of it."""
    first, listed = clip.get("first", 0), clip.get("frames", 0)
    if clip.get("row") and name not in frames.tags:
        hint = "give the clip a tag's name, or name its `frames`"
        raise Fault(f"the clip {name!r:.60} has a `row`, but the frames of '{frames.file}' are in none", hint=hint)
    if isinstance(listed, Sequence):
        numbers = (number for each in listed for number in _matching(frames, whole, each))
        run = Tag(list(islice(numbers, room + 1)) or whole.frames)
        run, count = frames.tags.get(listed[0], run) if len(listed) == 1 else run, 0
    else:
        run, count = whole if isinstance(first, str) else frames.tags.get(name, whole), max(int(listed), 0)
    if isinstance(first, str):
        if (number := frames.number(first)) not in run.frames:
            raise Fault(f"{spoken(name)} starts at {first!r:.60}, which is not among its frames")
        first = run.frames.index(number)
    if first >= len(run.frames):
        hint = f"its frames in '{frames.file}' count from 0 to {len(run.frames) - 1}"
        raise Fault(f"the clip {name!r:.60} cannot start at frame {first:g}", hint=hint)
    run = Tag(run.frames[max(int(first), 0) :][: count or None]) if first or count else run
    if len(run.frames) > room:
        raise Fault(f"the clips of one animation can have at most {_MOST_FRAMES:,} frames in all")
    return run


def spoken(clip: str) -> str:
    return f"the clip {clip!r:.60}" if clip else "this animation"


def _matching(frames: Frames, whole: Tag, name: str) -> Sequence[int]:
    """A frame, a tag, or with * for any letters, all the frames that fit."""
    if name in frames.tags and name not in frames.names:
        return frames.tags[name].frames
    if "*" in name and name not in frames.names:
        pattern = re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", name)))
        fitting = {number for each, number in frames.names.items() if pattern.match(each)}
        if fitting:
            return [number for number in whole.frames if number in fitting]
    return [frames.number(name)]
