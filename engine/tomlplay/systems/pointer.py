"""What is under the pointer: the `click` trigger, which picks one entity, and `hovered`."""

import numpy as np

from tomlplay import App, Find, Group, Matches, Phase, Position, TriggerCall, Uses, Velocity, World, hooks
from tomlplay.arrays import Ints, Mask
from tomlplay.checks import Family
from tomlplay.playing import BUTTONS
from tomlplay.systems.collider import Collider
from tomlplay.systems.edges import Edges
from tomlplay.systems.sprites import Facing, Sprite, collider_outlines, sorts_by_y, sprite_outlines


class Clickable:
    def __init__(self) -> None:
        self.families: dict[str, Family | None] = {}
        """For each button's key, every prefab that a scene's click rules name with it."""


class Clicked:
    """What the latest click picked. It is found before any rule runs, so all the rules agree on it."""

    def __init__(self) -> None:
        self.entity = 0


def _pressed_key(world: World) -> str:
    """A tick has at most one press."""
    return next((event.key for event in world.input.events if event.kind == "press"), "")


def in_view(world: World, point: tuple[float, float] | None = None) -> bool:
    """Whether a point of the field shows, or with none the pointer."""
    (x, y), area = world.view.to_screen(*point) if point else world.screen_pointer, world.view.area
    return bool(area.left <= x <= area.left + area.width and area.top <= y <= area.top + area.height)


def _covering(world: World, group: Group, point: tuple[float, float]) -> Ints:
    shapes = collider_outlines(world, group), sprite_outlines(world, group[~group.has(Collider)])
    convex = hooks.collider_shapes(world, group)
    covering = [convex.entity[convex.holds(*point)]] if len(convex.entity) else []
    return np.concatenate([*(each.at(point).entity for each in shapes), *covering])


def topmost(world: World, group: Group, point: tuple[float, float]) -> int:
    """The id of the entity at a point that is drawn last; 0 if there is none."""
    under = world.find(_covering(world, group, point))[0]
    layers = np.where(under.has(Sprite), under.view(Sprite).layer, 0)
    keys = (under.ids, under.view(Position).y, layers) if sorts_by_y(world) else (under.ids, layers)
    return int(under.ids[np.lexsort(keys)[-1]]) if len(under) else 0


def pick_clicked(world: World) -> None:
    if world.input.events and (family := world.scene.data(Clickable).families.get(_pressed_key(world))):
        x, y = world.pointer
        world.resource(Clicked).entity = topmost(world, world.group(family), (x, y)) if in_view(world) else 0


def bind_shaped(call: TriggerCall, argument: int, verb: str, needs: type | None = None) -> Family:
    """Bind an entity that the pointer can find."""
    family = call.entity(argument, needs=needs)
    prefabs = [call.game.prefabs[name] for name in family.names]
    if all({Collider, Sprite}.isdisjoint(prefab.components.values()) for prefab in prefabs):
        raise call.fault(f"a {family} has no shape to {verb}", "give the prefab a collider or a sprite", argument)
    return family


def click(call: TriggerCall) -> Find:
    """`click(prefab, button='left')`: for the topmost entity under the pointer, of all that rules name with the button.

    Its collider is the shape to hit, or else its sprite's shape as it is drawn. The button can be left, right, middle,
    back or forward.
    """
    if len(call) not in (1, 2):
        raise call.fault("write this as click(prefab)", "for another button, write click(prefab, button='right')")
    family = bind_shaped(call, 0, "click")
    key = BUTTONS[call.option(1, "button", list(BUTTONS)) if len(call) == 2 else "left"]
    families = call.scene.data(Clickable).families
    families[key] = call.game.union(families.get(key, family), family)

    def find(world: World) -> Matches | None:
        if not world.input.events or _pressed_key(world) != key:
            return None
        picked = world.find(world.resource(Clicked).entity)[0]
        return Matches(1, [picked]) if picked.is_a(family).any() else None

    return find


def hovered(world: World, entity: Group) -> Mask:
    """Whether the pointer is over the entity's collider, or with none its sprite, whatever else lies there."""
    x, y = world.pointer
    return np.isin(entity.ids, _covering(world, entity, (x, y))) & in_view(world)


def plugin(app: App) -> None:
    app.add_resource(Clicked, name="clicked")
    app.add_trigger("click", click)
    shape = [Position, Velocity, Collider, Sprite, Facing, Edges]
    app.add_function("hovered", hovered, vectorized=True, uses=Uses(own_reads=shape))
    app.add_system(Phase.COLLISION, pick_clicked, needs=Clickable)
