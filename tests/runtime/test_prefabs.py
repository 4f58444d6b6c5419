"""Prefabs, what they inherit, and a scene's `spawn`."""

import pytest

from support.games import column, ids, only_error, rule, said
from tomlplay.testing import play


def test_an_empty_prefab_has_a_position():
    [entity] = play("prefabs.mote = {}\nscenes.play.spawn.mote = 1").state["entities"]
    assert (entity["id"], entity["prefab"], entity["position"], entity["vars"]) == (1, "mote", [0, 0], {})


def test_parents_merge_left_to_right_and_then_the_child():
    game = play("""
    prefabs.left = { vars = { a = 1, b = 1, c = 1 }, collider = { size = 4, shape = "circle" } }
    prefabs.right = { vars = { b = 2, c = 2 }, collider = { size = [6, 6] } }
    prefabs.child = { extends = ["left", "right"], vars = { c = 3 } }
    scenes.play.spawn.child = 1
    """)
    assert column(game, "vars") == [{"a": 1, "b": 2, "c": 3}]
    assert game["first(child).collider.shape == 'circle' and first(child).collider.size == [6, 6]"]


def test_a_parent_serves_as_a_tag_through_any_number_of_generations():
    text = """
    vars.total = 0
    prefabs.loot = {}
    prefabs.coin = { extends = "loot", vars = { worth = 1 } }
    prefabs.gem = { extends = "loot", vars = { worth = 10 } }
    prefabs.ruby.extends = ["gem", "loot"]
    scenes.play.spawn = { coin = 2, ruby = 1 }
    """
    game = play(text + rule(on="start", each="loot", do="total += loot.worth"))
    assert (game["total"], game["count(loot)"], game["count(gem)"]) == (12, 3, 1)


def test_a_parents_formula_can_read_what_only_its_many_children_have():
    heirs = "".join(f'prefabs.foe{n} = {{ extends = "foe", vars = {{ hp = {n} }} }}\n' for n in range(300))
    game = play(f'prefabs.foe.formulas.threat = "{"self.hp + " * 19}self.hp"\n{heirs}scenes.play.spawn.foe7 = 2')
    assert game["sum(f.threat for f in foe)"] == 280


def test_a_child_can_replace_a_formula():
    game = play("""
    prefabs.foe = { vars = { hp = 2 }, formulas = { threat = "self.hp * self.rank", rank = "1" } }
    prefabs.chief = { extends = "foe", formulas = { rank = "10" } }
    scenes.play.spawn = { foe = 1, chief = 1 }
    """)
    game.do("first(chief).hp = 3")
    assert game["sum(f.threat for f in foe)"] == 32


def test_a_spawn_entry_overrides_values_and_works_them_out_for_each_entity():
    game = play("""
    prefabs.ship = { position = [5, 5], vars = { hp = 1, crew = "{index * 2}" }, timers = { fuel = 1 } }
    [scenes.play.spawn]
    ship = { count = 2, timers = { fuel = 2 } }
    boss = { prefab = "ship", count = 2, position = ["{index}", 9], vars = { hp = 9 } }
    none_at_all = { prefab = "ship", count = 0 }
    one = { prefab = "ship" }
    """)
    assert ids(game, "ship") == [1, 2, 3, 4, 5]
    assert column(game, "position") == [[5, 5], [5, 5], [0, 9], [1, 9], [5, 5]]
    assert [column(game, key) for key in ("hp", "crew", "fuel")] == [[1, 1, 9, 9, 1], [0, 2, 0, 2, 0], [2, 2, 1, 1, 1]]


def test_values_are_worked_out_on_spawning_and_formulas_on_reading():
    game = play("""
    vars.level = 1
    prefabs.foe = { vars = { hp = "{level}" }, formulas = { rage = "level" } }
    scenes.play.spawn.foe = 1
    """)
    game.do("level = 5; spawn(foe)")
    assert (column(game, "hp"), game["sum(f.rage for f in foe)"]) == ([1, 5], 10)


@pytest.mark.parametrize("count", [2, 30])
def test_a_value_sees_the_entities_made_just_before(count):
    game = play(f'prefabs.foe.vars.elders = "{{count(foe)}}"\nscenes.play.spawn.foe = {count}')
    assert column(game, "elders") == list(range(count))


