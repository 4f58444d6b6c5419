"""Particles. Only their bursts are kept: where each particle is follows from its age, when it is drawn.

So they cost a tick next to nothing, and the game cannot tell that they exist.
"""

from collections.abc import Iterable
from typing import Annotated, Literal

import numpy as np

from tomlplay import (
    App,
    Canvas,
    Color,
    Condition,
    Each,
    Flag,
    Image,
    Names,
    Number,
    Phase,
    Point,
    Settings,
    Size,
    Uses,
    Vector,
    World,
)
from tomlplay.arrays import Array, Floats, Ints, concat_ranges
from tomlplay.drawing import mix_colors
from tomlplay.fields import Between, Symbol

MOST_PARTICLES = 20_000
"""Of one kind in a scene. The oldest bursts make room for new ones."""
_OWN = -1.0  # in place of a burst's colour: that of its kind
_Numbers = Array | float
ParticlesName = Annotated[str, Symbol("particles")]
Share = Annotated[Number, Between(0, 1)]


class Particles(Settings):
    """A kind of particle, for `burst` and for emitters. Where a key takes [low, high], each draws its own value."""

    image: Image | None = None
    """A picture. Without one, particles are plain shapes."""
    shape: Literal["circle", "box"] = "circle"
    """The plain shape."""
    count: Annotated[Number, Between(0, MOST_PARTICLES)] = 12
    """How many there are in a burst."""
    duration: Size = (0.3, 0.6)
    """Seconds that each lasts: one number, or [low, high]."""
    speed: Size = (60, 180)
    """Pixels per second at the start: one number, or [low, high]."""
    size: Size = (6, 12)
    """Width in pixels at the start: one number, or [low, high]."""
    end_scale: Annotated[Number, Between(0)] = 0.3
    """Multiplies the size by the end."""
    color: Color = "white"
    """The colour at the start."""
    end_color: Color | None = None
    """The colour at the end, if it is to change."""
    opacity: Share = 1
    """At the start."""
    end_opacity: Share = 0
    """At the end."""
    angle: Number = 0
    """The direction in which they fly, in degrees."""
    spread: Annotated[Number, Between(0, 360)] = 360
    """The width of the fan around `angle`, in degrees."""
    area: Size = (0, 0)
    """They start anywhere in a box of this size."""
    gravity: Vector = (0, 0)
    """Acceleration, in pixels per second squared."""
    drag: Annotated[Number, Between(0)] = 0
    """How quickly they lose the speed that they started with; at 1, about two thirds of it in a second."""
    spin: Number = 0
    """Each turns at up to this many degrees a second, either way."""
    glow: Flag = False
    """Adds their light to what lies beneath, in place of covering it."""
    layer: Number = 100
    """Their place among the sprites' layers."""


class Emitter(Settings):
    """Gives off particles steadily."""

    each: Each | None = None
    """Prefabs: there is one emitter for each of their entities."""
    when: Condition = True
    """It emits only while this holds."""
    particles: ParticlesName
    """The name of a kind, from the top-level `particles`."""
    position: Vector
    """Where they start."""
    rate: Annotated[Number, Between(0)] = 30
    """Particles a second."""
    angle: Number | None = None
    """Replaces the kind's own direction."""
    color: Color | None = None
    """Replaces the kind's own colour."""


class Bursts:
    def __init__(self) -> None:
        self.batches: dict[str, list[Floats]] = {}
        """For each kind, arrays of bursts, oldest first. Their rows are tick, x, y, count, angle, colour and seed."""
        self.totals: dict[str, float] = {}
        """The particles in each kind's batches."""
        self.made = 0

    def add(
        self,
        world: World,
        name: str,
        bursts: int,
        point: tuple[_Numbers, _Numbers],
        count: _Numbers | None,
        angle: _Numbers | None,
        color: _Numbers | None,
    ) -> None:
        kind, batch = world.named_settings(Particles)[name], np.empty((7, bursts))
        batch[0], (batch[1], batch[2]) = world.ticks, point
        batch[3] = np.floor(np.minimum(np.maximum(kind.count if count is None else count, 0), MOST_PARTICLES))
        batch[4], batch[5] = kind.angle if angle is None else angle, _OWN if color is None else color
        batch[6] = np.arange(self.made, self.made + bursts)
        batch = batch.compress((batch[3] > 0) & (batch[3].cumsum() <= MOST_PARTICLES), 1)
        if batch.size:
            batches, total = self.batches.setdefault(name, []), self.totals.get(name, 0) + batch[3].sum()
            oldest = world.ticks - max(kind.duration) * world.game.tick_rate - 1
            while batches and (total > MOST_PARTICLES or batches[0][0, 0] < oldest):
                total -= batches.pop(0)[3].sum()
            batches.append(batch)
            self.totals[name], self.made = float(total), self.made + bursts


