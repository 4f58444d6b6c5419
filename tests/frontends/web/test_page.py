"""Exported pages, played in a browser with real events. A page takes seconds to start, so each test does much."""

import base64
import json
import re

import numpy as np
import pytest
from PIL import Image

from support import ROOT, cli
from support.browser import PHONE, Tab, export, served

SIZE = 320, 240
TITLE = "</title><script>hacked = 1</script> & $title"
PROBE = f"""
include = ["run-menus.toml"]
game = {{ title = "{TITLE}", id = "probe", size = {list(SIZE)}, start = "title", plugins = ["triple.py"] }}
vars = {{ score = 0, name = "", clicked = [0, 0], push = 0 }}
scoring = {{}}
run = {{ scenes = ["play"], autosave = true }}

[input]
left = ["left", "pad-stick-left"]
right = ["right", "pad-stick-right"]
earn_points = ["space", "pad-a"]
write = ["w"]
aim = ["mouse-left"]

[prefabs.hero]
position = [40, 120]
velocity = [0, 0]
sprite = {{ shape = "box", size = 30, color = "#ff0000" }}
control = {{ left = "left", right = "right", speed = 30 }}

[prefabs.star]
position = [250, 170]
sprite = {{ image = "pixel-run/star.png", size = 70, angle = 20 }}

[scenes.title]
board = {{}}
spawn.star = 1
ui.play = {{ text = "Play", do = "goto(play)", anchor = "center" }}
ui.resume = {{ text = "Continue", do = "continue_run()", anchor = "top", when = "can_continue()" }}
ui.best = {{ text = "Mejor ñ {{best_score()}}", anchor = "bottom-left" }}

[scenes.play]
spawn.hero = 1
music.track = "pixel-run/music.ogg"
rules.earn = {{ on = "press(earn_points)", do = ["score += triple(1)", "sound('pixel-run/star.wav')"] }}
rules.aim = {{ on = "press(aim)", do = "clicked = pointer" }}
rules.lean = {{ on = "tick", do = "push = strength(right)" }}
rules.write = {{ on = "press(write)", do = "push(form)" }}

# Where numbers outgrow the 32 bits of numpy's indices in a browser.
[scenes.wide]
spawn.post = 600
spawn.speck = 50_000
rules.join = {{ on = "touch(a=post, b=post)", do = "link(a, b)" }}
rules.fell = {{ on = "tick", each = "post", when = "post.rank < 300 * time", do = "destroy(post)" }}
rules.pair = {{ on = "start", each = "speck", do = "speck.twins = count(s for s in speck if s.code == speck.code)" }}
rules.tally = {{ on = "every(0.05)", each = "speck", do = ["score += speck.twins", "destroy(speck)"] }}

[prefabs.post]
position = ["{{random(0, 900)}}", "{{random(0, 900)}}"]
collider.size = [10, "{{10 + 90 * (index % 50 == 0)}}"]
vars.rank = "{{index}}"

[prefabs.speck]
vars = {{ code = "{{index - index % 2}}", twins = 0 }}

[scenes.form]
ui.name = {{ type = "field", var = "name", anchor = "center", focus = true }}
"""
PLUGIN = """
import numpy as np
from packaging.version import Version

from tomlplay import Color, Settings


class Board(Settings):
    light: Color = "khaki"
    dark: Color = "plum"


def paint(world, canvas):
    board, squares = world.needed_settings(Board), np.indices((3, 4)).sum(0) % 2
    canvas.pixels(np.where(squares, board.light, board.dark), 4, 4, 40, 30)


def triple(amount: float) -> float:
    return amount * Version("1.2.3").micro


def plugin(app):
    app.add_function("triple", triple)
    app.add_settings("board", Board)
    app.add_painter(paint, needs=Board)
"""
# Headless Chromium has no gamepad, no speaker and no tabs to hide one another.
STAND_INS = """
window.pad = null;
navigator.getGamepads = () => [window.pad];
window.heard = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function () {
  if (this.buffer.getChannelData(0).some((sample) => sample > 0.05)) heard.push(this.loop ? "music" : "effect");
  window.speaker = this.context;
  start.call(this);
};
window.hide = (hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
};
"""
NO_STORAGE = """
Object.defineProperty(window, "localStorage", { get() { throw new DOMException("denied", "SecurityError"); } });
"""
TOOLS = 32  # the height of their strip
WINDOW = {"viewport": {"width": SIZE[0], "height": TOOLS + SIZE[1]}}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The folder of a web site."""
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def site(root):
    with served(root) as address:
        yield address


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    (folder / "game.toml").write_text(PROBE, "utf-8")
    (folder / "triple.py").write_text(PLUGIN)
    (folder / "languages").mkdir()
    (folder / "languages" / "es.toml").write_text('"Play" = "A jugar"\n"Earn points" = "Gana puntos"')
    return folder


@pytest.fixture(scope="module")
def probe(browser, web_runtime, root, site, game):
    export(root / "probe", game, "--allow-plugins")
    return f"{site}/probe/"


@pytest.fixture
def context(browser):
    """Makes a browser's profile, in which the scripts run before each page."""
    made = []

    def make(options, *scripts):
        made.append(browser.new_context(**options))
        for script in (STAND_INS, *scripts):
            made[-1].add_init_script(script)
        return made[-1]

    yield make
    for each in made:
        each.close()


