"""How far each animation has got: the ticks since `started` at its present fps, plus the frames gone before that."""

import numpy as np

from tomlplay import Group, World
from tomlplay.arrays import Floats, Ints
from tomlplay.systems.sprites.animation import Animation, AnimationSpeed

_MOST_FRAMES = 2.0**53  # keeps the count finite under an absurd fps


class SeenAnimations:
    """What the animations were at the end of the last tick, to notice a change whoever makes it."""

    def __init__(self) -> None:
        self.ids = np.empty(0, np.int64)
        self.fps = np.empty(0)
        self.tick_rate = 0.0
        self.clips: list[str] = []
        self._columns: list[Floats] | None = None
        self._contents: list[bytes] = []

    def is_current(self, world: World) -> bool:
        """Whether no animation has come, gone or changed its fps, which is quicker to tell than which have."""
        columns = world.cached(_fps_columns, Animation)
        return columns is self._columns and [column.tobytes() for column in columns] == self._contents

    def update(self, world: World) -> None:
        entities = world.group(Animation)
        self.ids, self.fps = entities.ids.copy(), _fps(world, entities)
        self._columns = world.cached(_fps_columns, Animation)
        self._contents = [column.tobytes() for column in self._columns]


class CarriedFrames:
    """For each animation whose fps has changed, the frames gone before `started`. The ids ascend."""

    def __init__(self) -> None:
        self.ids = np.empty(0, np.int64)
        self.frames = np.empty(0)


def _look_up(keys: Ints, values: Floats, ids: Ints, otherwise: Floats | float) -> Floats:
    """The value of each id among ascending keys, of which there is at least one."""
    at = np.minimum(keys.searchsorted(ids), len(keys) - 1)
    return np.where(keys[at] == ids, values[at], otherwise)


def plain_fps(entities: Group) -> Floats:
    """Before `speed`."""
    animation = entities.view(Animation)
    return np.asarray(np.where(own := animation.clip_fps, own, animation.fps), np.float64)


def _fps(world: World, entities: Group) -> Floats:
    fps = plain_fps(entities)
    if world.tables(AnimationSpeed):
        paced = entities.has(AnimationSpeed)
        fps[paced] *= entities[paced].view(AnimationSpeed).speed
    return fps


def _fps_columns(world: World) -> list[Floats]:
    rates = [column for (animation,) in world.query(Animation) for column in (animation.fps, animation.clip_fps)]
    return rates + [paced.speed for (paced,) in world.query(AnimationSpeed)]


def _changes(world: World) -> tuple[Group, Floats]:
    """The animations whose fps is not as last seen, oldest first, and what it was."""
    seen = world.resource(SeenAnimations)
    entities, found = world.find(seen.ids)
    before = seen.fps[found]
    rows = (_fps(world, entities) != before).nonzero()[0]
    rows = rows[entities[rows].has(Animation)]
    rows = rows[entities[rows].ids.argsort(kind="stable")]
    return entities[rows], before[rows]


def _gone(world: World, entities: Group, tick: int, fps: Floats) -> Floats:
    started, carried = entities.view(Animation).started, world.resource(CarriedFrames)
    gone: Floats = tick - started
    gone[started < 0] = 0
    gone *= fps / world.game.tick_rate
    if len(carried.ids):
        gone += _look_up(carried.ids, carried.frames, entities.ids, 0)
    return gone


def frames_gone(world: World, entities: Group) -> Floats:
    """With fractions. An fps that was changed since the last tick takes effect from the next."""
    fps = _fps(world, entities)
    if not world.resource(SeenAnimations).is_current(world):
        changed, before = _changes(world)
        fps = _look_up(changed.ids, before, entities.ids, fps) if len(changed) else fps
    return _gone(world, entities, world.ticks, fps)


def follow_fps(world: World) -> None:
    """Count this tick at the new fps, and those before it at the old. Call it once this tick's clips have started."""
    seen, carried = world.resource(SeenAnimations), world.resource(CarriedFrames)
    if len(carried.ids):
        living, running = world.find(carried.ids)
        running[running] = living.has(Animation) & (living.view(Animation).started < world.ticks)
        carried.ids, carried.frames = carried.ids[running], carried.frames[running]
    if seen.is_current(world):
        return
    changed, before = _changes(world)
    if (under_way := changed.view(Animation).started < world.ticks - 1).any():
        changed = changed[under_way]
        gone = _gone(world, changed, world.ticks - 1, before[under_way]).clip(-_MOST_FRAMES, _MOST_FRAMES)
        carried.ids, newest = np.unique(np.concatenate([changed.ids, carried.ids]), return_index=True)
        carried.frames = np.concatenate([gone, carried.frames])[newest]
        changed.view(Animation).started = world.ticks - 1
    seen.update(world)


def follow_tick_rate(world: World) -> None:
    """A scene that is restored at another tick rate has its ticks rescaled, so `started` must be too."""
    seen = world.resource(SeenAnimations)
    if seen.tick_rate not in (0, world.game.tick_rate):
        for (animation,) in world.query(Animation):
            rescaled = np.minimum(animation.started * (world.game.tick_rate / seen.tick_rate), world.ticks - 1)
            animation.started = np.where(animation.started < 0, -1, rescaled)
    seen.tick_rate = world.game.tick_rate
