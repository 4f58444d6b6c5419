"""Writes finished pictures and sounds into one game's folder."""

import io
from pathlib import Path

import numpy as np
import soundfile  # type: ignore[import-untyped, unused-ignore]
from PIL import Image, ImageFilter

from .draw import Picture
from .music import Song, perform
from .synth import RATE, Samples


class Folder:
    def __init__(self, path: Path) -> None:
        path.mkdir(exist_ok=True)
        self.path = path

    def picture(self, name: str, picture: Picture) -> None:
        self.sheet(name, [[picture]])

    def sheet(self, name: str, rows: list[list[Picture]], zoom: int = 1) -> None:
        """Lay equal cells out in a grid; `zoom` enlarges pixel art without smoothing."""
        width, height = rows[0][0].image.size
        image = Image.new("RGBA", (width * len(rows[0]), height * len(rows)))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                image.paste(cell.image, (column * width, row * height))
        image = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)
        opaque = np.asarray(image)[..., 3].min() == 255
        (image.convert("RGB") if opaque else _bleed(image)).save(self.path / f"{name}.png", optimize=True)

    def sound(self, name: str, samples: Samples, peak: float = 0.6) -> None:
        fade_out = np.minimum(1, np.arange(len(samples))[::-1] / (0.01 * RATE))
        centred = (samples - samples.mean()) * fade_out
        soundfile.write(self.path / f"{name}.wav", centred * peak / np.abs(centred).max(), RATE, subtype="PCM_16")

    def music(self, song: Song, name: str = "music") -> None:
        path = self.path / f"{name}.ogg"
        encoded = io.BytesIO()
        with soundfile.SoundFile(encoded, "w", RATE, 2, format="OGG", compression_level=1) as stream:
            for block in np.array_split(perform(song), 100):  # libvorbis takes stack in proportion to a block
                stream.write(block)
        encoded.seek(0)
        # Every Ogg stream gets a random serial number, so a file that already sounds the same is left alone.
        if not (path.exists() and np.array_equal(soundfile.read(path)[0], soundfile.read(encoded)[0])):
            path.write_bytes(encoded.getvalue())


def _bleed(image: Image.Image) -> Image.Image:
    """Give clear pixels their neighbours' colour, so that smooth scaling leaves no dark fringe."""
    pixels = np.array(image)
    clear = pixels[..., 3] == 0
    pixels[clear] = 0
    solid = Image.fromarray(np.dstack([pixels[..., :3], np.where(clear, 0, 255).astype(np.uint8)]))
    near = np.asarray(solid.filter(ImageFilter.BoxBlur(1)), dtype=float)
    pixels[clear, :3] = np.minimum(255, near[clear, :3] * 255 / np.maximum(near[clear, 3:], 1))
    return Image.fromarray(pixels)
