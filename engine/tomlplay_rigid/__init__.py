"""Rigid bodies, on pymunk. This is a plugin like any other: it uses only the public API."""

from tomlplay import App, Phase, Position, Uses, Velocity, hooks
from tomlplay.components import Collider, Sprite
from tomlplay_rigid import dragging, forces, rays, stepping
from tomlplay_rigid.checks import check_prefabs
from tomlplay_rigid.colliders import collider_shapes
from tomlplay_rigid.components import Joint, Physics, Rigid
from tomlplay_rigid.contacts import Contacts, impact, pairs_that_met, snap
from tomlplay_rigid.journal import Journal
from tomlplay_rigid.painting import paint_joints, paint_shapes, shaped_sprites
from tomlplay_rigid.sleep import Sleep

__all__ = ["Joint", "Physics", "Rigid", "plugin"]


def plugin(app: App) -> None:
    app.require("movement", "forces", "collider", "sprites", "solids", "edges")
    app.add_component("rigid", Rigid)
    app.add_component("joint", Joint)
    app.add_settings("physics", Physics, scope="game")
    app.add_settings("physics", Physics)
    app.add_resource(Journal, name="rigid_journal", on_close=Journal.close)
    app.add_resource(Sleep, name="rigid_sleep")
    app.add_resource(Contacts, name="rigid_contacts")
    app.add_check(check_prefabs)

    app.exempt(Rigid, "accelerate", "spin", "move")
    app.add_system(Phase.STARTED, stepping.turn_sprites, needs=Rigid)
    app.add_system(Phase.MOVEMENT, stepping.step_bodies, needs=Rigid)  # last, so that solids have moved
    app.add_system(Phase.EDGES, stepping.undo_edges, after="keep_in_field", needs=Rigid)
    app.add_painter(paint_joints, before="paint_sprites", needs=Joint)
    app.add_painter(paint_shapes, before="paint_sprites", needs=Rigid)

    app.add_hook(hooks.collider_shapes, collider_shapes)
    app.add_hook(hooks.pairs_that_met, pairs_that_met)
    app.add_hook(hooks.sprites_drawn_elsewhere, shaped_sprites)
    app.add_hook(hooks.carry_dragged, dragging.carry)

    app.add_trigger("impact", impact)
    app.add_trigger("snap", snap)
    pushing = Uses(own_reads=[Position, Collider, Sprite], own_writes=[Rigid, Velocity])
    for action in forces.apply_force, forces.apply_impulse, forces.apply_torque:
        app.add_action(action.__name__, action, vectorized=True, uses=pushing)
    for function in rays.ray_hits, rays.ray_entity, rays.ray_point, rays.ray_normal:
        app.add_function(function.__name__, function, vectorized=True)
