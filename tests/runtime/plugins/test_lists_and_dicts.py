"""Lists and dicts in a plugin's components and settings."""

import gc
import json

import numpy as np
import pytest

from tomlplay import Component, Fault, Phase, Point, Position, Settings, Vector
from tomlplay.base import symbols
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.testing import play

GAME = """
vars.pace = 1
prefabs.mule = { bag = { items = ["rope"], shelves = { top = [1] } }, velocity = [60, 0], sprite = { shape = "box" } }
prefabs.rock = {}
scenes.play.spawn = { mule = 3, rock = 1 }
scenes.play.shop = { stock = ["axe"], prices = ["{pace}"], stalls = [{ wares = ["fig"] }] }
"""


class Bag(Component):
    items: list[str] = []
    shelves: dict[str, list[float]] = {}
    route: list[Vector] | None = None


class Stall(Settings):
    wares: list[str] = []


class Shop(Settings):
    stock: list[str] = []
    prices: list[float] = []
    stalls: list[Stall] = []


def playing(system=lambda world: None, game=GAME):
    def carrying(app):
        app.add_component("bag", Bag)
        app.add_settings("shop", Shop)
        app.add_system(Phase.LATE, system)

    return play(game, plugins=[carrying])


def held(played, field="items"):
    return [getattr(bag, field) for _, (bag,) in played.world.entities(Bag)]


def saved_and_loaded(played):
    before = hash_of(played.game)
    restore(played.game, from_bytes(to_bytes(take(played.game))))
    assert hash_of(played.game) == before
    return played


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.component(2, Bag).items.append("gem"),
        lambda world: dict(world.entities(Bag))[2][0].items.append("gem"),
        lambda world: world.query(Bag)[0][0].items[1].append("gem"),
        lambda world: list(world.group("mule")[np.array([2, 1])].view(Bag).items)[1].append("gem"),
        lambda world: setattr(world.component(2, Bag), "items", ("rope", "gem")),
        lambda world: world.query(Bag)[0][0].items.__setitem__(1, ["rope", "gem"]),
        lambda world: setattr(world.query(Bag)[0][0], "items", [["rope"], ["rope", "gem"], ["rope"]]),
        lambda world: world.add_component(2, Bag, items=["rope", "gem"]),
    ],
)
def test_a_change_reaches_one_entity_and_is_state(change):
    played, unchanged = playing(change).step(), playing().step()
    assert held(played) == held(saved_and_loaded(played)) == [["rope"], ["rope", "gem"], ["rope"]]
    assert hash_of(played.game) != hash_of(unchanged.game)
    assert held(played.do("spawn(mule)"))[-1] == ["rope"] and held(unchanged) == [["rope"]] * 3


def test_reading_changes_no_hash_and_a_snapshot_holds_the_json_of_what_is_written():
    played = playing()
    before = hash_of(played.game)
    assert held(played, "shelves") and hash_of(played.game) == before
    fields = take(played.game)["scenes"][0]["tables"][0]["fields"]
    assert fields["Bag.shelves"] == {"kind": "table", "names": [json.dumps({"top": [1.0]})], "values": [0]}
    assert fields["Bag.route"] == {"kind": "table", "names": [""], "values": [0]}


def test_one_value_for_many_gives_each_its_own_at_any_depth():
    given = {"top": []}

    def fill(world):
        world.group(Bag).view(Bag).shelves = given
        world.spawn("rock", 2, bag={"shelves": given})
        world.component(1, Bag).shelves["top"].append(1)
        world.component(5, Bag).shelves["top"].append(5)

    assert [each["top"] for each in held(playing(fill).step(), "shelves")] == [[1], [], [], [5], []]
    assert given == {"top": []}


def test_values_follow_their_entities_when_rows_move():
    def mark(world):
        for entity, (bag,) in world.entities(Bag):
            bag.items += [str(entity)]

    played = playing(mark).step().do("destroy(first(mule)); spawn(mule, count=500)").step()
    assert held(played)[:3] == [["rope", "2", "2"], ["rope", "3", "3"], ["rope", "5"]]


def test_what_json_cannot_say_comes_back_too():
    played, route = playing(), [Point(1.0, 2.0), (3, 4), {5: {6}}]
    played.world.component(1, Bag).route = route
    back = held(saved_and_loaded(played), "route")
    assert back == [route, None, None] and back[0][0].y == 2


def test_what_cannot_be_saved_is_named():
    played = playing(lambda world: world.component(1, Bag).items.append(print)).step()
    with pytest.raises(Fault, match=r"component 'bag' of the plugin '.*carrying' cannot be saved: in its 'items'"):
        take(played.game)


def test_a_long_run_keeps_nothing_of_the_past():
    def churn(world):
        world.destroy(world.group("mule")[:1])
        world.spawn("mule").view(Bag).items[0].append(f"coin {world.tick}")

    played, sizes = playing(churn), []
    for _ in range(3):
        saved_and_loaded(played.step(300))
        gc.collect()
        sizes.append((len(symbols.NAMES), len(gc.get_objects())))
    assert sizes[2][0] == sizes[1][0] and sizes[2][1] - sizes[1][1] < 100


def test_settings_keep_their_changes_and_save_them():
    def trade(world):
        shop = world.settings(Shop)
        shop.stock.append(str(world.tick))
        shop.stalls[0].wares += ["nut"]

    played, idle = playing(trade).step(), playing(lambda world: world.settings(Shop).stock).step()
    shop = saved_and_loaded(played).step().world.settings(Shop)
    assert (shop.stock, shop.stalls[0].wares) == (["axe", "1", "2"], ["fig", "nut", "nut"])
    assert hash_of(idle.game) == hash_of(playing().step().game) and idle.world.settings(Shop).stock == ["axe"]


def test_the_view_of_each_item_shares_the_changes():
    shop = playing().world.settings(Shop)
    shop.for_each_item()[0].stock.append("saw")
    assert shop.stock == ["axe", "saw"]


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.settings(Shop).prices.append(1),
        lambda world: world.settings(Shop).stalls.pop(),
        lambda world: world.component(1, world.game.app.components["animation"]).directions.clear(),
    ],
)
def test_a_change_that_could_not_last_is_refused(change):
    game = GAME.replace("velocity", 'animation.directions = ["up"], velocity')
    with pytest.raises(Fault, match="cannot be changed"):
        playing(change, game).step()


def test_a_column_that_is_kept_shows_the_moment_at_which_its_system_returned():
    kept = []
    played = playing(lambda world: kept.append(world.query(Position, Bag)[0][0].x)).step(3)
    assert [column.tolist() for column in kept] == [[1] * 3, [2] * 3, [3] * 3]
    assert played.step()["first(mule).position.x"] == 4
