"""What a box holds: its keys, and what measuring finds out for painting."""

from types import SimpleNamespace
from typing import Literal, NamedTuple, TypeAlias

KeyValues: TypeAlias = dict[str, object]
"""Some of the keys of `BoxLook`, by name."""


class BoxLook(SimpleNamespace):
    """The keys of `Widget`, with styles and defaults applied."""

    font: str
    font_size: float
    color: int
    align: Literal["left", "center", "right"]
    background: int
    fill: int
    border: float
    border_color: int
    radius: float
    padding: tuple[float, float]
    gap: float
    opacity: float
    shadow: int
    outline: float
    outline_color: int
    width: float
    height: float
    size: tuple[float, float]
    """Only where it is given."""
    text: str
    image: str
    count: float
    anchor: str
    position: tuple[float, float] | None
    offset: tuple[float, float]
    margin: float
    scale: float
    layer: float
    grow: bool
    click_through: bool
    keyboard: bool | None
    enabled: bool
    selected: bool
    focus: bool
    setting: str | None
    value: float
    min: float
    max: float
    step: float
    max_length: float
    placeholder: str
    rows: list[list[str]] | None
    columns: dict[str, str] | float | None
    scores: str
    max_rows: float
    without: list[str] | None


class Picture(NamedTuple):
    """An image, repeated in a row."""

    width: float
    height: float
    copies: int


class TableContent(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    widths: list[float]
    numeric: list[bool]
    """Which columns keep to the right."""
    lit: int
    """The number, from 1, of the row that was just stored, or 0."""


class KeyBinding(NamedTuple):
    """A place among the keys that one kind of device has for an action."""

    action: str
    pad: bool
    place: int = 0


NO_PICTURE = Picture(0, 0, 0)
NO_CELLS = TableContent([], [], [], [], 0)
