"""Times the rules of ordinary.py in other words: python tests/benchmarks/reworded.py [ROW[.WORDING]...]"""

import math
import sys
import time
import tomllib
from pathlib import Path

import tomli_w
from ordinary import GROWTH, ROWS
from peers import by_hand

from tomlplay import Fault
from tomlplay.testing import load, play

HERE = Path(__file__).parent
TICKS = 6


def read(name):
    return tomllib.loads((HERE / f"{name}.toml").read_text("utf-8"))


def merged(first, second):
    both = first.keys() & second.keys()
    return first | second | {key: merged(first[key], second[key]) for key in both}


def reworded(row, rule, scale):
    game, side = merged(read("games/ordinary"), read("reworded")["shared"]), round(ROWS[row][0] * math.sqrt(scale))
    scene = game["scenes"][row] | {"size": [side, side]}
    scene["rules"] = {name: each for name, each in scene["rules"].items() if each["on"] == "start"}
    scene["rules"]["reworded"] = {"on": "tick"} | rule
    return play(load(tomli_w.dumps(game | {"scenes": {row: scene}}), sets=[f"vars.scale={scale}"])).game.step


def milliseconds(tick):
    """The mean of the processor's time, once the code has been compiled. It is infinite for a tick that is refused."""
    try:
        tick()
        start, ticks = time.process_time(), 0
        while (ticks := ticks + 1) <= TICKS and time.process_time() - start < 1:
            tick()
    except Fault:
        return math.inf
    return (time.process_time() - start) * 1000 / (ticks - 1)


if __name__ == "__main__":
    print(f"{'':36}{'a tick':>11}{'at ten times':>14}{'beside Python':>15}")
    for row, rules in read("reworded")["rules"].items():
        names = [name for name in rules if not sys.argv[1:] or {row, f"{row}.{name}"} & set(sys.argv)]
        side, peer, _ = ROWS[row]
        theirs = names and peer == "Python" and milliseconds(getattr(by_hand, row.replace("-", "_"))(side))
        for name in names:
            small = milliseconds(reworded(row, rules[name], 1))
            large = milliseconds(reworded(row, rules[name], GROWTH)) if small < 1000 else math.inf
            ratio = f"{theirs / small:14.2f}x" if theirs else ""
            print(f"{f'{row}.{name}':36}{small:8.1f} ms{large / small:13.1f}x{ratio}", flush=True)
