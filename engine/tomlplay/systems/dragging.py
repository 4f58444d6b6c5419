"""Dragging entities by the pointer, and the `drop` trigger."""

from typing import NamedTuple, cast

import numpy as np

from tomlplay import (
    App,
    Component,
    Condition,
    Find,
    Group,
    Matches,
    Phase,
    Position,
    TriggerCall,
    Uses,
    Vector,
    Velocity,
    World,
    hooks,
)
from tomlplay.arrays import Mask
from tomlplay.checks import Family
from tomlplay.fields import Shared
from tomlplay.playing import CLICK_KEY, InputEvent
from tomlplay.systems.attach import root_ids
from tomlplay.systems.pointer import bind_shaped, in_view, topmost
from tomlplay.systems.tweens import stop_tween


class Draggable(Component):
    """Lets the player pick the entity up with the pointer, move it, and let it go for a `drop` rule."""

    when: Shared[list[Condition] | None] = None
    """Code like a rule's `when`, which can read `self`. If it turns false during a drag, the entity goes back."""


class _Drop(NamedTuple):
    entity: int
    target: int
    """0 for none."""
    start: tuple[float, float]


class PointerDrag:
    def __init__(self) -> None:
        self.entity = 0
        """The one being dragged, or 0."""
        self.grip = (0.0, 0.0)
        """From the pointer to its position."""
        self.start = (0.0, 0.0)
        """Where it was picked up."""
        self._drops: list[_Drop] = []
        """Those of this tick."""
        self._by_plugin = False
        """Whether a plugin carries the entity in this tick."""


class DropTargets:
    def __init__(self) -> None:
        self.pairs: list[tuple[Family, Family]] = []
        """What each of a scene's drop rules takes, and onto what."""


def _may_drag(world: World, entity: Group) -> bool:
    if not entity.all_have(Draggable):
        return False
    ((conditions, _),) = entity.view(Draggable).when.distinct()
    return world.holds(entity, cast(list[str], conditions or []))


def _point_of(world: World, event: InputEvent) -> tuple[float, float]:
    x, y = event.point or world.pointer
    return world.view.to_field(x, y) if event.point and event.on_screen else (x, y)


def _pick_up(world: World, drag: PointerDrag, point: tuple[float, float]) -> None:
    picked = world.find(topmost(world, world.group(Draggable), point))[0]
    if len(picked) and in_view(world, point) and _may_drag(world, picked):
        x, y = (part.item() for part in picked.view(Position).value)
        drag.entity, drag.start, drag.grip = picked.ids.item(), (x, y), (x - point[0], y - point[1])
        stop_tween(world, drag.entity, "position")


def _carry(world: World, drag: PointerDrag, point: tuple[float, float]) -> Group:
    held, position = world.find(drag.entity)[0], (point[0] + drag.grip[0], point[1] + drag.grip[1])
    drag._by_plugin = hooks.carry_dragged(world, held, position)
    if not drag._by_plugin:
        held.view(Position).value = position
    return held


def _let_go(world: World, drag: PointerDrag, point: tuple[float, float]) -> None:
    held, target = _carry(world, drag, point), 0
    families = [onto for taken, onto in world.scene.data(DropTargets).pairs if held.is_a(taken).any()]
    if families and in_view(world, point):
        others = world.find(np.unique(np.concatenate([world.group(family).ids for family in families])))[0]
        target = topmost(world, others[(others.ids != drag.entity) & (root_ids(world, others) != drag.entity)], point)
    drag._drops.append(_Drop(drag.entity, target, drag.start))
    drag.entity = 0


def _put_back(world: World, drag: PointerDrag) -> None:
    world.find(drag.entity)[0].view(Position).value = drag.start
    drag.entity = 0


def follow_pointer(world: World) -> None:
    drag, given = world.resource(PointerDrag), world.input
    drag._drops = []
    if drag.entity and not (world.alive(drag.entity) and _may_drag(world, world.find(drag.entity)[0])):
        _put_back(world, drag)
    for event in given.events:
        if event.key == CLICK_KEY and event.kind == "press" and not drag.entity:
            _pick_up(world, drag, _point_of(world, event))
        elif event.key == CLICK_KEY and event.kind == "release" and drag.entity:
            _let_go(world, drag, _point_of(world, event))
    if not drag.entity:
        return
    if CLICK_KEY in given.down or any(event.key == CLICK_KEY for event in given.waiting):
        x, y = world.pointer
        _carry(world, drag, (x, y))
    else:  # the release went to another scene, or this drag comes from a save
        _put_back(world, drag)


def hold_still(world: World) -> None:
    """Forces must not pull an entity out of the hand, nor build up while it is there."""
    if (drag := world.resource(PointerDrag)).entity and not drag._by_plugin:
        held = world.find(drag.entity)[0]
        if len(held) and held.all_have(Velocity):
            held.view(Velocity).value = (0, 0)


def drop(call: TriggerCall) -> Find:
    """`drop(prefab)`: when a dragged entity is let go, anywhere. `drop(prefab, target)`: when that is over a target.

    The target is the topmost under the pointer, of all that the scene's drop rules name for the entity. The rule can
    read `drag_start`, the position from which it was picked up.
    """
    if len(call) not in (1, 2):
        raise call.fault("write this as drop(prefab), or as drop(prefab, target)")
    families = [bind_shaped(call, 0, "drag", needs=Draggable)]
    if len(call) == 2:
        families.append(bind_shaped(call, 1, "drop on"))
        call.scene.data(DropTargets).pairs.append((families[0], families[1]))
    call.provide("drag_start", Vector)

    def suits(world: World, done: _Drop) -> bool:
        ids = done.entity, done.target
        return all(world.find(entity)[0].is_a(family).any() for entity, family in zip(ids, families, strict=False))

    def find(world: World) -> Matches | None:
        if not (drops := [done for done in world.resource(PointerDrag)._drops if suits(world, done)]):
            return None
        entities, targets, starts = zip(*drops, strict=True)
        x, y = np.array(starts).T
        groups = [world.find(ids)[0] for ids in (entities, targets)[: len(families)]]
        return Matches(len(drops), groups, {"drag_start": (x, y)})

    return find


def dragged(world: World, entity: Group) -> Mask:
    """Whether the player is dragging the entity."""
    return np.equal(entity.ids, world.resource(PointerDrag).entity)


def plugin(app: App) -> None:
    app.add_component("draggable", Draggable)
    app.add_resource(PointerDrag, name="pointer_drag")
    app.add_trigger("drop", drop)
    app.add_function("dragged", dragged, vectorized=True, uses=Uses())
    app.add_system(Phase.INPUT, follow_pointer, after=["use_widgets"], needs=Draggable)
    app.add_system(Phase.MOVEMENT, hold_still, before=["move"], needs=Draggable)
