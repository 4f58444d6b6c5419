"""The keys that a game writes for its widgets."""

from __future__ import annotations

from typing import Annotated, Literal

from tomlplay import ActionName, Actions, Color, Condition, Each, Fault, Image, Settings, Size, Sound, Variable, Vector
from tomlplay.fields import Between, Font
from tomlplay.playing import key_name
from tomlplay.systems.scoring import ScoreTableName

LARGEST_FONT = 1000
"""In pixels."""

Length = Annotated[float, Between(0)]
FontSize = Annotated[float, Between(1, LARGEST_FONT)]
WidgetType = Literal[
    "label", "image", "panel", "row", "column", "grid", "dialog", "button", "toggle", "slider", "field", "bar", "table",
    "keys", "language",
]  # fmt: skip
Anchor = Literal["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"]

CONTROLS = ("button", "toggle", "slider", "field", "language")
"""The kinds that can have the focus."""

_IMPLIED_BY = {
    "do": "button", "items": "column", "value": "bar", "rows": "table", "scores": "table", "image": "image",
    "text": "label",
}  # fmt: skip
_ONLY_FOR = {
    "items": ("column", "row", "grid", "panel", "dialog", "button"),
    "text": ("label", "bar", *CONTROLS),
    "image": ("image", "button"),
    "var": ("toggle", "slider", "field"),
    "setting": ("toggle", "slider"),
    "placeholder": ("field", "table"),
    "do": ("button", "toggle", "slider", "field"),
    **dict.fromkeys(("enabled", "focus", "hotkey"), CONTROLS),
    **dict.fromkeys(("min", "max"), ("bar", "slider")),
    **dict.fromkeys(("rows", "scores", "max_rows"), ("table",)),
    "columns": ("table", "grid"),
    "selected": ("button",),
    "reveal": ("label",),
    "count": ("image",),
    "value": ("bar",),
    "step": ("slider",),
    "max_length": ("field",),
    "without": ("keys",),
}
_NEEDS_ONE_OF = {
    "toggle": ("var", "setting"), "slider": ("var", "setting"), "field": ("var",), "bar": ("value",),
    "image": ("image",), "label": ("text",), "table": ("rows", "scores"),
}  # fmt: skip
_VAR_TYPES = {"toggle": "bool", "slider": "number", "field": "text"}
_TOP_LEVEL_ONLY = ("anchor", "position", "margin", "scale", "layer", "keyboard")
_ON_ENTITIES = ("label", "bar", "image", "panel", "column")


class Look(Settings):
    """How a widget looks. A key that is left out comes from the widget's styles, or else from the theme."""

    font: Font | None = None
    """The lettering. Items inherit it."""
    font_size: FontSize | None = None
    """The height of the letters, in pixels. Items inherit it."""
    color: Color | None = None
    """The colour of the text, which labels among the items inherit, or an image's tint."""
    align: Literal["left", "center", "right"] | None = None
    """Where text and items sit when there is room to spare. By default it follows the anchor."""
    background: Color | None = None
    """The colour of the box behind it."""
    fill: Color | None = None
    """The colour of the full part of a bar or slider, or of a toggle that is on."""
    border: Length | None = None
    """The thickness of the box's rim, in pixels."""
    border_color: Color | None = None
    """The colour of the box's rim."""
    radius: Length | None = None
    """How round the box's corners are, in pixels."""
    padding: Size | None = None
    """The room inside the box's edge: one number, or [at the sides, above and below]."""
    gap: Length | None = None
    """The room between items, in pixels."""
    opacity: Annotated[float, Between(0, 1)] | None = None
    """From 0 (unseen) to 1 (solid), for the widget and its items."""
    shadow: Color | None = None
    """The colour of the text's drop shadow."""
    outline: Length | None = None
    """The thickness of a rim around each letter, in pixels."""
    outline_color: Color | None = None
    """The colour of the rim around each letter."""
    width: Length | None = None
    """In pixels. A label's text wraps to fit it; a box grows past it if its content needs more."""
    height: Length | None = None
    """In pixels. A box grows past it if its content needs more, but a list made with `each` scrolls."""
    size: Size | None = None
    """The width and height together. For the size of text, use `font_size`."""


