"""Widgets that `each` makes from a list: what they show, how they are worked, and how they scroll."""

from contextlib import closing

import pytest

from support.stages import Desk, edit
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.hooks import find_button, reach_button
from tomlplay.persistence.replays.playback import Playback
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of
from tomlplay.runtime.scripts.reading import click_at, read_script
from tomlplay.systems.ui.screen import Screen
from tomlplay.testing import faults, load, play

SHOP = """
vars = { options = ["a", "b", "c", "d"], bought = "" }
scenes.shop.ui.shelf.items.offer = { each = "o in options", text = "{o}", do = "bought = o" }
"""
LONG = """
vars.chosen = -1
[scenes.shop.ui.menu.items]
top = { text = "Top", do = "chosen = -2" }
list = { height = 200, items.row = { each = "n in range(30)", text = "Row {n}", do = "chosen = n" } }
back = { text = "Back", do = "chosen = -3" }
"""


def tapped(game, *keys):
    for key in keys:
        game.tap(key).step(2)
    return game


def focus(game):
    return Screen(game.world).focus.look.text


def areas(game):
    return {box.look.text: box.area for box in Screen(game.world).controls}


@pytest.mark.parametrize(
    ("each", "text", "shown"),
    [
        ("o in options", "{o}", "a b"),
        ("i, o in enumerate(options, 1)", "{i}{o}", "1a 2b"),
        ("name, n in stock.items()", "{name}{n}", "x1 y2"),
        ("name in stock", "{name}{stock[name]}", "x1 y2"),
        ("o in [o + o for o in options if o != 'a']", "{o}", "bb"),
        ("o in options if o != 'a'", "{o}", "b"),
        ("o in options for n in range(2)", "{o}{n}", "a0 a1 b0 b1"),
        ("w in wares", "{w.name}{w.price}", "axe3 bow5"),
        ("spot in spots", "{spot.y}", "2 4"),
        ("b in bat", "{b.hp}", "0 1 2"),
        ("bat", "{bat.hp}", "0 1 2"),
        ("b=bat", "{b.hp}", "0 1 2"),
        ("b in sorted(bat, key=lambda b: -b.hp)", "{b.hp}", "2 1 0"),
        ("o in options[:0]", "{o}", ""),
    ],
)
def test_each_makes_a_widget_for_every_item(each, text, shown):
    game = play(f"""
    vars = {{ options = ["a", "b"], stock = {{ x = 1, y = 2 }}, spots = [[1, 2], [3, 4]] }}
    data.wares = [{{ name = "axe", price = 3 }}, {{ name = "bow", price = 5 }}]
    prefabs.bat.vars.hp = "{{index}}"
    scenes.play.spawn.bat = 3
    scenes.play.ui.list.items.row = {{ each = "{each}", text = "{text}" }}
    """)
    assert game.text == shown.split()


def test_lists_nest_and_inner_keys_see_the_outer_item():
    game = play("""
    vars.board = [[1, 2, 3], [4, 5, 6]]
    [scenes.play.ui.board.items.row]
    each = "y, row in enumerate(board)"
    type = "row"
    items.cell = { each = "x, n in enumerate(row)", when = "n != 2", text = "{n}", do = "board[y][x] = 9" }
    """)
    assert game.click("5").step(2).text == ["1", "3", "4", "9", "6"]


def test_controls_change_the_item_itself():
    game = play("""
    vars.wares = [{ name = "axe", left = 2, on = false }, { name = "bow", left = 2, on = false }]
    [scenes.play.ui.list.items.ware]
    each = "w in wares"
    items.buy = { text = "Buy {w.name}", do = "w.left -= 1", enabled = "w.left > 0" }
    items.on = { type = "toggle", text = "Use {w.name}", var = "w.on" }
    """)
    for text in ("Buy bow", "Buy bow", "Buy bow", "Use axe"):
        game.click(text).step(2)
    assert game["[(w.left, w.on) for w in wares]"] == game["[(2, true), (0, false)]"]


def test_a_button_keeps_its_item_through_a_wait():
    game = play(SHOP.replace('"bought = o"', '["options.remove(o)", "wait(0.1)", "bought += o"]'))
    game.click("c").step(2).click("a").step(2)
    assert (game["bought"], game.step(10)["bought"], game.text) == ("", "ca", ["b", "d"])


def test_a_button_can_destroy_its_entity_and_go_on():
    game = play("""
    vars.score = 0
    prefabs.card.vars.worth = "{index + 1}"
    scenes.play.spawn.card = 3
    [scenes.play.ui.hand.items.card]
    each = "c in card"
    text = "{c.worth}"
    do = ["wait(0.05)", "destroy(c)", "score += c.worth", "wait(0.05)", "score *= 10"]
    """)
    assert (game.click("2").step(20)["score"], game.text) == (20, ["1", "3"])


