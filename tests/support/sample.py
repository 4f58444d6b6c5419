"""A small game with some of every kind of state, and ways to play it and the bundled games."""

from functools import cache

import numpy as np

from support.processes import ROOT
from support.trees import write_files
from tomlplay.devtools.sim.random_player import RandomPlayer
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import load_game

BUNDLED_GAMES = sorted(path.parent.name for path in (ROOT / "games").glob("*/game.toml"))

SAMPLE = """
[vars]
score = 0
bonus = 1
note = ""
next = "{moth}"
home = [10, 20]

[input]
left = ["left"]
right = ["right"]
pause = ["p"]

[prefabs.net]
position = [400, 300]
velocity = [0, 0]
edges = "clamp"
collider = { size = [200, 300] }
vars = { last = "{none(moth)}" }

[prefabs.moth]
position = "{random_point()}"
velocity = "{polar(random(50, 200), random(0, 360))}"
edges = "wrap"
collider = { shape = "circle", size = 20 }
vars = { hp = 2, label = "moth {index}" }
timers = { life = "{random(0.5, 3)}" }

[prefabs.wasp]
extends = "moth"
edges = "bounce"

[scenes.play]
spawn = { net = 1, moth = 20 }
vars.lost = 0
timers.round = 30

[scenes.play.rules]
mourn = { on = "destroyed(moth)", do = ["lost += 1", "note = moth.label"] }
pay = { on = "event(caught)", do = ["score += caught.worth", "next = caught.kind"] }
steer = { on = "tick", each = "net", do = "net.velocity.x = 300 * (held(right) - held(left))" }
hatch = { on = "every(0.13)", do = "spawn(next)" }
greet = { on = "spawned(wasp)", do = "home = wasp.position" }
hit = { on = "touch(net, moth)", do = ["moth.hp -= 1", "net.last = moth"] }
age = { on = "timeout(moth.life)", do = "destroy(moth)" }
pause = { on = "press(pause)", do = "push(paused)" }

[scenes.play.rules.catch]
on = "tick"
each = "moth"
when = "moth.hp < 2"
do = ["destroy(moth)", "emit(caught, worth=bonus, kind=choice(wasp, next))"]

[scenes.paused.rules]
resume = { on = "press(pause)", do = "pop()" }
"""


def write_game(folder, text=SAMPLE, files=None):
    """Gives the game's folder."""
    return write_files(folder, {"game.toml": text, **(files or {})})


def start(folder, text=SAMPLE, seed=1, **options):
    return Game(load_game(write_game(folder, text)), seed, **options)


@cache
def bundled(name):
    return load_game(name)


def play_randomly(ticks, *targets, seed=0):
    """Give games or timelines the same random input, chosen by looking at the first."""
    player, game = RandomPlayer(seed), getattr(targets[0], "game", targets[0])
    for _ in range(ticks):
        if game.run.finished:
            break
        events = player.act(game)
        for target in targets:
            for event in events:
                target.send(event)
            target.step()


def with_rows_reversed(snapshot):
    for scene in snapshot["scenes"]:
        scene["tables"].reverse()
        for table in scene["tables"]:
            for field in table["fields"].values():
                field["values"] = [part[::-1] if type(part) is np.ndarray else part for part in field["values"]]
    return snapshot