def hero_x(state):
    return next(entity["position"][0] for entity in state["entities"] if entity["prefab"] == "hero")


def middle_of_red(tab):
    """As shares of the canvas."""
    picture = tab.picture()
    rows, columns = np.nonzero((picture == (255, 0, 0)).all(axis=2))
    return (columns.mean() + 0.5) / picture.shape[1], (rows.mean() + 0.5) / picture.shape[0]


def stored_scores(tab):
    [entry] = (
        entry for key, entry in tab.page.evaluate("({ ...localStorage })").items() if key.endswith("/scores.toml")
    )
    return list(map(int, re.findall(r"\nscore = (\d+)", base64.b64decode(entry.split()[1]).decode())))


def play(tab, where=(160, 120)):
    tab.page.mouse.click(*tab.on_screen(where, SIZE))
    return tab.until(lambda state: state["scenes"] == ["play"])


def test_a_page_draws_as_the_desktop_does_and_takes_keys_mouse_and_gamepad(context, probe, game, tmp_path, headless_gl):
    tab = Tab(context(WINDOW), probe)
    page = tab.page
    assert (page.title(), page.evaluate("window.hacked")) == (TITLE, None)
    cli("run", game, "--allow-plugins", "--ticks", 1, "--screenshot", tmp_path / "desktop.png")
    desktop = np.asarray(Image.open(tmp_path / "desktop.png").convert("RGB")).astype(int)
    assert len(np.unique(desktop.reshape(-1, 3), axis=0)) > 500
    assert np.abs(tab.picture() - desktop).max() <= 8

    play(tab)
    page.keyboard.down("ArrowRight")
    tab.until(lambda state: hero_x(state) > 45)
    page.keyboard.up("ArrowRight")
    state = tab.until(lambda state: not state["vars"]["push"])
    assert middle_of_red(tab) == pytest.approx((hero_x(state) / SIZE[0], 0.5), abs=0.005)

    page.keyboard.press("Space")
    tab.until(lambda state: state["vars"]["score"] == 3)
    page.wait_for_function("heard.length === 3")  # the button, the star and the music
    assert sorted(page.evaluate("heard")) == ["effect", "effect", "music"]

    page.evaluate("pad = { index: 0, axes: [0.6, 0, 0, 0], buttons: [{ value: 1 }] }")
    tab.until(lambda state: (state["vars"]["score"], state["vars"]["push"]) == (6, 0.5))
    page.evaluate("pad = null")
    state = tab.until(lambda state: not state["vars"]["push"])

    page.set_viewport_size({"width": 640, "height": TOOLS + 240})
    page.wait_for_function("document.getElementById('screen').width === 640")
    page.mouse.click(160 + 100, TOOLS + 200)
    tab.until(lambda state: state["vars"]["clicked"] == [100, 200])
    page.evaluate(
        "window.loser = document.getElementById('screen').getContext('webgl2').getExtension('WEBGL_lose_context')"
    )
    page.evaluate("loser.loseContext(); setTimeout(() => loser.restoreContext(), 50)")
    tab.ticks(2)
    assert middle_of_red(tab) == pytest.approx(((160 + hero_x(state)) / 640, 0.5), abs=0.005)

    for wanted in (True, False):
        page.keyboard.press("F11")
        page.wait_for_function("wanted => Boolean(document.fullscreenElement) === wanted", arg=wanted)

    page.keyboard.press("w")
    tab.until(lambda state: state["scenes"] == ["play", "form"])
    page.keyboard.type("Ann e")
    for key in ("Backspace", "Shift+B", "Enter"):
        page.keyboard.press(key)
    tab.until(lambda state: state["vars"]["name"] == "Ann B")
    assert not page.is_visible("#touch")

    (script := tmp_path / "wide.toml").write_text("seed = 1\nticks = 30\nset = [\"game.start='wide'\"]")
    expected = json.loads(cli("run", game, "--allow-plugins", "--script", script, "--json").stdout)
    assert expected["vars"]["score"] == 100_000
    assert tab.run(script.read_text()) == expected
    assert not tab.errors


