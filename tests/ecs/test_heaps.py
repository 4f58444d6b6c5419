"""Vars and timers against a plain dict, while prefabs that share some of them come and go."""

import random

import numpy as np
import pytest

from tomlplay import Phase, Position, Velocity
from tomlplay.ecs.heaps import assign_offsets
from tomlplay.schema import types
from tomlplay.schema.declarations import var_field
from tomlplay.testing import play

VALUES = {"a": 1, "b": 2, "c": 3, "d": 4, "word": "w", "flag": True, "spot": [1, 2]}


@pytest.mark.parametrize("seed", range(4))
def test_vars_and_timers_stay_with_their_entities(seed):
    chance, text, owned = random.Random(seed), "vars.rung = 0\n", {}
    for prefab in "pqrstu":
        owned[prefab] = chance.sample(sorted(VALUES), chance.randint(0, 4)), chance.choice(["bell", "horn"])
        own = "".join(f"vars.{name} = {VALUES[name]!r}, ".replace("True", "true") for name in owned[prefab][0])
        text += f"prefabs.{prefab} = {{ {own}timers.{owned[prefab][1]} = 0.05 }}\n"
        trigger = f"timeout({prefab}.{owned[prefab][1]})"
        text += f'scenes.play.rules.{prefab} = {{ on = "{trigger}", do = "rung += {prefab}.id" }}\n'
    game, model, rung = play(text), {}, 0
    for _ in range(60):
        prefab = chance.choice("pqrstu")
        names, timer = owned[prefab]
        made = game.world.spawn(prefab, chance.choice([1, 200]))
        model |= {id_: {name: VALUES[name] for name in names} | {timer: 3} for id_ in made}
        for name in {"a", "b", "c", "d"}.intersection(names):
            made.set_var(name, made.ids * 10.0 + VALUES[name])
            for id_ in made:
                model[id_][name] += id_ * 10
        gone = chance.sample(sorted(model), len(model) // 3)
        game.world.destroy(gone)
        game.world.add_component(chance.sample(sorted(model), 1), Velocity)
        game.world.internal.settle()
        model = {id_: values for id_, values in model.items() if id_ not in gone}
        for id_, values in model.items():
            timer = "bell" if "bell" in values else "horn"
            rung, values[timer] = rung + id_ * (values[timer] == 1), max(values[timer] - 1, 0)
        assert game.step()["rung"] == rung
    seconds = {id_: {k: v / 60 if k in ("bell", "horn") else v for k, v in it.items()} for id_, it in model.items()}
    assert {entity["id"]: entity["vars"] for entity in game.entities()} == seconds
    assert game.world.internal.storage.size < 400_000


def test_a_childs_vars_follow_its_parents_and_strangers_share_offsets():
    hp, sting, shell, seeds = (var_field(name, types.NUMBER) for name in ("hp", "sting", "shell", "seeds"))
    assert assign_offsets([[hp], [hp, sting], [hp, shell], [seeds]]) == {hp: 0, sting: 1, shell: 1, seeds: 0}


def test_the_timers_of_a_destroyed_entity_stand_still_until_its_rule_has_seen_it():
    game = play("""
        vars.left = 0
        prefabs.bomb.timers.fuse = 1
        scenes.play.spawn.bomb = 1
        scenes.play.rules.see = { on = "destroyed(bomb)", do = "left = bomb.fuse * 60" }
        scenes.play.rules.defuse = { on = "tick", each = "bomb", do = "destroy(bomb)" }
    """)
    assert game.step(2)["left"] == 59


def test_a_plugin_can_change_a_whole_tables_var_in_place():
    def wound(world):
        group = world.group("rat")
        group.var("hp")[np.array([False, True])] -= 2
        assert group.slots.tolist() == group.rows.tolist()

    text = "prefabs.rat.vars.hp = 5\nscenes.play.spawn.rat = 2"
    game = play(text, plugins=[lambda app: app.add_system(Phase.LATE, wound)]).step()
    assert [rat["vars"]["hp"] for rat in game.entities()] == [5, 3]


def test_a_spawn_or_destroy_keeps_the_selections_of_other_prefabs():
    game = play("prefabs.a.vars.x = 1\nprefabs.b.vars.y = 2\nscenes.play.spawn = { a = 30, b = 30 }")
    storage, family = game.world.internal.storage, game.world.game.family("a")
    members = storage.members(family)
    game.do("spawn(b, count=2)").world.destroy(game.world.group("b")[5:9])
    game.world.internal.settle()
    assert storage.members(family) is members and len(game.world.group(Position)) == 58
