"""The page's side of a stage: it runs it, draws it, plays its sounds and gives it the player's input."""

import json
from collections.abc import Callable

from tomlplay.base.faults import Fault
from tomlplay.frontends.pacing import Pacer
from tomlplay.frontends.presenter import Presenter, caption
from tomlplay.frontends.stage import Stage
from tomlplay.frontends.web.controls import MOUSE_BUTTONS, name_of_key, read_gamepad
from tomlplay.frontends.web.device import WebDevice
from tomlplay.frontends.web.page import Page
from tomlplay.frontends.web.speaker import WebSpeaker
from tomlplay.frontends.web.touch import touch_layout
from tomlplay.input.places import WEB_CODES, layout_of

_EDITING_KEYS = ("left", "right", "up", "down", "backspace", "delete")


class View:
    """JavaScript calls these methods. Points and sizes are in the canvas's own pixels."""

    def __init__(self, stage: Stage, page: Page) -> None:
        self._page = page
        self.presenter = Presenter(stage, WebSpeaker(page.mixer, self._report))
        self._shown: dict[str, object] = {}
        self._surface = 1, 1
        self._buttons = 0
        self._typed: dict[str, str] = {}
        if stage.settings.fullscreen:  # a page may not start so
            stage.settings.fullscreen = False
        self.start()

    @property
    def stage(self) -> Stage:
        return self.presenter.stage

    def _report(self, fault: Fault) -> None:
        self.stage.report(fault)

    def start(self) -> None:
        """The page has a new WebGL context."""
        self.presenter.start(WebDevice(self._page.graphics))

    def frame(self, width: int, height: int) -> bool:
        """Says whether there is still a stage to show."""
        if not self.presenter.advance():
            return False
        self.draw(width, height)
        self.presenter.play_music()
        return True

    def draw(self, width: int, height: int) -> None:
        stage, page, self._surface = self.stage, self._page, (width, height)
        self.presenter.draw(self.presenter.paint(), self._surface)
        self._follow("title", stage.title, lambda: page.showTitle(caption(stage.title)))
        self._follow("fullscreen", stage.settings.fullscreen, lambda: page.showFullscreen(stage.settings.fullscreen))
        self._follow("text", wanted := stage.wants_text, lambda: page.showKeyboard(wanted))
        self._follow("keys", (stage.bindings, stage.wants_menu_button, stage.settings.language), self._show_controls)

    def _show_controls(self) -> None:
        layout = touch_layout(self.stage.bindings, self.stage.say)
        self._page.showControls(json.dumps(layout | ({} if self.stage.wants_menu_button else {"menu": ""})))

    def _follow(self, name: str, value: object, show: Callable[[], None]) -> None:
        if name not in self._shown or self._shown[name] != value:
            self._shown[name] = value
            show()

    def key_down(self, key: str, code: str, shifted: bool, repeated: bool) -> bool:
        """Says whether the key has a name."""
        name = name_of_key(key, code)
        if not shifted and "alt" not in self.presenter.held:
            self.learn_key(code, key)
        if name and not repeated:
            self.presenter.press(code, name)
        elif name in _EDITING_KEYS and name in self.presenter.held:
            self.stage.repeat(name)
        return name is not None

    def learn_key(self, code: str, text: str) -> None:
        """What a key types. Some browsers tell that only as it is pressed."""
        if (place := WEB_CODES.get(code)) and len(text) == 1:
            self._typed[place] = text
            self.stage.settings.layout = layout_of(self._typed)

    def press(self, source: str, name: str) -> None:
        """An on-screen control went down."""
        self.presenter.held.press(source, name)

    def release(self, source: str) -> None:
        self.presenter.held.release(source)

    def type_text(self, text: str) -> None:
        self.presenter.type(text)

    def paste(self, text: str) -> None:
        self.presenter.paste(text)

    def point(self, x: float, y: float, buttons: int) -> None:
        """`buttons` has a bit for each that is down."""
        on_stage, held = self.presenter.point(x, y, self._surface), self.presenter.held
        for bit, name in enumerate(MOUSE_BUTTONS):
            if not buttons >> bit & 1:
                held.release(name)
            elif on_stage and not self._buttons >> bit & 1:
                held.press(name, name)
        self._buttons = buttons

    def turn_wheel(self, up: bool) -> None:
        self.presenter.turn_wheel(up=up)

    def gamepad(self, pad: int, state: str) -> None:
        """`state` is JSON: its axes and its buttons, or null once it is unplugged."""
        if found := json.loads(state):
            read_gamepad(self.presenter.held, pad, *found)
        else:
            self.presenter.held.unplug(pad)

    def release_all(self) -> None:
        self.presenter.held.release_all()

    def focus(self, focused: bool) -> None:
        if not focused:
            self.release_all()
        self.stage.focus(focused)

    def set_fullscreen(self, on: bool) -> None:
        """The browser has entered or left it by itself, or has refused."""
        self._shown["fullscreen"] = self.stage.settings.fullscreen = on

    def suspend(self) -> None:
        self.release_all()
        self.stage.suspend()
        self.presenter.pacer = Pacer()  # which owes no ticks for the time away

    def close(self) -> None:
        self.presenter.close()
