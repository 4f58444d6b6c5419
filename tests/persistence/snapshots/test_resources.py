import dataclasses
import enum
from collections import Counter, defaultdict

import numpy as np
import pytest

from tomlplay import Fault
from tomlplay.persistence.snapshots.data import from_bytes, thaw, to_bytes
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.testing import play


def holding(resource, **options):
    def diary(app):
        app.add_resource(resource, **options)

    return play("prefabs.dot = {}\nscenes.play.spawn.dot = 2", plugins=[diary])


def saved_and_loaded(played, resource):
    restore(played.game, from_bytes(to_bytes(take(played.game))))
    return played.world.resource(resource)


class Debts:
    def __init__(self):
        self.owed = 5

    def settle(self):
        self.owed = 0

    def forget(self, ids):
        self.owed = -ids


def test_no_method_is_called_because_of_its_name():
    played = holding(Debts)
    played.world.resource(Debts)
    assert saved_and_loaded(played.do("destroy(first(dot))"), Debts).owed == 5


def test_hooks_are_called_when_they_are_given():
    played = holding(Debts, before_save=Debts.settle, on_destroy=Debts.forget)
    played.world.resource(Debts)
    assert played.do("destroy(first(dot))").world.resource(Debts).owed == -1
    assert saved_and_loaded(played, Debts).owed == 0


@dataclasses.dataclass
class Link:
    next: object = None


def loop():
    items = []
    items += [{"again": items}, items]
    return items


def chain(length):
    return Link(chain(length - 1)) if length else None


@pytest.mark.parametrize("make", [loop, lambda: chain(400), lambda: 10**5000, lambda: [b"x"], lambda: Link, object])
def test_what_cannot_be_saved_is_a_fault_that_names_it(make):
    played = holding(Debts)
    played.world.resource(Debts).owed = make()
    with pytest.raises(Fault, match=r"resource Debts of the plugin '.*diary' cannot be saved: in its 'owed'"):
        hash_of(played.game)


def test_the_deepest_data_that_is_allowed_comes_back():
    played, nested = holding(Debts), 1
    for _ in range(100):
        nested = {"in": nested}
    played.world.resource(Debts).owed = nested
    before = hash_of(played.game)
    assert saved_and_loaded(played, Debts).owed == nested and hash_of(played.game) == before


@pytest.mark.parametrize(
    "view",
    [
        lambda records: records[["c", "a"]],
        lambda records: records[["a", "c"]],
        lambda records: records.astype([(("Title", "a"), "i1"), ("b", "f8"), ("c", "i4")]),
    ],
)
def test_any_view_of_records_comes_back(view):
    played, records = holding(Debts), np.array([(1, 2, 3), (4, 5, 6)], [("a", "i1"), ("b", "f8"), ("c", "i4")])
    played.world.resource(Debts).owed = array = view(records)
    before = hash_of(played.game)
    back = saved_and_loaded(played, Debts).owed
    assert (back.dtype.names, back.tolist(), hash_of(played.game)) == (array.dtype.names, array.tolist(), before)


def test_an_array_of_lists_and_a_nested_class_come_back():
    class Map:
        @dataclasses.dataclass
        class Door:
            open: bool

        def __init__(self):
            self.cells = np.fromiter([[], []], object)

    played = holding(Map)
    for cell in played.world.resource(Map).cells:
        cell.append(Map.Door(open=True))
    cells = saved_and_loaded(played, Map).cells
    assert cells.shape == (2,) and cells[1] == [Map.Door(open=True)]


def test_a_mutable_class_attribute_is_each_instances_own_and_is_saved():
    class Log:
        lines = [["first"]]
        ways = {"say": print}

    one, other = holding(Log), holding(Log)
    unread = hash_of(one.game)
    assert one.world.resource(Log).lines and one.world.resource(Log).ways and hash_of(one.game) == unread
    one.world.resource(Log).lines[0].append("second")
    assert hash_of(one.game) != unread
    assert saved_and_loaded(one, Log).lines == [["first", "second"]]
    assert other.world.resource(Log).lines == Log.lines == [["first"]]


def test_inherited_slots_are_saved_and_empty_ones_are_passed_over():
    class Base:
        __slots__ = ("kept", "unset")

    class Child(Base):
        __slots__ = ("own",)

    played = holding(Child)
    played.world.resource(Child).kept = 3
    assert saved_and_loaded(played, Child).kept == 3


class Mood(enum.IntEnum):
    CALM = 1
    CROSS = 2


class Tallies(list):
    def __init__(self):
        self.kills, self.seen, self.mood = Counter(), defaultdict(list), Mood.CALM


def test_containers_and_enums_keep_their_types():
    played = holding(Tallies)
    tallies = played.world.resource(Tallies)
    tallies.append(7)
    tallies.kills["rat"] += 2
    tallies.mood = Mood.CROSS
    back = saved_and_loaded(played, Tallies)
    assert (back, back.kills["rat"], back.kills["bat"], back.seen["cave"]) == ([7], 2, 0, [])
    assert back.mood is Mood.CROSS


@dataclasses.dataclass
class Stop:
    place: str
    nights: int = 1
    sights: list = dataclasses.field(default_factory=list)


def test_a_dataclass_that_has_gained_fields_gets_their_defaults():
    assert thaw({"class": "Stop", "fields": {"place": "inn"}}, globals()) == Stop("inn", 1, [])
    with pytest.raises(KeyError, match="place"):
        thaw({"class": "Stop", "fields": {"nights": 2}}, globals())
