"""The systems that move rigid bodies."""

import numpy as np

from tomlplay import Group, Position, Velocity, World
from tomlplay.arrays import Floats
from tomlplay.components import Edges, Sprite
from tomlplay_rigid import limits
from tomlplay_rigid.colliders import angles_of, placed_fault, roster_of
from tomlplay_rigid.components import Rigid
from tomlplay_rigid.contacts import Contacts, Listener
from tomlplay_rigid.joints import write_joints
from tomlplay_rigid.journal import Journal
from tomlplay_rigid.limits import EntityFault
from tomlplay_rigid.reading import IN_DEGREES, read_scene, setup_of, spins_of
from tomlplay_rigid.records import ANGLE, AS_POSE, LOOSE, OPEN, PACE, POSE, SPEED_X, SPEED_Y, SPIN, X, Y, lookup
from tomlplay_rigid.simulation import Simulation
from tomlplay_rigid.sleep import Sleep


def turn_sprites(world: World) -> None:
    if len(rigid := world.group(Rigid)):
        _turn(rigid, angles_of(rigid))


def _turn(rigid: Group, angles: Floats) -> None:
    given = rigid.view(Rigid)
    given.angle = given.sprite_angle = angles
    if (shown := rigid.has(Sprite)).any():
        (rigid if shown.all() else rigid[shown]).view(Sprite).angle = angles[shown]


def step_bodies(world: World) -> None:
    journal, contacts, rigid = world.resource(Journal), world.resource(Contacts), world.find(roster_of(world).ids)[0]
    contacts.clear()
    if not len(rigid):
        journal.clear()
        world.resource(Sleep).wake_all()
        write_joints(world, None)
        return
    setup, listener = setup_of(world), Listener(world)
    try:
        _halt_newly_fixed(rigid, journal.simulation(setup))
        wanted, rows = read_scene(world, rigid, journal.simulation(setup))
        simulation = journal.advance(
            setup, wanted, world.resource(Sleep), listener.hear if listener.is_needed else None
        )
    except EntityFault as fault:
        raise placed_fault(world, fault.entity, fault) from None
    _write_motion(world, rigid, wanted.motion.take(rows, axis=0), simulation.motion.take(rows, axis=0) * IN_DEGREES)
    write_joints(world, simulation)
    listener.report(contacts, simulation)


def _halt_newly_fixed(rigid: Group, simulation: Simulation) -> None:
    """What a rule fixes stays where it is, unless the rule gives it a velocity too."""
    if len(simulation.bodies) and len(fixed := rigid[rigid.view(Rigid).fixed]):
        rows, known = lookup(simulation.bodies["id"], fixed.ids)
        if (new := known & (simulation.bodies["kind"][rows] == LOOSE)).any():
            velocity, given = fixed[new].view(Velocity), fixed[new].view(Rigid)
            pace = np.array((*velocity.value, given.spin))
            pace[pace == (simulation.motion[rows[new]] * IN_DEGREES)[:, PACE].T] = 0
            velocity.x, velocity.y, given.spin = pace


def _write_motion(world: World, rigid: Group, start: Floats, end: Floats) -> None:
    position, velocity, given = rigid.view(Position), rigid.view(Velocity), rigid.view(Rigid)
    if (fixed := given.fixed).any():  # by the game's own sums, so that no rounding creeps in
        some = rigid[fixed]
        pose = np.array((angles_of(some), *some.view(Position).value))
        top = limits.TOP_PACE * IN_DEGREES[PACE]
        pace = np.array((*some.view(Velocity).value, spins_of(some))).T.clip(-top, top)
        end[fixed, POSE], end[fixed, PACE] = pose.T + pace[:, AS_POSE] / world.game.tick_rate, pace
    position.value = end[:, X], end[:, Y]
    position.moved = end[:, X] - start[:, X], end[:, Y] - start[:, Y]
    velocity.value, given.spin = (end[:, SPEED_X], end[:, SPEED_Y]), end[:, SPIN]
    given.push, given.twist = (0, 0), 0
    _turn(rigid, end[:, ANGLE])


def undo_edges(world: World) -> None:
    """`edges` goes by the upright collider, but a loose body has met walls there with its own shape."""
    if not len(world.group(Rigid, Edges)):
        return
    simulation = world.resource(Journal).simulation(setup_of(world))
    bodies, motion = simulation.bodies, simulation.motion
    inside = (motion[:, X] >= 0) & (motion[:, X] <= world.width) & (motion[:, Y] >= 0) & (motion[:, Y] <= world.height)
    walled = inside & (bodies["kind"] == LOOSE) & (bodies["edges"] != OPEN)
    rigid, alive = world.find(bodies["id"][walled])
    position, (x, y, *velocity) = rigid.view(Position), motion[walled][alive, X:SPIN].T
    moved = position.moved.x + (x - position.x), position.moved.y + (y - position.y)
    position.value, position.moved, rigid.view(Velocity).value = (x, y), moved, velocity
