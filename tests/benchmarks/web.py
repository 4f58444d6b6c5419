"""Times the bundled games in headless Chromium, beside the desktop: python tests/benchmarks/web.py [ROW...]"""

import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import ROOT
from support.browser import Tab, export, headless_chromium, served
from tomlplay.base.paths import user_folder
from tomlplay.frontends.pacing import Pacer
from tomlplay.frontends.web.view import View
from tomlplay.player.game_stage import GameStage
from tomlplay.player.session.sources import PlayOptions
from tomlplay.userdata import PlayerSettings

FIRST_FRAME_GOAL, FRAME_GOAL, HORDE_GOAL = 4, 0.008, 4
STARTS, WARM_BATCHES, BATCHES, FRAMES = 5, 8, 40, 15
FRAME_SECONDS = 0.0167  # just over a tick
SURFACE = 200, 150  # small, since the browser draws in software
KEYS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Space")
HORDE = "vars.hour='midnight'", "game.start='play'", "vars.start_life=1e9"
ROWS = {path.name: (path.name, ()) for path in sorted((ROOT / "games").iterdir())} | {"horde": ("swarm", HORDE)}
ROWS |= {name: (name, ["game.start='play'"]) for name in ("nexus-defense", "pixel-run", "snake")}  # Enter starts none
# Frames come when they are asked for, and each finds one tick due.
HAND_CRANK = f"""
let [now, waiting] = [0, []];
performance.now = () => now;
window.requestAnimationFrame = (frame) => waiting.push(frame);
window.crank = (count) => {{
  while (count--) {{
    now += {FRAME_SECONDS * 1000};
    for (const frame of waiting.splice(0)) frame(now);
  }}
}};
"""


class InBrowser:
    def __init__(self, profile, address):
        profile.add_init_script(HAND_CRANK)
        self._page = Tab(profile, f"{address}/?seed=1").page
        self._devtools = profile.new_cdp_session(self._page)
        self._devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def key(self, code, down):
        (self._page.keyboard.down if down else self._page.keyboard.up)(code)

    def _cpu_seconds(self):
        metrics = self._devtools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    def frames(self):
        start = self._cpu_seconds()
        self._page.evaluate(f"crank({FRAMES})")
        return self._cpu_seconds() - start


class NoPage:
    """Takes every call to JavaScript, and does nothing."""

    largestSide = 4096  # noqa: N815

    def __getattr__(self, _):
        return self

    def __call__(self, *_):
        return self


class OnDesktop:
    """The page's own Python, in this process."""

    def __init__(self, game, sets):
        stage = GameStage(PlayOptions(game, sets=sets, seed=1, reload=False), PlayerSettings(user_folder()))
        self._view, self._running = View(stage, NoPage()), stage.running
        self._view.presenter.pacer = Pacer(lambda: self._now)
        self._now = 0

    @property
    def is_in_play(self):
        return self._running.game.world.scene.name in self._running.loaded.merged.root.find("run", "scenes").plain()

    def key(self, code, down):
        if down:
            self._view.key_down(code, code, False, False)
        else:
            self._view.release(code)

    def frames(self):
        start = time.thread_time()
        for _ in range(FRAMES):
            self._now += FRAME_SECONDS
            self._view.frame(*SURFACE)
        return time.thread_time() - start


def frame_seconds(browser, desktop):
    """Each side's mean, over the same play. Enter and Space get through the menus, which are not timed."""
    chance, batches = random.Random(1), []
    for turn in range(4 * BATCHES):
        if len(batches) == WARM_BATCHES + BATCHES:
            break
        was_in_play = desktop.is_in_play
        held = [key for key in KEYS if chance.random() < 0.3] if was_in_play else [("Enter", "Space")[turn % 2]]
        times = []
        for side in (browser, desktop):
            for key in held:
                side.key(key, True)
            times.append(side.frames() / FRAMES)
            for key in held:
                side.key(key, False)
        batches += [times] * (was_in_play and desktop.is_in_play)
    return map(statistics.mean, zip(*batches[WARM_BATCHES:], strict=True))


def first_frame_seconds(chromium, address):
    """From the request for the page, with nothing cached."""
    with chromium.new_context() as profile:
        return Tab(profile, address, wait=False).page.evaluate("tomlplay.ready.then(() => performance.now())") / 1000


def verdict(value, goal):
    return "met" if value <= goal else "MISSED"


def line_of(row, chromium, work):
    game, sets = ROWS.get(row, ("pixel-run", ()))
    os.environ["TOMLPLAY_HOME"] = str(work / "home")
    with redirect_stdout(None):
        site = export(work / "site", game, *(f"--set={each}" for each in sets))
    with served(site) as address:
        if row == "first-frame":
            seconds = statistics.median(first_frame_seconds(chromium, address) for _ in range(STARTS))
            return f"{seconds:9.2f} s {'':20}{FIRST_FRAME_GOAL:5} s   {verdict(seconds, FIRST_FRAME_GOAL)}"
        with chromium.new_context(viewport={"width": SURFACE[0], "height": SURFACE[1]}) as profile:
            there, here = frame_seconds(InBrowser(profile, address), OnDesktop(game, sets))
    times = f"{there * 1000:9.2f} ms{here * 1000:9.2f} ms{there / here:7.1f}x"
    if row == "horde":
        return f"{times}{HORDE_GOAL:5}x    {verdict(there / here, HORDE_GOAL)}"
    return f"{times}{FRAME_GOAL * 1000:5.0f} ms  {verdict(there, FRAME_GOAL)}"


def main(rows):
    if unknown := set(rows) - {"first-frame", *ROWS}:
        return f"no row is named '{unknown.pop()}'; choose from: first-frame, {', '.join(ROWS)}"
    print(f"{'':15}{'browser':>12}{'desktop':>12}{'ratio':>8}{'goal':>8}")
    with headless_chromium() as chromium:
        for row in rows or ("first-frame", *ROWS):
            with tempfile.TemporaryDirectory() as work:
                print(f"{row:15}{line_of(row, chromium, Path(work))}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
