"""Finds controls by their text or their place, for scripts and bots that work the widgets as a player does."""

from tomlplay import Fault, World, hooks
from tomlplay.checks import suggest
from tomlplay.playing import InputEvent
from tomlplay.systems.ui import scrolling
from tomlplay.systems.ui.controls import text_of
from tomlplay.systems.ui.declarations import CONTROLS
from tomlplay.systems.ui.screen import Screen
from tomlplay.systems.ui.state import tree_of
from tomlplay.systems.ui.tree import Box


def _middle(control: Box) -> tuple[float, float]:
    """Of the part that can be seen."""
    left, top, width, height = scrolling.visible_area(control)
    return left + width / 2, top + height / 2


def _target(control: Box) -> hooks.Target:
    text = "\n".join(part.look.text for part in control.walk() if part.look.text)
    return hooks.Target(_middle(control), text, tuple(control.node.hotkeys if control.node else ()))


def usable_controls(world: World) -> list[hooks.Target]:
    return [_target(control) for control in Screen(world).controls if not scrolling.is_hidden(control)]


def takes_text(world: World) -> bool:
    focus = Screen(world).focus if tree_of(world).may_take_all_keys() else None
    return bool(focus and focus.kind == "field")


def button_at(world: World, point: tuple[float, float]) -> hooks.Target | None:
    box = Screen(world).under(point)
    return _target(box) if box and box.kind == "button" else None


def _named(screen: Screen) -> list[tuple[str, Box]]:
    shown = [box for root in reversed(screen.roots) for box in root.walk() if box.kind in CONTROLS]
    shown.sort(key=lambda box: box.node is None)  # a game's own "Back" comes before the gamepad's in a list of keys
    named = [(part.look.text, box) for box in shown for part in box.walk() if part.look.text]
    contents = ((text_of(screen.world, box) or box.look.placeholder, box) for box in shown if box.kind == "field")
    return named + [(words, box) for words, box in contents if words]


def _showing(screen: Screen, text: str) -> Box | None:
    """The control that has a text in the original, or else in the language on the screen."""
    world = screen.world
    for translation in dict.fromkeys((None, world.translation)):
        other = screen if translation is screen.tree.translation else Screen.in_language(world, translation)
        if box := _reading(other, text):
            return box if other is screen else next((it for _, it in _named(screen) if it.path == box.path), None)
    return None


def _reading(screen: Screen, text: str) -> Box | None:
    named, spellings = _named(screen), (str, lambda words: " ".join(words.casefold().split()))
    return next((box for spelled in spellings for words, box in named if spelled(words) == spelled(text)), None)


def find_button(world: World, text: str) -> tuple[float, float]:
    """The point of the screen at the centre of the button, or other control, that shows `text`.

    For one that is scrolled out of view, that is where it will be after the input that `reach_button` gives.
    """
    screen = Screen(world)
    if (box := _showing(screen, text)) is None and _reading(Screen.in_language(world, world.translation), text):
        world.lay_out_as_shown()  # an untranslated screen has no control for the language
        box = _showing(screen := Screen(world), text)
    if box is None:
        names = list(dict.fromkeys(words for words, _ in _named(screen)))
        hint = suggest(text, names) if names else "this scene shows no buttons now"
        raise Fault(f"the scene '{world.scene.name}' shows no button that reads {text!r:.80}", hint=hint)
    if scrolling.is_hidden(box):
        scrolling.bring_into_view(box)
    return _middle(box)


def reach_button(world: World, text: str) -> list[InputEvent]:
    box = _showing(Screen(world), text) if tree_of(world).has_lists else None
    return [InputEvent("scroll_to", text)] if box and scrolling.is_hidden(box) else []


def scroll_to_button(world: World, text: str) -> None:
    screen = Screen(world)
    if (box := _showing(screen, text)) and scrolling.is_hidden(box):
        scrolling.bring_into_view(box)
        screen.keep_scrolls()
        screen.lists.follows_focus = False
