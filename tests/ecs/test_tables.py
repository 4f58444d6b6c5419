"""Storage against a plain dict, through spawns, destructions and changes of component."""

import random

import numpy as np
import pytest

from tomlplay import Position, Velocity
from tomlplay.testing import play

GAME = """
prefabs.a.vars.mark = 0
prefabs.b = { extends = "a", velocity = [0, 0] }
prefabs.c = { extends = "a", vars.name = "c" }
prefabs.d.extends = "a"
scenes.play = {}
"""


@pytest.mark.parametrize("seed", range(6))
def test_rows_follow_their_ids(seed):
    chance, game = random.Random(seed), play(GAME)
    world, model = game.world, {}
    for _ in range(120):
        for _ in range(chance.randint(1, 5)):
            some = chance.sample(sorted(model), chance.choice([1, len(model) // 3]) if model else 0)
            match chance.choice(["spawn", "spawn", "destroy", "add", "remove"]):
                case "spawn":
                    prefab, marks = chance.choice("abcd"), [chance.random() for _ in range(chance.choice([1, 3, 70]))]
                    made = world.spawn(prefab, len(marks), mark=np.array(marks), position=(np.array(marks), 1))
                    model |= {id_: [prefab, mark, prefab == "b"] for id_, mark in zip(made, marks, strict=True)}
                case "destroy":
                    world.destroy(some)
                    model = {id_: row for id_, row in model.items() if id_ not in some}
                case change:
                    (world.add_component if change == "add" else world.remove_component)(some, Velocity)
                    for id_ in some:
                        model[id_][2] = change == "add"
            assert world.count("a") == len(world.group("a")) == len(model)
        world.internal.settle()
        rows = world.oldest_first()
        assert rows.ids.tolist() == list(model) == world.group("a").by_id().ids.tolist()
        columns = [rows.prefabs[n] for n in range(len(rows))], rows.var("mark").tolist(), rows.has(Velocity).tolist()
        assert [list(row) for row in zip(*columns, strict=True)] == list(model.values())
        assert rows.view(Position).x.tolist() == columns[1]
        assert sum(len(table) for table in world.tables(Velocity)) == sum(columns[2])
        assert world.find(np.arange(world.internal.run.next_id + 2))[1].sum() == len(model)
        for table in world.internal.storage.tables:
            assert not table.in_id_order or (np.diff(world.internal.storage.ids[table.span]) > 0).all()


@pytest.mark.parametrize("seed", range(4))
def test_what_is_cached_for_some_entities_outlasts_only_changes_to_others(seed):
    chance, world = random.Random(seed), play(GAME).world
    family = world.game.family("d")  # which shares its table with a

    def of_component(world):
        return [(table.rows.tolist(), table.ids) for table in world.tables(Velocity)]

    def of_family(world):
        return [(world.group(family).rows.tolist(), world.group(family).ids)]

    kept, last = 0, {}
    for _ in range(600):
        living = world.oldest_first().ids.tolist()
        match chance.choice(["spawn", "spawn", "destroy", "destroy", "settle", "settle", "add"]) if living else "spawn":
            case "spawn":
                world.spawn(chance.choice("abcd"), chance.choice([1, 1, 1, 20]))
            case "destroy":
                world.destroy(chance.choice([chance.choice(living), living[::7]]))
            case "add":
                world.add_component(chance.choice(living), Velocity)
            case _:
                world.internal.settle()
        for build, of in ((of_component, Velocity), (of_family, family)):
            found = world.cached(build, of)
            kept, last[build] = kept + (found is last.get(build)), found
            for (slots, ids), (fresh_slots, fresh_ids) in zip(found, build(world), strict=True):
                assert (slots, ids.tolist()) == (fresh_slots, fresh_ids.tolist()) and ids.base is fresh_ids.base
    assert kept > 300


def test_waves_of_different_prefabs_reuse_the_room_of_those_gone():
    game = play("".join(f"prefabs.p{n}.vars.v{n} = 0\n" for n in range(12)) + "scenes.play = {}")
    world = game.world
    world.spawn("p0", v0=7)
    for n in range(12):
        wave = world.spawn(f"p{n}", 50_000).ids
        world.internal.settle()
        world.destroy(wave)
        world.internal.settle()
    assert len(world.internal.storage.ids) < 4 * 50_000
    assert [entity["vars"] for entity in game.state["entities"]] == [{"v0": 7}]


def test_a_destroyed_entity_lets_go_of_its_text():
    world = play(GAME).world
    made = world.spawn("c", 3, name=np.array(["one", "two", "three"], object)).ids
    world.destroy(made[1:])
    world.internal.settle()
    assert {"one", "two", "three"} & {text for texts in world.internal.storage.texts() for text in texts.tolist()} == {
        "one"
    }
