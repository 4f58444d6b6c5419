"""What plain data alone would lose of a plugin's objects: their classes, and attributes that an edit has added."""

from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pytest

from support.sample import write_game
from tomlplay.persistence.snapshots.data import from_bytes, to_bytes
from tomlplay.persistence.snapshots.hashing import digest
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.slicing import part_of
from tomlplay.persistence.snapshots.taking import take
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import load_game

GAME = "prefabs.mule.bag = {}\nscenes.play.spawn.mule = 2"


class Mood(IntEnum):
    CALM = 2
    ANGRY = 1


@dataclass
class Gem:
    size: int = 1


class Bag:
    def __init__(self):
        self.held = {}


class GrownBag(Bag):
    def __init__(self):
        super().__init__()
        self.coins = 7


class Shop(Bag):
    pass


def new_game(folder, bag=Bag):
    def plugin(app):
        app.add_component("bag", bag)
        app.add_resource(Shop)

    return Game(load_game(write_game(folder, GAME), plugins=[plugin]))


def holders(game, bag=Bag):
    return [*(each for _, (each,) in game.world.entities(bag)), game.world.resource(Shop)]


def snapshot_holding(folder, value):
    with new_game(folder) as game:
        for holder in holders(game)[1:]:
            holder.held["it"] = value
        return from_bytes(to_bytes(take(game)))


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (Counter(a=2), {"a": 2}),
        (OrderedDict(b=1, a=2), {"b": 1, "a": 2}),
        (defaultdict(list, {1: [2]}), {1: [2]}),
        (defaultdict(Gem), {}),
        (defaultdict(Counter, a=Counter(b=1)), {"a": {"b": 1}}),
        ([Mood.ANGRY], [1]),
    ],
    ids=repr,
)
def test_a_class_comes_back_and_is_not_hashed(tmp_path, value, plain):
    snapshot = snapshot_holding(tmp_path / "typed", value)
    assert digest(snapshot) == digest(snapshot_holding(tmp_path / "plain", plain))
    with new_game(tmp_path / "later") as game:
        restore(game, snapshot)
        assert [repr(holder.held) for holder in holders(game)] == ["{}", *[repr({"it": value})] * 2]


def test_it_comes_back_with_a_part_of_a_table(tmp_path):
    snapshot = snapshot_holding(tmp_path / "first", Counter(a=2))
    (scene,) = snapshot["scenes"]
    scene["tables"] = [part_of(table, np.array([1])) for table in scene["tables"]]
    with new_game(tmp_path / "later") as game:
        restore(game, snapshot)
        assert [repr(holder.held["it"]) for holder in holders(game)] == ["Counter({'a': 2})"] * 2


def test_an_attribute_that_a_plain_class_has_gained_starts_as_new(tmp_path):
    snapshot = snapshot_holding(tmp_path / "first", 3)
    with new_game(tmp_path / "later", GrownBag) as game:
        restore(game, snapshot)
        bags = holders(game, GrownBag)[:2]
        assert list(map(vars, bags)) == [{"held": {}, "coins": 7}, {"held": {"it": 3}, "coins": 7}]