@pytest.mark.parametrize(
    ("change", "then"),
    [
        ("options.insert(0, 'z')", "c"),
        ("options.reverse()", "c"),
        ("options.remove('c')", "d"),
        ("options[2] = 'x'", "x"),
        ("options = ['a', 'b']", "b"),
    ],
)
@pytest.mark.parametrize("each", ["o in options", "i, o in enumerate(options)"])
def test_the_focus_keeps_to_its_item_or_else_to_its_place(each, change, then):
    game = tapped(play(SHOP.replace("o in options", each)), "down", "pad-down")
    assert tapped(game.do(change).step(), "enter")["bought"] == then


def test_a_grid_has_rows_of_equal_cells_that_arrows_cross():
    game = play(
        SHOP.replace('"d"', '"wide", "e"') + 'scenes.shop.ui.shelf.type = "grid"\nscenes.shop.ui.shelf.columns = 2'
    )
    cells = areas(game)
    assert len({area[2:] for area in cells.values()}) == 1
    assert cells["a"].top == cells["b"].top < cells["c"].top < cells["e"].top
    assert cells["a"].left == cells["c"].left == cells["e"].left < cells["b"].left
    assert focus(tapped(game, "right", "down")) == "wide"


@pytest.mark.parametrize(("keys", "count", "columns"), [("", 9, 3), (", width = 430", 9, 4), ("", 200, 7)])
def test_a_grid_with_no_columns_is_square_or_fills_its_room(keys, count, columns):
    cell = f'each = "n in range({count})", text = "{{n}}", do = "pass", size = 100'
    game = play(f'scenes.play.ui.all = {{ type = "grid", gap = 10, items.cell = {{ {cell} }}{keys} }}')
    assert len({area.left for area in areas(game).values()}) == columns


@pytest.mark.parametrize("source", [LONG, LONG.replace("height = 200, ", "")])
def test_keys_reach_every_item_in_order_and_keep_it_in_view(source):
    game, met = play(source), []
    assert "Row 29" not in game.text
    assert areas(game)["Back"].top + areas(game)["Back"].height <= 600
    for _ in range(32):
        met.append(focus(tapped(game, "down")))
        assert met[-1] in game.text
    assert met == [*(f"Row {n}" for n in range(30)), "Back", "Top"]


def test_the_wheel_scrolls_and_a_click_meets_only_what_shows():
    game = play(LONG)
    first, back = areas(game)["Row 0"], areas(game)["Back"]
    spot = first.left + 9, first.top + 20
    tapped(game.point(spot), *["wheel-down"] * 40)
    assert "Row 29" in game.text
    assert "Row 0" not in game.text
    assert game.click(spot).step(2)["chosen"] == 26
    assert game.click("Top").step(2)["chosen"] == -2
    assert areas(game)["Back"] == back


def test_the_scrollbar_is_dragged():
    game = play(LONG)
    row = areas(game)["Row 0"]
    game.point((row.left + row.width + 8, row.top + 5)).press("mouse-left").step(2)
    assert "Row 29" in game.point((0, 590)).step(2).text
    assert "Row 29" in game.release("mouse-left").step(2).point((0, 0)).tap("x").step(2).text


def test_paging_keys_move_the_focus_and_scroll_a_list_of_labels():
    assert focus(tapped(play(LONG), "down", "page-down")) == "Row 6"
    log = play('scenes.play.ui.log = { height = 100, items.line = { each = "n in range(9)", text = "{n}" } }')
    assert tapped(log, "pad-rb", "pad-rb", "down", "down").text == ["6", "7", "8"]


def test_a_script_clicks_an_item_that_is_out_of_view():
    assert play(LONG).click("Row 22").step(2)["chosen"] == 22


def test_looking_at_a_list_changes_no_state():
    game = tapped(play(LONG), *["down"] * 9)
    before = hash_of(game.game)
    assert "Row 8" in game.text
    assert hash_of(game.game) == before


def test_a_snapshot_keeps_the_scroll_the_focus_and_a_waiting_item():
    source = """
    vars = { wares = "{[{'n': n} for n in range(30)]}", got = [] }
    [scenes.shop.ui.list.items.ware]
    each = "w in wares"
    text = "{w.n}"
    do = ["wait(0.2)", "got.append(w.n)"]
    """
    game, restored = tapped(play(source), *["down"] * 20, "enter"), play(source)
    restore(restored.game, take(game.game))
    for each in (game, restored):
        tapped(each.do("wares[20].n = 99"), "down", "enter").step(20)
    assert (restored["got"], restored.text) == ([20, 21], game.text)
    assert hash_of(restored.game) == hash_of(game.game)


