"""Object components, and esper used in the ordinary way."""

import json
import random
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import esper
import numpy as np
import pytest

from tomlplay import Component, Entity, Fault, Phase, Position, Vector, Velocity
from tomlplay.base.limits import Limits
from tomlplay.devtools.reference.schema import schema_json
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import carry_over, restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.player.inspector.values import entity_values
from tomlplay.testing import faults, play

GAME = """
vars.lost = 0
prefabs.mule = { satchel.items = ["rope"], velocity = [60, 0], position = ["{index * 50}", 0] }
prefabs.rock = {}
scenes.play.spawn = { mule = 3, rock = 1 }
scenes.play.rules.count = { on = "destroyed(mule)", do = "lost += mule.satchel.coins" }
scenes.menu = {}
"""


@dataclass
class Satchel:
    """What an entity carries."""

    items: list[str] = field(default_factory=list)
    """The names of the things in it."""
    coins: int = 1
    owner: Entity | None = None
    mood: Literal["calm", "wild"] = "calm"
    home: Vector = (0, 0)
    sizes: list[int] = field(default_factory=list)
    seen: set[int] = field(default_factory=set)
    tally: Counter = field(default_factory=Counter)


class Burning:
    pass


class Path:
    def __init__(self, points):
        self._points = points


class Heat(Component):
    degrees: float = 20
    log: list[str] = []


def playing(*work, game=GAME, **options):
    """Each of `work` is the `process` of a processor."""

    def carrying(app):
        for name, component in {"satchel": Satchel, "burning": Burning, "path": Path, "heat": Heat}.items():
            app.add_component(name, component)
        for each in work:
            app.add_system(Phase.LATE, type("Work", (esper.Processor,), {"process": each})())

    return play(game, plugins=[carrying], **options)


def reloaded(played):
    before = hash_of(played.game)
    restore(played.game, from_bytes(to_bytes(take(played.game))))
    assert hash_of(played.game) == before
    return played


def satchels(played):
    return {entity: satchel for entity, (satchel,) in played.world.entities(Satchel)}


def gather(self, world):
    for _entity, (position, satchel) in esper.get_components(Position, Satchel):
        assert isinstance(position.x, float)
        if position.x > 100 and "gem" not in satchel.items:
            satchel.items.append("gem")


def test_a_processor_reads_columns_beside_objects_and_its_changes_are_state():
    played = playing(gather).step()
    assert hash_of(played.game) != hash_of(playing().step().game)
    assert [it.items for it in satchels(reloaded(played)).values()] == [["rope"], ["rope"], ["rope", "gem"]]
    assert played.entities("mule")[2]["components"]["satchel"]["items"] == ["rope", "gem"]
    assert {it.label: it.read(played.game) for it in entity_values(played.world, 2)}["satchel.items"] == ["rope", "gem"]


def test_a_view_is_assigned_and_follows_its_entity():
    kept = []

    def push(self, world):
        kept.append(esper.component_for_entity(3, Position))
        kept[0].y += 5

    played = playing(push).step().do("destroy(first(mule))").step()
    assert [mule["position"][1] for mule in played.entities("mule")] == [0, 10]


def test_toml_and_rules_give_attributes_the_types_that_they_are_declared_with():
    game = GAME.replace(
        "satchel.items", 'satchel.sizes = [2], satchel.mood = "wild", satchel.coins = "{index}", satchel.items'
    )
    played = playing(game=game).do("m = first(mule); m.satchel.coins += 7; m.satchel.home.y = 3; m.satchel.owner = m")
    expected = Satchel(["rope"], 7, 1, "wild", (0.0, 3.0), [2])
    assert repr(satchels(played)[1]) == repr(satchels(reloaded(played))[1]) == repr(expected)
    assert played["sum(m.satchel.coins for m in mule)"] == 10
    assert "did you mean 'coins'?" in str(*faults(GAME.replace("satchel.items", "satchel.coin"), plugins=[carry]))


def carry(app):
    app.add_component("satchel", Satchel)
    app.add_component("path", Path)


def test_the_schema_describes_a_dataclass():
    properties = json.loads(schema_json(play(GAME, plugins=[carry]).game.plan.app))["definitions"]["Satchel"][
        "properties"
    ]
    assert properties["items"]["description"] == "The names of the things in it." and "seen" not in properties


def test_a_prefab_cannot_have_a_class_whose_arguments_it_cannot_give():
    assert "cannot make a Path" in str(*faults(GAME.replace("rock = {}", "rock.path = {}"), plugins=[carry]))


