"""Fonts that a game or a mod ships."""

import subprocess
import sys
import zipfile

import pytest

from support import cli
from support.typefaces import font, hebrew
from tomlplay import Fault, fonts
from tomlplay.graphics.canvas import Text
from tomlplay.testing import faults, play

WIDE = font("Go", 2000)
MENU = """
vars.went = false
theme.font = "wide.ttf"
scenes.play.ui.go = { text = "Go", do = "went = true", position = [0, 0], anchor = "top-left", padding = 0 }
"""


def fonts_drawn(game):
    (drawing,) = game.canvas().drawings[1:]
    items = drawing.in_field + drawing.on_screen
    return [each.font for item in items for each in ([item] if isinstance(item, Text) else item.words)]


def test_clicks_land_by_the_widths_of_the_games_own_font():
    assert play(MENU, files={"wide.ttf": WIDE}).click((75, 10)).step()["went"]
    assert not play(MENU, files={"wide.ttf": font("Go")}).click((75, 10)).step()["went"]


def test_a_script_finds_a_button_in_a_fallback_font():
    game = MENU.replace("Go", "אב").replace('theme.font = "wide.ttf"', 'game.fallback_fonts.a = "thin.ttf"')
    assert play(game, files={"thin.ttf": font("אב", 200)}).click("אב").step()["went"]


def test_buttons_and_bars_inherit_a_font_file():
    items = 'a = { text = "Go", do = "quit()" }, b = { text = "Go", value = 1 }, c = { text = "Go", style = "title" }'
    menu = f"[scenes.play.ui.menu]\nfont = 'wide.ttf'\nitems = {{ {items} }}"
    assert fonts_drawn(play(menu, files={"wide.ttf": WIDE})) == ["wide.ttf", "wide.ttf", "display"]


def test_check_warns_once_of_each_letter_that_no_shipped_font_has():
    game = """game.fallback_fonts.a = "a.ttf"
    data.unseen = "五"
    [scenes.play.ui]
    a.text = "Zoë\\u200f 一 Ж"
    b.text = "一二三"
    c.text = "三二"
    """
    (fault,) = (each for each in faults(game, files={"a.ttf": font("一")}) if "font" in each.message)
    assert (fault.severity, fault.place.line) == ("warning", 5) and "has '二', '三', so" in fault.message


def test_sprites_rising_labels_and_plugins_name_a_file():
    def paint(world, canvas):
        canvas.text(f"{fonts.text_width('Go', 'c.ttf')}", 0, 0, font="c.ttf")

    text = """
    prefabs.card.sprite = { text = "Go", font = "fonts/a.ttf" }
    scenes.play.spawn.card = 1
    scenes.play.rules.cheer = { on = "start", do = ["rise('Go', (9, 9), font='b.OTF')", "rise('Go', (9, 9))"] }
    """
    files = dict.fromkeys(("fonts/a.ttf", "b.OTF", "c.ttf"), WIDE)
    game = play(text, files=files, plugins=[lambda app: app.add_painter(paint)]).step()
    assert sorted(fonts_drawn(game)) == ["b.OTF", "c.ttf", "display", "fonts/a.ttf"]
    assert "80.0" in game.text


def test_a_plugin_that_names_no_font_is_told_while_it_paints():
    game = play("[scenes.play]", plugins=[lambda app: app.add_painter(lambda _, c: c.text("a", 0, 0, font="no.ttf"))])
    with pytest.raises(Fault, match=r"there is no file 'no\.ttf'"):
        game.canvas()


def test_mods_add_to_the_fallback_fonts_and_can_remove_one():
    game, files = (
        "game.fallback_fonts.a = 'a.ttf'\n[scenes.play]",
        {"a.ttf": font("一", 100), "b.ttf": font("一二", 10)},
    )
    for mod, expected in (("b = 'b.ttf'", 110), ("a = false, b = 'b.ttf'", 20)):
        with play(game, mods=[f"game.fallback_fonts = {{ {mod} }}"], files=files).game.plan.fonts.in_use():
            assert fonts.text_width("一", size=1000) + fonts.text_width("二", size=1000) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ttf", b"", "is not a font"),
        ("a.ttf", b"version https://git-lfs", "is not a font"),
        ("a.ttf", WIDE[:20], "it is cut short"),
        ("a.ttf", WIDE[:-9], "it is cut short"),
        ("a.ttf", WIDE.replace(b"hmtx", b"xxxx"), "it has no 'hmtx' table"),
        ("a.ttf", WIDE[:200].ljust(len(WIDE), b"\0"), "none of its letters can be read"),
        ("a.woff2", b"wOF2" + WIDE, "is a compressed web font"),
        ("Arial", WIDE, "there is no font called 'Arial'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_font_that_cannot_be_used_is_a_fault_with_its_line(name, content, message):
    (fault,) = faults(f"[scenes.play.ui.a]\ntext = 'a'\nfont = '{name}'", files={name: content})
    assert message in fault.message and fault.place.line == 3


def test_check_follows_a_name_that_is_worked_out():
    (fault,) = faults("vars.face = 'blod'\n[scenes.play.ui.a]\ntext = 'a'\nfont = '{face}'")
    assert (fault.place.line, fault.hint) == (1, "did you mean 'bold'?")


def test_a_copy_and_a_pack_of_a_lone_file_take_its_fonts(tmp_path):
    (tmp_path / "lone.toml").write_text(MENU + "game.fallback_fonts.a = 'he.otf'", "utf-8")
    for name, content in {"wide.ttf": WIDE, "he.otf": hebrew(), "unused.ttf": WIDE}.items():
        (tmp_path / name).write_bytes(content)
    assert cli("new", "copy", "--from", "lone.toml", cwd=tmp_path).returncode == 0
    assert cli("pack", "lone.toml", cwd=tmp_path).returncode == 0
    with zipfile.ZipFile(next(tmp_path.glob("*.zip"))) as packed:
        names = [name.rpartition("/")[2] for name in packed.namelist()]
    for found in (names, [path.name for path in (tmp_path / "copy").iterdir()]):
        assert sorted(name for name in found if name.endswith("tf")) == ["he.otf", "wide.ttf"]


def test_a_game_lays_out_and_runs_without_pillow(tmp_path):
    label = "scenes.play.ui.a = { text = 'one אב two', width = 40, color = 'teal', anchor = 'bottom' }\n"
    (tmp_path / "game.toml").write_text(MENU + label + "scenes.play.ui.b.image = 'ui/icon.png'", "utf-8")
    (tmp_path / "wide.ttf").write_bytes(WIDE)
    code = "import sys; sys.modules['PIL'] = None; from tomlplay.cli import main; sys.exit(main(sys.argv[1:]))"
    command = [sys.executable, "-c", code, "run", tmp_path, "--ticks", "1", "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0 and '"two"' in done.stdout, done.stderr
