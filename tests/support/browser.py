"""Exported pages in headless Chromium, served by a plain static server on loopback."""

import io
import json
import os
import shutil
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image

from tomlplay.cli import main

DESKTOP = {"viewport": {"width": 800, "height": 600}}
PHONE = {"viewport": {"width": 390, "height": 780}, "device_scale_factor": 2, "has_touch": True, "is_mobile": True}
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = (
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # so that it can reach nothing else
)
_PATIENCE = 30  # seconds


def find_chromium():
    """TOMLPLAY_BROWSER names one that is not on the PATH."""
    return next(filter(None, map(shutil.which, (os.environ.get("TOMLPLAY_BROWSER", ""), *_PROGRAMS))), None)


@contextmanager
def headless_chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=find_chromium(), args=_FLAGS)


def export(folder, *arguments):
    assert main(["export", "--web", "--output", str(folder), *map(str, arguments)]) == 0
    return folder


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """The address of a folder, with no / at its end."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Tab:
    """A page, with all that it has asked for and all that has gone wrong in it."""

    def __init__(self, context, address, *, wait=True):
        self.page = self.frame = page = context.new_page()
        self.errors, self.requests = [], []
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on("request", lambda request: self.requests.append(request.url))
        self._devtools = context.new_cdp_session(page)
        page.goto(address)
        if wait:
            self.ready()

    def ready(self):
        self.frame.evaluate("tomlplay.ready")

    def state(self):
        return self.frame.evaluate("tomlplay.state()")

    def run(self, script):
        """The state crosses as JSON, which is far quicker for a large one."""
        return json.loads(self.frame.evaluate("script => tomlplay.run(script).then(JSON.stringify)", script))

    def until(self, holds):
        """The first state of which something holds."""
        deadline = time.monotonic() + _PATIENCE
        while not holds(state := self.state()):
            assert time.monotonic() < deadline, (state["scenes"], state["vars"], state["text"], self.errors)
            self.page.wait_for_timeout(20)
        return state

    def ticks(self, count):
        """The state once at least this many more have run."""
        last = self.state()["tick"] + count
        return self.until(lambda state: state["tick"] >= last)

    def picture(self):
        """What the browser shows of the canvas, as rows of RGB."""
        return np.asarray(Image.open(io.BytesIO(self.frame.locator("#screen").screenshot())).convert("RGB"))

    def middle_of(self, selector):
        box = self.frame.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def on_screen(self, point, size):
        """Where a point of a game's screen lies in the page."""
        box = self.frame.locator("#screen").bounding_box()
        scale = min(box["width"] / size[0], box["height"] / size[1])
        middle = self.middle_of("#screen")
        return tuple(middle[axis] + (point[axis] - size[axis] / 2) * scale for axis in (0, 1))

    def touch(self, *points):
        """Put fingers down one after another, or with none lift them all."""
        fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
        for count in range(1, len(fingers) + 1):
            self._devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": fingers[:count]})
        if not fingers:
            self._devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
