"""Times loops over lists beside the very same text in CPython: python tests/benchmarks/lists.py [PROGRAM...]"""

import statistics
import sys
import textwrap
import time
import tomllib
from pathlib import Path

from tomlplay.testing import play

FILE = Path(__file__).parent / "games" / "lists.toml"
GAME = tomllib.loads(FILE.read_text(encoding="utf-8"))
PROGRAMS = [name for name, action in GAME["actions"].items() if isinstance(action, str)]
WARM_UP, TIMINGS = 12, 30


def in_python(program):
    names = {}
    for name, value in GAME["vars"].items():
        names[name] = eval(value[1:-1], names) if isinstance(value, str) else value
    for name, action in GAME["actions"].items():
        takes, code = ([], action) if name in PROGRAMS else (action["takes"], action["do"])
        code = code.replace("true", "True").replace("false", "False")
        exec(f"def {name}({', '.join(takes)}):\n{textwrap.indent(code, '    ')}", names)
    return names[program]


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def speed(program):
    """Over that of CPython. The sides take turns, and the quickest of each counts. Ours is a whole tick."""
    peer, game = in_python(program), play(FILE, sets=[f"scenes.play.rules.work.do='result = {program}()'"])
    theirs, ours = [], []
    for _ in range(WARM_UP + TIMINGS):
        seconds, result = timed(peer)
        theirs.append(seconds)
        ours.append(timed(game.game.step)[0])
        if game["result"] != result:
            raise SystemExit(f"{program} gives {game['result']}, and in CPython {result}")
    ratio = min(theirs) / min(ours)
    print(f"{program:16}{min(theirs) * 1e6:8,.0f} us{min(ours) * 1e6:8,.0f} us{ratio:7.2f}x")
    return ratio


if __name__ == "__main__":
    print(f"{'':16}{'CPython':>11}{'tomlplay':>11}")
    ratios = [speed(program) for program in sys.argv[1:] or PROGRAMS]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}x, median {statistics.median(ratios):.2f}x")
