"""Small maps for the tests of ways and sight."""

import random

from tomlplay.player.reload.reloading import continue_in
from tomlplay.runtime.game import Game
from tomlplay.testing import Played, play

CELL = 10


def game_text(rows, extra=""):
    lines = "\\n".join(rows)
    return f"""{extra}
[scenes.play.tilemap]
cell = {CELL}
rows = "{lines}"
legend."#" = {{ solid = true, color = "gray" }}
legend."-" = {{ one_way = true }}
"""


def on_map(rows, extra="", **options):
    return play(game_text(rows, extra), **options)


def scattered(seed, columns, rows, share):
    chance = random.Random(seed)
    return ["".join("#" if chance.random() < share else "." for _ in range(columns)) for _ in range(rows)]


def open_cells(rows):
    return [(x, y) for y, row in enumerate(rows) for x, letter in enumerate(row) if letter != "#"]


def center(cell):
    return [(cell[0] + 0.5) * CELL, (cell[1] + 0.5) * CELL]


def as_cells(points):
    return [(int(x // CELL), int(y // CELL)) for x, y in points]


def restored(game):
    """A new game, from a snapshot of this one."""
    return reloaded(game, game.game.loaded)


def reloaded(game, loaded):
    return Played(continue_in(game.game, lambda: Game(loaded, enter=False)))
