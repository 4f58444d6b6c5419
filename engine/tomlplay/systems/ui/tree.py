"""A scene's widgets with their styles applied, and the boxes that they make at one moment."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tomlplay import Fault, Settings, World
from tomlplay.checks import suggest
from tomlplay.drawing import Rect, parse_color
from tomlplay.systems.ui.content import NO_CELLS, NO_PICTURE, BoxLook, KeyBinding, KeyValues
from tomlplay.systems.ui.declarations import CONTROLS, Look, Theme, Widget, key_names
from tomlplay.systems.ui.theme import Palette, base_look, built_in_styles, readable

_LOOK_KEYS = tuple(Look.__annotations__)
_AS_DECLARED = (
    "text", "count", "anchor", "position", "offset", "scale", "grow", "click_through", "focus", "setting", "value",
    "min", "max", "step", "max_length", "placeholder", "rows", "columns", "without", "keyboard", "max_rows",
)  # fmt: skip
_DEFAULTS = {key: Widget.default_of(key) for key in _AS_DECLARED}
_DEFAULTS |= {"image": "", "scores": "", "enabled": True, "selected": False}
_OWN_KEYS = (*_LOOK_KEYS, *_DEFAULTS, "margin", "layer")
_CONDITIONS = ("enabled", "selected")
_INHERITED = ("font", "font_size", "color", "align")


class Placement(NamedTuple):
    """Where a top-level widget's own units lie on the screen."""

    left: float
    top: float
    scale: float


class Box:
    """A widget as it shows now. Its lengths are in the units of its `placement`."""

    def __init__(self, kind: str, path: str, look: BoxLook, node: Node | None = None) -> None:
        self.kind = kind
        self.path = path
        self.node = node
        """None for a part that the engine adds."""
        self.look = look
        self.items: list[Box] = []
        self.lines: list[str] = []
        self.picture = NO_PICTURE
        self.cells = NO_CELLS
        self.binding: KeyBinding | None = None
        """What a button in a list of keys changes."""
        self.left = self.top = self.width = self.height = 0.0
        self.placement = Placement(0, 0, 1)

    @property
    def area(self) -> Rect:
        """On the screen."""
        left, top, scale = self.placement
        return Rect(left + self.left * scale, top + self.top * scale, self.width * scale, self.height * scale)

    @property
    def center(self) -> tuple[float, float]:
        left, top, width, height = self.area
        return left + width / 2, top + height / 2

    def walk(self) -> Iterator[Box]:
        yield self
        for item in self.items:
            yield from item.walk()


class Style:
    """Keys that are set: those that never change, and the table to read each of the others from."""

    def __init__(self, fixed: KeyValues | None = None) -> None:
        self.fixed = dict(fixed or {})
        self.live: dict[str, Settings] = {}

    @classmethod
    def written(cls, table: Settings, keys: tuple[str, ...]) -> Style:
        style = cls()
        for key in filter(table.has, keys):
            if key in _CONDITIONS or table.varies(key):
                style.live[key] = table
            else:
                style.fixed[key] = getattr(table, key)
        return style

    def update(self, other: Style) -> None:
        self.fixed |= other.fixed
        self.live = {key: table for key, table in self.live.items() if key not in other.fixed} | other.live

    def now(self) -> KeyValues:
        return self.fixed | {key: getattr(table, key) for key, table in self.live.items()} if self.live else self.fixed


class Node:
    """A widget as it is written."""

    def __init__(self, tree: Tree, path: str, table: Widget) -> None:
        self.path = path
        self.table = table
        self.kind = table.kind()
        self.conditional = table.has("when")
        self.hotkeys = key_names(table, "hotkey")
        self.items = tree.nodes(table.items or {}, f"{path}/")
        self.own = Style.written(table, _OWN_KEYS)
        self._tree = tree
        self._restyles = table.varies("style")
        self._style = None if self._restyles else self._styled()

    def style(self) -> Style:
        return self._style or self._styled()

    def _styled(self) -> Style:
        style = Style()
        for name in (self.kind, *(self.table.style or ())):
            if name not in self._tree.styles:
                raise unknown_style(self.table, name, list(self._tree.styles))
            style.update(self._tree.styles[name])
        style.update(self.own)
        return style

    def walk(self) -> Iterator[Node]:
        yield self
        for item in self.items:
            yield from item.walk()

    def lines_to(self, kinds: tuple[str, ...]) -> list[list[Node]]:
        """Each way down from this node to one of the kinds."""
        if self.kind in kinds:
            return [[self]]
        return [[self, *line] for item in self.items for line in item.lines_to(kinds)]


