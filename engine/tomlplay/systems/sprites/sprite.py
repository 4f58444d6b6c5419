"""An entity's picture or shape, and the way that it faces."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from tomlplay import Color, Component, Fault, Flag, Image, Names, Number, Size, Text, Vector, Velocity, World
from tomlplay.arrays import Floats
from tomlplay.checks import GamePlan
from tomlplay.drawing import Cells, Frames
from tomlplay.fields import HIDDEN, OR_NAME, Between, Choice, Font, Shared, Symbol, Vocabulary

PLAIN_SIDE = 32.0
"""Pixels: the size of a shape when nothing gives one."""
LARGEST_FONT = 1000
"""In pixels."""
BY_NAME = -0.5
"""A sprite's `frame`, from when it is given a name until that has been looked up."""
_MOST_CELLS = 1024  # along one side of a sheet

Given = Mapping[type, Mapping[str, Any]]
"""The keys that a prefab writes in each component. An expression shows as None."""


class Sprite(Component):
    """Draws an entity as a picture or a shape. Higher layers cover lower ones, and newer entities older ones."""

    image: Image = None  # type: ignore[assignment]  # systems see "" for none
    """A picture file, which may be an Aseprite file or an animated GIF. Without one, a plain shape is drawn."""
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
    sheet: Shared[Annotated[list[float] | Annotated[str, Symbol("atlas")] | None, OR_NAME]] = None
    """Cuts the picture into a grid of frames, [columns, rows]; or an atlas file, which names its own picture."""
    frame: Number = 0
    """The frame to show: its name, or its number, row by row from 0. A number is added to an `animation`'s frame."""

    @classmethod
    def check(cls, given: Mapping[str, object]) -> None:
        sheet, offset = given.get("sheet"), given.get("offset")
        if isinstance(sheet, list) and (len(sheet) != 2 or any(n % 1 or not 1 <= n <= _MOST_CELLS for n in sheet)):
            message = f"a sprite's sheet is two whole numbers from 1 to {_MOST_CELLS}"
            raise Fault(message, hint="write its columns and rows, such as sheet = [6, 1]")
        if isinstance(offset, Sequence) and len(offset) != 2:
            raise Fault("a sprite's offset is two numbers", hint="write offset = [x, y]")

    @classmethod
    def check_key(cls, key: str, given: Given, game: GamePlan) -> None:
        own = given[Sprite]
        image, sheet = own.get("image", ""), own.get("sheet")
        if key == "sheet":
            frames_given(own, game)
        elif key == "frame" and isinstance(name := own[key], str) and (image or isinstance(sheet, str)):
            frame_number(frames_given(own, game), name)
        elif key in ("margin", "spacing") and isinstance(sheet, str):
            raise Fault(f"an atlas says where its frames are, so it takes no {key}", hint="take this key out")
        elif key == ("spacing" if "spacing" in own else "margin") and image and sheet:
            margin, spacing = own.get("margin", 0), own.get("spacing", 0)
            if margin is not None and spacing is not None:
                cells_between_gaps(image, game.image_size(image), sheet, margin, spacing)


class SheetGaps(Component):
    """The keys of a sprite that are about the gaps in its grid of frames."""

    margin: Annotated[Number, Between(0)] = 0
    """Pixels of the picture around the frames of a grid `sheet`."""
    spacing: Annotated[Number, Between(0)] = 0
    """Pixels between those frames."""

    requires: ClassVar[tuple[type[Component], ...]] = (Sprite,)
    _part_of = Sprite


class _FrameName(Symbol):
    def resolve(self, text: str, game: Vocabulary) -> str:
        return text  # only the sprite's sheet can tell


def _frames_held(game: GamePlan, image: int, sheet: int) -> Frames | None:
    return frames_given({"image": Names.table[image], "sheet": json.loads(Names.table[sheet] or "null")}, game)


def _number_of(game: GamePlan, name: str, image: int, sheet: int) -> float:
    return float(frame_number(_frames_held(game, image, sheet), name))


def _count_of(game: GamePlan, image: int, sheet: int) -> int:
    return len(frames.sizes) if (frames := _frames_held(game, image, sheet)) else 1


class NamedFrame(Component):
    """The name that is written in a sprite's `frame`. It outlasts an atlas that is packed in another order."""

    frame_name: Annotated[str, _FrameName("frame"), HIDDEN] = ""
    number: Annotated[Number, HIDDEN] = 0.5
    """The `frame` for which the name holds. At first it is none that a game would choose."""

    requires: ClassVar[tuple[type[Component], ...]] = (Sprite,)
    _part_of = Sprite
    _names = {"frame": ("frame_name", BY_NAME, ("image", "sheet"), _number_of, _count_of)}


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


def pair_column(lists: Names[list[float] | str | None], absent: float) -> tuple[Floats | float, Floats | float]:
    """A column of [x, y] lists as two columns, or as two numbers where all rows agree. A name is no list."""
    distinct = [(None if isinstance(pair, str) else pair, rows) for pair, rows in lists.distinct()]
    if len(distinct) == 1:
        x, y = distinct[0][0] or (absent, absent)
        return x, y
    pairs = np.empty((2, len(lists.codes)))
    for pair, rows in distinct:
        pairs[0, rows], pairs[1, rows] = pair or (absent, absent)
    return pairs[0], pairs[1]


def frames_given(given: Mapping[str, Any], game: GamePlan) -> Frames | None:
    """The atlas or animated file of a sprite with these keys, if it has one."""
    image, sheet = given.get("image", ""), given.get("sheet")
    return game.frames_of(image, sheet or "") if isinstance(sheet, str) or (image and not sheet) else None


def frame_number(frames: Frames | None, name: str) -> int:
    if frames is None:
        hint = "give a number, without quotes; frames have names in an atlas, and tags in an Aseprite file"
        raise Fault(f"this sprite has no frame called {name!r:.60}", hint=hint)
    return frames.number(name)


def cells_between_gaps(
    image: str, size: tuple[int, int], grid: Sequence[float], margin: float, spacing: float
) -> Cells:
    """Some sheets lack the margin at the right and the bottom, and some have one more spacing there."""
    sides = []
    for length, count in zip(size, grid, strict=True):
        rooms = (length - margin - (count - 1) * spacing - end for end in (margin, margin + spacing, 0, spacing))
        sides.append(next((int(room // count) for room in rooms if room > 0 and not room % count), 0))
    if not all(sides) or any(gap % 1 or gap < 0 for gap in (margin, spacing)):
        cut = f"sheet = [{grid[0]:g}, {grid[1]:g}] with margin = {margin:g} and spacing = {spacing:g}"
        hint = "`margin` is the pixels around all the frames, and `spacing` those between two"
        raise Fault(f"'{image}' is {size[0]} by {size[1]} pixels, which {cut} does not divide", hint=hint)
    return Cells(sides[0], sides[1], int(margin), int(margin), int(spacing))
