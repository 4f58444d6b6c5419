"""Where the format is silent, code behaves as Python does."""

import json
import math
from collections import Counter

from support.naive.values import copied
from support.programs import program
from tomlplay import Fault
from tomlplay.testing import load, play


def compare_with_python(seed):
    """Gives how the comparison ended."""
    text, python = program(seed, faulty=seed % 2 == 0)
    loaded, names = load(text), {"true": True, "false": False, "floor": math.floor, "copy": copied}
    try:
        exec(python, names)
    except (LookupError, ValueError, ZeroDivisionError):
        names = None
    try:
        found = play(loaded).vars
    except Fault:
        if names:
            raise
        return "both failed"
    assert names, "only Python fails"
    assert json.dumps(found) == json.dumps({name: names[name] for name in found})  # which has the keys in order
    return "finished"


def test_programs_give_what_python_does():
    endings = Counter(map(compare_with_python, range(50)))
    assert endings["finished"] >= 35 and endings["both failed"] >= 2
