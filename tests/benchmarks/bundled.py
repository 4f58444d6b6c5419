"""Times the first release's games on its engine and on this one: python tests/benchmarks/bundled.py [GAME...]"""

import json
import random
import sys
import time
from pathlib import Path

import first_release
import numpy as np

from tomlplay.testing import load, play

ROOT = Path(__file__).parents[2]
GOAL, FRAMES, ROUNDS, KEY_FRAMES = 2, 900, 3, 15
ARROWS = ["left", "right", "up", "down"]
KEYS = {
    "pixel-run": ARROWS,
    "nexus-defense": [],
    "snake": ARROWS,
    "breakout": ["left", "right", "space"],
    "asteroids": ["left", "right", "up", "space"],
    "platformer": ["left", "right", "right", "space"],
    "swarm": ARROWS,
}


def in_play(loaded):
    game = play(loaded, seed=1)
    if loaded.plan.start != "play":
        game.tap("enter").step(60)
    assert game.scenes == ["play"]
    return game


def one_round(loaded, keys):
    """The seconds of each frame's tick and paint, and the hash of each run. A run that leaves play starts again."""
    game, chance, seconds, hashes = in_play(loaded), random.Random(1), [], []
    while len(seconds) < FRAMES:
        if len(seconds) % KEY_FRAMES == 0:
            held = {key for key in keys if chance.random() < 0.3}
            for key in keys:
                (game.press if key in held else game.release)(key)
        start = time.process_time()
        game.game.step()
        ticked = time.process_time()
        game.canvas()
        seconds.append((ticked - start, time.process_time() - ticked))
        if game.scenes != ["play"]:
            hashes.append(game.state["hash"])
            game = in_play(loaded)
    return seconds, [*hashes, game.state["hash"]]


def loaded_from(folder):
    return load(folder, sets=[] if folder.name == "platformer" else ["game.start='play'"])


def measure(folder):
    """Rounds play alike, so each frame counts with its least time, which leaves out what other programs did."""
    loaded = loaded_from(folder)
    seconds, hashes = zip(*(one_round(loaded, KEYS[folder.name]) for _ in range(ROUNDS)), strict=True)
    return np.min(seconds, axis=0).mean(axis=0).tolist(), hashes[0]


def line(name, ours, theirs):
    times = "".join(f"{seconds * 1e6:8.0f} us" for seconds in (*ours, *theirs))
    return f"{name:15}{times}{sum(theirs) / sum(ours):8.2f}x"


def report(names):
    print(f"{'':15}{'tick':>11}{'paint':>11}{'0.1.0 tick':>11}{'paint':>11}{'ratio':>9}")
    totals = np.zeros((2, 2))
    with first_release.unpacked() as release:
        for name in names:
            command = __file__, "--alone", release / "games" / name
            (ours, hashes), (theirs, old_hashes) = (first_release.output_of(root, *command) for root in (ROOT, release))
            if hashes != old_hashes:
                sys.exit(f"{name} plays differently on the two engines")
            totals += ours, theirs
            print(line(name, ours, theirs), flush=True)
    print(f"{line('sum', *totals)}{GOAL:5}x  {'met' if totals[1].sum() >= GOAL * totals[0].sum() else 'MISSED'}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--alone"]:
        print(json.dumps(measure(Path(sys.argv[2]))))
    else:
        report(sys.argv[1:] or KEYS)
