"""Tweens: an entity's position or look changes smoothly over time."""

from collections.abc import Callable
from typing import Annotated, Literal, get_args

import numpy as np

from tomlplay import (
    App,
    Audit,
    Color,
    Fault,
    Group,
    Names,
    Phase,
    Point,
    Position,
    Size,
    Uses,
    Variable,
    Velocity,
    World,
    exact,
)
from tomlplay.arrays import Array, Floats, Ints, Mask
from tomlplay.drawing import mix_colors
from tomlplay.systems.sprites import Sprite, plain_size

Easing = Literal["linear", "in", "out", "in-out", "back", "bounce", "elastic"]
End = Literal["hold", "destroy", "loop", "yoyo", "return"]
_HOLD, _DESTROY, _LOOP, _YOYO, _RETURN = range(5)
_ID, _START, _LENGTH, _EASING, _END, _FROM, _TO = *range(5), slice(5, 7), slice(7, 9)
_TINY = 1e-9  # pixels; a size of 0 would mean the picture's own


def _bounce(t: Floats) -> Floats:
    """Four parabolas, each touching 1 at its ends."""
    t = t * 2.75
    arcs = ((0.0, 0.0), (1.5, 0.75), (2.25, 0.9375), (2.625, 0.984375))
    lowest: Floats = np.minimum.reduce([(t - middle) * (t - middle) + low for middle, low in arcs])
    return lowest


_CURVES: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in-out": lambda t: t * t * (3 - 2 * t),
    "back": lambda t: 1 + (t - 1) * (t - 1) * (2.7 * t - 1),
    "bounce": _bounce,
    "elastic": lambda t: 1 - (1 - t) * (1 - t) * (1 - t) * exact.cos(t * 1080),
}


def _numbered(names: Names | str, choices: object) -> Floats | int:
    """Each name's place among the choices."""
    words = get_args(choices)
    if isinstance(names, str):
        return words.index(names)
    numbers = np.empty(len(names.codes))
    for name, rows in names.distinct():
        numbers[rows] = words.index(name)
    return numbers


def _eased(shares: Floats, easings: Floats | int) -> Floats:
    shares, curves = np.minimum(np.maximum(shares, 0.0), 1.0), [_CURVES[name] for name in get_args(Easing)]
    used = np.unique(easings).astype(int).tolist()
    for number in used:
        rows = slice(None) if len(used) == 1 else easings == number
        shares[rows] = curves[number](shares[rows])
    return shares


def _ticks(world: World, seconds: Floats | float) -> Floats | float:
    return np.minimum(np.maximum(seconds, 0.0), 1e9) * world.game.tick_rate


def _only(tweens: Floats, mask: Mask) -> Floats:
    return tweens if np.count_nonzero(mask) == len(mask) else tweens.take(mask.nonzero()[0], 1)


def ease(share: Floats, curve: Annotated[Names | str, Easing] = "in-out") -> Floats:
    """Bends a share, from 0 to 1, along a curve: linear, in, out, in-out, back, bounce or elastic."""
    return _eased(share, _numbered(curve, Easing))


class Tweens:
    def __init__(self) -> None:
        self.running: dict[str, Floats] = {}
        """For each property, a column for each tween, in order of id."""
        self.fresh: dict[str, list[Floats]] = {}
        """Those begun in this tick."""

    def resume(self, earlier: "Tweens", revived: Ints) -> None:
        """Give entities that have come back the tweens that they had."""
        for name, tweens in earlier.running.items():
            if (theirs := np.isin(tweens[_ID], revived)).any():
                self.fresh.setdefault(name, []).append(_only(tweens, theirs))


def _var_key(owner: Group | None, name: str, *, is_vector: bool) -> str:
    """Stands in `Tweens` where a property's name does. A var that is no entity's has the id 0."""
    return f"{'scene' if owner is None else 'entity'} {'vector' if is_vector else 'number'} {name}"


def _is_var(name: str) -> bool:
    return " " in name