def unknown_style(table: Widget, name: str, names: list[str]) -> Fault:
    hint = suggest(name, names) or "add it under [theme.styles]"
    return table.fault(f"there is no style called {name!r:.80}", "style", hint)


class Tree:
    """Everything about a scene's widgets that does not change from frame to frame."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.scene = world.scene
        self.theme = world.settings(Theme)
        self.theme_varies = self.theme is not None and any(map(self.theme.varies, Palette._fields))
        self.palette = palette_of(self.theme)
        self.base = _DEFAULTS | base_look(self.palette)
        self.styles = styles_of(self.theme, self.palette)
        nodes = self.nodes(world.named_settings(Widget), "")
        self.roots = [node for node in nodes if not node.table.has("each")]
        self.crowds = [node for node in nodes if node.table.has("each")]
        kinds = {node.kind for root in self.roots for node in root.walk()}
        self.has_controls = not kinds.isdisjoint((*CONTROLS, "keys"))
        self._key_takers = [line for root in self.roots for line in root.lines_to(("dialog", "field"))]

    def may_take_all_keys(self) -> bool:
        """Whether a dialog or a field shows. This is far quicker than laying the widgets out."""
        lines = self._key_takers
        return bool(lines) and any(all(node.table.when for node in line if node.conditional) for line in lines)

    def nodes(self, tables: dict[str, Widget], prefix: str) -> list[Node]:
        ordered = sorted(tables.items(), key=lambda named: named[1].order)
        return [Node(self, f"{prefix}{name!r}", table) for name, table in ordered]

    def show(self, node: Node, inherited: KeyValues | None = None) -> Box | None:
        """The node's box with those of its items, not yet measured; None while it is hidden."""
        if node.conditional and not node.table.when:
            return None
        own = node.style().now()
        if inherited is None:
            anchor = str(own.get("anchor") or ("center" if "position" in own or node.kind == "dialog" else "top-left"))
            own, inherited = own | {"anchor": anchor}, {"align": side_of(anchor)}
        box = Box(node.kind, node.path, self.look(inherited | own), node)
        if node.items:
            passed = inherited | {key: own[key] for key in _INHERITED if key in own}
            if node.kind == "button":
                passed |= {"font": self.palette.font, "color": box.look.color}
            elif node.kind == "row" and "align" not in own:
                passed["align"] = "left"
            box.items = [item for item in (self.show(each, passed) for each in node.items) if item]
        return box

    def part(self, kind: str, path: str, **given: object) -> Box:
        """A box that no table declares."""
        return Box(kind, path, self.look(self.styles[kind].now() | given))

    def look(self, given: KeyValues) -> BoxLook:
        """Every key of a box, with what is not given filled in."""
        keys = self.base | given
        look = BoxLook(**keys)
        if "size" in given:
            look.width = look.width if "width" in given else look.size[0]
            look.height = look.height if "height" in given else look.size[1]
        if keys["color"] is None:
            look.color = readable(self.palette.color, look.background)
        return look


def side_of(anchor: str) -> Literal["left", "center", "right"]:
    return "left" if anchor.endswith("left") else "right" if anchor.endswith("right") else "center"


def palette_of(theme: Theme | None) -> Palette:
    if theme is not None:
        return Palette(*(getattr(theme, key) for key in Palette._fields))
    defaults = [Theme.default_of(key) for key in Palette._fields]
    return Palette(*(parse_color(value) if str(value).startswith("#") else value for value in defaults))  # type: ignore[arg-type]


def styles_of(theme: Theme | None, palette: Palette) -> dict[str, Style]:
    styles = {name: Style(fixed) for name, fixed in built_in_styles(palette).items()}
    for name, look in ((theme and theme.styles) or {}).items():
        styles.setdefault(name, Style()).update(Style.written(look, _LOOK_KEYS))
    return styles
