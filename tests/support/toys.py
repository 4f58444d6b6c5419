"""A plugin with a function or action of each sort that the engine treats differently, for generated games."""

import numpy as np

from tomlplay import Entity, Group, Uses, Velocity, World


def toy_plugin(notes):
    """What the ordered actions are given goes into `notes`."""

    def note(x: float) -> None:
        notes.append(x)

    def note_all(x: float) -> None:
        notes.extend(x.tolist())

    def nudge(world: World, entity: Entity, by: float) -> None:
        velocity = world.find(entity, destroyed=True)[0].view(Velocity)
        velocity.x = (velocity.x * 3 + np.floor(by % 5) * 8) % 72

    def nudge_all(world: World, entity: Group, by: float) -> None:
        velocity = entity.view(Velocity)
        velocity.x = (velocity.x * 3 + np.floor(by % 5) * 8) % 72

    def stir(world: World, x: float) -> None:
        world.set("trail", (world.get("trail") * 3 + x) % 1009)

    def stir_all(world: World, x: float) -> None:
        [only] = x.tolist()  # with no `uses`, its matches must come one at a time
        stir(world, only)

    def halve(x: float) -> float:
        return x / 2

    def pace(entity: Group) -> float:
        return entity.view(Velocity).x + 1

    def peek(world: World) -> float:
        return world.get("tally")

    def plugin(app):
        app.add_action("note", note, ordered=True)
        app.add_action("note_all", note_all, ordered=True, vectorized=True)
        app.add_action("nudge", nudge, uses=Uses(own_writes=[Velocity]))
        app.add_action("nudge_all", nudge_all, vectorized=True, uses=Uses(own_writes=[Velocity]))
        app.add_action("stir", stir)
        app.add_action("stir_all", stir_all, vectorized=True)
        app.add_function("halve", halve)
        app.add_function("pace", pace, vectorized=True, uses=Uses(own_reads=[Velocity]))
        app.add_function("peek", peek)

    return plugin