def test_a_phone_has_controls_and_a_keyboard_and_plays_on_without_storage(context, probe):
    tab = Tab(context(PHONE, NO_STORAGE), f"{probe}?language=es")
    page = tab.page
    assert "se perderán al salir" in page.inner_text("#notice")
    assert "A jugar" in tab.state()["text"]
    assert tab.picture().shape[1] == page.evaluate("document.getElementById('screen').width") == 2 * 390
    assert not page.is_visible("#touch")
    page.touchscreen.tap(*tab.on_screen((160, 120), SIZE))
    page.wait_for_selector("#pad .right")
    assert page.locator("#buttons .button").all_inner_texts() == ["Gana puntos", "Write"]
    assert page.locator("#pad .way").count() == 2

    tab.touch(tab.middle_of("#pad .right"), tab.middle_of("text=Gana puntos"), tab.on_screen((200, 50), SIZE))
    state = tab.until(
        lambda state: hero_x(state) > 45 and state["vars"]["score"] == 3 and any(state["vars"]["clicked"])
    )
    assert state["vars"]["clicked"] == pytest.approx([200, 50], abs=1)
    tab.touch()
    state = tab.until(lambda state: not state["vars"]["push"])
    assert middle_of_red(tab) == pytest.approx((hero_x(state) / SIZE[0], 0.5), abs=0.005)

    page.set_viewport_size({"width": 480, "height": 320})
    pad, screen, *on_the_right = (page.locator(it).bounding_box() for it in ("#pad", "#screen", "#tools", "#buttons"))
    assert pad["x"] + pad["width"] <= screen["x"] and screen["height"] == 320
    assert all(screen["x"] + screen["width"] <= box["x"] for box in on_the_right)
    for scenes in (["play", "pause_menu"], ["play"]):
        page.touchscreen.tap(*tab.middle_of("#menu"))
        tab.until(lambda state, scenes=scenes: state["scenes"] == scenes)

    assert page.evaluate("document.activeElement.id") == "screen"
    page.touchscreen.tap(*tab.middle_of("text=Write"))
    page.wait_for_function("document.activeElement.id === 'typing'")
    page.keyboard.insert_text("Zoë!")  # as a phone's keyboard does, with no keys
    page.evaluate("document.execCommand('delete')")
    page.keyboard.insert_text("\n")
    tab.until(lambda state: state["vars"]["name"] == "Zoë")
    assert not tab.errors


