import numpy as np
import pytest
from PIL import Image

from support import aseprite as ase
from support.atlases import encoded, packed
from tomlplay.frontends.desktop.offscreen import Offscreen
from tomlplay.frontends.rendering import framing
from tomlplay.testing import play

LOOKS = [
    "scale = 1",
    "flip_x = true, color = '#80c0ff'",
    "flip_y = true, scale = 2.3",
    "angle = 33, scale = 1.5, opacity = 0.5",
    "scale = 0.5",
    "shape = 'circle', size = [30, 20]",
]


def speckled(size, box, seed):
    picture, pixels = Image.new("RGBA", size), np.random.default_rng(seed).integers(1, 256, (*size[::-1], 4), np.uint8)
    picture.paste(Image.fromarray(pixels).crop(box), box)
    return picture


PICTURES = {
    "a.png": speckled((16, 12), (1, 2, 8, 11), 1),
    "b.png": speckled((16, 12), (4, 0, 16, 5), 2),
    "c.png": speckled((9, 21), (0, 0, 9, 21), 3),
    "d.png": speckled((20, 8), (3, 1, 6, 7), 4),
}
LOOSE = {name: encoded(picture) for name, picture in PICTURES.items()}


@pytest.fixture(scope="module")
def shot(headless_gl):
    """Of a game with each of the sprites in each of the looks."""

    def take(sprites, files, pixelated=False):
        text = f"game = {{ size = [300, 200], pixelated = {str(pixelated).lower()} }}\nprefabs.a.sprite = {{}}\n"
        for row, sprite in enumerate(sprites):
            for column, look in enumerate(LOOKS):
                values = f"position = [{25.3 + 50 * column}, {25 + 49.4 * row}], sprite = {{ {sprite}, {look} }}"
                text += f"scenes.play.spawn.a{row}{column} = {{ prefab = 'a', {values} }}\n"
        game = play(text, files=files)
        with Offscreen(game.game.plan.find_asset) as screen:
            return np.asarray(screen.render(game.canvas()), int)

    return take


def assert_alike(first, second):
    assert first.any() and np.abs(first - second).max() <= 2  # float32 places the same texel a hair apart


@pytest.mark.parametrize(("form", "pixelated"), [("hash", False), ("array", True), ("phaser", False), ("xml", True)])
def test_trimmed_and_rotated_frames_look_as_they_did_before_packing(shot, form, pixelated):
    files = dict(zip(("art/all.atlas", "art/sheet.png"), packed(PICTURES, form), strict=True))
    assert_alike(
        shot([f"sheet = 'art/all.atlas', frame = '{name}'" for name in PICTURES], files, pixelated),
        shot([f"image = '{name}'" for name in PICTURES], LOOSE, pixelated),
    )


@pytest.mark.parametrize("room", [4000, 30])
def test_the_frames_of_an_aseprite_file_in_one_grid_or_in_several(shot, tmp_path, monkeypatch, room):
    monkeypatch.setattr(framing, "_WIDEST", room)
    monkeypatch.setattr(framing, "_TALLEST", room)
    frames = [[ase.cel(0, PICTURES[name])] for name in ("a.png", "b.png", "b.png")]
    file = ase.write(tmp_path / "a.ase", (16, 12), [[ase.layer(), *frames[0]], *frames[1:]]).read_bytes()
    assert_alike(
        shot([f"image = 'a.ase', frame = {frame}" for frame in (0, 2, 3, -2)], {"a.ase": file}),
        shot([f"image = '{name}.png'" for name in "abab"], LOOSE),
    )


def test_a_grid_with_a_margin_and_spacing(shot):
    sheet = Image.new("RGBA", (2 + 16 + 3 + 16 + 2, 2 + 12 + 2), "magenta")
    for column, name in enumerate(("a.png", "b.png")):
        sheet.paste(PICTURES[name], (2 + 19 * column, 2))
    sprites = [f"image = 'grid.png', sheet = [2, 1], margin = 2, spacing = 3, frame = {frame}" for frame in (0, 1)]
    assert_alike(shot(sprites, {"grid.png": encoded(sheet)}), shot([f"image = '{name}.png'" for name in "ab"], LOOSE))


def test_a_tilemap_s_sheet_takes_them_too(headless_gl):
    sheet = Image.new("RGB", (1 + 4 + 2 + 4 + 1, 6), "magenta")
    sheet.paste("lime", (7, 1, 11, 5))
    for keys in "cell = 4", "cell = 8, sheet = [2, 1]":
        table = f"rows = 'aa', legend.a.frame = 1, image = 'grid.png', margin = 1, spacing = 2, {keys}"
        game = play(f"game.size = [8, 4]\nscenes.play.tilemap = {{ {table} }}", files={"grid.png": encoded(sheet)})
        with Offscreen(game.game.plan.find_asset) as screen:
            assert screen.render(game.canvas()).getcolors() == [(32, (0, 255, 0))]
