import re

from tomlplay.userdata import game_folder, safe_name


def test_any_names_give_different_safe_folders():
    names = [
        "",
        ".",
        "..",
        "../up",
        "a/b",
        "a\\b",
        "CON",
        "nul.txt",
        "Go",
        "go",
        "go ",
        "迷路",
        "迷宮",
        "x" * 999,
        "\udcff\0",
    ]
    safe = [safe_name(name) for name in names]
    assert len(set(safe)) == len(names)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]{11,43}", name) for name in safe)


def test_a_name_stays_readable_however_its_accents_are_spelled():
    assert safe_name("Caf\u00e9 Dash") == safe_name("Cafe\u0301 Dash")
    assert safe_name("Caf\u00e9 Dash").startswith("cafe-dash-")


def test_each_set_of_mods_has_its_own_folder(home):
    assert game_folder("g", ["a", "b"]) == game_folder("g", ["b", "a"])
    folders = {game_folder(game, mods) for game in "gh" for mods in ([], ["a"], ["a", "b"], ["a b"], ["ab"])}
    assert len(folders) == 10
    assert all(folder.is_relative_to(home) for folder in folders)
