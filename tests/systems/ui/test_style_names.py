from tomlplay.runtime.audit import audit
from tomlplay.testing import load


def test_check_finds_a_misspelt_style_that_is_worked_out():
    game = """scenes.play.ui.note = { text = "Hi", style = "{'primary' if time > 9 else 'primry'}" }"""
    [fault] = audit(load(game))
    assert (fault.severity, fault.hint) == ("error", "did you mean 'primary'?")
    assert not audit(load(game.replace("primry", "primary")))
