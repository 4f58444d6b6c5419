"""Bodies that slide along, or bounce off, solid entities and tiles."""

from tomlplay import App, Phase
from tomlplay.systems.attach import Attach
from tomlplay.systems.solids import motion
from tomlplay.systems.solids.components import Body, OneWay, Solid
from tomlplay.systems.solids.history import LastBoxes
from tomlplay.systems.solids.hits import Crushes, Hits, crush, hit

__all__ = ["Body", "OneWay", "Solid", "plugin"]


def plugin(app: App) -> None:
    app.require("movement", "collider", "forces", "attach", "tilemap")
    app.add_component("body", Body)
    app.add_component("solid", Solid)
    app.add_component("one_way", OneWay)
    app.add_resource(Hits, name="hits")
    app.add_resource(Crushes, name="crushes")
    app.add_resource(LastBoxes, name="last_boxes", cosmetic=True)
    app.add_trigger("hit", hit)
    app.add_trigger("crush", crush)
    app.add_system(Phase.STARTED, motion.note_solids, after=["find_parents"], needs=Solid)
    app.add_system(Phase.STARTED, motion.note_boxes, after=["note_solids"], needs=Body)
    app.add_system(Phase.MOVEMENT, motion.mark_starts, before=["move"], needs=Body)
    app.add_system(Phase.MOVEMENT, motion.move_bodies, after=["move"], needs=Body)
    app.add_system(Phase.MOVEMENT, motion.review_tweens, after=["move_bodies", "run_tweens"], needs="tween")
    app.add_system(Phase.LATE, motion.review_edges, before=["follow_parents"], needs=Body)
    app.add_system(
        Phase.LATE, motion.review_attached, after=["follow_parents"], before=["emit_particles"], needs=Attach
    )