def _var_value(world: World, entities: Group | None, key: str) -> Array | tuple[Floats, ...]:
    """Raises a fault if the var has gone, or has changed its type, as a live reload can bring about."""
    holder, kind, name = key.split(" ", 2)
    value = world.get(name) if entities is None or holder == "scene" else entities.var(name)
    is_vector = hasattr(value, "y")  # a Point, or a view of two columns
    parts = np.empty(0, object) if isinstance(value, list | dict) else np.array(tuple(value) if is_vector else [value])
    if is_vector != (kind == "vector") or parts.dtype.kind not in "fi":
        raise Fault(f"'{name}' is no longer a {kind}")
    return parts.reshape(len(parts), -1)


def _write_var(world: World, entities: Group, key: str, values: Floats) -> None:
    holder, kind, name = key.split(" ", 2)
    if holder == "entity":
        entities.set_var(name, tuple(values) if kind == "vector" else values[0])
    elif values.size:
        world.set(name, tuple(values[:, 0].tolist()) if kind == "vector" else values.item(0))


def _living(world: World, name: str, tweens: Floats) -> tuple[Group, Floats]:
    """The tweens that still have something to change, and their entities."""
    entities, alive = world.find(tweens[_ID])
    if _is_var(name):
        try:
            _var_value(world, entities, name)
        except Fault:
            return entities[:0], tweens[:, :0]
    return entities, _only(tweens, alive | (tweens[_ID] == 0))


def _read(world: World, entities: Group | None, name: str) -> Array | tuple[Floats, ...]:
    if entities is None or _is_var(name):
        return _var_value(world, entities, name)
    if name == "position":
        return tuple(entities.view(Position).value)
    if not entities.all_have(Sprite):
        raise Fault(f"only an entity with a sprite can have its {name} tweened")
    return plain_size(world, entities) if name == "size" else np.asarray(getattr(entities.view(Sprite), name))


def tween(
    world: World,
    entity: Group | None = None,
    duration: Floats | float = 0.3,
    position: Point[Floats] | None = None,
    size: Annotated[Point[Floats], Size] | None = None,
    scale: Floats | None = None,
    angle: Floats | None = None,
    opacity: Floats | None = None,
    color: Annotated[Array, Color] | None = None,
    ease: Annotated[Names | str, Easing] = "out",
    delay: Floats | float = 0.0,
    end: Annotated[Names | str, End] = "hold",
    to: Floats | Point[Floats] | None = None,
    var: Annotated[Array, Variable] | None = None,
) -> None:
    """Takes an entity's position, or its sprite's size, scale, angle, opacity or color, smoothly to new values.

    It lasts `duration` seconds, after `delay`, along the curve `ease`. At the `end` it can hold, destroy the entity,
    loop, yoyo back and forth, or return once. It replaces any tween of the same property. In place of the entity, it
    takes a var that holds a number or a vector, with the value to go `to`: `tween(foe.hp, to=0)`.
    """
    targets: dict[str, Array | Point[Floats] | None] = {
        "position": position,
        "size": size,
        "scale": scale,
        "angle": angle,
        "opacity": opacity,
        "color": color,
    }
    if var is not None:
        if any(target is not None for target in targets.values()):
            raise Fault("a tween with `to` changes only its var", hint="write another tween for the entity")
        if entity is None and np.any(_numbered(end, End) == _DESTROY):
            raise Fault("this var belongs to no entity, so its tween has nothing to destroy")
        targets = {_var_key(entity, var[0], is_vector=isinstance(to, Point)): to}
    elif all(target is None for target in targets.values()):
        raise Fault("this tween changes nothing", hint=f"give it one of {', '.join(targets)}, such as scale=2")
    ids = [0] if entity is None else entity.ids
    for name, target in targets.items():
        if target is not None:
            begun = np.empty((9, len(ids)))
            begun[_ID], begun[_START] = ids, world.ticks - 1 + _ticks(world, delay)
            begun[_LENGTH] = np.maximum(np.ceil(_ticks(world, duration) - 1e-6), 1)
            begun[_EASING], begun[_END] = _numbered(ease, Easing), _numbered(end, End)
            begun[_FROM], begun[_TO] = _read(world, entity, name), target
            world.resource(Tweens).fresh.setdefault(name, []).append(begun)


def stop_tween(world: World, entity: int, name: str) -> None:
    """End the tween of one property where it is."""
    if world.has_resource(Tweens):
        state = world.resource(Tweens)
        if name in state.running:
            state.running[name] = _only(state.running[name], state.running[name][_ID] != entity)
            if not state.running[name].size:
                del state.running[name]


