"""The `input` table: actions and their keys."""

from tomlplay.base.faults import Fault, Report
from tomlplay.ecs.plan import GamePlan
from tomlplay.input.keys import key_name
from tomlplay.loading.checking.reader import describe, entries
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import items


def read_input(game: GamePlan, table: Node | None, report: Report) -> None:
    for action, node in entries(table, "input", report).items():
        keys = []
        for key in items(node):
            with report.catching(key.place):
                if not isinstance(key.value, str | int) or isinstance(key.value, bool):
                    raise Fault(f"a key must be its name in quotes, but this is {describe(key)}")
                keys.append(key_name(str(key.value)))
        game.bindings[action] = tuple(dict.fromkeys(keys))
