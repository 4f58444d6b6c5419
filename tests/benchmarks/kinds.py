"""Times five small games, at their size and at ten times that: python tests/benchmarks/kinds.py [GAME...]"""

import sys
import time
from pathlib import Path

from ordinary import GROWTH, peak_bytes
from wide import REWOUND, both

from tomlplay.drawing import Rect
from tomlplay.frontends.desktop.offscreen import Offscreen
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.saves.slots import Slots
from tomlplay.runtime.audit import audit
from tomlplay.testing import load, play

GAMES = Path(__file__).parent / "games" / "kinds"
COLUMNS = ("check", "tick", "frame", "save", "rewind", "megabytes")
TICKS = 12


def milliseconds(work):
    """Of the processor's time."""
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def measure(name, scale):
    def loaded():
        return load(GAMES / f"{name}.toml", sets=[f"vars.scale={scale}"])

    def ticks():
        for _ in range(TICKS):
            line.step()

    def frame():
        canvas = game.paint()
        screen.renderer.submit(canvas, Rect(0, 0, *canvas.size))

    figures, game = {"check": milliseconds(lambda: audit(loaded()))}, play(loaded(), seed=1).game
    line = Timeline(game, Slots(None))
    ticks()
    figures["tick"] = milliseconds(ticks) / TICKS
    with Offscreen(loaded().plan.find_asset) as screen:
        frame()
        figures["frame"] = milliseconds(frame)
    figures["rewind"] = milliseconds(lambda: line.rewind(REWOUND))
    figures["save"] = milliseconds(lambda: line.save("quick"))
    return figures | {"megabytes": peak_bytes(loaded()) / 1e6}


if __name__ == "__main__":
    print(f"{'milliseconds':12}", *(f"{column:>14}" for column in COLUMNS))
    for name in sys.argv[1:] or sorted(path.stem for path in GAMES.glob("*.toml")):
        small, large = measure(name, 1), measure(name, GROWTH)
        print(f"{name:12}", *(f"{both(small[it], large[it]):>14}" for it in COLUMNS), flush=True)
