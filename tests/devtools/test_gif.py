import io

import numpy as np
from PIL import Image, ImageSequence

from tomlplay.devtools.gif import GifRecorder
from tomlplay.testing import load


def test_it_plays_back_as_it_was_drawn_and_a_still_stretch_is_one_frame():
    pictures = []
    for left in (0, 3, 3, 3, 9, 0):
        pictures.append(Image.new("RGB", (16, 8), "navy"))
        pictures[-1].paste("orange", (left, 2, left + 4, 5))
    gif = GifRecorder(load("game.tick_rate = 25\n[scenes.play]").plan, 0, 5, 1, io.BytesIO())
    for tick, picture in enumerate(pictures):
        gif.offer(tick, lambda _, picture=picture: picture)
    with Image.open(io.BytesIO(gif.finish())) as gif:
        assert gif.info["loop"] == 0
        frames = [(np.asarray(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]
    assert [duration for _, duration in frames] == [40, 120, 40, 40]
    assert all(np.array_equal(frame, pictures[n]) for (frame, _), n in zip(frames, (0, 1, 4, 5), strict=True))
