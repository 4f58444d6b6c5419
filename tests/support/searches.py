"""Seeded games whose rules search groups, with each filter written in one of the many ways that people have."""

import json
import random

HEAD = """\
game = { tick_rate = 8 }
formulas.gap = { takes = ["p", "q"], gives = "length(p - q)" }
formulas.close = { takes = ["p", "q", "most"], gives = "gap(p.position, q.position) <= most" }
formulas.around = { takes = ["p"], gives = "s for s in foe if close(s, p, 25)" }
actions.apart = { takes = ["p", "q"], do = ["way = p.position - q.position", "return length(way)"] }
actions.is_close.takes = ["p", "q", "most"]
actions.is_close.do = ["if p == q: return false", "if p.on: most += 3", "return apart(p, q) < most"]
actions.crowd.takes = ["p"]
actions.crowd.do = '''
n = 0
for s in foe:
    if is_close(s, p, 20):
        n += s.hp
        if n > 9: return -1
return n
'''
vars = { reach = 30, total = 0 }
[prefabs.base]
position = ["{index * %(across)d %% %(side)d}", "{index * index * 7 %% %(side)d * %(scale)s}"]
velocity = ["{index * 13 %% 9 * 8 - 32}", "{index * 5 %% 7 * 8 - 24}"]
[prefabs.base.vars]
hp = "{index %% 4 + 1}"
r = "{index * 5 %% 23}"
team = "{index %% 3}"
word = "{'ab' if index %% 5 < 2 else 'cd'}"
on = "{index %% 3 != 1}"
cell = ["{index %% 4}", "{index %% 3}"]
pal = "{none(foe)}"
seen = 0
[prefabs]
foe.extends = "base"
elite = { extends = "foe", vars.rank = "{index}" }
tower = { extends = "base", position = ["{index * 29 %% %(side)d}", "{index * 11 %% %(side)d}"] }
[scenes.play]
spawn = { foe = %(foes)d, tower = %(towers)d, elite = 4 }
[scenes.play.rules]
pair = { on = "start", each = "base", do = "base.pal = first(s for s in foe if s.id == base.id * 3 %% 17)" }
join = { on = "start", each = "base", when = "alive(base.pal)", do = "link(base, base.pal)" }
"""
RADII = ["20", "25", "reach", "A.r", "B.r", "(A.r + B.r)", "(A.r - 5)", "B.r * 2", "max(A.r, B.r)", "0"]
NEAR = [
    "length(A.position - B.position) < R",
    "R >= length(B.position - A.position)",
    "not length(A.position - B.position) > R",
    "length(A.position + [5, -3] - B.position) - R <= 0",
    "length((A.position - B.position) / [2, 1]) * 2 < R",
    "length(A.position - B.position) * (A.team - 1) < R",
    "gap(A.position, B.position) < R",
    "close(A, B, R)",
    "apart(A, B) <= R",
    "is_close(A, B, R)",
    "5 < gap(B.position, A.position) <= R",
    "dot(A.position - B.position, A.position - B.position) <= R * R",
    "(A.position.x - B.position.x) ** 2 + (A.position.y - B.position.y) ** 2 <= (R) ** 2",
    "sqrt((A.position.x - B.position.x) * (A.position.x - B.position.x) + (A.position.y - B.position.y) ** 2) < R",
    "abs(A.position.x - B.position.x) <= R and abs(B.position.y - A.position.y) < 30",
    "abs(A.position.x - B.position.x) + abs(A.position.y - B.position.y) <= R",
    "max(abs(A.position.x - B.position.x), abs(A.position.y - B.position.y)) == 14",
    "min(abs(A.position.x - B.position.x), abs(A.position.y - B.position.y)) < 2",
    "B.position.x - 4 <= A.position.x <= B.position.x + R",
    "floor(abs(A.position.y - B.position.y) / 4) < 2",
    "(close(A, B, 10) or close(A, B, R))",
    "(close(A, B, 10) or A.team == B.team)",
    "not (close(A, B, 10) or gap(A.position, B.position) > R)",
    "length(A.position - B.position) < (40 if A.on else 10)",
    "dot(A.position - B.position, A.position - B.position) ** 0.5 < R",
    "abs(A.position.x - B.position.x) ** 3 <= 900",
    "(A.position.x - B.position.x) // 16 == 0",
    "900 / (gap(A.position, B.position) + 1) > 40",
]
EQUAL = [
    "A.pal == B",
    "B == A.pal",
    "A.pal == B.pal",
    "A.team == B.team",
    "A.word == B.word",
    "A.cell == B.cell",
    "A.on == B.on",
    "A.r + 1 == B.r",
    "A.r - B.r == 0",
    "A.position // 32 == B.position // 32",
    "alive(A.pal) and A.pal.team == B.team",
    *["linked(A, B)"] * 2,
]
OTHER = [
    *["A != B", "A.team != B.team", "A.hp > 1", "A.on", "A.hp >= B.hp", "reach > 5", "is_a(A, elite)", "A.r < B.r"],
    *[
        "dot(unit(A.position - B.position), [1, 0]) > -0.5",
        "(A.r - B.r) % 3 < 2",
        "A.r < reach",
        "not A.team == B.team",
    ],
]
RANKS = [
    *["length(x.position - me.position)", "gap(me.position, x.position)", "apart(x, me)", "x.hp", "-x.r"],
    "dot(x.position - me.position, x.position - me.position)",
    "abs(x.position.x - me.position.x) + abs(me.position.y - x.position.y)",
    "max(abs(x.position.x - me.position.x), abs(me.position.y - x.position.y))",
    "abs(x.r - me.r)",
    "length(x.position - me.position) - x.r",
    "length(x.position - [-300, 7])",
    "-length(x.position - me.position)",
    "x.hp * (x.team - 1)",
]
RISKY = [
    "10 / length(A.position - B.position) > 0.2",
    "1 / (A.r - B.r - 17) < 1",
    "A.pal.hp > 0",
    "1 / A.team > 0",
    "sqrt(A.r - B.r + 20) > 1",
    "(A.r - B.r) * 1e307 > 0",
]
FINDING = [
    "me.seen = count(GROUP)",
    "me.seen = sum(x.hp / 3 for x in foe if TEST)",
    "me.on = any(TEST for x in foe)",
    "me.on = all(not (TEST) for x in foe)",
    "me.on = all(x.hp > 1 for x in foe if TEST)",
    "me.seen = max(x.r for x in foe if TEST) if any(TEST for x in foe) else -1",
    "me.seen = min(length(x.position - me.position) for x in foe if TEST) if count(GROUP) > 0 else -1",
    "me.seen = count(x for x in around(me) if TEST)",
    "me.seen = len([x for x in foe if TEST])",
    "for x in foe:\n    if TEST:\n        x.hp -= 1\n        total = (total * 3 + x.id) % 1009",
    "for x in foe:\n    d = x.r - me.r\n    if d > 9: continue\n    if TEST:\n        destroy(x)\n        break",
    "for y in (GROUP):\n    y.seen = me.id",
    "me.seen = sum((TEST) for x in foe)",
    "me.seen = sum(x.hp / 3 if TEST else 0 for x in foe)",
    "me.seen = crowd(me)",
    "for i, x in enumerate(foe):\n    if TEST:\n        total = (total * 3 + i) % 1009\n        destroy(x)",
    "me.seen = len([x for x in around(me) if TEST])",
    "for x in (y for y in foe if y.hp > 1):\n    if TEST:\n        x.hp -= 1",
    "for x in foe:\n    if TEST: x.hp -= 1\n    elif close(x, me, 9): me.seen += x.hp\n    if x.pal == me: destroy(x)",
    "t = min(foe, key=lambda x: length(x.position - me.position))\nUSE",
    "t = min((GROUP), key=lambda x: gap(me.position, x.position), default=none(foe))\nUSE",
    "t = min((GROUP), key=lambda x: length(x.position - me.position), default=none(foe))\nUSE",
    "t = max((GROUP), key=lambda x: x.hp * (x.team - 1), default=me.pal)\nUSE",
    *["t = min((GROUP), key=lambda x: RANK, default=none(foe))\nUSE", "t = max(foe, key=lambda x: -(RANK))\nUSE"] * 2,
    "t = sorted(foe, key=lambda x: RANK)[0]\nUSE",
    "for t in sorted((GROUP), key=lambda x: RANK, reverse=true)[:2]:\n    t.seen = (t.seen * 3 + me.id) % 1009",
    "few = sorted([x for x in foe if TEST], key=lambda x: RANK)\nif len(few) > 2:\n    t = few[1]\n    t.hp += 1",
    "t = me.pal\nme.seen = count(x for x in foe if x.on and t != x)\nme.pal = first(x for x in foe if x != t)",
    "me.seen = min([RANK for x in foe if x != me])",
    "best = 60\nfor x in foe:\n    d = RANK\n    if TEST and d < best:\n        best = d\n        me.pal = x",
    "best = 60\nfor x in foe:\n    if best > RANK:\n        best = RANK\n        me.seen += 1",
    *["for x in foe:\n    if TEST:\n        CHANGE", "for x in (GROUP):\n    if x.r < me.r + 9:\n        CHANGE"] * 3,
    "for y in elite:\n    y.seen += count(x for x in foe if close(x, y, y.r) and TEST)\n    y.position += [1, 2]",
    *["t = nearest((GROUP), me.position)\nUSE", "t = nearest(foe, me.position)\nUSE", "t = first(GROUP)\nUSE"] * 3,
]
UNKNOWN_TO_NAIVE = [
    "for x in foe:\n    if TEST and chance(0.3):\n        destroy(x)\n        spawn(foe, r=random(0, 20))",
    "for x in around(me):\n    if TEST: x.seen += random(0, 1)",
    "t = pick(GROUP)\nUSE",
    "me.pal = pick(x for x in foe if x.team == me.team and x != me)",
    "for x in foe:\n    if chance(0.5) and TEST:\n        CHANGE",
    "me.seen = count(x for x in foe if chance(0.5) and angle(x.position - me.position) > 0 and TEST)",
    "me.cell = sum(x.cell * me.team for x in foe if TEST) % 4",
]
USING = [
    *["me.pal = t", "destroy(t)", "if alive(t):\n    t.hp -= 1\n    if t.hp <= 0:\n        destroy(t)"],
    *[
        "if alive(t): t.position += [9, -7]",
        "if alive(t): t.team = me.team",
        "destroy(t)\nspawn(foe, position=me.position)",
    ],
]
CHANGES = [
    *["me.r += 2", "me.position = x.position", "x.position += [5, 5]", "reach += 3", "me.team = x.hp % 3"],
    *["unlink(me, x)", "link(me, nearest(foe, x.position + [9, 9]))"],
    *["if alive(x.pal): x.pal.position = me.position", "destroy(x); me.r += x.hp; spawn(foe, position=me.position)"],
]
AFTER = [
    "me.hp += 1",
    "me.position += [3, 0]",
    "total = (total + me.seen) % 97",
    "reach = 25",
    "me.r = (me.r + 7) % 23",
    "me.team = (me.team + me.hp) % 3",
    "if me.id == 3: spawn(foe)",
    "if me.id % 3 == 0: spawn(foe, position=me.position + [3, 4])",
    "if me.id % 4 == 0: spawn(elite, position=[me.r * 3, 20], count=2)",
]
PAIRED = ["a.seen = (a.seen * 3 + b.id) % 1009", "b.hp -= 1", "destroy(b)", "unlink(a, b)", "link(a, b)", "b.r += 1"]
PAIRED += ["a.position += [4, -3]", "b.position = a.position", "a.r += 1", "b.team = (a.team + 1) % 3", "reach = a.r"]
GUARDED = [
    "if TEST: DO",
    "if not (TEST): return\nDO",
    "d = apart(a, b)\nif d < 30 and TEST: DO",
    "if TEST: DO\nelif close(a, b, 9): a.seen += 1",
]