def test_attributes_that_games_cannot_reach_are_saved_too():
    def mark(self):
        satchel = esper.component_for_entity(1, Satchel)
        satchel.seen.add(4)
        satchel.tally["rat"] += 1
        esper.add_component(4, Path(np.arange(3.0)))

    played = reloaded(playing(mark).step())
    assert (satchels(played)[1].seen, satchels(played)[1].tally["rat"], satchels(played)[1].tally["bat"]) == ({4}, 1, 0)
    assert played.world.component(4, Path)._points.tolist() == [0, 1, 2]


def test_what_esper_makes_is_an_entity_with_the_next_id_and_no_prefab():
    made = []

    def make(self, dt):
        made.append(esper.create_entity(position := Position(10, 20), Velocity(x=1 / dt), Satchel(["pin"])))
        position.y += 1

    played = playing(make).step(2).do("spawn(rock)").step()
    assert made == [5, 6, 8] and played.entities("rock")[-1]["id"] == 7
    entity = reloaded(played).state["entities"][4]
    assert (entity["prefab"], entity["position"], entity["components"]["satchel"]["items"]) == (None, [12, 21], ["pin"])


def test_esper_and_the_world_take_turns_at_ids():
    made = []

    def make(self, world):
        made.extend([esper.create_entity(), *world.spawn("mule"), esper.create_entity(Burning())])
        assert esper.component_for_entity(made[1], Position).x == 0

    played = playing(make).step()
    assert made == [5, 6, 7] and list(played.world.group(Burning)) == [7] and list(satchels(played)) == [1, 2, 3, 6]


@pytest.mark.parametrize("immediate", [False, True])
def test_what_esper_deletes_is_destroyed_like_any_other(immediate):
    def cull(self, world):
        if world.tick == 1:
            esper.component_for_entity(2, Satchel).coins = 5
            esper.delete_entity(2, immediate)
        assert not esper.entity_exists(2)

    played = playing(cull).do("link(first(mule), first(m for m in mule if m.id == 2))").step()
    assert list(satchels(played)) == [1, 3] and played.state["links"] == []
    assert reloaded(played).step()["lost"] == 5


def test_what_rules_destroy_leaves_esper():
    seen = []
    played = playing(lambda self: seen.append(sorted(dict(esper.get_component(Satchel))))).step()
    assert played.do("destroy(first(mule)); spawn(mule)").step()["lost"] == 1 and seen == [[1, 2, 3], [2, 3, 5]]


def test_components_of_both_sorts_come_and_go():
    def swap(self, world):
        if world.tick == 1:
            esper.add_component(4, esper.remove_component(1, Satchel))
            esper.add_component(4, esper.remove_component(2, Velocity))
            esper.add_component(3, Heat(degrees=90, log=["lit"]))
        else:
            assert esper.try_component(1, Satchel) is None and esper.has_component(4, Velocity)
            esper.component_for_entity(3, Heat).log.append("hot")

    played = reloaded(playing(swap).step()).step()
    assert list(satchels(played)) == [2, 3, 4] and sorted(played.world.group(Velocity)) == [1, 3, 4]
    assert (played.world.component(3, Heat).degrees, played.world.component(3, Heat).log) == (90, ["lit", "hot"])
    assert played.entities("rock")[0]["position"] == [1, 0]


def test_a_class_that_no_plugin_has_added_is_refused_and_the_game_can_still_be_shown():
    played = playing(lambda self: esper.add_component(1, random.Random()))
    with pytest.raises(Fault, match="no plugin has added the component Random"):
        played.step()
    assert played.canvas() and list(satchels(played)) == [1, 2, 3]


def shuffle_about(self, world):
    """Everything that it does depends on the order of esper's queries."""
    chance = random.Random(world.tick)
    for entity, satchel in esper.get_component(Satchel):
        satchel.coins = chance.randrange(9)
        match chance.randrange(14):
            case 0:
                esper.delete_entity(entity, chance.random() < 0.5)
            case 1:
                esper.add_component(entity, Burning())
            case 2:
                satchel.owner = esper.create_entity(Satchel(), Velocity(chance.random(), 0))
    for entity, (position, _) in esper.get_components(Position, Burning)[::2]:
        position.y += chance.random()
        esper.remove_component(entity, Burning)
    esper.delete_entity(esper.create_entity(), immediate=True)


