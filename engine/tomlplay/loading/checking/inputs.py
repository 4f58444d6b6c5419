"""The `input` table: actions, their keys, and how a held key repeats."""

import math

from tomlplay.base.faults import Fault, Report
from tomlplay.ecs.plan import GamePlan
from tomlplay.input.keys import key_name
from tomlplay.loading.checking.reader import describe, entries, is_number
from tomlplay.loading.checking.shapes import INPUT_KEYS
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.inputs import keys_of
from tomlplay.loading.merging.merge import items


def read_input(game: GamePlan, table: Node | None, report: Report) -> None:
    for action, node in entries(table, "input", report).items():
        written = keys_of(node)
        game.bindings[action] = _keys(written, report) if written else ()
        if isinstance(node.value, dict):
            _read_table(game, action, node, report)


def _keys(node: Node, report: Report) -> tuple[str, ...]:
    keys = []
    for key in items(node):
        with report.catching(key.place):
            if not isinstance(key.value, str | int) or isinstance(key.value, bool):
                raise Fault(f"a key must be its name in quotes, but this is {describe(key)}")
            keys.append(key_name(str(key.value)))
    return tuple(dict.fromkeys(keys))


def _read_table(game: GamePlan, action: str, node: Node, report: Report) -> None:
    faults = report.count
    table = entries(node, f"the action '{action}'", report, INPUT_KEYS, flags=["repeat"])
    if "keys" not in table and report.count == faults:
        report.error(f"the action '{action}' has no keys", node.key_place, 'add them: keys = ["left"]')
    if "repeat" in table and (repeat := table["repeat"]).value is not False:
        times = items(repeat)
        if len(times) in (1, 2) and all(is_number(time) and 0 < time.value < math.inf for time in times):
            game.repeats[action] = float(times[0].value), float(times[-1].value)
        else:
            hint = "write the seconds until the first repeat, and between the rest: repeat = [0.17, 0.04]"
            report.error("repeat is one or two numbers above 0", repeat.place, hint)
