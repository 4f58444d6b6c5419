"""Where widgets stand, what they show, and what is refused."""

from dataclasses import astuple

import numpy as np
import pytest

from tomlplay import Fault
from tomlplay.ecs.hooks import find_button, window_title
from tomlplay.graphics.canvas import Sprites, Text
from tomlplay.persistence.state import hash_of
from tomlplay.systems.ui.screen import Screen
from tomlplay.testing import faults, play


def areas(game):
    return {box.path.replace("'", ""): box.area for root in Screen(game.world).roots for box in root.walk()}


@pytest.mark.parametrize(
    ("keys", "corner"),
    [
        ("", (12, 12)),
        (', anchor = "top"', (350, 12)),
        (', anchor = "center", offset = [5, -5]', (355, 275)),
        (', anchor = "bottom-right"', (688, 548)),
        (', anchor = "left", margin = 0', (0, 280)),
        (", position = [200, 100]", (150, 80)),
        (', position = [200, 100], anchor = "top-right"', (100, 100)),
        (', anchor = "bottom-right", scale = 2', (588, 508)),
    ],
)
def test_a_widget_keeps_to_its_anchor(keys, corner):
    assert areas(play(f"scenes.play.ui.box = {{ size = [100, 40]{keys} }}"))["box"][:2] == corner


def test_rows_and_columns_share_out_their_room():
    found = areas(
        play("""
        [scenes.play.ui.bar]
        type = "row"
        anchor = "bottom"
        size = [800, 60]
        padding = 10
        gap = 5
        items.last = { size = [100, 20], order = 1 }
        items.wide = { grow = true }
        items.hidden = { size = 300, when = "time > 9" }
        items.pair = { gap = 0, items = { a = { size = [50, 10] }, b = { height = 10 } } }
        """)
    )
    assert found["bar"] == (0, 528, 800, 60)
    assert found["bar/wide"] == (10, 538, 620, 40)
    assert found["bar/pair/b"] == (635, 558, 50, 10)
    assert found["bar/last"] == (690, 548, 100, 20)


def test_text_is_whole_until_it_has_a_width():
    words = "word " * 40 + "end"
    game = play(f'scenes.play.ui.long.text = "{words}"\nscenes.play.ui.narrow = {{ text = "one two", width = 40 }}')
    assert game.text == [words, "one", "two"]


def test_values_conditions_styles_and_the_theme_follow_the_game():
    game = play("""
        vars.life = 9
        theme.color = "{'red' if life < 3 else 'white'}"
        theme.styles.big.font_size = "{100 - life}"
        [scenes.play.ui]
        life = { text = "Life {life}", style = "{'big' if life < 5 else 'label'}" }
        low = { text = "Low", when = "life < 5" }
    """)
    assert game.text == ["Life 9"]
    game.do("life = 2")
    assert game.text == ["Life 2", "Low"]
    drawn = game.canvas().drawings[-1].on_screen[0]
    assert (drawn.size, drawn.color) == (98, 0xFF0000FF)


def test_an_image_keeps_its_shape_and_repeats():
    found = areas(play('scenes.play.ui.a = { image = "breakout/brick.png", width = 64, count = 3, gap = 2 }'))
    assert found["a"][2:] == (196, 24)


def test_a_table_shows_its_cells():
    game = play("""
        vars.n = 4
        scenes.play.ui.t = { columns = { a = "Key", b = "Does" }, rows = [["Up", "Jump {n}"], ["Esc"]] }
    """)
    assert game.text == ["Key", "Does", "Up", "Jump 4", "Esc"]


CROWD = """
prefabs.bug = { position = ["{100 * index}", 50], vars.hp = "{index}" }
scenes.play.spawn.bug = 5000
"""


