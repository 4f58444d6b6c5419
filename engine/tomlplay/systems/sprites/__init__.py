"""Sprites: how entities look, and how their pictures move."""

from tomlplay import App, Phase, hooks
from tomlplay.systems.sprites.animation import Animation
from tomlplay.systems.sprites.appearance import plain_size, snapping_points
from tomlplay.systems.sprites.audit import add_audit
from tomlplay.systems.sprites.naming import FrameNames, follow_edited_atlases, follow_frame_names
from tomlplay.systems.sprites.ordering import DrawOrder, sorts_by_y
from tomlplay.systems.sprites.outlines import collider_outlines, sprite_outlines
from tomlplay.systems.sprites.painting import paint_sprites
from tomlplay.systems.sprites.playback import animate
from tomlplay.systems.sprites.sprite import Facing, NamedFrame, Sprite, cells_between_gaps, face
from tomlplay.systems.sprites.timing import CarriedFrames, SeenAnimations

__all__ = [
    "Animation",
    "Facing",
    "Sprite",
    "cells_between_gaps",
    "collider_outlines",
    "plain_size",
    "plugin",
    "snapping_points",
    "sorts_by_y",
    "sprite_outlines",
]


def plugin(app: App) -> None:
    app.add_component("sprite", Sprite)
    app.add_component("facing", Facing)
    app.add_component("animation", Animation)
    app.add_settings("draw_order", DrawOrder, scope="game")
    app.add_settings("draw_order", DrawOrder)
    app.add_check(add_audit)
    app.add_resource(CarriedFrames, name="carried_frames")
    app.add_resource(SeenAnimations, name="seen_animations", cosmetic=True)
    app.add_resource(FrameNames, cosmetic=True, on_restore=follow_edited_atlases)
    app.add_system(Phase.STARTED, follow_frame_names, name="start_frame_names", needs=NamedFrame)
    app.add_system(Phase.LATE, follow_frame_names, needs=NamedFrame)
    app.add_system(Phase.LATE, face, needs=Facing)
    app.add_system(Phase.STARTED, animate, name="start_animations", needs=Animation)
    app.add_system(Phase.LATE, animate, needs=Animation)
    app.add_painter(paint_sprites, needs=Sprite)
    app.add_hook(hooks.sprite_outlines, sprite_outlines)
    app.add_hook(hooks.collider_outlines, collider_outlines)
