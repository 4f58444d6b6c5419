"""What plugins draw: arrays as pictures, and whatever else their canvas lets through."""

import inspect
import math
import random
from contextlib import ExitStack, suppress

import numpy as np
import pytest
from PIL import Image

from tomlplay import Fault
from tomlplay.drawing import Cells, Cut, Pan, Rect, View, Words
from tomlplay.graphics.canvas import Canvas
from tomlplay.graphics.checked_canvas import CheckedCanvas


def test_an_array_is_drawn_as_a_picture_that_can_change_each_frame(offscreen):
    def drawn(*arrays):
        canvas = Canvas((8, 4))
        canvas.background = 0x0000FFFF
        for number, array in enumerate(arrays):
            CheckedCanvas(canvas).pixels(array, 4 * number, 0, 4, 4)
        return np.asarray(offscreen.render(canvas))[1::2, 1::2].tolist()

    red, green, blue, white = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
    grid = np.uint32([[0xFF0000FF, 0x00FF00FF], [0xFFFFFF00, 0xFF000080]])
    assert drawn(grid, np.uint8([[white]])) == [[red, green, white, white], [blue, [128, 0, 127], white, white]]
    assert drawn(np.uint8([[green, white]])) == [[green, white, blue, blue]] * 2
    assert drawn(grid.T, [["red"], ["lime"]]) == [[red, blue, red, red], [green, [128, 0, 127], green, green]]


NUMBERS = [0, 1, -1, 2.5, 40, 1e9, -1e18, 1e300, 2**40, 10**400, math.nan, math.inf, -math.inf, True, np.float32(3)]
ODD = [
    *NUMBERS,
    *(np.array([number, 2, 1]) for number in NUMBERS),
    *(np.arange(count).astype(kind) for count in (0, 1, 3, 600) for kind in (bool, np.uint8, int, np.float16, complex)),
    *(None, "", "red", "dot.png", "right", b"x", [], [1, 2, 3], [[1], [2, 3]], (1, 2), ("a", "b"), {}, np.array(2)),
    *(np.ones((2, 2)), np.ones((2, 2, 3), np.uint8), np.array(["red"] * 3), np.ma.masked_less([0, 1, 2], 1)),
    *(Cut("dot.png", Cells(*[number] * 5)) for number in NUMBERS),
    *(Cells(2, 2, clear=(1, 2)), Cells(0, 0), Cells(2, 2, spacing=10**9), Cut(5), Cut("dot.png", Cells(2, 2))),
    *(View(Rect(0, 0, 50, 50), (number, 0), 1) for number in NUMBERS),
    *(View(Rect(0, 0, number, 50), (0, 0), number) for number in NUMBERS),
    *(Pan((number, 0), ([1], [number])) for number in NUMBERS),
    *([Words(0, "a", ["a"], 0, 0, "regular", 9, "red", 1)._replace(**{key: it})] for key in Words._fields for it in (
        None, -1, 7, 1e-9, 1e18, math.nan
    )),
]  # fmt: skip
THREE = np.array([10.0, 20, 30])
GOOD = [
    ("sprites", {"x": THREE, "y": 5, "width": 4, "height": 4}),
    ("sprites", {"x": 5, "y": 5, "image": "dot.png"}),
    ("sprites", {"x": THREE, "y": THREE, "image": "dot.png", "keep": "key"}),
    ("sprites", {"x": np.arange(600.0), "y": 5, "image": np.arange(600) % 2, "names": ["", "dot.png"]}),
    ("lines", {"x1": THREE, "y1": 0, "x2": 9, "y2": 9}),
    ("panel", {"left": 0, "top": 0, "width": 9, "height": 9, "border": 1}),
    ("pixels", {"pixels": np.ones((2, 2), np.uint32), "left": 0, "top": 0, "width": 9, "height": 9}),
    ("text", {"text": "a", "x": 5, "y": 5}),
    ("words", {"words": []}),
    ("clip", {"left": 0, "top": 0, "width": 9, "height": 9}),
    ("following", {"entity": 1, "x": 5, "y": 5}),
    ("move_view", {"view": View(Rect(0, 0, 50, 50), (0.3, 0.3)), "pan": Pan((1, 1), ([1], [1, 2]))}),
]


def calls(chance):
    yield from (GOOD[-1], chance.choice(GOOD[:2]))
    method, good = chance.choice(GOOD)
    names = list(inspect.signature(getattr(Canvas, method)).parameters)[1:]
    yield method, good | {chance.choice(names): chance.choice(ODD)}
    yield from chance.sample(GOOD[:8], 2)


@pytest.mark.filterwarnings("ignore")
def test_whatever_the_canvas_takes_the_renderer_draws(offscreen, assets):
    Image.new("RGB", (4, 4), "red").save(assets / "dot.png")
    count, drawn = 600, 0
    for seed in range(count):
        canvas, made = CheckedCanvas(Canvas((50, 50), blend=0.5)), list(calls(random.Random(seed)))
        try:
            with ExitStack() as blocks:
                for method, arguments in made:
                    if block := getattr(canvas, method)(**arguments):
                        blocks.enter_context(block)
        except Exception:  # which would be the painter's fault
            continue
        offscreen.draw(Canvas((50, 50)))  # to drop what was kept
        with suppress(Fault):  # a picture that cannot be read, which a window reports
            offscreen.draw(canvas)
            drawn += 1
    assert drawn > count / 8