def test_bars_on_entities_are_two_draws():
    game = play(CROWD + 'scenes.play.ui.hp = { each = "bug", when = "bug.hp > 0", value = "{bug.hp}", max = 4 }')
    _, fills = [item.values for drawing in game.canvas().drawings for item in drawing.in_field if type(item) is Sprites]
    assert len(fills["x"]) == 4999
    np.testing.assert_array_equal(fills["width"][:5], [8, 16, 24, 32, 32])
    np.testing.assert_array_equal(fills["x"][:2] - fills["width"][:2] / 2, [84, 184])


def test_only_labels_in_view_are_drawn_and_they_stop_no_click():
    game = play(
        CROWD
        + """
        vars.hits = 0
        input.fire = ["mouse-left"]
        scenes.play.rules.fire = { on = "press(fire)", do = "hits += 1" }
        scenes.play.ui.tag = { each = "b=bug", text = "#{b.hp}", style = "panel", font_size = "{10 + b.hp % 3}" }
        scenes.play.ui.icon = { each = "bug", image = "{'ui/spark.png' if bug.hp > 2 else 'ui/icon.png'}", width = 9 }
        """
    )
    assert game.text == [f"#{number}" for number in range(9)]
    game.click((100, 50))
    game.step()
    assert game["hits"] == 1


def test_painting_leaves_the_state_alone():
    toml = (
        'scoring = {}\nvars.score = 0\nscenes.play.ui.a = { text = "{new_best()} {best_score()}", do = "score += 1" }'
    )
    painted, unpainted = play(toml), play(toml)
    assert painted.text == ["false 0"]
    assert hash_of(painted.game) == hash_of(unpainted.game)


def test_the_window_title_is_a_template():
    game = play("""
        game.title = "Plain"
        vars.name = "Ada"
        scenes.menu = {}
        scenes.play.window.title = "Playing as {name}"
        scenes.over = {}
    """)
    assert window_title(game.world) == "Plain"
    for code in ("goto(play)", "push(over)"):
        game.do(code)
        game.step()
        assert window_title(game.world) == "Playing as Ada"


def test_a_missing_button_gets_a_suggestion():
    game = play('scenes.play.ui.a = { text = "Easy", do = "quit()" }')
    assert find_button(game.world, "easy") == find_button(game.world, "Easy")
    with pytest.raises(Fault, match="no button that reads 'Esay'") as caught:
        find_button(game.world, "Esay")
    assert "Easy" in caught.value.hint


@pytest.mark.parametrize(
    ("widget", "words"),
    [
        ('text = "a", max = 3', "no use for `max`"),
        ('type = "toggle"', "needs `var` or `setting`"),
        ('type = "toggle", var = "name"', "needs a bool var"),
        ('type = "field", var = "n"', "needs a text var"),
        ('type = "slider", var = "n", min = 3, max = 3', "must be above"),
        ('type = "slider", setting = "muted"', "cannot change the setting"),
        ('text = "a", style = "titel"', "did you mean 'title'"),
        ('text = "a", do = "quit()", hotkey = "escpe"', "did you mean 'escape'"),
        ('items.a = { text = "a", anchor = "top" }', "directly under `ui`"),
        ('scores = "scroes"', "did you mean 'scores'"),
        ('scores = "scores", columns = { nmae = "Name" }', "did you mean 'name'"),
        ('text = "a", size = 32', "font_size"),
    ],
)
def test_a_slip_is_named(widget, words):
    (fault,) = faults(
        f'vars = {{ n = 0, name = "" }}\nscenes.play.ui.w = {{ {widget} }}\nwindow.title = "{{n}}{{name}}"'
    )
    assert words in str(fault)
    assert fault.place.line == 2


@pytest.mark.parametrize("anchor", ["center", "top-left", "bottom", "right"])
def test_bare_labels_on_entities_stand_where_measured_ones_do(anchor):
    def drawn(more):
        label = f'each = "bug", text = "a\\n#{{bug.hp}}", anchor = "{anchor}", scale = 1.5, outline = 2{more}'
        game = play(f'{CROWD}scenes.play.ui.tag = {{ {label}, opacity = "{{bug.hp / 4}}" }}')
        return [astuple(item) for item in game.canvas().drawings[-1].in_field if type(item) is Text]

    bare, measured = drawn(""), drawn(', font_size = "{20 + 0 * bug.hp}"')
    assert len(bare) == 9
    for one, other in zip(bare, measured, strict=True):
        assert (one[0], one[3:]) == (other[0], other[3:])
        assert one[1:3] == pytest.approx(other[1:3])


