"""A scene's widgets with their styles applied, and the boxes that they make at one moment."""

from __future__ import annotations

import copy
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tomlplay import Fault, Settings, World
from tomlplay.checks import suggest
from tomlplay.drawing import Recording, Rect, parse_color
from tomlplay.fonts import FONTS
from tomlplay.playing import TextSource, Translation
from tomlplay.systems.ui.content import NO_CELLS, NO_PICTURE, BoxLook, KeyBinding, KeyValues
from tomlplay.systems.ui.declarations import CONTROLS, Look, Theme, Widget, key_names
from tomlplay.systems.ui.languages import offers_choice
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
_KEY_TAKERS = ("dialog", "field")
_SELF_CONTAINED = ("label", "image", "bar", "button", "row", "column", "panel", "dialog")
_INHERITED = ("font", "font_size", "color", "align")
_MOST_REPEATED = 5000  # widgets of one list, with all inside them; each is laid out for every frame


class Placement(NamedTuple):
    """Where a top-level widget's own units lie on the screen."""

    left: float
    top: float
    scale: float

    def on_screen(self, area: Rect) -> Rect:
        left, top, scale = self
        return Rect(left + area.left * scale, top + area.top * scale, area.width * scale, area.height * scale)


class Reading(NamedTuple):
    """A widget's values at one moment, with those of its items that show."""

    node: Node
    own: KeyValues
    items: list[Reading]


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
        self.columns = 1
        """Of a grid."""
        self.overflow = self.scroll = 0.0
        """How much of a list does not fit, and how much of that is hidden before its start."""
        self.scrollers: tuple[Box, ...] = ()
        """The lists around it that do not fit, outermost first."""
        self.painted: tuple[object, Recording] | None = None
        """For one that is used again: the paths of the focus and the hover when it was painted, and what that drew."""

    @property
    def axis(self) -> int:
        """Along which its items follow each other: 0 is x."""
        return 0 if self.kind == "row" or (self.kind == "button" and not (self.node and self.node.items)) else 1

    @property
    def whole(self) -> Rect:
        """In its own units."""
        return Rect(self.left, self.top, self.width, self.height)

    @property
    def area(self) -> Rect:
        """On the screen."""
        return self.placement.on_screen(self.whole)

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

    def reading(self, old: Settings, new: Settings) -> Style:
        """The same, with another view of one table."""
        style = copy.copy(self)
        style.live = {key: new if table is old else table for key, table in self.live.items()}
        return style

    def now(self) -> KeyValues:
        return self.fixed | {key: getattr(table, key) for key, table in self.live.items()} if self.live else self.fixed


class _Tally:
    """Counts what a list and the lists inside it have made."""

    widgets = 0


class Node:
    """A widget as it is written, or as it is for one item of a list."""

    def __init__(self, tree: Tree, name: str, path: str, table: Widget) -> None:
        self.name = name
        self.path = self.written_path = path
        self.indices: tuple[int, ...] = ()
        """Its place in each of the lists that it is made from."""
        self.is_root = path == repr(name)
        self.repeats = table.has_list
        self.table = table
        self.kind = table.kind()
        self.conditional = table.has("when")
        self.hotkeys = key_names(table, "hotkey")
        self.items = tree.nodes(table.items or {}, f"{path}/")
        self.kinds: set[str] = {self.kind}.union(*(item.kinds for item in self.items))
        self.revealing: set[str] = {name} if table.has("reveal") else set().union(*(it.revealing for it in self.items))
        """The names of the labels in it that have `reveal`."""
        self.is_list = self.kind == "grid" or (self.kind != "button" and any(item.repeats for item in self.items))
        """Whether it scrolls when its items do not fit."""
        self.holds_list: bool = self.is_list or any(item.holds_list for item in self.items)
        is_plain = self.kind in _SELF_CONTAINED and not (self.repeats or self.revealing)
        self.is_self_contained: bool = is_plain and all(item.is_self_contained for item in self.items)
        """Whether its layout and picture follow from its `Reading`, the fonts, the focus and the hover alone."""
        self.own = Style.written(table, _OWN_KEYS)
        self._tree = tree
        self._tally: _Tally | None = None
        self._restyles = table.varies("style")
        self._style = None if self._restyles else self._styled(table)

    def instances(self) -> list[Node]:
        """One for each item of its list, or else itself."""
        if not self.repeats:
            return [self]
        views = self.table.for_each_item()
        tally = self._tally or _Tally()
        tally.widgets += len(views) * sum(1 for _ in self.walk())
        if tally.widgets > _MOST_REPEATED:
            message = f"this list, with any around it, makes more widgets than the limit of {_MOST_REPEATED:,}"
            raise self.table.fault(message, "each", "show a part of it, as in options[:100]")
        keys = [zlib.crc32(view.item_key.encode(errors="replace")) for view in views]
        counts, nodes = Counter(keys), []
        for index, (view, key) in enumerate(zip(views, keys, strict=True)):
            # An item that is like no other keeps its path, and so the focus, when it moves.
            mark = f"[={key:x}]" if counts[key] == 1 else f"[{index}]"
            nodes.append(node := self._viewed(view, self.path + mark, (*self.indices, index), tally))
            node.repeats = False
        return nodes

    def _viewed(self, table: Widget, path: str, indices: tuple[int, ...], tally: _Tally) -> Node:
        node, tables = copy.copy(self), table.items or {}
        node._tally = tally
        node.table, node.path, node.indices, node.own = table, path, indices, self.own.reading(self.table, table)
        node._style = self._style and self._style.reading(self.table, table)
        node.items = [
            item._viewed(tables[item.name], path + item.path.removeprefix(self.path), indices, tally)
            for item in self.items
        ]
        return node

    def shown(self) -> Iterator[Node]:
        """Its instances whose `when` holds."""
        for node in self.instances():
            if not node.conditional or node.table.when:
                yield node

    def shows_any(self, kinds: tuple[str, ...]) -> bool:
        """Whether it, or a widget in it, is of one of the kinds and shows now."""
        return not self.kinds.isdisjoint(kinds) and any(
            node.kind in kinds or any(item.shows_any(kinds) for item in node.items) for node in self.shown()
        )

    def style(self, match: Widget | None = None) -> Style:
        """A widget that follows entities needs the view of one `match`, since that may choose its styles."""
        return self._style or self._styled(match or self.table)

    def _styled(self, view: Widget) -> Style:
        style = Style()
        for name in (self.kind, *(view.style or ())):
            if name not in self._tree.styles:
                raise unknown_style(self.table, name, list(self._tree.styles))
            style.update(self._tree.styles[name])
        style.update(self.own)
        return style

    def walk(self) -> Iterator[Node]:
        yield self
        for item in self.items:
            yield from item.walk()


