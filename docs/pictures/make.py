"""Remakes the README's pictures. Each game plays its script in scripts/, and the picture is of how that ends."""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from tomlplay.testing import load

HERE = Path(__file__).parent
GIF_FROM_TICK = {"breakout": 600, "platformer": 155}
GIF_HEIGHT = 270  # pixels


def run(script: Path, *options: object) -> None:
    command = [sys.executable, "-m", "tomlplay", "run", script.stem, "--script", script, *options]
    subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL)


def shoot(script: Path) -> None:
    game = script.stem
    if game in GIF_FROM_TICK:
        scale = GIF_HEIGHT / load(game).plan.size[1]
        (HERE / f"{game}.gif").unlink(missing_ok=True)
        run(script, "--gif", HERE / f"{game}.gif", "--gif-from", GIF_FROM_TICK[game], "--scale", scale)
        return
    with tempfile.TemporaryDirectory() as folder:
        shot = Path(folder, "shot.png")
        run(script, "--screenshot", shot)
        with Image.open(shot) as picture:
            picture.convert("RGB").save(HERE / f"{game}.jpg", quality=85, subsampling=0)


if __name__ == "__main__":
    for script in sorted(HERE.glob("scripts/*.toml")):
        if script.stem in sys.argv[1:] or not sys.argv[1:]:
            shoot(script)
