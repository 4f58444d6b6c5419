from tomlplay.runtime.audit import audit
from tomlplay.systems.ui.screen import Screen
from tomlplay.testing import load, play


def test_check_finds_a_misspelt_style_that_is_worked_out():
    game = """scenes.play.ui.note = { text = "Hi", style = "{'primary' if time > 9 else 'primry'}" }"""
    [fault] = audit(load(game))
    assert (fault.severity, fault.hint) == ("error", "did you mean 'primary'?")
    assert not audit(load(game.replace("primry", "primary")))


def test_a_disabled_primary_button_looks_like_any_disabled_one():
    game = play("""[scenes.menu.ui]
    plain = { text = "A", do = "quit()", enabled = "false" }
    off = { text = "B", do = "quit()", enabled = "false", style = "primary" }
    on = { text = "C", do = "quit()", style = "primary" }
    """)
    plain, off, on = ((box.look.background, box.look.color) for box in Screen(game.world).roots)
    assert plain == off != on
