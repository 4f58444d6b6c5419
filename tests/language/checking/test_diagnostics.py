"""Each slip gives one error, at the character where it is, in words that say how to mend it."""

import pytest

from support.games import only_error, pointed_at, rule, said
from tomlplay.testing import faults

GAME = """
vars = { score = 0, name = "Ada", over = false, spot = [0, 0], pet = "{none(cat)}" }
input.jump = ["space"]
formulas.twice = "score * 2"
formulas.strays = "c for c in cat if c.lives < 3"
formulas.half = { takes = ["x"], gives = "x / 2" }
data.primes = [2, 3, 5]
prefabs.cat = { collider = { size = 9 }, vars = { lives = 9 }, timers = { nap = 1 } }
prefabs.dog.vars.bones = 0
scenes.end.vars.medal = 0
"""

# A `do`, with ▸ before the character to point at, and words of the message or its hint.
SLIPS = {
    "▸scroe += 1": "did you mean 'score'",
    "▸scroe = 1": "did you mean 'score'",
    "▸lives = 1": "cat.lives",
    "▸Score = score + 1": "did you mean 'score'",
    "score = ▸lives": "cat.lives",
    "score = ▸medal": "scene 'end'",
    "name = ▸Bob": "in quotes",
    "over = ▸jump": "held(jump)",
    "score = ▸index": "spawn",
    "score = ▸self.lives": "prefab",
    "score = cat.▸livs": "did you mean 'lives'",
    "score = cat.▸x": "position.x",
    "score = cat.position.▸z": ".x and .y",
    "score = cat.▸velocity.x": "velocity",
    "score = ▸cat.collider": "size",
    "score = cat.collider.▸sise.x": "did you mean 'size'",
    "name = name.▸__class__": "no field",
    "name = name.▸uper()": "upper",
    "▸dog.bones += 1": 'each = "dog"',
    "destroy(▸dog)": "each",
    "score = ▸count": "count(...)",
    "▸quit": "quit()",
    "score = ▸strays": "group",
    "score = ▸twice()": "without the brackets",
    "score = ▸half": "half(x)",
    "score = ▸lenght(spot)": "did you mean 'length'",
    "score = ▸int(score)": "floor",
    "score = ▸dist(cat, dog)": "length(a.position",
    "▸kill(cat)": "destroy(entity)",
    "name = ▸str(score)": "f'{",
    "▸__import__('os')": "no function",
    "▸touch(cat, dog)": "`on`",
    "▸cat.destroy()": "destroy(cat)",
    "score = ▸clamp(1, 2)": "high",
    "score = abs(1, ▸2)": "takes 1 value",
    "score = round(score, ▸2)": "takes 1 value",
    "score = min(▸score)": "a list",
    "score = count(▸score)": "group",
    "score = count(▸catt)": "did you mean 'cat'",
    "score = ▸count(c.lives > 1 for c in cat)": "if",
    "score = sum(▸cat.lives)": "for",
    "pet = nearest(▸c for c in cat, spot)": "brackets",
    "spawn(▸dgo)": "dog",
    "▸for (i = 0;\ti < 3; i++)": "range(10)",
    "print([n async for ▸n in primes])": "async",
    "▸spawn(dog, 3)": "count=",
    "spawn(dog, ▸bone=3)": "did you mean 'bones'",
    "spawn(dog, bones=1, ▸bones=2)": "twice",
    "spawn(dog, position=▸3)": "[x, y]",
    "goto(▸ned)": "end",
    "over = held(▸jmp)": "did you mean 'jump'",
    "score = ▸destroy(cat)": "no value",
    "score = ▸name": "must be a number, but it is text",
    "▸score += name": "a number and text",
    "name = ▸name + score": "f'{",
    "name = ▸-name": "- cannot be used on text",
    "score = ▸true": "a number",
    "over = ▸1": "true",
    "spot = ▸spot + 1": "[",
    "spot = ▸[1, 2, 3]": "two parts",
    "score = ▸1,5": "1.5",
    "score += ▸1,5": "1.5",
    "pet = ▸first(dog)": "must be a cat",
    "pet = ▸None": "none(",
    "over = ▸score == name": "cannot be compared",
    "over = ▸spot < spot": "length",
    "over = ▸cat == dog": "is_a",
    "over = ▸pet is cat": "==",
    "over = cat.collider.shape == ▸'cirle'": "did you mean 'circle'",
    "score = ▸1 if over else 'a'": "one type",
    "if ▸score: quit()": "!= 0",
    "if ▸pet: quit()": "alive",
    "if over: tip = 1\nscore = ▸tip": "before the `if`",
    "▸twice = 1": "cannot be assigned",
    "▸width = 1": "cannot be assigned",
    "▸cat.id = 1": "cannot be assigned",
    "▸primes[0] = 1": "never changes",
    "▸score == 1": "=",
    "▸score = spot.x = 1": "one",
    "▸score, name = 1, 'a', 2": "2 names",
    "score = ▸{score}": "braces",
    "score = ▸score ^ 2": "**",
    "score = ▸1e999": "too large",
    f"score = ▸{'9' * 5000}": "too large",
    "▸import os": "nothing to import",
    "score = ▸lambda: 1": "key=",
    "▸let tip = 1": "name = value",
    "score += 1, ▸destroy(cat)": "own line",
    "spawn ▸dog": "spawn(dog)",
    "if over ▸{\n    quit()\n}": "if condition:",
    "▸// a note": "#",
    "over = over ▸AND over": "small letters",
    "goto(▸game-over)": "quotes",
    "score = ▸choice(primes)": "pick",
    "score = ▸len(cat)": "count",
    "over = any(▸c.lives = 1 for c in cat)": "==",
    "spawn(cat, ▸collider.size=1)": "component={field: x}",
    "score = cat.▸from": "word of the language",
    "spot = cat.▸size": "collider.size",
    "cat.collider.shape = ▸box": "put it in quotes",
    "over = pet == ▸none": "not alive",
    "pet = nearest(cat, ▸cat)": ".position",
    "▸sleep(2)": "wait(seconds)",
    "score▸++": "+= 1",
    "over = over ▸&& over": "'and'",
    "over = ▸!over": "'not'",
    "over = score ▸=> 1": ">=",
    "if score ▸= 1: quit()": "==",
    "if over▸\n    quit()": "colon",
    "if over ▸then quit()": "if condition:",
    "if over:\n▸quit()": "indent",
    "score = 1\n  ▸score = 2": "indent",
    "if over:\n    score = 1\n  ▸score = 2": "line up",
    "if over: quit()\n▸else if over: pop()": "elif",
    "▸else: quit()": "same string",
    "score = ▸1 if over": "else",
    "score = 1 +▸": "missing",
    "score = ▸05": "zero",
    "score = ▸2score": "*",
    "score = abs▸(1": "never closed",
    "score = 1▸)": "closes nothing",
    "spot = [1, 2▸)": "]",
    "name = ▸'Bob": "never closed",
    "name = ▸“Bob”": "straight",
    "score = ▸−1": "minus",
    "score =▸\u00a01": "non-breaking",
    "score = 2 ▸× 2": "*",
    "score = ▸\u200b1": "invisible",
    "score = 1 ▸\0": "invisible",
    "name = 'żółć 🐜' + ▸nmae": "did you mean 'name'",
    "name = f'żółć {▸nmae}'": "did you mean 'name'",
    "name = ▸f'{score:q}'": "not a format",
}


