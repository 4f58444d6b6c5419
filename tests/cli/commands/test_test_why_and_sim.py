import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from support import cli
from support.sample import write_game
from tomlplay.cli import main

SHOP = """
vars = { gold = 0, price = 5, luck = "{random_int(1, 100)}" }
input.buy = ["b"]
prefabs.coin = { collider.size = 10, vars.shine = 0 }
prefabs.thief.collider.size = 10
scenes.shop.spawn.coin = 20
scenes.shop.rules.earn = { on = "every(0.1)", do = "gold += 1" }
scenes.shop.rules.buy = { on = "press(buy)", when = ["gold > 0", "gold >= price"], do = ["gold -= price", "goto(won)"] }
scenes.shop.rules.polish = { on = "tick", each = "coin", when = "coin.id > 15", do = "coin.shine += 1" }
scenes.shop.rules.steal = { on = "touch(thief, coin)", do = "destroy(coin)" }
scenes.shop.rules.flee = { on = "tick", each = "thief", do = "destroy(thief)" }
scenes.won.rules.cheer = { on = "start", do = "luck += 0" }
"""
FILES = {
    "mods/dear.toml": "vars.price = 5000",
    "buy.toml": 'steps = [{ tick = 13, tap = "b" }, { tick = 40, tap = "b" }]',
    "tests/earning.toml": 'steps = [{ tick = 60, expect = "gold == 10" }]',
    "tests/buying.toml": 'steps = [{ tick = 60, tap = "b", scene = "won" }]',
    "tests/too-dear.toml": 'mods = ["dear"]\nset = ["vars.gold=9"]\n'
    'steps = [{ tick = 1, tap = "b", expect = "gold == 9" }]',
}


@pytest.fixture
def tomlplay(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(write_game(tmp_path, SHOP, FILES))

    def call(command, *options):
        status = main([command, ".", *map(str, options)])
        return status, "".join(capsys.readouterr())

    return call


def test_a_games_tests_run_with_and_without_mods(tomlplay):
    assert tomlplay("test") == (0, "ok     buying\nok     earning\nok     too-dear\n3 passed, 0 failed\n")
    status, said = tomlplay("test", "--mod", "dear")
    assert status == 1 and "FAILED buying" in said and "buying.toml:1:" in said and "2 passed, 1 failed" in said
    assert tomlplay("test", "earning")[1].endswith("1 passed, 0 failed\n")
    assert "did you mean 'earning'" in tomlplay("test", "erning")[1]


def test_a_broken_test_does_not_stop_the_others(tomlplay, tmp_path):
    (tmp_path / "tests" / "a.toml").write_text('mods = ["../secret.toml"]')
    status, said = tomlplay("test")
    assert status == 1 and "there is no mod" in said and "3 passed, 1 failed" in said


def test_no_tests_is_no_pass(tmp_path, capsys):
    assert main(["test", str(write_game(tmp_path, SHOP))]) == 1
    assert "no tests" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "tick", "words"),
    [
        ("buy", 12, ["game.toml:8:", "did not fire at tick 12", "press(buy) did not match", "never fired"]),
        ("buy", 13, ["false once: gold >= price", "gold = 2", "price = 5"]),
        ("shop.buy", 40, ["fired once at tick 40"]),
        ("buy", 41, ["not open", "'won'", "last at tick 40"]),
        ("polish", 2, ["fired 5 times", "false 15 times", "coin 1: coin.id = 1", "and 12 more"]),
        ("steal", 2, ["touch(thief, coin) did not match", "0 thief, 20 coin"]),
        ("flee", 2, ["each thief, and there was none"]),
        ("cheer", 40, ["fired once at tick 40"]),
        ("gold", 45, ["is 1 at tick 45", "tick 40: 6 -> 1, by the rule 'buy' (game.toml:8:", "tick 36: 5 -> 6"]),
        ("vars.price", 45, ["nothing has changed it"]),
        ("coin.shine", 3, ["2 -> 3 for coin 16 (and 4 more), by the rule 'polish'"]),
    ],
)
def test_why(tomlplay, name, tick, words):
    status, said = tomlplay("why", name, "--tick", tick, "--script", "buy.toml")
    assert status == 0 and [word for word in words if word not in said] == []


