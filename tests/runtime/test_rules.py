"""Which matches a rule has, and in what order they run."""

import pytest

from support.games import column, ids, only_error, rule, said
from tomlplay.testing import play

PILE = """
vars = { trail = "", total = 0 }
prefabs.animal.collider.size = 10
prefabs.cat.extends = "animal"
prefabs.dog.extends = "animal"
prefabs.bone.vars.taste = 1
"""


def after(spawn, *rules, ticks=1):
    game = play(f"{PILE}scenes.play.spawn = {{ {spawn} }}{''.join(rules)}")
    game.step(ticks)
    return game


def note(*names):
    return "trail += f'" + "".join(f"{{{name}.id}}" for name in names) + " '"


def test_start_runs_once_and_before_the_first_tick():
    rules = rule("a", do="trail += 't'"), rule("b", on="start", each="cat", do=note("cat"))
    assert after("cat = 2", *rules, ticks=2)["trail"] == "1 2 tt"


@pytest.mark.parametrize(
    ("places", "order"),
    [
        ({"d": {"before": "b"}}, "adbc"),
        ({"a": {"after": "c"}}, "bcad"),
        ({"d": {"after": "a"}}, "adbc"),
        ({"a": {"before": "d"}}, "bcad"),
        ({"c": {"before": "a"}, "d": {"before": "a"}}, "cdab"),
        ({"c": {"after": "a"}, "d": {"after": "a"}}, "acdb"),
        ({"a": {"after": "b"}, "b": {"after": "d"}}, "cdba"),
    ],
)
def test_before_and_after_put_a_rule_next_to_another(places, order):
    assert (
        after("", *(rule(name, do=f"trail += '{name}'", **places.get(name, {})) for name in "abcd"))["trail"] == order
    )


def test_rules_cannot_follow_each_other_round():
    error = only_error(PILE + rule("hen", after="egg", do="total = 1") + rule("egg", after="hen", do="total = 2"))
    assert "hen" in said(error)
    assert "egg" in said(error)


def test_each_goes_oldest_first_across_prefabs():
    spawn = 'dog = 1, cat = 2, pup = { prefab = "dog" }'
    assert after(spawn, rule(each="a=animal", do=note("a")))["trail"] == "1 2 3 4 "


def test_several_each_give_every_combination_of_different_entities():
    game = after("cat = 2, dog = 1", rule(each=["animal", "c=cat"], do=note("animal", "c")))
    assert game["trail"] == "12 21 31 32 "


def test_each_repeats_the_matches_of_a_trigger_with_other_entities():
    game = after("cat = 1, dog = 1, bone = 2", rule(on="touch(cat, dog)", each="bone", do=note("cat", "dog", "bone")))
    assert game["trail"] == "123 124 "


def test_each_with_nobody_runs_nothing():
    assert after("", rule(each="cat", do="total += 1"))["total"] == 0


@pytest.mark.parametrize(
    ("on", "trail"),
    [
        ("touch(a=animal, b=animal)", "12 13 23 "),
        ("touch(a=dog, b=cat)", "21 31 "),
        ("touch(a=dog, b=animal)", "21 23 31 "),
        ("touch(a=animal, b=dog)", "12 13 23 "),
    ],
)
def test_a_pair_matches_once_and_the_older_is_first_where_it_can_be(on, trail):
    assert after("cat = 1, dog = 2", rule(on=on, do=note("a", "b")), ticks=2)["trail"] == trail


def test_touch_overlap_and_separate_share_out_a_meeting():
    walk = rule("walk", each="cat", do="cat.position.x = 10 if time * 60 % 4 > 1.5 else 0")
    rules = [
        rule(name, on=f"{name}(cat, dog)", do=f"trail += '{name[0]}'") for name in ("touch", "overlap", "separate")
    ]
    assert after("cat = 1, dog = 1", walk, *rules, ticks=5)["trail"] == "toosto"


def test_being_destroyed_is_not_separating():
    rules = rule("a", on="touch(cat, dog)", do="destroy(cat)"), rule("b", on="separate(cat, dog)", do="total += 1")
    assert after("cat = 1, dog = 1", *rules, ticks=3)["total"] == 0


def test_a_touch_that_when_turns_away_does_not_come_back():
    assert (
        after("cat = 1, dog = 1", rule(on="touch(cat, dog)", when="time > 0.02", do="total += 1"), ticks=4)["total"]
        == 0
    )


@pytest.mark.parametrize("count", [3, 50])
def test_a_match_whose_entity_is_gone_is_dropped(count):
    eat = rule(on="touch(dog, cat)", do=["destroy(dog)", "destroy(cat)", "total += cat.id - dog.id"])
    game = after(f"dog = {count}, cat = {count + 1}", eat)
    assert (game["total"], ids(game)) == (count * count, [2 * count + 1])


