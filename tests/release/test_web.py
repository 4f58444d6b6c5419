"""Every bundled game in a browser."""

import json

import pytest

from support import ROOT
from support.browser import Tab, export, served
from support.processes import cli_here

GAMES = sorted(path.name for path in (ROOT / "games").iterdir())
SMALL = {"viewport": {"width": 320, "height": 240}}  # the browser draws in software

pytestmark = pytest.mark.usefixtures("web_runtime")


@pytest.mark.parametrize("game", GAMES)
def test_a_games_tests_reach_the_desktops_hashes(browser, tmp_path, game):
    scripts = sorted((ROOT / "games" / game / "tests").rglob("*.toml"))
    assert scripts
    with served(export(tmp_path / "site", game)) as address, browser.new_context(**SMALL) as profile:
        profile.add_init_script("requestAnimationFrame = () => {}")  # the scripts get all the processor
        tab = Tab(profile, address)
        for script in scripts:
            desktop = cli_here("run", game, "--script", script, "--json")
            assert desktop.returncode == 0, desktop.stderr
            assert tab.run(script.read_text("utf-8")) == json.loads(desktop.stdout), script.name
        assert not tab.errors


def test_the_launcher_opens_every_game_and_comes_back(browser, tmp_path):
    with served(export(tmp_path / "site")) as address, browser.new_context(**SMALL) as profile:
        tab, titles = Tab(profile, address), set()
        for _ in GAMES:
            tab.page.keyboard.press("Enter")
            tab.page.wait_for_function("document.title !== 'tomlplay'")
            tab.ticks(3)
            titles.add(tab.page.title())
            assert tab.picture().std() > 10
            for key in ("F4", "F4"):
                tab.page.keyboard.press(key)
            tab.page.wait_for_function("document.title === 'tomlplay'")
            tab.page.keyboard.press("ArrowDown")
        assert len(titles) == len(GAMES)
        assert not tab.errors


def test_large_saves_outlast_their_tab_and_leave_room_for_other_games(browser, tmp_path):
    site = export(tmp_path / "site", "swarm", "--set", "vars.hour='midnight'", "--set", "game.start='play'")
    with served(site) as address, browser.new_context(**SMALL) as profile:
        tab = Tab(profile, address)
        tab.until(lambda state: len(state["entities"]) > 10_000)
        tab.page.keyboard.press("F5")
        seed = tab.ticks(2)["seed"]
        with tab.page.expect_event("close"):
            tab.page.close(run_before_unload=True)
        tab = Tab(profile, f"{address}/?seed={seed + 1}")
        tab.page.keyboard.press("F9")
        assert len(tab.until(lambda state: state["seed"] == seed)["entities"]) > 10_000
        tab.page.wait_for_function("JSON.stringify(localStorage).length < 100_000")
        assert not tab.errors
