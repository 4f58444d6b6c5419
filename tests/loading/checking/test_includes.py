"""Mistakes with the files in data/ that games include."""

import pytest

from tomlplay.testing import faults


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("extends = 'title_menu'", "run-menus"),
        ("ui.b = { text = 'B', do = 'push(score_table)' }", "score-table"),
        ("ui.b = { text = 'B', do = 'push(pause_menu)' }", "pause-menu"),
        ("ui.b = { text = 'B', do = 'push(save_menu)' }", "save-slots"),
        ("ui.b = { text = 'B', do = 'new_run()' }", "run-menus"),
        ("""ui.b = { text = 'B', do = "talk('gate')" }""", "dialogue-box"),
    ],
)
def test_a_missing_include_is_named(line, file):
    [fault] = faults(f"[scenes.play]\n{line}")
    assert f'"{file}.toml"' in fault.hint


@pytest.mark.parametrize(("choice", "count"), [("> In -> fiend", 1), ("> In ->friend ", 0), ("A -> b", 0), ("> No", 0)])
def test_check_finds_a_choice_that_leads_nowhere(choice, count):
    line = f"data.dialogue = {{ gate = ['Halt!', '{choice}'], friend = ['Come in.'] }}"
    found = faults(
        f"""{line}\ninclude = ["dialogue-box.toml"]\nscenes.a.ui.b = {{ text = "B", do = "talk('gate')" }}"""
    )
    assert [(fault.place.column, fault.hint) for fault in found] == [
        (line.find("fiend") + 1, "did you mean 'friend'?")
    ] * count