def test_why_suggests_a_name(tomlplay):
    status, said = tomlplay("why", "polsh")
    assert status == 1 and "did you mean 'polish'" in said


def test_sim_shows_a_mod_beside_the_game(tomlplay):
    options = ["--runs", 6, "--ticks", 600, "--until", "won", "--mod", "dear", "--jobs", 1]
    report = json.loads(tomlplay("sim", *options, "--json")[1])
    before, after = report["before"], report["after"]
    assert before["endings"] == {"reached won": 6} and after["endings"] == {"out of time in 'shop'": 6}
    assert before["never_fired"] == ["shop.steal", "shop.flee"] and "shop.buy" in after["never_fired"]
    assert before["vars"]["luck"] == after["vars"]["luck"] and after["vars"]["gold"]["median"] == 100
    status, said = tomlplay("sim", *options, "--var", "gold")
    assert status == 0 and "gold, after" in said and "luck" not in said


def test_sim_with_a_script_and_a_condition(tomlplay):
    report = json.loads(tomlplay("sim", "--runs", 3, "--script", "buy.toml", "--until", "gold == 4", "--json")[1])
    assert report["endings"] == {"reached gold == 4": 3} and report["ticks"]["max"] == 24
    assert "did you mean 'gold'" in tomlplay("sim", "--until", "glod > 1")[1]
    assert "did you mean 'gold'" in tomlplay("sim", "--var", "glod")[1]


def test_sim_keeps_a_replay_of_a_fault_whatever_the_number_of_processes(tmp_path):
    write_game(tmp_path, SHOP.replace('"gold -= price"', '"gold /= luck % 2"'))
    alone, shared = (cli("sim", ".", "--runs", 8, "--json", "--jobs", jobs, cwd=tmp_path) for jobs in (1, 2))
    assert alone.returncode == 1 and alone.stdout == shared.stdout
    (fault,) = json.loads(shared.stdout)["faults"]
    again = cli("run", ".", "--script", fault["replay"], cwd=tmp_path)
    assert 0 < len(fault["seeds"]) < 8 and again.returncode == 1 and again.stderr.strip() == fault["message"]


def test_a_fault_in_what_is_only_shown_is_found(tomlplay, tmp_path):
    write_game(tmp_path, SHOP + 'scenes.shop.ui.odds.text = "{1 / (gold - 5)}"')
    assert "FAILED earning" in tomlplay("test")[1]
    assert tomlplay("sim", "--runs", 1, "--script", "tests/earning.toml")[0] == 1
    assert "zero" in tomlplay("run", "--script", "faults/seed-0.toml")[1]


@pytest.mark.parametrize(("action", "ending", "status"), [("quit()", "quit", 0), ("n = 1 / n", "had a fault", 1)])
def test_why_explains_the_last_tick_of_a_run_that_ends_early(tmp_path, capsys, action, ending, status):
    write_game(tmp_path, f'vars.n = 0\nscenes.play.rules.end = {{ on = "every(0.1)", do = "{action}" }}')
    assert main(["why", str(tmp_path), "end", "--tick", "9"]) == status
    said = capsys.readouterr().out
    assert f"{ending} at tick 6, before tick 9" in said and "fired once at tick 6" in said and "never" not in said


@pytest.mark.parametrize("text", ["", "seed = 3", "steps = []", 'steps = [{ tick = 0, press = "b" }]'])
def test_a_test_in_which_nothing_could_fail_does_not_pass(tomlplay, tmp_path, text):
    (tmp_path / "tests" / "hollow.toml").write_text(text)
    for command in "test", "check":
        status, said = tomlplay(command)
        assert status == 1 and "hollow.toml:1:1: error: this test is empty" in said


def test_a_test_that_only_lets_time_pass_is_a_test(tomlplay, tmp_path):
    (tmp_path / "tests" / "smoke.toml").write_text("ticks = 5")
    assert tomlplay("test", "smoke") == (0, "ok     smoke\n1 passed, 0 failed\n")


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("expect = []", "tests nothing"),
        ('shows = ""', "tests nothing"),
        ('expect = "gold =="', "missing"),
        ("x = 1", "'x'"),
    ],
)
def test_check_tells_of_a_test_that_cannot_be_read(tomlplay, tmp_path, step, words):
    (tmp_path / "tests" / "odd.toml").write_text(f"steps = [{{ tick = 1, {step} }}]")
    status, said = tomlplay("check")
    assert status == 1 and "odd.toml:1:" in said and words in said


