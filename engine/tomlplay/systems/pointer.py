"""The `click` trigger: a click picks one entity."""

import numpy as np

from tomlplay import App, Find, Group, Matches, Phase, TriggerCall, World
from tomlplay.checks import Family
from tomlplay.playing import CLICK_KEY
from tomlplay.systems.collider import Collider
from tomlplay.systems.sprites import Sprite, collider_outlines, sprite_outlines


class Clickable:
    """Every prefab that a scene's click rules name."""

    family: Family | None = None


class Clicked:
    """What the latest click picked. It is found before any rule runs, so all the rules agree on it."""

    def __init__(self) -> None:
        self.entity = 0


def _clicks(world: World) -> bool:
    return any(event.kind == "press" and event.key == CLICK_KEY for event in world.input.events)


def _in_view(world: World) -> bool:
    (x, y), area = world.screen_pointer, world.view.area
    return bool(area.left <= x <= area.left + area.width and area.top <= y <= area.top + area.height)


def _topmost(world: World, group: Group) -> int:
    """The id of the highest, then newest, entity under the pointer; 0 if there is none."""
    shapes = collider_outlines(world, group), sprite_outlines(world, group[~group.has(Collider)])
    under = world.find(np.concatenate([each.at(world.pointer).entity for each in shapes]))[0]
    layers = np.where(under.has(Sprite), under.view(Sprite).layer, 0)
    return int(under.ids[np.lexsort((under.ids, layers))[-1]]) if len(under) else 0


def pick_clicked(world: World) -> None:
    if world.input.events and _clicks(world):
        clickable = world.group(world.scene.data(Clickable).family)
        world.resource(Clicked).entity = _topmost(world, clickable) if _in_view(world) else 0


def click(call: TriggerCall) -> Find:
    """click(prefab): a click picks one entity, the topmost under the pointer of all that the scene's click rules name.

    Its collider is the shape to hit, or else its sprite's shape as it is drawn.
    """
    call.expect("prefab")
    family = call.entity(0)
    prefabs = [call.game.prefabs[name] for name in family.names]
    if all({Collider, Sprite}.isdisjoint(prefab.components.values()) for prefab in prefabs):
        raise call.fault(f"a {family} has no shape to click", "give the prefab a collider or a sprite", 0)
    clickable = call.scene.data(Clickable)
    clickable.family = call.game.union(clickable.family or family, family)

    def find(world: World) -> Matches | None:
        if not world.input.events or not _clicks(world):
            return None
        picked = world.find(world.resource(Clicked).entity)[0]
        return Matches(1, [picked]) if picked.is_a(family).any() else None

    return find


def plugin(app: App) -> None:
    app.add_resource(Clicked, name="clicked")
    app.add_trigger("click", click)
    app.add_system(Phase.COLLISION, pick_clicked, needs=Clickable)
