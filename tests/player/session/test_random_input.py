import random

import pytest

from support.stages import Desk

KEYS = [
    "f2",
    "f5",
    "f9",
    "f6",
    "f7",
    "f7",
    "f8",
    "space",
    "enter",
    "enter",
    "left",
    "up",
    "1",
    "wheel-down",
    "backspace",
]
TEXTS = ["0", "7", "-3", "1e9", "2, 3", "red", "{", "é"]


def mash(desk, chance, moves):
    stage = desk.stage
    for _ in range(moves):
        width, height = stage.size
        if (choice := chance.random()) < 0.5:
            desk.click((chance.uniform(width - 480, width), chance.uniform(0, height)))
        if choice < 0.2:
            stage.text(chance.choice(TEXTS))
        desk.tap("enter" if choice < 0.2 else chance.choice(KEYS))
        if not desk.stage:
            return
        if choice > 0.99:
            stage.reload()


@pytest.mark.parametrize("game", ["pixel-run", "breakout"])
def test_whatever_is_done_in_the_inspector_gives_at_worst_a_fault_on_screen(game, home):
    with Desk.playing(game, reload=False, sets=["game.start=play"]) as desk:
        desk.tap("f1")
        mash(desk, random.Random(1), 200)
        assert "Inspector" in desk.text and desk.stage.inspector.tweaks.changes
