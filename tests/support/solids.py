"""A small game of bodies and solids."""

import os

from tomlplay.testing import play

SEEDS = range(int(os.environ.get("TOMLPLAY_RANDOM_WORLDS", "6")))
GAME = """
vars = { hits = 0, crushes = "" }
[prefabs]
wall = { solid = true, collider.size = [20, 200] }
piston = { extends = "wall", velocity = [0, 0] }
lift = { extends = "piston", collider.size = [200, 10] }
ledge = { one_way = true, collider.size = [200, 10], velocity = [0, 0] }
hook = { velocity = [0, 0] }
mover = { body = {}, collider.size = 20 }
walker = { extends = "mover", acceleration = [0, 900] }
box = { extends = "mover", solid = true }
crate = { extends = "walker", solid = true }
[scenes.play.rules]
count = { on = "hit(mover)", do = "hits += 1" }
note = { on = "crush(mover)", when = "len(crushes) < 9", do = "crushes += f'{mover.position.x} '" }
"""
ROOM = """
[scenes.play.tilemap]
legend = { "#" = { solid = true, name = "rock" }, "-" = { one_way = true } }
rows = '''
########
#......#
#......#
#......#
########'''
"""  # the inside runs from (32, 32) to (224, 128)


def started(code, more=""):
    return play(GAME + more).do(code)


def places(game, prefab="mover"):
    """To a millionth of a pixel."""
    return [tuple(round(part, 6) for part in entity["position"]) for entity in game.entities(prefab)]


def every_tick(each, code):
    return f'[scenes.play.rules.own_{each}]\non = "tick"\neach = "{each}"\ndo = "{code}"\n'