class Widget(Look):
    """Something on the screen: a label, a button, a bar, or a row or column of others."""

    each_takes_lists = True
    also_numbers = ("columns",)

    type: WidgetType | None = None
    """What it is. Left out, `do` makes a button, `items` a column, `value` a bar, `rows` or `scores` a table,
    `image` an image and `text` a label. With none of them it is a spacer, or a plain box."""
    text: str = ""
    """The words on it."""
    reveal: Length = 0
    """A label's text appears at so many letters a second, and starts again when it changes. 0 shows it at once."""
    image: Image | None = None
    """The picture, or a button's icon."""
    count: float = 1
    """How many copies of an image stand in a row, as for lives. At most 100 show."""
    max_rows: Annotated[float, Between(1)] = 10
    """How many of a stored score table's rows show, from the best down."""
    items: dict[str, Widget] | None = None
    """The widgets inside it, by name."""
    style: list[str] | None = None
    """One or more of the theme's styles. Later ones win."""
    when: Condition | None = None
    """It shows only while this holds."""
    each: Each | None = None
    """On an item, `"o in options"` shows one for each item of a list or group. Directly under `ui`, a prefab shows
    one on each of its entities, in the field."""
    anchor: Anchor | None = None
    """The corner or side of the screen that it keeps to. With `position` or `each`, which of its points is there."""
    position: Vector | None = None
    """The point of the screen where it stands; with a prefab's `each`, a point of the field."""
    offset: Vector = (0, 0)
    """Moves it from where it would be, in pixels."""
    margin: float | None = None
    """Its distance from the screen's edge, in pixels."""
    scale: Annotated[float, Between(0.01, 100)] = 1
    """Enlarges or shrinks it and all that it holds."""
    layer: float | None = None
    """Higher layers cover lower ones. It is 0, or 100 for a dialog. On entities it is a layer among the sprites, and
    100 unless given."""
    order: float = 0
    """Items with a lower order come first. Those with the same order stay as written."""
    grow: bool = False
    """Whether it takes a share of the spare room in its row or column."""
    click_through: bool = False
    """Whether a click on it, other than on a control, goes on to the field."""
    keyboard: bool = True
    """While a widget with `false` shows, the keyboard works controls by their hotkeys alone."""
    do: Actions | None = None
    """What happens when a button is pressed, a toggle or slider changes, or Enter is pressed in a field."""
    enabled: Condition | None = None
    """Unless this holds, the control is faded and does nothing."""
    selected: Condition | None = None
    """While this holds, the button is lit as the chosen one."""
    focus: bool = False
    """Whether it starts with the focus. That makes its scene a menu, which the arrows, Enter and Space drive."""
    hotkey: list[str] | None = None
    """Keys that press it, wherever the focus is."""
    var: Variable | None = None
    """The var that it shows and changes: a bool for a toggle, a number for a slider, text for a field."""
    setting: Literal["master", "music", "effects", "muted", "fullscreen"] | None = None
    """In place of `var`, one of the player's own settings: a volume for a slider, the last two for a toggle."""
    value: float = 0
    """How full a bar is, from `min` to `max`."""
    min: float = 0
    """The value of an empty bar, or at a slider's left end."""
    max: float = 1
    """The value of a full bar, or at a slider's right end."""
    step: Length = 0
    """A slider moves by this much. By default it has 20 steps."""
    max_length: Annotated[float, Between(1)] | None = None
    """The most characters that a field takes. The limit on typed text always holds."""
    placeholder: str = ""
    """What an empty field or table shows."""
    rows: list[list[str]] | None = None
    """A table's cells, row by row."""
    scores: ScoreTableName | None = None
    """The name of the stored score table that a table shows."""
    columns: dict[str, str] | None = None
    """A table's headings. With `scores`, each key names a stored column, or is `rank`. For a grid, a number: how
    many items stand in each row."""
    without: list[ActionName] | None = None
    """Actions that a list of keys leaves out."""

    def kind(self) -> str:
        return self.type or next((kind for key, kind in _IMPLIED_BY.items() if self.has(key)), "column")

    def validate(self) -> None:
        self.require_fixed("type", "order", "hotkey", "setting")
        kind = self.kind()
        for key, kinds in _ONLY_FOR.items():
            if self.has(key) and kind not in kinds:
                hint = f"it is for these values of `type`: {', '.join(kinds)}"
                if kind == "grid" and self.has("each"):
                    hint = 'put `type = "grid"` on the widget that has this one in its `items`'
                raise self.fault(f"this widget is of the type '{kind}', which has no use for `{key}`", key, hint)
        needed = _NEEDS_ONE_OF.get(kind, ())
        if needed and sum(map(self.has, needed)) != 1:
            wanted = " or ".join(f"`{key}`" for key in needed)
            raise self.fault(f"a widget of the type '{kind}' needs {wanted}{', but not both' * (len(needed) > 1)}")
        if self.has("var") and (held := self.type_of("var")) != _VAR_TYPES[kind]:
            raise self.fault(f"a {kind} needs a {_VAR_TYPES[kind]} var, but this is a {held} var", "var")
        if self.setting and (kind == "toggle") != (self.setting in ("muted", "fullscreen")):
            hint = "a volume takes a slider, and muted and fullscreen take a toggle"
            raise self.fault(f"a {kind} cannot change the setting '{self.setting}'", "setting", hint)
        if kind == "slider" and not (self.varies("min") or self.varies("max")) and self.min >= self.max:
            raise self.fault("a slider's `max` must be above its `min`", "max" if self.has("max") else "min")
        if self.has("columns") and not self.varies("columns"):
            self._check_columns(kind)
        key_names(self, "hotkey")
        for item in (self.items or {}).values():
            item.check_as_item()

    def _check_columns(self, kind: str) -> None:
        columns: object = self.columns
        if kind == "grid" and not (isinstance(columns, float) and columns >= 1):
            raise self.fault("a grid's `columns` must be a number, 1 or more", "columns")
        if kind == "table" and not isinstance(columns, dict):
            hint = 'write, for example: columns = { name = "Name", score = "Score" }'
            raise self.fault("a table's `columns` must be a table of headings", "columns", hint)

    def check_as_root(self) -> None:
        if self.has_list and not (self.varies("position") or self.varies("offset")):
            hint = "put it in the `items` of a column, row or grid, or give each its own `position`"
            raise self.fault("the widgets of this `each` would all stand in one place", "each", hint)
        if self.has("each") and not self.has_list and ((kind := self.kind()) not in _ON_ENTITIES or self.has("items")):
            hint = "labels, bars, images and plain boxes can; for a menu of entities, make it an item of a column"
            what = "with `items`" if self.has("items") else f"of the type '{kind}'"
            raise self.fault(f"a widget {what} cannot follow entities with `each`", "each", hint)
        is_sized = self.has("size") or self.has("style") or (self.has("width") and self.has("height"))
        if self.has("each") and not self.has_list and self.kind() == "column" and not is_sized:
            hint = "give it a `size`, or else a `text`, an `image` or a `value`"
            raise self.fault("this box has no size, so nothing would show on the entities", "each", hint)
        if self.has("each") and not self.has_list and self.has("reveal"):
            hint = "place a label of its own with `position`"
            raise self.fault("a label that follows entities with `each` cannot have `reveal`", "reveal", hint)

    def check_as_item(self) -> None:
        for key in filter(self.has, _TOP_LEVEL_ONLY):
            hint = "an item is placed by its row or column: nudge it with `offset`, or move it out of `items`"
            raise self.fault(f"only a widget directly under `ui` can have `{key}`", key, hint)
        if not self.varies("type") and self.type == "dialog":
            raise self.fault("a dialog cannot be inside another widget", "type", "put it directly under `ui`")


