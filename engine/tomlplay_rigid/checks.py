"""Faults that span a prefab's components."""

from tomlplay.checks import GamePlan, Report
from tomlplay.components import Body
from tomlplay_rigid.components import Rigid


def check_prefabs(game: GamePlan, report: Report) -> None:
    for prefab in game.prefabs.values():
        if {Rigid, Body} <= {*prefab.components.values()}:
            hint = "take `body` out: solids and tiles stop a rigid body too"
            report.error(
                f"the prefab '{prefab.name}' has both `rigid` and `body`, which would each move it", prefab.place, hint
            )
