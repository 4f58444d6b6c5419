"""Drives a stage as the window does, with no window."""

import time

from support.processes import wait_until
from tomlplay.base.paths import user_folder
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Canvas, Text
from tomlplay.language.syntax.source import Code
from tomlplay.player.game_stage import GameStage
from tomlplay.player.session.sources import _CLOCK_STEP, PlayOptions
from tomlplay.runtime.outside_code import evaluate
from tomlplay.userdata import PlayerSettings

BOX = """
[game]
title = "Box"
size = [640, 480]

[vars]
score = 0
speed = 60

[input]
right = ["right"]
point = ["space"]
leave = ["q"]

[prefabs.box]
position = [100, 100]
velocity = [0, 0]
collider = { size = 40 }
sprite = { shape = "box", size = 40, color = "#ff0000" }
vars = { hp = 3 }

[scenes.play.spawn]
box = 1

[scenes.play.ui]
score = { text = "Score: {score}", anchor = "top-right" }

[scenes.play.rules]
steer = { on = "tick", each = "box", when = "box.hp > 0", do = "box.velocity.x = speed * held(right)" }
count = { on = "press(point)", do = "score += 1" }
leave = { on = "press(leave)", do = "quit()" }
"""


def edit(path, old, new):
    """Change a file as editors do: by putting another in its place."""
    text = path.read_text(encoding="utf-8")
    assert old in text
    spare = path.with_name(f".{path.name}.new")
    spare.write_text(text.replace(old, new), encoding="utf-8")
    spare.replace(path)


class Desk:
    """A person at a stage. Use it in a `with` block."""

    def __init__(self, stage):
        self.stage = stage
        self.sounds, self.changed_files = [], set()
        self._paint()

    @classmethod
    def playing(cls, game, **order):
        time.sleep(_CLOCK_STEP)  # or a file that the test has just written counts as saved during the load
        return cls(GameStage(PlayOptions(game, **{"seed": 1, **order}), PlayerSettings(user_folder())))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.stage:
            self.stage.close()

    def frames(self, count=1):
        """Show frames of one tick each."""
        for _ in range(count):
            stage = self.stage
            stage.begin_frame()
            stage.tick()
            self.sounds += stage.take_sounds()
            self.stage = stage.successor()
            if self.stage is not stage:
                stage.close()
            if self.stage is None:
                return
            self.changed_files |= set(self.stage.take_changed_files())
            self._paint()

    def _paint(self):
        self.canvas = Canvas(self.stage.size)
        self.stage.paint(self.canvas)

    def until(self, predicate):
        wait_until(lambda: self.frames() or predicate(), f"a change to this screen: {self.text}", timeout=8)

    def until_shown(self, text):
        self.until(lambda: text in self.text)

    def tap(self, *keys):
        for key in keys:
            self.stage.press(key)
            self.stage.release(key)
            self.frames(1 + bool(getattr(self.stage, "starting", None)))  # the launcher first says that it is loading

    def click(self, target):
        """Click a point of the screen, or the last text that is drawn with these very words."""
        self.stage.point(*(self._middle_of(target) if isinstance(target, str) else target))
        self.tap("mouse-left")

    def _middle_of(self, words):
        found = [
            to_screen(
                item.x + (0.5 - item.align) * fonts.text_width(words, item.font, item.size), item.top + item.size / 2
            )
            for drawing in self.canvas.drawings
            for items, to_screen in ((drawing.in_field, drawing.view.to_screen), (drawing.on_screen, lambda *at: at))
            for item in items
            if isinstance(item, Text) and item.lines == [words]
        ]
        assert found, f"{words!r} is not on this screen: {self.text}"
        return found[-1]

    @property
    def text(self):
        return " ".join(self.canvas.text_lines)

    @property
    def game(self):
        return self.stage.running.game

    def __getitem__(self, expression):
        return evaluate(self.game, Code.alone(expression, "test"))