def test_a_field_is_found_by_its_label_or_by_what_it_shows():
    game = play("""
        vars.name = ""
        scenes.play.ui.a = { type = "field", text = "Name", var = "name", placeholder = "Nobody" }
    """)
    assert find_button(game.world, "Nobody") == find_button(game.world, "Name")
    assert find_button(game.do("name = 'Ada'").world, "Ada") == find_button(game.world, "Name")


GEMS = """
vars.word = ""
prefabs.gem.position = "{[100 + 100 * index, 50]}"
scenes.play.spawn.gem = 2
"""


def boxes_drawn(widget):
    drawing = play(f"{GEMS}scenes.play.ui.it = {{ {widget} }}").canvas().drawings[-1]
    return [item for item in (*drawing.in_field, *drawing.on_screen) if isinstance(item, Sprites)]


def test_a_plain_box_follows_entities():
    widget = 'each = "gem", size = 58, radius = 99, border = 3, border_color = "white"'
    (ring,) = boxes_drawn(widget)
    assert list(ring.values["x"]) == [100, 200]
    assert [ring.values[key] for key in ("width", "height", "radius", "outline")] == [58, 58, 29, 3]
    assert faults(f'{GEMS}scenes.play.ui = {{ word.text = "{{word}}", it = {{ {widget} }} }}') == []


def test_a_bar_on_an_entity_with_no_border_is_not_covered_by_one():
    *_, rims = boxes_drawn('each = "gem", value = 1, border = "{2 * (gem.id - 1)}", border_color = "white"')
    assert (list(rims.values["outline"]), list(rims.values["color"])) == ([0, 2], [0, 0xFFFFFFFF])


def test_each_entity_can_choose_the_style_of_its_widget():
    game = play(
        GEMS
        + """
        theme.styles = { low.color = "red", high = { color = "blue", font_size = "{10 + 20}" } }
        [scenes.play.ui.tag]
        each = "gem"
        text = "#{gem.id}"
        style = ["small", "{'low' if gem.id == 1 else 'high'}"]
        """
    )
    drawn = [(item.lines, item.color, item.size) for item in game.canvas().drawings[-1].in_field]
    assert drawn == [(["#1"], 0xFF0000FF, 16), (["#2"], 0x0000FFFF, 30)]


def test_an_image_on_entities_stands_in_a_row_of_its_count():
    drawn = boxes_drawn('each = "gem", image = "ui/icon.png", size = 10, gap = 2, count = "{2 * gem.id - 1}"')
    assert sorted(x for item in drawn for x in item.values["x"][item.order]) == [100, 188, 200, 212]


@pytest.mark.parametrize(("keys", "said"), [("border = 3", "no size"), ('items.a.text = "a"', "with `items`")])
def test_a_box_that_cannot_show_on_entities_is_refused(keys, said):
    assert said in faults(f'{GEMS}scenes.play.ui.it = {{ each = "gem", {keys} }}')[0].message


@pytest.mark.parametrize(
    ("widget", "count"),
    [
        ('text = "", width = 40, height = 40, background = "red"', 1),
        ('each = "gem", text = "{word}", size = 40, background = "red"', 2),
        ('items.a = { text = "{word}", size = 40, background = "red" }', 1),
        ('items.a = { text = "{word}", width = 40, background = "red" }', 0),
        ('text = "{word}", size = 40, background = "red"', 0),
    ],
)
def test_an_empty_label_keeps_its_box_if_it_has_a_size_and_is_no_lone_message(widget, count):
    assert len(boxes_drawn(widget)) == count