def check(error, marked, words):
    assert words in said(error), error
    before = marked.partition("▸")[0]
    assert error.place.source.text[: error.place.offset].endswith(f'"{before}'.replace("\n", "\\n")), error


@pytest.mark.parametrize(("marked", "words"), SLIPS.items(), ids=lambda text: ascii(text[:40]))
def test_a_slip_in_do(marked, words):
    check(only_error(GAME + rule(each="cat", do=marked.replace("▸", ""))), marked, words)


@pytest.mark.parametrize(
    ("key", "marked", "words"),
    [
        ("when", "score ▸= 1", "=="),
        ("when", "score > 1▸) or (over", "closes nothing"),
        ("when", "▸", "empty"),
        ("when", "▸score", "compare"),
        ("when", "▸{score > 1}", "braces"),
        ("when", "alive(▸spawn(cat))", "only be used in a `do`"),
        ("on", "▸tik", "did you mean 'tick'"),
        ("on", "▸jump", "press(jump)"),
        ("on", "▸score > 1", "`when`"),
        ("on", "▸every", "every(seconds)"),
        ("on", "every(▸name)", "a number"),
        ("on", "press(▸space)", "jump"),
        ("on", "touch(cat, ▸cat)", "a=cat"),
        ("on", "touch(cat, ▸dog)", "collider"),
        ("on", "touch(▸score=cat, b=cat)", "already used"),
        ("on", "timeout(▸score)", "a timer"),
        ("on", "timeout(▸nap)", "cat.nap"),
        ("on", "timeout(cat.▸npa)", "nap"),
        ("on", "every ▸2", "every(2)"),
        ("each", "▸cat if cat.lives > 1", "`when`"),
        ("on", "▸collide(cat, dog)", "touch"),
        ("each", "▸cta", "cat"),
        ("each", "▸cat, dog", "list"),
        ("each", "▸time=cat", "keeps for itself"),
    ],
)
def test_a_slip_in_another_key(key, marked, words):
    check(only_error(GAME + rule(**{key: marked.replace("▸", ""), "do": "score += 1"})), marked, words)


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("a ▸{score", "never closed"),
        ("a ▸} b", "closes nothing"),
        ("a {▸} b", "empty"),
        ("é {▸scroe}", "did you mean 'score'"),
        ("a {score:▸q}", "not a format"),
        ("a {name:▸.2f}", "does not suit"),
        ("a {▸quit()}", "only be used in a `do`"),
    ],
)
def test_a_slip_in_braces(marked, words):
    check(only_error(f'{GAME}scenes.play.vars.label = "{marked.replace("▸", "")}"'), marked, words)


def test_every_statement_and_condition_is_checked_and_one_slip_gives_one_error():
    do = '"""\ntip = bad1\nscore = tip\nif bad2:\n    score = bad3\nelif bad4:\n    pass\nelse:\n    bad5()\n"""'
    text = f'{GAME}[scenes.play.rules.all]\non = "tick"\nwhen = ["bad6", "bad7"]\ndo = [{do}, "bad8 ("]'
    places = [pointed_at(fault)[:4] for fault in faults(text) if fault.severity == "error"]
    assert places == ["bad6", "bad7", "bad1", "bad2", "bad3", "bad4", "bad5", '("]']