def test_a_hidden_tab_pauses_and_neither_of_two_tabs_loses_its_run(context, probe):
    def earn(tab, score):
        for _ in range(int(score - tab.state()["vars"]["score"]) // 3):
            tab.page.keyboard.press("Space")
        tab.until(lambda state: state["vars"]["score"] == score)

    profile = context(WINDOW)
    first = Tab(profile, probe)
    play(first)
    earn(first, 6)
    first.page.wait_for_function("heard.length")
    for leaving, score in (("blur", 6), ("beforeunload", 9)):
        first.page.evaluate(f"dispatchEvent(new Event('{leaving}')); dispatchEvent(new Event('focus'))")
        assert stored_scores(first) == [score]
        earn(first, score + 3)
    first.page.evaluate("hide(true)")
    paused_at = first.state()["tick"]

    second = Tab(profile, probe)
    assert {"Continue", "Mejor ñ 12"} <= set(second.state()["text"])
    assert (first.state()["tick"], first.page.evaluate("speaker.state")) == (paused_at, "suspended")
    play(second)
    earn(second, 3)
    first.page.evaluate("hide(false)")
    earn(first, 15)
    for tab in (second, first):
        with tab.page.expect_event("close"):
            tab.page.close(run_before_unload=True)

    third = Tab(profile, probe)
    assert play(third, (160, 30))["vars"]["score"] in (3, 15)
    third.page.evaluate("hide(true)")
    before = third.page.evaluate("JSON.stringify(localStorage)")
    script = "steps = [{ tick = 1, click = 'Play' }, { tick = 4, do = ['score = 99', 'quit()'] }]"
    assert third.run(script)["vars"]["score"] == 99
    assert stored_scores(third) == [15, 3]
    assert third.page.evaluate("JSON.stringify(localStorage)") == before
    assert not first.errors + second.errors + third.errors


def test_pixel_run_is_small_and_whole_and_plays_in_a_frame_to_the_desktops_hash(context, web_runtime, root, site):
    folder = export(root / "some games" / "run", "pixel-run")
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 25e6
    (root / "host.html").write_text(
        '<link rel="icon" href="data:,"><iframe src="some games/run/index.html?seed=7"></iframe>'
    )
    tab = Tab(context(WINDOW), f"{site}/host.html", wait=False)
    tab.frame = tab.page.frames[1]
    tab.frame.wait_for_function("document.getElementById('progress').value > 0")
    tab.ready()
    assert not tab.frame.is_visible("#progress")
    assert tab.state()["seed"] == 7
    tab.page.keyboard.press("Space")
    tab.until(lambda state: state["scenes"] == ["play"])

    script = min((ROOT / "games/pixel-run/tests").glob("*.toml"))
    expected = json.loads(cli("run", "pixel-run", "--script", script, "--json").stdout)
    assert tab.run(script.read_text("utf-8"))["hash"] == expected["hash"]
    own = f"{site}/some%20games/run/", f"blob:{site}/"
    assert [url for url in tab.requests if not url.startswith(own)] == [f"{site}/host.html"]
    assert not tab.errors


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("delete window.WebAssembly", "This game needs WebAssembly, which this browser lacks"),
        ("HTMLCanvasElement.prototype.getContext = () => null", "This game needs WebGL 2"),
        ("window.fetch = async () => new Response('', { status: 404 })", "(the server answered 404)"),
    ],
)
def test_what_a_browser_lacks_is_said_plainly(context, probe, script, message):
    tab = Tab(context(WINDOW, script), probe, wait=False)
    assert message in tab.page.evaluate("tomlplay.ready.catch((error) => error.message)")
    assert message in tab.page.inner_text("#message")


def test_a_page_that_is_opened_as_a_file_says_what_to_do(context, probe, root):
    tab = Tab(context(WINDOW), (root / "probe" / "index.html").as_uri(), wait=False)
    tab.page.wait_for_selector("text=cannot play this game from a file")
