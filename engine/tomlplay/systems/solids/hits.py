"""The `hit` trigger."""

from typing import Any

import numpy as np

from tomlplay import Find, Matches, TriggerCall, Vector, World
from tomlplay.systems.solids.components import Body, Solid


class Hits:
    """What bodies ran into during the last move, in order of time and then of id."""

    def __init__(self) -> None:
        self.columns: dict[str, Any] = {}
        """Arrays: body and solid (ids; 0 for a tile), normal_x, normal_y, impact and tile (its name)."""


def hit(call: TriggerCall) -> Find:
    """`hit(body, solid)`: a body has just run into a solid. `hit(body)`: into any solid or solid tile.

    It does not match again while the body keeps pressing on the same thing, and where two surfaces meet only one is
    hit. The rule can read `normal` (a vector of length 1, out of the surface), `impact` (how fast they met, in pixels
    per second) and `tile` (the tile's name, else ""). The body has already slid or bounced.
    """
    if len(call) != 1:
        call.expect("body", "solid")
    sides = {"body": call.entity(0, needs=Body)}
    if len(call) == 2:
        sides["solid"] = call.entity(1, needs=Solid)
    for name, kind in ("normal", Vector), ("impact", float), ("tile", str):
        call.provide(name, kind)
    call.scene.notes[Hits] = True

    def find(world: World) -> Matches | None:
        if not (hits := world.resource(Hits).columns):
            return None
        rows = np.arange(len(hits["body"]))
        for side, family in sides.items():
            entities, alive = world.find(hits[side][rows])
            rows = rows[alive][entities.is_a(family)]
            if not len(rows):
                return None
        values = {name: hits[name][rows] for name in ("impact", "tile")}
        values["normal"] = hits["normal_x"][rows], hits["normal_y"][rows]
        return Matches(len(rows), [world.find(hits[side][rows])[0] for side in sides], values)

    return find
