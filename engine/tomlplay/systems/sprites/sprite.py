"""An entity's picture or shape, and the way that it faces."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np

from tomlplay import Color, Component, Fault, Flag, Group, Image, Names, Number, Size, Text, Vector, Velocity, World
from tomlplay.arrays import Floats
from tomlplay.fields import HIDDEN, Between, Choice, Font, Shared
from tomlplay.systems.collider import Collider

PLAIN_SIDE = 32.0
"""Pixels: the size of a shape when nothing gives one."""
LARGEST_FONT = 1000
"""In pixels."""
_MOST_CELLS = 1024  # along one side of a sheet


class Sprite(Component):
    """Draws an entity as a picture or a shape. Higher layers cover lower ones, and newer entities older ones."""

    image: Image = None  # type: ignore[assignment]  # systems see "" for none
    """A picture file. Without one, a plain shape is drawn."""
    shape: Choice[Literal["box", "circle"]] = "box"
    """The shape to draw, or to crop the picture to."""
    size: Size = (0, 0)
    """Width and height. Left at 0, it is that of one frame of the picture, or for a shape that of the collider."""
    color: Color = "white"
    """A shape's colour, or a picture's tint."""
    opacity: Annotated[Number, Between(0, 1)] = 1
    """From 0, unseen, to 1."""
    layer: Number = 0
    """Higher layers are drawn on top."""
    angle: Number = 0
    """Rotation, in degrees clockwise."""
    scale: Number = 1
    """Multiplies the size."""
    flip_x: Flag = False
    """Mirrors the picture from left to right."""
    flip_y: Flag = False
    """Turns the picture upside down."""
    turn: Choice[Literal["none", "rotate", "flip"]] = "none"
    """Follows the entity's direction: "rotate" points a right-facing picture along it, "flip" mirrors it leftward."""
    visible: Flag = True
    """Set it to false to hide the entity."""
    glow: Flag = False
    """Adds its light to what lies beneath, in place of covering it."""
    outline: Annotated[Number, Between(0)] = 0
    """Draws only the shape's rim, this many pixels thick."""
    radius: Annotated[Number, Between(0)] = 0
    """Rounds the corners of a box, in pixels."""
    offset: Shared[list[float] | None] = None
    """Draws the sprite this far, [x, y], from the entity's position."""
    sheet: Shared[list[float] | None] = None
    """Cuts the picture into a grid of frames: [columns, rows]."""
    frame: Number = 0
    """The frame to show, counted row by row from 0. With an `animation`, it is added to the animation's frame."""

    @classmethod
    def check(cls, given: Mapping[str, object]) -> None:
        sheet, offset = given.get("sheet"), given.get("offset")
        if isinstance(sheet, Sequence) and (len(sheet) != 2 or any(n % 1 or not 1 <= n <= _MOST_CELLS for n in sheet)):
            message = f"a sprite's sheet is two whole numbers from 1 to {_MOST_CELLS}"
            raise Fault(message, hint="write its columns and rows, such as sheet = [6, 1]")
        if isinstance(offset, Sequence) and len(offset) != 2:
            raise Fault("a sprite's offset is two numbers", hint="write offset = [x, y]")


class SpriteText(Component):
    """The keys of a sprite that are about its text."""

    text: Text = ""
    """Words at its centre, wrapped to its width. They move, turn, scale, fade and layer with it."""
    font: Font = "bold"
    """The font of the text."""
    font_size: Annotated[Number, Between(1, LARGEST_FONT)] = 20
    """The size of the text, in pixels."""
    text_color: Color = None  # systems see 0 for none
    """Without one, it is black or white to stand out from a shape, and white with a dark rim on a picture."""
    text_offset: Vector = (0, 0)
    """Puts the text this far, [x, y], from the sprite's centre."""

    requires: ClassVar[tuple[type[Component], ...]] = (Sprite,)
    _part_of = Sprite


class Facing(Component):
    """Remembers which way an entity last moved, so that its sprite keeps facing that way when it stops."""

    value: Vector = (1, 0)
    """Its last velocity that was not zero."""
    side: Annotated[Number, HIDDEN] = 0
    """The last x that was not zero, so that going straight up or down turns nothing around."""

    requires: ClassVar[tuple[type[Component], ...]] = (Velocity,)


def _facing_columns(world: World) -> list[tuple[Floats, ...]]:
    return [(*velocity.value, *facing.value, facing.side) for facing, velocity in world.query(Facing, Velocity)]


def face(world: World) -> None:
    for x, y, last_x, last_y, side in world.cached(_facing_columns, Facing):
        if np.count_nonzero(moving := np.logical_or(x, y)):
            np.putmask(side, last_x != 0, last_x)
            np.putmask(last_x, moving, x)
            np.putmask(last_y, moving, y)


def pair_column(lists: Names[list[float] | None], absent: float) -> tuple[Floats | float, Floats | float]:
    """A column of [x, y] lists as two columns, or as two numbers where all rows agree."""
    distinct = lists.distinct()
    if len(distinct) == 1:
        x, y = distinct[0][0] or (absent, absent)
        return x, y
    pairs = np.empty((2, len(lists.codes)))
    for pair, rows in distinct:
        pairs[0, rows], pairs[1, rows] = pair or (absent, absent)
    return pairs[0], pairs[1]


def plain_size(world: World, entities: Group) -> tuple[Floats, Floats]:
    """The width and height of entities that have sprites, before `scale`, with sizes left at 0 worked out."""
    sprite = entities.view(Sprite)
    width, height = np.array(tuple(sprite.size))
    unsized = ((width == 0) & (height == 0)).nonzero()[0]
    for name, rows in entities[unsized].view(Sprite).image.distinct():
        rows = unsized[rows]
        some = entities[rows]
        if name:
            (across, down), (columns, lines) = world.game.image_size(name), pair_column(some.view(Sprite).sheet, 1)
            width[rows], height[rows] = across // columns, down // lines
        else:
            width[rows] = height[rows] = PLAIN_SIDE
            if (solid := some.has(Collider)).any():
                width[rows[solid]], height[rows[solid]] = some[solid].view(Collider).size
    return width, height
