"""Remake the assets: `python -m assets.make [FOLDER ...]`, from the repository's root."""

import argparse
from pathlib import Path

from . import (
    adventure,
    asteroids,
    breakout,
    cards,
    falling_blocks,
    nexus_defense,
    pixel_run,
    platformer,
    snake,
    swarm,
    ui,
)
from .output import Folder

MAKERS = {
    "pixel-run": pixel_run.make,
    "nexus-defense": nexus_defense.make,
    "snake": snake.make,
    "breakout": breakout.make,
    "asteroids": asteroids.make,
    "platformer": platformer.make,
    "swarm": swarm.make,
    "falling-blocks": falling_blocks.make,
    "adventure": adventure.make,
    "cards": cards.make,
    "ui": ui.make,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m assets.make", description="Remake pictures, sounds and music.")
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help=f"any of {', '.join(MAKERS)}; all by default")
    names = parser.parse_args().folders or list(MAKERS)
    for name in names:
        if name not in MAKERS:
            parser.error(f"no folder is called {name!r}; choose from {', '.join(MAKERS)}")
    for name in names:
        MAKERS[name](Folder(Path(__file__).parent.parent / name))
        print(f"Made {name}")


if __name__ == "__main__":
    main()