@pytest.mark.parametrize("count", [2, 30])
def test_values_can_read_self_and_so_follow_what_spawn_gives(count):
    text = f"""
    prefabs.seed = {{}}
    prefabs.rock.vars = {{ mass = "{{self.radius * 2}}", radius = 1, me = "{{self}}", number = "{{self.id}}" }}
    scenes.play.spawn.seed = {count}
    """
    game = play(text + rule(on="start", each="seed", do=["spawn(rock, radius=seed.id)", "spawn(seed)"]))
    assert column(game, "mass") == [2 * n for n in range(1, count + 1)]
    assert column(game, "me") == column(game, "number") == ids(game, "rock")


def test_a_value_that_spawn_replaces_is_not_worked_out():
    game = play('vars.zero = 0\nprefabs.foe.vars.hp = "{1 / zero}"' + rule(on="start", do="spawn(foe, hp=2)"))
    assert column(game, "hp") == [2]


def test_ids_are_never_reused():
    game = play(
        "prefabs.mote = {}\nscenes.play.spawn.mote = 2" + rule(each="mote", do=["destroy(mote)", "spawn(mote)"])
    )
    game.step(3)
    assert ids(game) == [7, 8]


@pytest.mark.parametrize(
    ("prefab", "position", "velocity"),
    [
        ('edges = "wrap", position = [95, 3], velocity = [80, -50]', [3, 98], [80, -50]),
        ('edges = "bounce", position = [8, 50], velocity = [-80, 10]', [5, 51], [80, 10]),
        ('edges = "bounce", position = [-20, 50], velocity = [10, 0]', [5, 50], [10, 0]),
        ('edges = "clamp", position = [50, 90], velocity = [0, 80]', [50, 95], [0, 80]),
        ('edges = "destroy", position = [104, 50], velocity = [80, 0]', [112, 50], [80, 0]),
        ('edges = "destroy", position = [150, 50], velocity = [-80, 0]', [142, 50], [-80, 0]),
        ('edges = "destroy", position = [106, 50], velocity = [0, 10]', None, None),
    ],
)
def test_edges(prefab, position, velocity):
    text = f"game = {{ size = 100, tick_rate = 10 }}\nprefabs.ball = {{ collider = {{ size = 10 }}, {prefab} }}\n"
    game = play(text + "scenes.play.spawn.ball = 1")
    game.step()
    assert (column(game, "position"), column(game, "velocity")) == (([position], [velocity]) if position else ([], []))


@pytest.mark.parametrize(
    ("shapes", "offset", "hits"),
    [
        (("box", "box"), [9.9, 9.9], 1),
        (("box", "box"), [10, 0], 0),
        (("circle", "circle"), [6, 7.9], 1),
        (("circle", "circle"), [6, 8], 0),
        (("box", "circle"), [8, 8.9], 1),
        (("circle", "box"), [8, 9], 0),
    ],
)
def test_shapes_that_only_meet_do_not_overlap(shapes, offset, hits):
    text = f"""
    vars.hits = 0
    prefabs.a.collider = {{ size = 10, shape = "{shapes[0]}" }}
    prefabs.b = {{ position = {offset}, collider = {{ size = 10, shape = "{shapes[1]}" }} }}
    scenes.play.spawn = {{ a = 1, b = 1 }}
    """
    game = play(text + rule(on="overlap(a, b)", do="hits += 1"))
    game.step()
    assert game["hits"] == hits


@pytest.mark.parametrize("name", ["width", "height", "dt", "time", "pointer", "index", "self"])
@pytest.mark.parametrize("line", ["vars.{} = 1", "prefabs.{} = {{}}", 'formulas.{} = "1"', "scenes.play.timers.{} = 1"])
def test_the_engines_names_cannot_be_taken(name, line):
    assert name in said(only_error(line.format(name) + "\nscenes.play.vars.other = 1"))


@pytest.mark.parametrize(
    "second", ["prefabs.gold = {}", 'formulas.gold = "1"', "scenes.play.vars.gold = 1", "scenes.play.timers.gold = 1"]
)
def test_names_that_are_visible_together_must_differ(second):
    assert "gold" in said(only_error(f"vars.gold = 0\n{second}\nscenes.play.vars.other = 1"))


def test_a_prefabs_var_hides_a_component_that_the_engine_offers():
    game = play("prefabs.foe.vars.sprite = 4\nscenes.play.spawn.foe = 1")
    game.do("spawn(foe, sprite=5)")
    assert game["sum(f.sprite for f in foe)"] == 9