def burst(
    world: World,
    particles: Annotated[Names, ParticlesName],
    position: Point[Floats],
    count: Floats | None = None,
    angle: Floats | None = None,
    color: Annotated[Array, Color] | None = None,
) -> None:
    """Throws out particles of a kind from the top-level `particles`. The other values replace the kind's own."""
    for name, rows in particles.distinct():
        x, y = position.x[rows], position.y[rows]
        own = [None if values is None else values[rows] for values in (count, angle, color)]
        world.resource(Bursts).add(world, name, len(x), (x, y), *own)


def emit_particles(world: World) -> None:
    for table in world.named_settings(Emitter).values():
        emitter = table.for_each()
        if not emitter.match_count:
            continue
        if not (emitting := np.count_nonzero(holds := emitter.when)):
            continue
        if emitting < np.size(holds):
            emitter = emitter.where(np.asarray(holds))
        if isinstance(kinds := emitter.particles, Names):
            for name, rows in kinds.distinct():
                _emit(world, name, emitter if isinstance(rows, slice) else emitter.where(rows))
        else:
            _emit(world, kinds, emitter)


def _emit(world: World, name: str, emitter: Emitter) -> None:
    per_tick = emitter.rate * world.dt
    count = np.floor(world.ticks * per_tick + 1e-9) - np.floor((world.ticks - 1) * per_tick + 1e-9)
    if np.count_nonzero(count):
        values = emitter.position, count, emitter.angle, emitter.color
        world.resource(Bursts).add(world, name, emitter.match_count, *values)


def _random_numbers(seeds: Ints, count: int) -> Array:
    """`count` rows of numbers from 0 to 1, which depend on the seeds alone."""
    keys = (seeds.astype(np.uint32) * np.uint32(8) + np.arange(count, dtype=np.uint32)[:, None]) * np.uint32(0x9E3779B1)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):  # MurmurHash3's last step
        keys ^= keys >> shift
        keys *= np.uint32(factor)
    return keys.astype(np.float32) * 2**-32


def _between(ends: Iterable[float], share: Array) -> Array:
    low, high = ends
    return low + (high - low) * share


def paint_particles(world: World, canvas: Canvas) -> None:
    all_batches = world.resource(Bursts).batches
    kinds = world.named_settings(Particles) if all_batches else {}
    for name, batches in all_batches.items():
        if (kind := kinds.get(name)) is None or (world.ticks - 1 - batches[-1][0, 0]) * world.dt > max(kind.duration):
            continue
        bursts = np.concatenate(batches, axis=1)
        counts = bursts[3].astype(np.intp)
        tick, x, y, _, angle, color, seed = bursts.repeat(counts, axis=1)
        within = concat_ranges(0, counts)
        life, speed, size, side, across, down, spin = _random_numbers(seed.astype(np.int64) * 7919 + within, 7)
        age = np.maximum(world.ticks - tick + canvas.blend - 1, 0).astype(np.float32) * world.dt
        done = age / np.maximum(_between(kind.duration, life), 1e-6)
        heading = np.radians(angle.astype(np.float32) + (side - 0.5) * kind.spread)
        flown = _between(kind.speed, speed) * (-np.expm1(-kind.drag * age) / kind.drag if kind.drag > 0 else age)
        fallen, size = age * age / 2, _between(kind.size, size)
        color = np.asarray(np.where(color == _OWN, kind.color, color), np.uint32)
        canvas.sprites(
            x + (across - 0.5) * kind.area.x + np.cos(heading) * flown + kind.gravity.x * fallen,
            y + (down - 0.5) * kind.area.y + np.sin(heading) * flown + kind.gravity.y * fallen,
            size,
            size,
            image=kind.image or "",
            circle=not kind.image and kind.shape == "circle",
            color=color if kind.end_color is None else mix_colors(color, kind.end_color, done),
            opacity=_between((kind.opacity, kind.end_opacity), done * done),
            scale=_between((1, kind.end_scale), done),
            angle=(2 * spin - 1) * kind.spin * (age + 1) if kind.spin else 0,
            order=(done < 1).nonzero()[0],
            additive=kind.glow,
            smooth=not world.game.pixelated,
            layer=kind.layer,
        )


def plugin(app: App) -> None:
    app.add_settings("particles", Particles, scope="game", named=True)
    app.add_settings("emitters", Emitter, named=True)
    app.add_resource(Bursts, name="bursts", cosmetic=True)
    app.add_action("burst", burst, vectorized=True, uses=Uses())
    app.add_system(Phase.LATE, emit_particles, needs=Emitter)
    app.add_painter(paint_particles, needs=Particles)
