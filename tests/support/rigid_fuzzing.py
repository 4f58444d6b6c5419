"""Plays games of wild bodies and joints, in a process of its own: `python -m support.rigid_fuzzing FIRST LAST`.

Each must run, or end in a fault at a line of its file. It prints the seed first, so that an abort shows which it was.
"""

import math
import random
import sys
import warnings

from tomlplay import Fault
from tomlplay.testing import play

WILD = [0, -1, 1e-300, 1e-9, 1e9, -1e12, 1e13, 1e154, 1e308, -1e308]
USUAL = {
    "rigid.mass": [0.001, 1, 1e6],
    "rigid.friction": [0, 1, 100],
    "rigid.bounce": [0, 1, 2],
    "rigid.angle": [0, 45, 1e11],
    "rigid.spin": [0, 90, 1e6],
    "collider.size.x": [0.1, 30, 1e6],
    "collider.size.y": [0.1, 30, 1e6],
    "position.x": [0, 100, 1e11],
    "position.y": [0, 100, -1e11],
    "velocity.x": [0, 900, 1e5],
    "acceleration.y": [0, 900, 1e8],
    "joint.length": [0, 1e-9, 50, 1e9],
    "joint.stiffness": [0, 100, 1e15],
    "joint.damping": [0, 1, 1e15],
    "joint.speed": [0, 1e6],
    "joint.torque": [0, 1e15],
    "joint.breaks_at": [0, 1e-9, 1e15],
    "joint.at_a.x": [0, 10, 1e9],
    "joint.at_b.y": [0, 10, -1e9],
}
KINDS = ["pin", "hinge", "spring", "rope", "motor"]


def polygon(draw):
    count = draw.choice([3, 4, 5, 12, 64])
    if draw.random() < 0.1:
        return [[draw.choice([0, 1e-12, 0.5, 0.5 + 1e-9, 1]) for _ in "xy"] for _ in range(count)]
    turns = [
        (math.tau * (at + draw.random() * 0.4) / count, draw.choice([0.005, 0.2, 0.5, 0.5])) for at in range(count)
    ]
    return [[0.5 + reach * math.cos(turn), 0.5 + reach * math.sin(turn)] for turn, reach in turns]


def game_text(draw):
    shapes = [
        "",
        f"polygon = {polygon(draw)}",
        "boxes = [[0, 0, 0.001, 1], [0, 0, 0.001, 1]], circles = [[1, 1, 0.001]]",
    ]
    lines = [
        f"game = {{ plugins = ['rigid'], tick_rate = {draw.choice([10, 60, 60, 240])} }}",
        f"physics = {{ steps = {draw.choice([30, 240])}, iterations = {draw.choice([1, 20])} }}",
        "prefabs.wall = { solid = true, position = [100, 130], velocity = [0, 0], collider.size = [400, 20] }",
        "scenes.play.tilemap.legend = { u.slope = [0, 1], x.solid = true, o.one_way = true }",
        "scenes.play.tilemap.cell = 40",
        "scenes.play.tilemap.rows = 'uxo'",
        "scenes.play.spawn = { wall = 1, thing = 2, other = 2, third = 1 }",
        "scenes.play.rules.hit = { on = 'impact(thing)', do = 'print(strength)' }",
        "scenes.play.rules.met = { on = 'touch(a=thing, b=thing)', do = 'print(ray_point(a.position, b.position))' }",
    ]
    for name in "thing", "other", "third":
        lines += [f"[prefabs.{name}]", f"rigid = {{ {draw.choice(shapes)} }}", f"joint.kind = '{draw.choice(KINDS)}'"]
        lines += ["position = [100, 100]", "collider.size = 30", "acceleration = [0, 900]", "sprite = {}"]
        lines += [f"edges = '{draw.choice(['clamp', 'bounce', 'wrap', 'seamless', 'destroy'])}'"] * (
            draw.random() < 0.3
        )
    return "\n".join(lines)


def action(draw):
    def number(usual):
        return draw.choice(WILD if draw.random() < 0.08 else usual)

    key, push = draw.choice(list(USUAL)), f"[{number([0, 1e3, 1e9])}, {number([0, -1e300])}]"
    rest = [
        *[f"it.{key} = {number(USUAL[key])}"] * 12,
        f"it.joint.b = pick({draw.choice(['wall', 'third', 'third', 'other'])})",
        f"it.joint.kind = '{draw.choice(KINDS)}'",
        *(f"it.{flag} = not it.{flag}" for flag in ("rigid.fixed", "rigid.turns", "joint.broken", "joint.collides")),
        f"apply_{draw.choice(['force', 'impulse'])}(it, {push}, at={push})",
        f"apply_torque(it, {number([1e3])})",
        f"first(wall).{draw.choice(['position', 'velocity'])} = {push}",
        f"first(wall).collider.size = {abs(number([0, 5]))}",
        f"print(ray_normal(it.position, {push}))",
        "spawn(thing)",
        "destroy(it)",
    ]
    return f"for it in {draw.choice(['thing', 'thing', 'other', 'third'])}:\n    {draw.choice(rest)}"


def outcome(seed):
    draw = random.Random(seed)
    try:
        game = play(game_text(draw), seed=seed)
        for _ in range(draw.choice([4, 12])):
            game.do(action(draw)).do(action(draw)).step(draw.choice([1, 1, 2]))
        game.canvas()
    except Fault as fault:
        for error in getattr(fault, "faults", [fault]):
            assert error.place and not error.place.source.name.endswith(".py"), error
        return "faulted"
    return "ran"


if __name__ == "__main__":
    warnings.simplefilter("error")
    for seed in range(*map(int, sys.argv[1:])):
        print(seed, end=" ", flush=True)
        print(outcome(seed))