@pytest.mark.parametrize("count", [8, 80])
def test_when_sees_what_earlier_matches_did(count):
    game = after(f"bone = {count}", rule(each="bone", when="total < 5", do=["total += 2", "destroy(bone)"]))
    assert (game["total"], ids(game)[0]) == (6, 4)


@pytest.mark.parametrize("count", [2, 30])
def test_what_a_rule_spawns_counts_at_once_but_matches_next_turn(count):
    game = after(f"bone = {count}", rule(each="bone", do=["spawn(bone)", "total = count(bone)"]), ticks=2)
    assert game["total"] == 4 * count


def test_a_later_rule_matches_a_new_entity_in_the_same_tick():
    assert after("", rule("a", do="spawn(bone)"), rule("b", each="bone", do=note("bone")))["trail"] == "1 "


def test_spawned_tells_each_rule_once_at_its_next_turn():
    early, late = (rule(name, on="spawned(animal)", do=f"trail += f'{name}{{animal.id}} '") for name in "el")
    game = after("cat = 1", early, rule("make", when="time < 0.02", do="spawn(dog)"), late, ticks=3)
    assert game["trail"] == "e1 l1 l2 e2 "


def test_a_spawned_rule_that_spawns_takes_a_step_a_tick():
    assert ids(after("bone = 1", rule(on="spawned(bone)", do="spawn(bone)"), ticks=3)) == [1, 2, 3, 4]


def test_an_entity_that_comes_and_goes_between_turns_is_only_mourned():
    rules = [rule("a", when="time < 0.02", do="destroy(spawn(bone))")]
    rules += [rule(name, on=f"{name}(bone)", do=f"trail += '{name}'") for name in ("spawned", "destroyed")]
    assert after("", *rules, ticks=2)["trail"] == "destroyed"


@pytest.mark.parametrize("count", [2, 40])
def test_every_destroyed_rule_reads_the_last_values_once(count):
    early, late = (rule(name, on="destroyed(bone)", do="total += bone.taste + alive(bone)") for name in "el")
    game = after(f"bone = {count}", early, rule("eat", each="bone", do=["bone.taste = 5", "destroy(bone)"]), late)
    assert (game["total"], game["count(bone)"]) == (5 * count, 0)
    game.step(3)
    assert game["total"] == 10 * count


def test_events_arrive_in_order_with_their_fields():
    send = rule("send", on="start", each="cat", do=["emit(call, who=cat, word='a')", "emit(call, who=cat, word='b')"])
    game = after("cat = 2", rule("hear", on="event(call)", do="trail += f'{call.who.id}{call.word}'"), send, ticks=2)
    assert game["trail"] == "1a1b2a2b"


def test_an_event_that_sends_itself_takes_a_step_a_tick():
    echo = rule("echo", on="event(e=ring)", do=["total += e.n", "emit(ring, n=e.n * 2)"])
    assert after("", rule("go", on="start", do="emit(ring, n=1)"), echo, ticks=4)["total"] == 15


def test_one_event_with_each_goes_oldest_first():
    rules = rule("go", on="start", do="emit(ring, n=1)"), rule(on="event(ring)", each="animal", do=note("animal"))
    assert (
        after('dog = 1, cat = 1, pup = { prefab = "dog", velocity = [0, 0] }, d = { prefab = "dog" }', *rules)["trail"]
        == "1 2 3 4 "
    )


def test_events_actions_and_scenes_may_share_a_name_with_a_var():
    text = 'vars.play = 0\ninput.play = ["p"]' + rule("a", on="press(play)", do="emit(play, by=2)")
    game = play(text + rule("b", on="event(play)", do=["play += play.by + held(play)", "goto(play)"]))
    game.press("p")
    game.step()
    assert game["play"] == 3


def test_a_var_may_share_a_name_with_a_function():
    text = "vars = { count = 2, max = 5, links = 1 }\nprefabs.first = {}\nscenes.play.spawn.first = 3"
    game = play(text + rule(on="start", do="count = max(count, count(first)) + max + links + first(first).id"))
    assert game["count"] == 10


FAST = """
vars.trail = ""
prefabs.post.collider.size = [2, 50]
prefabs.dart = { position = [700, 0], velocity = [-36000, 0], collider = { size = 2 }, edges = "wrap" }
[scenes.play.spawn]
a = { prefab = "post", position = [200, 0] }
b = { prefab = "post", position = [600, 0] }
c = { prefab = "post", position = [400, 0] }
dart = 1
""" + rule("hit", on="touch(dart, post)", do=note("post"))


def test_a_fast_entity_meets_what_is_on_its_path_in_order():
    game = play(FAST)
    game.step(2)
    assert game["trail"] == "2 3 1 "


def test_assigning_a_position_is_a_jump():
    game = play(FAST + rule("jump", each="dart", do=["dart.velocity = [0, 0]", "dart.position.x = 100"]))
    game.step(3)
    assert (game["trail"], column(game, "position")[3]) == ("", [100, 0])