def _merged(batches: list[Floats]) -> Floats:
    """The last tween of each entity. One that returns goes back to where the tween that it cut short was bound."""
    tweens = np.concatenate(batches, axis=1)
    order = tweens[_ID].argsort(kind="stable")
    ids = tweens[_ID].take(order)
    bounds = np.concatenate(([True], ids[1:] != ids[:-1], [True]))
    first = order[bounds[:-1]]
    kept: Floats = tweens.take(order[bounds[1:]], 1)
    if len(again := ((kept[_END] == _RETURN) & (tweens[_END].take(first) == _RETURN)).nonzero()[0]):
        kept[_FROM, again] = tweens[_FROM, first[again]]
    return kept


def _write(
    world: World, entities: Group, name: str, tweens: Floats, shares: Floats, over: Mask, restarted: Mask
) -> None:
    start, goal = tweens[_FROM], tweens[_TO]
    values = np.where(shares == 1, goal, start + (goal - start) * shares)
    if np.count_nonzero(np.isfinite(values)) < values.size:
        values = np.nan_to_num(values)
    if _is_var(name):
        _write_var(world, entities, name, values)
    elif name == "position":
        position = entities.view(Position)
        moving = entities.has(Velocity)  # movement sets the path of these afresh each tick, and of no others
        moved = (values - tuple(position.value) + moving * tuple(position.moved)) * (moving | ~over) * ~restarted
        position.value, position.moved = tuple(values), tuple(moved)
    elif name == "color":
        entities.view(Sprite).color = mix_colors(start[0], goal[0], shares)
    else:
        setattr(entities.view(Sprite), name, tuple(np.maximum(values, _TINY)) if name == "size" else values[0])


def run_tweens(world: World) -> None:
    state = world.resource(Tweens)
    if len(world.arrivals) and world.ticks == world.entered + 1:  # what a kept entity left running here is over
        state.running = {name: _only(it, ~np.isin(it[_ID], world.arrivals)) for name, it in state.running.items()}
    while state.fresh:
        name, batches = state.fresh.popitem()
        state.running[name] = _merged([state.running[name], *batches] if name in state.running else batches)
    for name in sorted(state.running):
        entities, tweens = _living(world, name, state.running[name])
        laps, end = (world.ticks - tweens[_START]) / tweens[_LENGTH], tweens[_END]
        over = np.where(end == _RETURN, laps >= 2, (laps >= 1) & (end <= _DESTROY))
        shares, restarted = laps, np.zeros(len(laps), bool)
        if np.count_nonzero(end >= _LOOP):
            there_and_back = np.where(over, 0, 1 - np.abs(laps % 2 - 1))
            shares = np.where(end >= _YOYO, there_and_back, np.where(end == _LOOP, laps % 1, laps))
            restarted = (end == _LOOP) & (laps >= 1) & (shares * tweens[_LENGTH] < 1 - 1e-6)  # a jump, with no path
        begun, shares = laps > 0, _eased(shares, tweens[_EASING])
        changed = entities[begun] if len(entities) else entities
        _write(world, changed, name, _only(tweens, begun), shares[begun], over[begun], restarted[begun])
        if np.count_nonzero(doomed := over & (end == _DESTROY)):
            world.destroy(entities[doomed])
        state.running[name] = _only(tweens, ~over)
        if not state.running[name].size:
            del state.running[name]


def _audit_calls(audit: Audit) -> None:
    for call in audit.calls("tween"):
        if call.arguments.keys() & {"size", "scale", "angle", "opacity", "color"}:
            audit.check_component(call, "entity", Sprite)


def plugin(app: App) -> None:
    app.add_check(lambda game, report: game.audits.append(_audit_calls))
    app.add_resource(Tweens, name="tweens", on_revive=Tweens.resume)
    uses = Uses(own_reads=[Position, Sprite], own_writes=[Tweens])
    app.add_action("tween", tween, vectorized=True, uses=uses)
    app.add_function("ease", ease, vectorized=True)
    app.add_system(Phase.MOVEMENT, run_tweens, after=["move"], needs="tween")
