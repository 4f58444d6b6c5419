"""Labels and text fields with right-to-left text, and with letters that are several characters."""

import pytest

from support.typefaces import hebrew
from tomlplay.graphics.canvas import Text
from tomlplay.testing import play

FIELD = """
vars.name = ""
game.fallback_fonts.hebrew = "hebrew.ttf"
[scenes.play.ui.name]
type = "field"
var = "name"
focus = true
max_length = 3
width = 200
padding = 10
position = [0, 0]
anchor = "top-left"
"""
FAMILY = "👨\u200d👩\u200d👧"


def field(**options):
    return play(FIELD, files={"hebrew.ttf": hebrew()}, **options)


def texts(game):
    return [item for item in game.canvas().drawings[-1].on_screen if isinstance(item, Text)]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["क्षत्रियको"], "क्षत्रिय"),
        (["abe", "\u0301", "x"], "abé"),
        ([FAMILY * 4], FAMILY * 3),
        (["a" + FAMILY, "backspace"], "a"),
        (["किता", "backspace"], "कि"),
        (["किता", "left", "x"], "किxता"),
        (["🇪🇸🇯🇵", "home", "delete"], "🇯🇵"),
        (["אָב", "right", "ג"], "אָגב"),
        (["אָב", "home", "left", "ג"], "אָגב"),
        (["\u093f", "home", "क", "x"], "किx"),
    ],
)
def test_a_field_edits_whole_letters(steps, expected):
    game = field()
    for step in steps:
        (game.tap if step in ("backspace", "delete", "left", "right", "home") else game.type)(step).step()
    assert game.tap("enter").step()["name"] == expected


def test_marks_cannot_pass_the_limit_on_typed_text():
    game = field().type("x").step()
    for _ in range(3):
        game.type("\u0301" * 100).step()
    assert len(game.tap("enter").step()["name"]) == 201


def test_right_to_left_text_starts_at_the_right_of_its_field_where_a_click_finds_it():
    game = field().type("אב").step()
    assert texts(game)[0].x == 170
    assert game.click((189, 20)).step().type("ג").step().tap("enter").step()["name"] == "גאב"


def test_each_paragraph_of_a_label_starts_at_its_own_side():
    game = play('scenes.play.ui.a = { text = "אב\\nab", width = 100, position = [0, 0], anchor = "top-left" }')
    assert [(text.lines, text.x, text.align) for text in texts(game)] == [(["אב"], 100, 1), (["ab"], 0, 0)]


def control(keys, value):
    keys += ", var = 'v', text = 'אב', width = 400, padding = 0, position = [0, 0], anchor = 'top-left'"
    return play(f"vars.v = {value}\nscenes.play.ui.a = {{ {keys} }}")


@pytest.mark.parametrize(("kind", "value", "x"), [("toggle", "true", 400), ("slider", 1, 400), ("field", "''", 398)])
def test_a_right_to_left_label_stands_at_the_right_of_its_control(kind, value, x):
    label = texts(control(f"type = '{kind}'", value))[0]
    assert (list(label.lines), label.x, label.align) == (["אב"], x, 1)


def test_the_track_of_a_mirrored_slider_is_at_the_left_and_still_rises_to_the_right():
    game = control("type = 'slider', max = 10", 5)
    assert [game.click((x, 10)).step(2)["v"] for x in (390, 60, 225)] == [5, 0, 10]


def test_the_list_of_keys_has_right_to_left_names_at_its_right(tmp_path):
    (tmp_path / "languages").mkdir()
    (tmp_path / "languages" / "he.toml").write_text('Jump = "אב"', encoding="utf-8")
    (tmp_path / "game.toml").write_text("input.jump = ['x']\nscenes.play.ui.keys.type = 'keys'")
    for language, name, order in ("en", "Jump", ["Jump", "X"]), ("he", "אב", ["X", "אב"]):
        shown = sorted(texts(play(tmp_path, language=language)), key=lambda text: text.x)
        assert [text.lines[0] for text in shown if text.lines[0] in (name, "X")] == order


def test_typewriter_text_never_shows_part_of_a_letter():
    game = play('scenes.play.ui.a = { text = "क्षत्रिय", reveal = 60 }')
    assert list(dict.fromkeys("".join(game.step().text) for _ in range(9))) == ["", "क्ष", "क्षत्रि", "क्षत्रिय"]
