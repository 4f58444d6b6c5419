"""What every frontend does with a stage: run it, draw it, play its sounds and give it the player's input."""

import time
from collections.abc import Hashable, Sized
from typing import Generic, TypeVar

from tomlplay.frontends.audio import Audio, Speaker
from tomlplay.frontends.held import HeldKeys
from tomlplay.frontends.pacing import Pacer
from tomlplay.frontends.rendering.device import Device
from tomlplay.frontends.rendering.renderer import Renderer
from tomlplay.frontends.stage import Stage
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Canvas, Rect
from tomlplay.input.places import PLACES
from tomlplay.media.images import AssetBudget

_NOTICE_SECONDS = 1.5
_LONGEST_TITLE = 200
_Samples = TypeVar("_Samples", bound=Sized)


class Presenter(Generic[_Samples]):
    """After `start`, a frame is `advance`, `paint`, `draw` and `play_music`."""

    def __init__(self, stage: Stage, speaker: Speaker[_Samples]) -> None:
        self.stage, self.held = stage, HeldKeys(stage)
        self.pacer = Pacer()
        self._audio = Audio(speaker)
        self._notice, self._notice_ends = "", 0.0

    def start(self, device: Device) -> None:
        """Draw with this from now on."""
        self._renderer = Renderer(device)
        self._take_up(self.stage)

    def show(self, stage: Stage) -> None:
        """Close the stage, and go on with another."""
        self.held.release_all()
        self.stage.close()
        self._take_up(stage)

    def _take_up(self, stage: Stage) -> None:
        budget = AssetBudget(stage.limits)
        self.stage = self.held.stage = stage
        self._renderer.use(stage.find_asset, budget, stage.report)
        self._audio.use(stage.find_asset, budget, stage.report)
        self.pacer = Pacer()

    def advance(self) -> bool:
        """Run the ticks that are due, and say whether there is still a stage to show."""
        self.stage.begin_frame()
        for _ in self.pacer.ticks(self.stage.tick_rate):
            self.stage.tick()
        self._audio.play(self.stage.take_sounds(), self.stage.settings)
        if (successor := self.stage.successor()) is None:
            return False
        if successor is not self.stage:
            self.show(successor)
        if changed := self.stage.take_changed_files():
            self._renderer.reload(changed)
            self._audio.reload(changed)
        return True

    def paint(self) -> Canvas:
        canvas = Canvas(self.stage.size, self.pacer.blend)
        self.stage.paint(canvas)
        if time.perf_counter() < self._notice_ends:
            _paint_notice(canvas, self.stage.say(self._notice))
        return canvas

    def draw(self, canvas: Canvas, surface: tuple[int, int]) -> None:
        self._renderer.draw(canvas, surface, letterbox(canvas.size, surface))

    def play_music(self) -> None:
        self._audio.loop(self.stage.music, self.stage.settings)

    def close(self) -> None:
        try:
            self.stage.close()
        finally:
            self._audio.close()

    def press(self, source: Hashable, name: str) -> None:
        """A key of the keyboard went down. Those of `keys.WINDOW_KEYS` end here."""
        settings = self.stage.settings
        if name == "f11":
            settings.fullscreen = not settings.fullscreen
        elif name == "f10":
            settings.muted = not settings.muted
            self._notice = "Sound off (F10)" if settings.muted else "Sound on"
            self._notice_ends = time.perf_counter() + _NOTICE_SECONDS
        else:
            self.held.press(source, self._meant(name))

    def _meant(self, place: str) -> str:
        """A key goes by what is printed on it in a shortcut while typing, or if the stage uses a name of no place."""
        stage, printed = self.stage, self.stage.settings.layout.get(place, place)
        if printed in PLACES:
            is_shortcut = printed != place and ("ctrl" in self.held or "command" in self.held) and stage.takes_typing
            return printed if is_shortcut else place
        is_used = printed != place and any(printed in keys for keys in (stage.bindings or {}).values())
        return printed if is_used else place

    def type(self, text: str) -> None:
        if text := fonts.one_line(text.strip("\r\n\t")):
            self.stage.text(text)

    def paste(self, text: str) -> None:
        self.type(text[: self.stage.limits.typed_text].strip())

    def turn_wheel(self, *, up: bool) -> None:
        name = "wheel-up" if up else "wheel-down"
        self.held.press(name, name)
        self.held.release(name)

    def point(self, x: float, y: float, surface: tuple[int, int]) -> bool:
        """The pointer is this far from the surface's top left. Says whether that is on the stage, not a black bar."""
        if not all(surface):
            return False
        area = letterbox(size := self.stage.size, surface)
        across, down = (x - area.left) * size[0] / area.width, (y - area.top) * size[1] / area.height
        self.stage.point(min(max(across, 0), size[0]), min(max(down, 0), size[1]))
        return 0 <= across < size[0] and 0 <= down < size[1]


def letterbox(size: tuple[float, float], surface: tuple[int, int]) -> Rect:
    """The largest part of a surface that has the shape of `size`, centred, in whole pixels."""
    scale = min(surface[0] / size[0], surface[1] / size[1])
    width, height = (max(1, round(side * scale)) for side in size)
    return Rect((surface[0] - width) // 2, (surface[1] - height) // 2, width, height)


def caption(title: str) -> str:
    return fonts.one_line(title[:_LONGEST_TITLE]).strip() or "tomlplay"


def _paint_notice(canvas: Canvas, notice: str) -> None:
    width, middle = fonts.text_width(notice, "bold", 18) + 32, canvas.size[0] / 2
    canvas.begin_scene()
    canvas.panel(middle - width / 2, 12, width, 34, color=0x000000C0, radius=17)
    canvas.text(notice, middle, 29, font="bold", size=18, align="center", valign="center")
