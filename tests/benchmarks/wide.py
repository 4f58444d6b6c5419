"""Time every feature through every interface, at one size and at ten times that. Times are in milliseconds."""

import argparse
import contextlib
import io
import json
import random
import sys
import tempfile
import time
from fnmatch import fnmatch
from pathlib import Path

from workloads import field_side

from tomlplay.cli import main as command
from tomlplay.drawing import Rect
from tomlplay.frontends.desktop.offscreen import Offscreen
from tomlplay.persistence.replays.timeline import Timeline
from tomlplay.persistence.saves.slots import Slots
from tomlplay.persistence.state import state_of
from tomlplay.player.reload.reloading import continue_in
from tomlplay.runtime.game import Game
from tomlplay.testing import load, play

GAMES = Path(__file__).parent / "games"
FLOCKING = Path(__file__).parents[2] / "docs" / "examples" / "flocking"
FEATURES = ["plain", *sorted(path.stem for path in (GAMES / "features").glob("*.toml")), "plugin"]
INTERFACES = ("start", "tick", "paint", "submit", "save", "load", "reload", "rewind", "json")
TICKS, REWOUND = 15, 7
TILE = 16  # pixels
GROWTH = 10


def milliseconds(work, times=3):
    """The median."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return sorted(taken)[times // 2] * 1000


def loaded_with(feature, count):
    """The drifting boxes with one feature added; or the example of a plugin, with half as many birds."""
    if feature == "plugin":
        return load(FLOCKING, sets=[f"vars.birds={count // 2}"])
    side, tiles = field_side(count), random.Random(1)
    rows = ["".join(tiles.choices(".#~", (18, 1, 1), k=side // TILE)) for _ in range(side // TILE)]
    return load(
        (GAMES / "move.toml").read_text("utf-8"),
        mods=[] if feature == "plain" else [(GAMES / "features" / f"{feature}.toml").read_text("utf-8")],
        sets=[f"vars.population={count}", f"scenes.play.size={side}"],
        files={"map.txt": "\n".join(rows)},
    )


def time_feature(feature, count):
    loaded = loaded_with(feature, count)
    times = {"start": milliseconds(lambda: play(loaded))}
    played = play(loaded, seed=1)
    game, line = played.game, Timeline(played.game, Slots(None))

    def reload():
        continue_in(game, lambda: Game(loaded, 1, enter=False)).close()

    times["tick"] = milliseconds(lambda: [line.step() for _ in range(TICKS)]) / TICKS  # some are busier than others
    times["paint"] = milliseconds(game.paint)
    with Offscreen(loaded.plan.find_asset) as screen:
        canvas = game.paint()
        times["submit"] = milliseconds(lambda: screen.renderer.submit(canvas, Rect(0, 0, *canvas.size)))
    times["rewind"] = milliseconds(lambda: line.rewind(REWOUND), 1)
    times["save"] = milliseconds(lambda: line.save("quick"))
    times["load"] = milliseconds(lambda: line.load("quick"))
    times["reload"] = milliseconds(reload)
    times["json"] = milliseconds(lambda: json.dumps(state_of(game)))
    return times


def large_game(prefabs=1, rules=1, scenes=1):
    lines = ['game = { title = "Large", start = "s0" }', "vars.total = 0", 'input.next = "space"']
    for number in range(prefabs):
        parts = f"collider.size = 8, velocity = [1, 2], sprite.color = 'red', vars.mass = {number}"
        lines.append(f"prefabs.p{number} = {{ {parts} }}")
    for scene in range(scenes):
        lines.append(f"[scenes.s{scene}]\nui.total.text = 'Total {{total}}'")
        lines.append(f"rules.leave = {{ on = 'press(next)', do = 'goto(s{(scene + 1) % scenes})' }}")
        lines += [f"spawn.p{number} = 1" for number in range(prefabs)]
        for number in range(rules):
            actions = f"['total += a.mass * {number}', 'b.velocity = -b.velocity']"
            lines.append(f"rules.r{number} = {{ on = 'touch(a=p{number % prefabs}, b=p0)', do = {actions} }}")
    return "\n".join(lines)


def time_command(name, text, *options):
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        path = Path(folder, "game.toml")
        path.write_text(text, "utf-8")

        def run():
            if command([name, str(path), *options]):
                sys.exit(f"`{name}` failed")

        return milliseconds(run)


def with_boxes(name, count, *options):
    sets = ["--set", f"vars.population={count}", "--set", f"scenes.play.size={field_side(count)}"]
    return time_command(name, (GAMES / "move.toml").read_text("utf-8"), *sets, *options)


COMMANDS = {
    "check-prefabs": lambda count: time_command("check", large_game(prefabs=count // 10)),
    "check-rules": lambda count: time_command("check", large_game(rules=count // 10)),
    "check-scenes": lambda count: time_command("check", large_game(scenes=count // 10)),
    "run-prefabs": lambda count: time_command("run", large_game(prefabs=count // 10), "--ticks", "1"),
    "run-json": lambda count: with_boxes("run", count, "--ticks", "60", "--json"),
    "sim": lambda count: with_boxes("sim", count, "--runs", "10", "--ticks", "60", "--jobs", "1"),
}


def both(small, large):
    return " / ".join(f"{value:.2g}" if value < 10 else f"{value:,.0f}" for value in (small, large))


def main():
    parser = argparse.ArgumentParser(prog="python tests/benchmarks/wide.py", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", default=["*"], help=f"names or patterns: {', '.join([*FEATURES, *COMMANDS])}"
    )
    parser.add_argument("--size", type=int, default=1000, help="the smaller number of entities (default: 1000)")
    options = parser.parse_args()
    sizes = options.size, options.size * GROWTH

    def chosen(names):
        return [name for name in names if any(fnmatch(name, pattern) for pattern in options.rows)]

    if not chosen([*FEATURES, *COMMANDS]):
        parser.error("no row has such a name")
    print(f"{f'{sizes[0]:,} / {sizes[1]:,}':<18}", *(f"{name:>14}" for name in INTERFACES))
    for feature in chosen(FEATURES):
        small, large = (time_feature(feature, count) for count in sizes)
        print(f"{feature:<18}", *(f"{both(small[name], large[name]):>14}" for name in INTERFACES), flush=True)
    for name in chosen(COMMANDS):
        print(f"{name:<18} {both(*map(COMMANDS[name], sizes)):>14}", flush=True)


if __name__ == "__main__":
    main()
