"""The actions of games/lists.toml, as Python functions."""

import os
import textwrap
import tomllib
from pathlib import Path

from timing import serve, time_ticks

GAME = tomllib.loads((Path(__file__).parents[1] / "games" / "lists.toml").read_text(encoding="utf-8"))


def lists(count):
    names, totals = {"population": count}, {"result": 0}
    for name, value in GAME["vars"].items():
        if isinstance(value, str):
            names[name] = eval(value[1:-1], names)
    code = GAME["actions"][os.environ["PROGRAM"]].replace("true", "True").replace("false", "False")
    exec(f"def program():\n{textwrap.indent(code, '    ')}", names)
    program = names["program"]

    def tick():
        totals["result"] += program()

    return time_ticks(tick, tally=lambda: totals)


if __name__ == "__main__":
    serve(lists)
