"""Bodies that slide along, or bounce off, solid entities and tiles."""

from tomlplay import App, Phase
from tomlplay.systems.solids.components import Body, OneWay, Solid
from tomlplay.systems.solids.hits import Hits, hit
from tomlplay.systems.solids.motion import mark_starts, move_bodies, note_solids

__all__ = ["Body", "OneWay", "Solid", "plugin"]


def plugin(app: App) -> None:
    app.require("movement", "collider", "forces", "attach", "tilemap")
    app.add_component("body", Body)
    app.add_component("solid", Solid)
    app.add_component("one_way", OneWay)
    app.add_resource(Hits)
    app.add_trigger("hit", hit)
    app.add_system(Phase.STARTED, note_solids, after=["find_parents"], needs=Solid)
    app.add_system(Phase.MOVEMENT, mark_starts, before=["move"], needs=Body)
    app.add_system(Phase.MOVEMENT, move_bodies, after=["move"], needs=Body)