class Theme(Settings):
    """The look that all of the game's widgets share."""

    color: Color = "#f2f4ff"
    """The colour of text."""
    heading: Color = "#ffd45e"
    """The colour of titles and headings."""
    accent: Color = "#62b0ff"
    """The colour of the focus ring, bars, sliders and primary buttons."""
    panel: Color = "#171b30"
    """The colour of panels and dialogs."""
    button: Color = "#343d68"
    """The colour of buttons."""
    backdrop: Color = "#05060cb0"
    """The colour laid over the screen behind a dialog."""
    font: Font = "regular"
    """The lettering of text."""
    heading_font: Font = "display"
    """The lettering of titles and headings."""
    font_size: FontSize = 20
    """The size of text, in pixels. Titles, padding and controls grow with it."""
    radius: Length = 10
    """How round corners are, in pixels."""
    margin: float = 12
    """The distance from an anchored widget to the screen's edge, in pixels."""
    click_sound: Sound = "ui/click.wav"
    """Played when a control is used; "" for none."""
    move_sound: Sound = "ui/move.wav"
    """Played when a key moves the focus; "" for none."""
    styles: dict[str, Look] | None = None
    """Looks that a widget can name in `style`. One named for a type, such as `button`, applies to all of that type."""


class WindowSettings(Settings):
    """The window that shows the game."""

    title: str | None = None
    """The window's title, kept up to date. A scene's own wins over the game's."""
    on_close: Actions | None = None
    """What to do if the player closes or restarts the game while this scene is open, such as storing a score."""


def key_names(table: Settings, key: str) -> tuple[str, ...]:
    """A list of keys, each in its one spelling."""
    try:
        return tuple(map(key_name, getattr(table, key) or ()))
    except Fault as fault:
        raise fault.at(table.place_of(key)) from None