@pytest.mark.parametrize("mod_file", ["mod.toml", "rich.toml"])
def test_the_tests_inside_zips_run(tmp_path, capsys, monkeypatch, mod_file):
    monkeypatch.chdir(tmp_path)
    zips = {
        "shop.zip": {"game.toml": SHOP, **FILES},
        "rich.zip": {mod_file: "vars.luck = 7", "tests/lucky.toml": 'steps = [{ tick = 1, expect = "luck == 8" }]'},
    }
    for name, files in zips.items():
        with ZipFile(name, "w") as zipped:
            for path, text in files.items():
                zipped.writestr(path, text)
    assert main(["test", "shop.zip", "--mod", "rich.zip"]) == 1
    out, err = capsys.readouterr()
    assert "FAILED rich/lucky" in out and "3 passed, 1 failed" in out
    assert err.startswith(str(Path("rich.zip/tests/lucky.toml:1:")))


def test_why_follows_a_script_across_a_load(tomlplay, tmp_path):
    (tmp_path / "back.toml").write_text('steps = [{ tick = 13, do = "save()" }, { tick = 40, do = "load()" }]')
    said = tomlplay("why", "gold", "--script", "back.toml", "--tick", 42)[1]
    assert "is 2 at tick 42" in said and "6 -> 2, by loading a save" in said and "changed it 6 times" in said
    said = tomlplay("why", "earn", "--script", "back.toml", "--tick", 45)[1]
    assert "fired once at tick 45" in said and "fired 7 times so far" in said


def test_why_carries_on_from_a_save(tomlplay):
    tomlplay("run", "--ticks", 29, "--save", "shop.save")
    assert "fired once at tick 30" in tomlplay("why", "earn", "--load", "shop.save")[1]
    assert "cannot explain tick 29" in tomlplay("why", "earn", "--load", "shop.save", "--tick", 29)[1]


def test_shows_takes_an_accent_in_either_form(tomlplay, tmp_path):
    script = 'set = ["scenes.shop.ui.sign.text=Caf\\u00e9"]\nsteps = [{ tick = 1, shows = "Cafe\\u0301" }]'
    (tmp_path / "tests" / "sign.toml").write_text(script)
    assert tomlplay("test", "sign") == (0, "ok     sign\n1 passed, 0 failed\n")


def test_a_script_waits_for_a_condition_or_a_scene(tomlplay):
    Path("patient.toml").write_text("""steps = [
        { tick = 1, every = 10, do = "price -= 1" },
        { tick = 1, wait_until = "gold >= price", tap = "b" },
        { tick = 2, wait_until = "won", expect = "gold == 0" },
        { tick = 7, scene = "won" },
    ]""")
    status, said = tomlplay("run", "--script", "patient.toml")
    assert (status, said.split(":")[0]) == (0, "tick 25"), said


def test_a_script_that_waits_in_vain_fails_with_the_values(tomlplay):
    Path("vain.toml").write_text('steps = [{ tick = 1, wait_until = "gold > 99", ticks = 30 }]')
    status, said = tomlplay("run", "--script", "vain.toml")
    assert status == 1 and "vain.toml:1:35: error: at tick 31, this has not come in 30 ticks: gold > 99" in said
    assert "gold = 5" in said


def test_a_test_meets_a_fault_that_is_on_screen_only_at_first(tomlplay):
    Path("mods/brief.toml").write_text('scenes.shop.ui.price.text = "{price / gold}"')
    status, said = tomlplay("test", "earning", "--mod", "brief")
    assert status == 1 and "brief.toml:1:" in said and "at tick 0" in said


def test_sim_leaves_out_the_shared_scenes_that_no_run_reached(tomlplay):
    Path("mods/pause.toml").write_text('include = ["pause-menu.toml"]')
    said = tomlplay("sim", "--mod", "pause", "--runs", 1, "--ticks", 1)[1]
    assert "  won " in said and "pause_menu" not in said and "settings_menu" not in said
