"""Lists, tables, records and texts, as the manual describes them."""

import pytest

from support.games import column, fault_within, only_error, pointed_at, rule, said
from tomlplay import Fault
from tomlplay.persistence.snapshots.restoring import carry_over
from tomlplay.persistence.snapshots.taking import take
from tomlplay.testing import faults, load, play

GAME = """
[vars]
nums = [3, 1, 2]
grid = [[1, 2, 3], [4, 5, 6]]
bag = { apple = 2, pear = 0 }
hero = { name = "Ash", hp = 9, gear = ["rope"] }
empty = []
word = "Tide pool"
n = 0
[data]
colors = { 2 = "wheat", 4 = "gold" }
waves = [[1, 2, 3], [4]]
[prefabs]
bat.vars = { hp = "{3 - index}", marks = [] }
rat = {}
[scenes.play]
spawn.bat = 3
"""


def after(do, more=""):
    return play(GAME + rule(on="start", do=do) + more)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("nums[-1]", 2),
        ("nums[::-1] + [7]", [2, 1, 3, 7]),
        ("sorted(nums, reverse=true)", [3, 2, 1]),
        ("[b.id for b in sorted(bat, key=lambda b: b.hp)]", [3, 2, 1]),
        ("[cell for row in grid for cell in row if cell % 2 == 0]", [2, 4, 6]),
        ("{name: 2 * many for name, many in bag.items()}", {"apple": 4, "pear": 0}),
        ("max(bag, key=bag.get)", "apple"),
        ("first([x for x in nums if x > 5], default=-1)", -1),
        ("[i * x for i, x in enumerate(nums, 1)]", [3, 2, 6]),
        ("bag.get('plum', 5) + bag.apple + len(hero.gear)", 8),
        ("'-'.join(word.lower().split())", "tide-pool"),
        ("[number(c) for c in '012'] + [number('x', default=9)]", [0, 1, 2, 9]),
        ("f'{nums} and {bag}'", "3, 1, 2 and apple: 2, pear: 0"),
        ("[colors[len(nums) + 1], colors.get(3, 'none'), colors['2']]", ["gold", "none", "wheat"]),
        ("[key * 2 for key in colors] + [1 if n + 2 in colors else 0]", [4, 8, 1]),
        ("sum(sum(wave) for wave in waves)", 10),
    ],
)
def test_the_value_of(code, value):
    assert play(GAME)[code] == value


@pytest.mark.parametrize(
    ("do", "code", "value"),
    [
        (["row = grid[1]", "row[0] = 9"], "grid[1][0]", 9),
        ("for row in grid:\n row.append(0)", "len(grid[0])", 4),
        (["empty = nums", "empty[0] = 9"], "nums[0]", 3),
        (["grid.append(nums)", "nums.clear()"], "grid[-1]", [3, 1, 2]),
        (["grid = [[0] * 3] * 2", "grid[0][0] = 1"], "grid[1][0]", 0),
        (["before = grid.copy()", "before[0][0] = 9"], "grid[0][0]", 1),
        (["nums[0], nums[2] = nums[2], nums[0]"], "nums", [2, 1, 3]),
        ("for x in nums:\n nums.remove(x)\n n += x", "n + len(nums)", 6),
        (["del bag['apple']", "bag.apple = 1"], "list(bag)", ["pear", "apple"]),
        (["hero.gear.append('map')", "hero.hp -= 1"], "f'{hero.gear} {hero.hp}'", "rope, map 8"),
        (["empty = list(bat)", "destroy(first(bat))"], "[alive(b) for b in empty]", [False, True, True]),
        (["empty = [bat, rat, rat]", "spawn(empty[1])"], "count(rat)", 1),
    ],
)
def test_storing_copies_and_a_local_refers(do, code, value):
    assert after(do)[code] == value


def test_each_entity_has_a_list_of_its_own(backend):
    game = play(GAME + rule(each="bat", do="bat.marks.append(bat.hp)")).step(2)
    assert column(game, "marks") == [[3, 3], [2, 2], [1, 1]]


def test_each_rule_gets_its_own_copy_of_an_events_list():
    listeners = [rule(name, on="event(dealt)", do=["dealt.cards.pop()", "n += len(dealt.cards)"]) for name in "ab"]
    game = after("emit(dealt, cards=nums)", "".join(listeners)).step()
    assert (game["n"], game["nums"]) == (4, [3, 1, 2])


def test_a_toml_table_whose_keys_are_numbers_is_read_by_number():
    assert play("vars.worth = { 2 = 10, -1 = 5 }\n[scenes.play]")["worth[1 + 1] + worth[-1]"] == 15