def condition(dice, names, risk):
    parts = [dice.choice(dice.choice([NEAR, NEAR, EQUAL, OTHER])) for _ in range(dice.choice([1, 1, 2, 2, 3]))]
    if dice.random() < risk:
        parts.insert(dice.randint(0, len(parts)), dice.choice(RISKY))

    def named(part):
        first, second = dice.sample(names, 2)
        return part.replace("R", dice.choice(RADII)).replace("A", first).replace("B", second)

    return " and ".join(map(named, parts))


def rule(dice, risk, chance):
    if dice.random() < 0.25:
        each = ["a=" + dice.choice(["tower", "foe"]), "b=foe", *["c=elite"] * (dice.random() < 0.2)]
        when = [condition(dice, [binding[0] for binding in each], risk) for _ in range(dice.randint(1, 2))]
        do = dice.sample(PAIRED, dice.randint(1, 2))
        if dice.random() < 0.4:
            do = [dice.choice(GUARDED).replace("TEST", when.pop()).replace("DO", "; ".join(do))]
        return {"each": each, "when": when or ["true"], "do": do}
    code = dice.choice([*FINDING, *UNKNOWN_TO_NAIVE * 3 * chance]).replace("GROUP", "x for x in foe if TEST")
    code = code.replace("RANK", dice.choice(RANKS)).replace("CHANGE", dice.choice(CHANGES))
    code = code.replace("USE", dice.choice(USING)).replace("TEST", condition(dice, ["x", "me"], risk))
    return {"each": "me=" + dice.choice(["tower", "foe"]), "do": [code, *dice.sample(AFTER, dice.randint(0, 1))]}


def game(seed, *, size=14, risk=0.1, chance=False):
    dice = random.Random(seed)
    text = HEAD % {
        "across": dice.choice([17, 23, 37]),
        "side": dice.choice([40, 90, 150]) * size // 14,
        "scale": dice.choice(["1", "1", "0.1", "0"]),
        "foes": dice.randint(size, 2 * size),
        "towers": dice.randint(size, 2 * size),
    }
    for number in range(2):
        keys = ", ".join(f"{key} = {json.dumps(value)}" for key, value in rule(dice, risk, chance).items())
        text += f'r{number} = {{ on = "tick", {keys} }}\n'
    return text