def unknown_style(table: Widget, name: str, names: list[str]) -> Fault:
    hint = suggest(name, names) or "add it under [theme.styles]"
    return table.fault(f"there is no style called {name!r:.80}", "style", hint)


class Tree:
    """Everything about a scene's widgets that does not change from frame to frame."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.scene = world.scene
        self.translation: Translation | None = None
        self.theme = world.settings(Theme)
        self.theme_varies = self.theme is not None and any(map(self.theme.varies, Palette._fields))
        self.palette = palette_of(self.theme)
        self.base = _DEFAULTS | base_look(self.palette)
        self._stock = built_in_styles(self.palette)
        self.styles = styles_of(self.theme, self.palette)
        nodes = self.nodes(world.named_settings(Widget), "")
        self.roots = [node for node in nodes if node.repeats or not node.table.has("each")]
        self.crowds = [node for node in nodes if node not in self.roots]
        kinds = {node.kind for root in self.roots for node in root.walk()}
        self.has_controls = not kinds.isdisjoint((*CONTROLS, "keys"))
        self._key_takers = [root for root in self.roots if not root.kinds.isdisjoint(_KEY_TAKERS)]
        self.revealing: set[str] = set().union(*(root.revealing for root in self.roots))
        self.has_lists = any(root.holds_list or root.repeats for root in self.roots)
        self.last_painted: dict[Node, tuple[Reading, Translation | None, Box]] = {}
        """For the top-level widgets that are self-contained. The translation stands for its fonts."""

    def in_language(self, translation: Translation | None) -> Tree:
        if translation is self.translation:
            return self
        tree = copy.copy(self)
        tree.translation = translation
        return tree

    def translated(self, text: str, source: TextSource) -> str:
        return self.translation.text(self.world, text, source) if self.translation else text

    def shown(self, nodes: list[Node]) -> Iterator[Node]:
        for node in nodes:
            if node.kind != "language" or offers_choice(self.translation):
                yield from node.shown()

    def may_take_all_keys(self) -> bool:
        """Whether a dialog or a field shows. This is far quicker than laying the widgets out."""
        return bool(self._key_takers) and any(root.shows_any(_KEY_TAKERS) for root in self._key_takers)

    def nodes(self, tables: dict[str, Widget], prefix: str) -> list[Node]:
        ordered = sorted(tables.items(), key=lambda named: named[1].order)
        return [Node(self, name, f"{prefix}{name!r}", table) for name, table in ordered]

    def read(self, node: Node) -> Reading:
        own = node.style().now()
        for key in ("text", "placeholder") if self.translation else ():
            if key in own:
                own = own | {key: self.translated(str(own[key]), TextSource.key(node.table, key))}
        return Reading(node, own, list(map(self.read, self.shown(node.items))) if node.items else [])

    def show(self, reading: Reading, inherited: KeyValues | None = None) -> Box:
        """A widget's box, with those of its items, not yet measured."""
        node, own, items = reading
        if inherited is None:
            anchor = str(own.get("anchor") or ("center" if "position" in own or node.kind == "dialog" else "top-left"))
            own, inherited = own | {"anchor": anchor}, {"align": side_of(anchor)}
        if (font := inherited.get("font", "bold")) not in FONTS and self._has_stock_font(node, own):
            own = own | {"font": font}
        box = Box(node.kind, node.path, self.look(inherited | own), node)
        if items:
            passed = inherited | {key: own[key] for key in _INHERITED if key in own}
            if node.kind == "button":
                passed |= {
                    "font": self.palette.font if box.look.font in FONTS else box.look.font,
                    "color": box.look.color,
                }
            elif node.kind == "row" and "align" not in own:
                passed["align"] = "left"
            box.items = [self.show(each, passed) for each in items]
        return box

    def _has_stock_font(self, node: Node, own: KeyValues) -> bool:
        """Whether a button or bar is in the font of its type, which gives way to a font file that it inherits."""
        return "font" in own and not node.table.has("font") and own["font"] == self._stock[node.kind].get("font")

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
            if not look.enabled and look.background == self.palette.accent:  # faded, its dark text would not show
                look.background = self.palette.button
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
