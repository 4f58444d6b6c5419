"""A page's editor and the link that it shares, in a browser. tests/player/modding has the finer points."""

import json

from support import cli
from support.browser import Tab, export, served

GAME = """\
game = { title = "Dot", size = [320, 240] }
vars = { speed = 0, greeting = "Hello" }
scenes.play.spawn.dot = 1
scenes.play.ui.hello = { text = "{greeting} {speed}", anchor = "top" }

[prefabs.dot]
position = [160, 120]
sprite = { shape = "box", size = 80, color = "#ff0000" }

[scenes.play.rules.count]
on = "tick"
do = "speed = 1"
"""
TITLE = "<img src=x onerror=hacked=1>"
WINDOW = {"width": 640, "height": 400}  # small, since it is drawn in software


def color_of_dot(tab):
    picture = tab.picture()
    return tuple(picture[picture.shape[0] // 2, picture.shape[1] // 2])


def test_a_visitor_edits_a_game_and_a_friend_opens_the_link(browser, web_runtime, tmp_path):
    (game := tmp_path / "dot").mkdir()
    (game / "game.toml").write_text(GAME)
    with (
        served(export(tmp_path / "site", game)) as site,
        browser.new_context(viewport=WINDOW) as own,
        browser.new_context(viewport=WINDOW) as other,
    ):
        tab = Tab(own, site)
        page, keys = tab.page, tab.page.keyboard
        assert color_of_dot(tab) == (255, 0, 0)
        page.click("#edit")
        page.locator(".cm-line", has_text="#ff0000").click()
        for key in ("End", *["ArrowLeft"] * 3, *["Backspace"] * 6):
            keys.press(key)
        keys.type("00ff00")

        for key in ("Control+End", *["ArrowLeft"] * 2):
            keys.press(key)
        keys.type(" + len(gre")
        page.wait_for_selector(".cm-tooltip-autocomplete >> text=greeting")
        keys.insert_text("ting")
        page.wait_for_selector("#problems >> text=/game.toml:12 .*greting/")
        assert "".join(page.locator(".cm-lintRange-error").all_inner_texts()) == "greting"
        page.click("#problems .fix")
        tab.until(lambda state: state["vars"]["speed"] == 6)
        assert color_of_dot(tab) == (0, 255, 0)
        assert page.inner_text("#mod-text") == "Your changes are on, with scores of their own"
        page.locator(".cm-line", has_text="len(").get_by_text("speed").hover()
        page.wait_for_selector(".cm-tooltip-hover >> text=speed: number")

        page.click("#share")
        page.fill("#mod-title", TITLE)
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(mod := tmp_path / download.value.suggested_filename)
        link = page.input_value("#link")
        page.close()

        friend = Tab(other, link)
        assert color_of_dot(friend) == (0, 255, 0)
        assert friend.page.inner_text("#mod-text").endswith(f"scores of its own: “{TITLE}”")
        assert friend.page.evaluate("window.hacked") is None
        desktop = json.loads(cli("run", game, "--mod", mod, "--ticks", 3, "--seed", 1, "--json").stdout)
        assert friend.run("seed = 1\nticks = 3")["hash"] == desktop["hash"]
        friend.page.click("#mod-off")
        assert (color_of_dot(friend), friend.page.url) == ((255, 0, 0), f"{site}/")
        assert not tab.errors + friend.errors
        assert all(url.removeprefix("blob:").startswith(site) for url in tab.requests + friend.requests)