def test_a_mod_that_leaves_two_numbers_in_a_list_keeps_it_a_list():
    game = play(GAME + rule(on="start", do="nums.append(7)"), mods=["vars.nums = [5, 6]"])
    assert game["nums"] == [5, 6, 7]


def test_a_value_of_spawn_can_hold_a_loop_while_another_reads_self():
    prefab = "[prefabs.gem]\nvars = { kind = 0, worth = '{self.kind * 2}' }"
    game = after("for i in range(200):\n spawn(gem, kind=sum([k for k in range(i) if k < 3]))", prefab)
    assert column(game, "worth")[-1] == 6


def test_shuffling_follows_the_seed():
    text = GAME + rule(on="start", do=["empty = list(range(20))", "shuffle(empty)"])
    first, again, other = (play(text, seed=seed)["empty"] for seed in (1, 1, 2))
    assert first == again != other
    assert sorted(first) == list(range(20))


@pytest.mark.parametrize(
    ("do", "place", "words"),
    [
        ("n = nums[n + 3]", "nums[n + 3]", "index 3 is past the end of this list of 3"),
        ("n = grid[n][nums[0]] + nums[9]", "grid[n][nums[0]]", "index 3 is past the end"),
        ("grid[n + 2][0] = 1", "grid[n + 2]", "index 2 is past the end of this list of 2"),
        ("n = nums[n + 0.5]", "nums[n + 0.5]", "whole number"),
        ("n = bag[word]", "bag[word]", "no key 'Tide pool': it has 'apple', 'pear'"),
        ("n = max(nums[9], n)", "nums[9]", "index 9"),
        ("print(empty[0])", "empty[0]", "index 0 is past the end"),
        ("n = empty.pop()", "empty.pop()", "empty"),
        ("n = number(word)", "number(word)", "spells no number"),
        ("nums = [0] * (n + 1e12)", "[0] *", "limit"),
    ],
)
def test_what_is_not_there_stops_the_game_at_its_place(do, place, words):
    fault = fault_within(GAME + rule(do=do), 1)
    assert words in said(fault)
    assert pointed_at(fault).startswith(place)


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("nums.append(▸'four')", "must be a number"),
        ("empty.append(1)\nempty.append(▸'two')", "must be a number"),
        ("nums = [1, 2, ▸'three']", "must be a number"),
        ("if ▸nums: n = 1", "len(...) > 0"),
        ("nums.▸push(1)", "nums.append(item)"),
        ("bag.▸append(1)", "bag[key] = value"),
        ("nums = ▸nums.sort()", "sorted(LIST)"),
        ("▸sorted(nums)", ".sort()"),
        ("▸hero.level = 2", "keys are fixed"),
        ("▸waves[0].append(1)", "never changes"),
        ("row = waves[0]\n▸row[0] = 1", "never changes"),
        ("▸word[0] = 'a'", "does not change in place"),
        ("n = ▸int(word)", "number(x)"),
        ("n = round(n, ▸2)", ".2f"),
        ("grid = list(▸zip(*grid))", "swap rows and columns"),
        ("if first(bat) == ▸None: n = 1", "not alive(x)"),
        ("word = ▸n if n > 0 else ''", "f'{value}'"),
        ("n = ▸nums(0)", "nums[...]"),
        ("for b in bat: n += ▸bat.hp", "write b.hp"),
        ("▸for b in bat if b.hp > 1: n += 1", "on the next line"),
        ("▸random.shuffle(nums)", "write shuffle(...)"),
    ],
)
def test_a_slip_is_told_what_to_write(marked, words):
    before, rest = marked.split("▸")
    fault = only_error(GAME + rule(do=before + rest))
    assert words in said(fault)
    assert pointed_at(fault).startswith(rest)


def test_a_fault_about_a_formulas_value_is_where_that_is_used():
    fault = only_error(GAME + rule(do="n = bag.get(head, 0)") + "[formulas]\nhead = 'nums[0]'")
    assert pointed_at(fault).startswith("head, 0")


def test_an_empty_list_takes_its_type_from_code_that_comes_later():
    text = GAME + rule("read", do="n = sum(b.hp for b in empty)") + rule("fill", do="empty.append(first(bat))")
    assert [fault for fault in faults(text) if fault.severity == "error"] == []
    assert play(text).step(3)["n"] == 6


def test_a_local_table_can_be_filled_with_what_depends_on_its_own_items():
    do = "made = {}\nfor i in range(3):\n hps = [made[k].hp for k in made]\n made[i] = spawn(bat, hp=1 + sum(hps))"
    assert column(after(do), "hp")[3:] == [1, 2, 4]