def test_widgets_of_a_list_can_stand_where_they_like():
    game = play('scenes.play.ui.n = { each = "n in [1, 2]", text = "{n}", do = "pass", position = "{[n * 100, 50]}" }')
    assert [box.center for box in Screen(game.world).controls] == [(100, 50), (200, 50)]


@pytest.mark.parametrize(
    ("widget", "said"),
    [
        ('items.o = { each = "options", text = "a" }', 'each = "o in options"'),
        ('items.o = { each = "o for o in options", text = "a" }', "leave out the `for`"),
        ('items.o = { each = "o in 3", text = "a" }', "range(3)"),
        ('items.o = { each = "o in option", text = "a" }', "options"),
        ('items.o = { each = "options in options", text = "a" }', "already used"),
        ('items.o = { each = "a, b in options", text = "a" }', "2 names"),
        ('items.o = { each = "w in wares", do = "w.price = 1" }', "data"),
        ('items.o = { each = "o in options", type = "grid", text = "a" }', "has this one in its `items`"),
        ('items.o = { each = "o in options", type = "field", var = "o" }', 'var = "LIST[i]"'),
        ('each = "o in options", text = "a"', "one place"),
        ('type = "grid", columns = 0', "1 or more"),
        ('rows = [["a"]], columns = 2', "headings"),
    ],
)
def test_mistakes_are_explained(widget, said):
    found = faults(f'vars.options = ["a"]\ndata.wares = [{{ price = 3 }}]\nscenes.play.ui.list = {{ {widget} }}')
    assert said in f"{found[0].message} {found[0].hint}"


@pytest.mark.parametrize("keys", ['image = "{o}"', 'do = "sound(o)"', 'text = "a", style = "{o}"'])
def test_checking_ahead_follows_the_items(keys):
    found = faults(f'data.names = ["nope.png"]\nscenes.play.ui.list.items.o = {{ each = "o in names", {keys} }}')
    assert ["'nope.png'" in fault.message for fault in found] == [True]


def test_a_rule_is_told_to_use_a_loop():
    found = faults('scenes.play.rules.a = { on = "tick", each = "n in range(3)", do = "print(n)" }')
    assert "`for n in range(3):`" in found[0].hint


def test_a_live_reload_keeps_the_focus_and_a_waiting_item(home, tmp_path):
    main = tmp_path / "game.toml"
    main.write_text(SHOP.replace('"bought = o"', '["wait(0.2)", "bought += o"]'))
    with Desk.playing(main, reload=False) as desk:
        desk.tap("down", "enter", "down")
        edit(main, "bought += o", "bought += o.upper()")
        desk.stage.reload()
        desk.frames()
        desk.tap("enter")
        desk.frames(20)
        assert desk["bought"] == "BC"


@pytest.mark.parametrize(
    "keys", ['each = "n in range(6000)"', 'each = "n in range(90)", items.m.each = "m in range(90)"']
)
def test_a_list_has_a_limit(keys):
    with pytest.raises(Fault, match="limit of 5,000"):
        _ = play(f"scenes.play.ui.all.items.n = {{ {keys} }}").text


def test_reaching_a_scrolled_out_button_is_input_that_a_replay_holds(tmp_path):
    line, direct = Timeline(play(LONG).game), play(LONG)
    world, before = line.game.world, hash_of(line.game)
    events = [*reach_button(world, "Row 20"), *click_at(find_button(world, "Row 20"), on_screen=True)]
    assert hash_of(line.game) == before
    for event in events:
        line.send(event)
    line.step()
    line.write(tmp_path / "run.toml")
    with closing(Playback(load(LONG), read_script(tmp_path / "run.toml", Limits()))) as show:
        show.finish()
        assert (show.failures, show.game.run.vars["chosen"]) == ([], 20)
    assert direct.click("Row 20").step()["chosen"] == 20


def test_an_empty_grid_with_no_gap_can_be_narrower_than_its_padding():
    game = play("""
    vars.options = []
    scenes.shop.rules.stock = { on = "every(1)", do = "options.append('a')" }
    scenes.shop.ui.shelf = { type = "grid", gap = 0, width = 10, padding = 20, items.it = { each = "o in options", text = "{o}" } }
    """)  # noqa: E501
    assert game.text == []
    assert game.step(60).text == ["a"]