@pytest.mark.parametrize("skipped", [0, 6000])
def test_a_loaded_game_goes_on_exactly_as_one_that_was_never_saved(skipped):
    game = GAME.replace("mule = 3", "mule = 40") + 'scenes.play.rules.more = { on = "every(0.05)", do = "spawn(mule)" }'
    runs = [playing(shuffle_about, game=game) for _ in range(2)]
    for played in runs:
        played.world.destroy(played.world.spawn("rock", skipped))
        played.world.internal.settle()
    for _ in range(20):
        assert hash_of(runs[0].step(3).game) == hash_of(reloaded(runs[1]).step(3).game)


def test_each_scene_has_its_own_entities():
    seen = []
    played = playing(lambda self: seen.append(sorted(esper.get_entities()))).step()
    played.do("push(menu)").do("spawn(rock)").step().do("pop()").do("spawn(rock)").step()
    assert seen == [[1, 2, 3, 4], [5], [1, 2, 3, 4, 6]]


def test_objects_follow_ids_that_are_reassigned():
    rule = 'on = "start", each = "rock", do = "spawn(mule, satchel={coins: rock.id}); spawn(rock)"'
    played = playing(game=GAME.replace("rock = 1", "rock = 30") + f"scenes.play.rules.twice = {{ {rule} }}")
    assert [(entity, it.coins) for entity, it in satchels(played).items()][3:] == [
        (34 + 2 * n, 4 + n) for n in range(30)
    ]


def test_an_action_can_use_esper():
    def drop(entity: Entity) -> None:
        """Leaves a satchel behind."""
        esper.create_entity(Position(*esper.component_for_entity(entity, Position).value), Satchel(["dropped"]))

    def dropping(app):
        carry(app)
        app.add_action("drop", drop)

    rule = 'scenes.play.rules.drop = { on = "start", each = "mule", do = "drop(mule); spawn(rock)" }'
    made = play(GAME + rule, plugins=[dropping]).state["entities"][4:]
    assert [(it["prefab"], it["position"][0]) for it in made if not it["prefab"]] == [
        (None, 0),
        (None, 50),
        (None, 100),
    ]


def test_processors_find_each_other_and_hear_events():
    class Hearing(esper.Processor):
        def __init__(self):
            self.heard = []
            esper.set_handler("bell", self.hear)

        def hear(self, tick):
            self.heard.append(tick)

        def process(self, world):
            esper.dispatch_event("bell", world.tick)
            assert esper.get_processor(Hearing) is self

    made = []
    play("scenes.play = {}", plugins=[lambda app: made.append(Hearing()) or app.add_system(Phase.LATE, made[0])]).step(
        2
    )
    assert made[0].heard == [1, 2]


def test_a_reload_gives_a_new_attribute_its_starting_value():
    @dataclass
    class Sack:
        items: list[str] = field(default_factory=list)
        coins: int = 1
        weight: float = 2.5

    def make(self, world):
        esper.create_entity(Satchel(["pin"]))

    edited = play(GAME, plugins=[lambda app: app.add_component("satchel", Sack)])
    carry_over(edited.game, take(playing(make).step().game))
    assert [(it.items, it.weight) for _, (it,) in edited.world.entities(Sack)][2:] == [(["rope"], 2.5), (["pin"], 2.5)]


def test_objects_count_against_the_memory_limit():
    game = GAME.replace('["rope"]', json.dumps(["x"] * 500)).replace("mule = 3", "mule = 5000")
    with pytest.raises(Fault, match="bytes of memory"):
        playing(game=game, limits=Limits(memory=50 << 20))
    few = playing(game=game.replace("mule = 5000", "mule = 1"), limits=Limits(memory=5 << 20))
    with pytest.raises(Fault, match="bytes of memory"):
        restore(few.game, take(playing(game=game.replace("mule = 5000", "mule = 500")).game))


def test_closing_another_game_leaves_a_running_processor_in_its_own_world():
    other, seen = playing(), []

    def close_other(self):
        other.game.close()
        seen.extend(esper.get_entities())

    playing(close_other).step()
    assert seen == [1, 2, 3, 4] and list(satchels(other)) == [1, 2, 3]


def test_a_scene_with_no_objects_has_no_esper_world_and_a_closed_one_leaves_none():
    before = set(esper.list_worlds())
    played = playing(game=GAME.replace("mule = 3, ", "")).step()
    assert set(esper.list_worlds()) == before
    played.do("spawn(mule)")
    assert len(set(esper.list_worlds()) - before) == 1
    played.do("goto(menu)")
    assert set(esper.list_worlds()) == before
