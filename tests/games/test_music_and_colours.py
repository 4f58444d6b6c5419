"""What can be measured of how the bundled games sound and look."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

ASSETS = Path(__file__).parents[2] / "assets"
TRACKS = sorted(path.relative_to(ASSETS).as_posix() for path in ASSETS.glob("*/*.ogg"))

# On linear RGB, from Machado, Oliveira and Fernandes (2009), at full severity.
VISION = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
RGB_TO_RELATIVE_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])


def lab_of(picture, vision):
    """The CIELAB colour of a picture's median opaque pixel."""
    with Image.open(ASSETS / picture) as image:
        pixels = np.asarray(image.convert("RGBA")).reshape(-1, 4)
    linear = (np.median(pixels[pixels[:, 3] == 255, :3], axis=0) / 255) ** 2.2
    x, y, z = np.cbrt(RGB_TO_RELATIVE_XYZ @ np.clip(VISION[vision] @ linear, 0, 1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("track", TRACKS)
def test_music_lasts_a_minute_is_small_and_loops_without_a_click(track):
    samples, rate = soundfile.read(ASSETS / track, dtype="float32")
    assert len(samples) >= 60 * rate
    assert (ASSETS / track).stat().st_size < 500_000
    assert np.abs(samples).max() < 0.9 and 0.11 < samples.std() < 0.13
    assert np.abs(samples[0] - samples[-1]).max() < 0.03


@pytest.mark.parametrize("vision", VISION)
def test_pixel_runs_stars_bananas_and_meadow_differ_for_every_eye(vision):
    colours = [lab_of(f"pixel-run/{name}.png", vision) for name in ("star", "banana", "play")]
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 35
