"""Moves the items of a list that does not fit, and tells which of them can be seen."""

from tomlplay.drawing import Rect
from tomlplay.systems.ui.layout import inside
from tomlplay.systems.ui.pen import grown
from tomlplay.systems.ui.tree import Box

_RING_ROOM = 5  # pixels around a list's items in which a focus ring still shows
_BAR_WIDTH, _LEAST_THUMB = 5, 24  # pixels
_PEEK = 0.35  # of an item's length: how much is shown past the focus, as a sign that more follows


def viewport(scroller: Box) -> Rect:
    """Where its items can be seen, in its own units."""
    return grown(inside(scroller), _RING_ROOM)


def visible_area(box: Box) -> Rect:
    """On the screen."""
    area = box.area
    for scroller in box.scrollers:
        area = area.within(scroller.placement.on_screen(viewport(scroller)))
    return area


def is_hidden(box: Box) -> bool:
    """Whether it is scrolled wholly out of view."""
    for scroller in box.scrollers:
        area, axis = viewport(scroller), scroller.axis
        start, length = box.whole[axis::2]
        if start + length <= area[axis] or start >= area[axis] + area[axis + 2]:
            return True
    return False


def scroll_to(scroller: Box, scroll: float) -> None:
    scroll = min(max(scroll, 0), scroller.overflow)
    shift, scroller.scroll = scroller.scroll - scroll, scroll
    for item in scroller.items if shift else ():
        for box in item.walk():
            box.left, box.top = (box.left, box.top + shift) if scroller.axis else (box.left + shift, box.top)


def bring_into_view(box: Box, *, peek: bool = False) -> None:
    for scroller in reversed(box.scrollers):
        area, axis = inside(scroller), scroller.axis
        start, length = box.whole[axis::2]
        more = min(_PEEK * length + scroller.look.gap, max(area[axis + 2] - length, 0) / 2) * peek
        before, past = start - more - area[axis], start + length + more - area[axis] - area[axis + 2]
        scroll_to(scroller, scroller.scroll + min(before, max(past, 0)))


def unscrolled_center(box: Box, axis: int, scrollers: list[Box]) -> float:
    """Where its centre would be along an axis, if every list had all the room that it needs."""
    center = unscrolled = box.center[axis]
    for scroller in scrollers:
        area, scale = scroller.area, scroller.placement.scale
        if scroller.axis == axis and scroller in box.scrollers:
            unscrolled += scroller.scroll * scale
        elif scroller.axis == axis and not box.scrollers and center > area[axis] + area[axis + 2]:
            unscrolled += scroller.overflow * scale
    return unscrolled


def scrollbar(scroller: Box) -> tuple[Rect, Rect]:
    """The track and the thumb, in its own units. They lie just outside the items, and so take no room from them."""
    area = inside(scroller)
    length, aside = area[scroller.axis + 2], _RING_ROOM + 1
    thumb = min(max(length * length / (length + scroller.overflow), _LEAST_THUMB), length)
    start = area[scroller.axis] + (length - thumb) * scroller.scroll / scroller.overflow
    if scroller.axis:
        track = area._replace(left=area.left + area.width + aside, width=_BAR_WIDTH)
        return track, track._replace(top=start, height=thumb)
    track = area._replace(top=area.top + area.height + aside, height=_BAR_WIDTH)
    return track, track._replace(left=start, width=thumb)


def is_on_scrollbar(scroller: Box, point: tuple[float, float]) -> bool:
    return not is_hidden(scroller) and scroller.placement.on_screen(grown(scrollbar(scroller)[0], _RING_ROOM)).covers(
        point
    )


def drag_thumb(scroller: Box, point: tuple[float, float]) -> None:
    """Put the thumb's middle at a point of the screen."""
    axis, (track, thumb) = scroller.axis, (scroller.placement.on_screen(part) for part in scrollbar(scroller))
    travel = max(track[axis + 2] - thumb[axis + 2], 1)
    scroll_to(scroller, (point[axis] - track[axis] - thumb[axis + 2] / 2) / travel * scroller.overflow)