def test_a_var_can_start_with_a_table_that_code_builds():
    assert play('vars.seen = "{ {i: i * i for i in range(3)} }"\n[scenes.play]')["seen[2]"] == 4


@pytest.mark.parametrize(("written", "mended"), [("[0] * 4", '"{[0] * 4}"'), ("{{0: 0}}", '"{ {0: 0} }"')])
def test_a_var_that_is_text_by_mistake_is_blamed(written, mended):
    assert mended in only_error(f'vars.row = "{written}"' + rule(do="row[0] = 1")).hint


def test_a_mod_that_gives_two_numbers_to_a_list_made_by_code_keeps_it_a_list():
    assert play('vars.row = "{[0] * 3}"' + rule(on="start", do="row.append(7)"), mods=["vars.row = [5, 6]"])["row"] == [
        5,
        6,
        7,
    ]


def test_a_mods_misspelt_removal_of_a_key_is_a_fault():
    [fault] = [each for each in faults(GAME, mods=["vars.bag.aple = false"]) if each.severity == "error"]
    assert fault.hint == "did you mean 'apple'?"


def test_a_var_with_empty_lists_in_it_has_a_constant_first_value():
    var = load("vars.shelves = { top = [], low = [] }\n[scenes.play]").plan.vars["shelves"]
    assert (var.constant, var.first) == (True, {"top": [], "low": []})


def test_a_records_new_key_starts_at_its_first_value_in_an_earlier_state():
    old, new = (play(f"vars.hero = {{ name = 'Ash', hp = 9{more} }}\n[scenes.play]") for more in ("", ", mp = 5"))
    carry_over(new.game, take(old.do("hero.hp = 1").game))
    assert new["hero"] == {"name": "Ash", "hp": 1, "mp": 5}


def test_empty_round_brackets_are_an_empty_list():
    assert after("nothing = ()\nn = 1\nfor x in nothing:\n n = 2")["n"] == 1


@pytest.mark.parametrize("made", ["(y{0}, y{0})", "[y{0}]"])
def test_types_that_grow_on_every_line_are_refused(made):
    lines = ["y0 = (1, 'a')", *(f"y{number + 1} = {made.format(number)}" for number in range(100)), "n = len(y100)"]
    assert "limit" in only_error(GAME + rule(do="\n".join(lines))).message


def test_code_from_outside_cannot_give_a_type_to_a_list_of_the_games():
    game = play(GAME)
    with pytest.raises(Fault, match="nothing in the game puts anything in 'empty'"):
        game.do("empty.append(1)")
    assert game.do("own = []\nown.append(2)\nn = own[0]")["n"] == 2


@pytest.mark.parametrize("both", ["[cats, [pup]]", "[[pup], cats]"])
def test_a_list_that_a_loop_adds_to_through_another_list_learns_of_the_prefab(both):
    do = f"cats = [spawn(cat)]; pup = spawn(dog)\nfor each in {both}: each.append(pup)\nprint(cats[1].lives)"
    error = only_error("prefabs = { cat.vars.lives = 9, dog.vars.bones = 2 }\n" + rule(on="start", do=do))
    assert "lives" in error.message and "dog" in error.message


@pytest.mark.parametrize("reverse", [False, True])
def test_a_long_sort_keeps_the_order_of_equal_keys(reverse):
    found = play(GAME)[f"sorted(range(500), key=lambda k: k * 7 % 5 - 2, reverse={str(reverse).lower()})"]
    assert found == sorted(range(500), key=lambda n: n * 7 % 5 - 2, reverse=reverse)


def test_a_slip_in_what_fills_a_table_puts_no_fault_on_its_uses():
    game = """
    formulas.centre = { takes = ["c"], gives = "c * 64 + 32" }
    prefabs.mark.sprite.size = 9
    vars.reach = {}
    actions.flood = ["seen = {[0, 0]: 1}", "if seen: seen.clear()", "return seen"]
    [scenes.play.rules]
    a = { on = "start", do = ["reach = flood()", "for c in reach: spawn(mark, position=centre(c))"] }
    b = { on = "click(mark)", when = "mark.position // 64 in reach", do = "print(reach[mark.position // 64])" }
    """
    assert only_error(game).place.line == 5


@pytest.mark.parametrize("do", ["for key, ware in shop.items(): print(key)", "print(len(shop.values()))"])
def test_the_record_whose_keys_differ_is_named(do):
    shop = """[data.shop]
    boots = { name = "Boots", cost = 5 }
    power = { name = "Power", price = 3 }
    armor = { name = "Armor", price = 4 }
    """
    assert only_error(shop + rule(do=do)).hint.endswith("unlike 'power', 'boots' has 'cost' and lacks 'price'")
