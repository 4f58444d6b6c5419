"""Sprites: how entities look, and how their pictures move."""

from tomlplay import App, Phase
from tomlplay.systems.sprites.animation import Animation, animate
from tomlplay.systems.sprites.painting import paint_sprites
from tomlplay.systems.sprites.sprite import Drawn, Facing, Sprite, drawn, face, plain_size

__all__ = ["Animation", "Drawn", "Facing", "Sprite", "drawn", "plain_size", "plugin"]


def plugin(app: App) -> None:
    app.add_component("sprite", Sprite)
    app.add_component("facing", Facing)
    app.add_component("animation", Animation)
    app.add_system(Phase.LATE, face, needs=Facing)
    app.add_system(Phase.STARTED, animate, name="start_animations", needs=Animation)
    app.add_system(Phase.LATE, animate, needs=Animation)
    app.add_painter(paint_sprites, needs=Sprite)
