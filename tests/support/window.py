"""Drives a real window on a virtual screen, with real key presses and clicks."""

import ctypes
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from support.processes import PATIENCE, TOMLPLAY, environment, wait_until

SCREEN = (1920, 1200)
_SPARE_KEY_CODES = range(208, 256)  # media keys, which no test presses


@contextmanager
def virtual_screen():
    """Run Xvfb on a free display, and give that display's name."""
    # Without -noreset the server restarts whenever its last client leaves, and refuses the next one meanwhile.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*SCREEN), "-nolisten", "tcp", "-noreset"]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            number = server.stdout.readline().strip()
            log.seek(0)
            assert number, f"Xvfb did not start: {log.read().decode(errors='replace')}"
            yield f":{number}"
        finally:
            server.terminate()


def _map_keys(display, symbols):
    """Give each of X's key codes a symbol, or one without Shift and one with it. Gives what they had."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))
    assert connection, f"cannot open {display}"
    before = {code: tuple(x11.XKeycodeToKeysym(connection, code, level) for level in (0, 1)) for code in symbols}
    for code, symbol in symbols.items():
        levels = symbol if isinstance(symbol, tuple) else (symbol, symbol)
        x11.XChangeKeyboardMapping(connection, code, 2, (ctypes.c_ulong * 2)(*levels), 1)
    x11.XCloseDisplay(connection)
    return before


class Window:
    """Starts `tomlplay ARGS`, or `command`, and waits for its window. Use it in a `with` block, one at a time.

    Keys have X's names (`a`, `Left`, `Return`, `space`, `Escape`, `F11`, `ctrl+s`). Points are pixels from the
    window's top left. Input is only sent, so follow it with `wait_until` rather than with an assertion.
    """

    def __init__(self, display, *args, command=None, cwd=None, env=None):
        self.display = display
        self._held = set()
        self._env = environment({"DISPLAY": display, "WAYLAND_DISPLAY": None, "PYTHONUNBUFFERED": 1, **(env or {})})
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "output")
        self._final_output = None
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*map(os.fspath, command or [TOMLPLAY]), *map(str, args)],
                cwd=cwd,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self.attach()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def xdotool(self, *args, check=True):
        """Run any xdotool command on this display, and give what it printed."""
        done = subprocess.run(
            ["xdotool", *map(str, args)],
            env={**self._env, "LC_ALL": "C.UTF-8"},
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
        )
        assert not (check and done.returncode), f"xdotool {args} failed: {done.stderr}\n{self.output}"
        return done.stdout.strip()

    def attach(self):
        """Wait for the program's window and focus it. Call this again if the program replaces its window."""
        search = ("search", "--onlyvisible", "--maxdepth", 1, "--name", ".")
        self.id = self.wait_until(lambda: self.xdotool(*search, check=False).split(), "a window")[-1]
        self.xdotool("windowmove", self.id, 0, 0)
        self.focus()

    def focus(self):
        self.xdotool("windowfocus", "--sync", self.id)

    def unfocus(self):
        """Take the keyboard away, as switching to another program does."""
        self.xdotool("mousemove", SCREEN[0] - 1, SCREEN[1] - 1)
        self.xdotool("windowfocus", self.xdotool("search", "--maxdepth", 0, "--name", ""))

    def press(self, *keys):
        self._held.update(keys)
        self.xdotool("keydown", *keys)

    def release(self, *keys):
        self._held.difference_update(keys)
        self.xdotool("keyup", *keys)

    def tap(self, *keys):
        self.xdotool("key", *keys)

    def add_keys(self, *symbols):
        """Keys for some of X's symbols, as `tap` takes them, until the next call.

        xdotool would borrow a key for a moment only, and a busy program would look it up too late.
        """
        _map_keys(self.display, dict(zip(_SPARE_KEY_CODES, symbols, strict=False)))
        return _SPARE_KEY_CODES[: len(symbols)]

    @contextmanager
    def remapped(self, symbols):
        """Another keyboard layout: a symbol for each of some key codes."""
        before = _map_keys(self.display, symbols)
        try:
            yield
        finally:
            _map_keys(self.display, before)

    def type(self, text):
        codes = [code for code in map(ord, dict.fromkeys(text)) if code > 0x7F]
        self.add_keys(*(code if code < 0x100 else 0x1000000 + code for code in codes))
        self.xdotool("type", "--delay", 60, "--", text)

    def point(self, x, y):
        self.xdotool("mousemove", "--window", self.id, round(x), round(y))

    def click(self, x, y, button=1):
        self.point(x, y)
        self.xdotool("click", button)

    def resize(self, width, height):
        self.xdotool("windowsize", self.id, width, height)
        self.wait_until(lambda: self.size == (width, height), "the new size")

    @property
    def title(self):
        return self.xdotool("getwindowname", self.id)

    @property
    def box(self):
        """Left, top, right and bottom on the screen."""
        lines = self.xdotool("getwindowgeometry", "--shell", self.id).split()
        geometry = {name: int(value) for name, value in (line.split("=") for line in lines)}
        return geometry["X"], geometry["Y"], geometry["X"] + geometry["WIDTH"], geometry["Y"] + geometry["HEIGHT"]

    @property
    def size(self):
        left, top, right, bottom = self.box
        return right - left, bottom - top

    def grab(self):
        """What the window shows, as an RGB image."""
        return ImageGrab.grab(self.box, xdisplay=self.display).convert("RGB")

    def pixel(self, x, y):
        return self.grab().getpixel((x, y))

    @property
    def output(self):
        """All that the program has printed, on stdout and stderr."""
        if self._final_output is not None:
            return self._final_output
        return self._log.read_text(encoding="utf-8", errors="replace")

    def wait_until(self, predicate, what="the condition", timeout=PATIENCE):
        """As `support.wait_until`, but fails at once, with the program's output, if the program ends."""

        def holds():
            status = self.process.poll()
            result = predicate()
            assert result or status is None, f"the program ended with status {status} before {what}:\n{self.output}"
            return result

        return wait_until(holds, what, timeout)

    def wait_for_exit(self):
        """Wait for the program to end by itself, and give its exit status."""
        return self.process.wait(PATIENCE)

    def close(self):
        """End the program, and leave the screen ready for the next."""
        if self._final_output is not None:
            return
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        if self._held:
            self.release(*self._held)
        self._final_output = self.output
        self._folder.cleanup()
