from pathlib import Path

from tomlplay.userdata import PlayerSettings


def test_defaults(home):
    settings = PlayerSettings(home)
    assert (settings.volume("music"), settings.muted, settings.fullscreen) == (1, False, False)
    assert (settings.bindings("game"), settings.mods("game")) == ({}, [])
    assert not settings.has_consent(Path("plugin.py"), "digest")
    assert list(home.iterdir()) == []


def test_changes_are_saved_at_once(home):
    settings = PlayerSettings(home)
    settings.muted = settings.fullscreen = True
    settings.rebind("a.b 迷", "jump", ["space", "w"])
    settings.rebind("a.b 迷", "duck", [])
    settings.set_mods("a.b 迷", ["z", "odd\udcff\n", "a"])
    again = PlayerSettings(home)
    assert again.muted and again.fullscreen
    assert again.bindings("a.b 迷") == {"jump": ["space", "w"], "duck": []}
    assert again.mods("a.b 迷") == ["z", "odd\udcff\n", "a"]
    assert (again.bindings("other"), again.mods("other"), again.notices) == ({}, [], [])


def test_volumes_are_clamped_and_wait_for_a_flush(home):
    with PlayerSettings(home) as settings:
        settings.set_volume("music", -1)
        settings.set_volume("effects", 0.25)
        settings.set_volume("master", 3)
        assert PlayerSettings(home).volume("music") == 1
    assert [PlayerSettings(home).volume(channel) for channel in ("music", "effects", "master")] == [0, 0.25, 1]


def test_bindings_go_back_to_the_games_own(home):
    settings = PlayerSettings(home)
    for game, action in [("g", "jump"), ("g", "duck"), ("h", "jump")]:
        settings.rebind(game, action, ["x"])
    settings.rebind("g", "jump", None)
    assert PlayerSettings(home).bindings("g") == {"duck": ["x"]}
    settings.rebind("g", "duck", None)
    assert (PlayerSettings(home).bindings("g"), PlayerSettings(home).bindings("h")) == ({}, {"jump": ["x"]})


def test_consent_is_for_one_file_with_one_content(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PlayerSettings(home).set_consent(Path("plugin.py"), "aaa")
    settings = PlayerSettings(home)
    assert settings.has_consent(tmp_path / "plugin.py", "aaa")
    assert not settings.has_consent(tmp_path / "plugin.py", "bbb")
    assert not settings.has_consent(tmp_path / "other" / "plugin.py", "aaa")
    settings.set_consent(tmp_path / "plugin.py", None)
    assert not PlayerSettings(home).has_consent(tmp_path / "plugin.py", "aaa")


def test_two_games_do_not_undo_each_others_changes(home):
    first, second = PlayerSettings(home), PlayerSettings(home)
    first.muted = True
    second.fullscreen = True
    assert not second.muted
    assert PlayerSettings(home).muted and PlayerSettings(home).fullscreen


def test_wrong_values_are_dropped_and_the_rest_is_kept(home):
    text = 'format = 1\n[volumes]\nmusic = "loud"\nmaster = 9\neffects = 0.5\n[mods]\ng = [1]\nh = ["m"]\n[end]\n'
    (home / "settings.toml").write_text(text)
    settings = PlayerSettings(home)
    assert [settings.volume(channel) for channel in ("music", "master", "effects")] == [1, 1, 0.5]
    assert (settings.mods("g"), settings.mods("h")) == ([], ["m"])
    assert "settings was damaged" in settings.notices[0]


def test_a_file_from_before_languages_is_read_and_gets_the_newer_format(tmp_path):
    (path := tmp_path / "settings.toml").write_text("format = 1\n[volumes]\nmusic = 0.5\n[end]\n")
    PlayerSettings(tmp_path).language = "es"
    settings = PlayerSettings(tmp_path)
    assert (settings.volume("music"), settings.language, list(tmp_path.glob("*damaged*"))) == (0.5, "es", [])
    assert path.read_text().startswith("format = 2")


def test_keys_stored_by_their_print_stay_the_same_keys_and_new_ones_go_by_place(home):
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text('format = 1\n[bindings.g]\nup = ["z", "up"]\nfire = ["a"]\n[end]\n')
    french = PlayerSettings(home)
    french.layout = layout = {"w": "z", "z": "w", "q": "a", "a": "q"}
    assert french.bindings("g") == {"up": ["w", "up"], "fire": ["q"]}
    french.rebind("g", "up", ["z"])
    (again := PlayerSettings(home)).layout = layout
    assert again.bindings("g") == {"up": ["z"], "fire": ["q"]}
    again.rebind("g", "fire", None)
    assert PlayerSettings(home).bindings("g") == {"up": ["z"]}
