"""The list of keys that a replay of format 1 was recorded on: one button for all of an action's keys on a device.

Its clicks land by position and its note is hashed, so nothing here can change.
"""

from tomlplay import World, fonts
from tomlplay.systems.ui.content import KeyBinding
from tomlplay.systems.ui.key_names import key_text
from tomlplay.systems.ui.popups import popup_keys
from tomlplay.systems.ui.rebinding import action_words, bind, keys_of
from tomlplay.systems.ui.state import WidgetState
from tomlplay.systems.ui.theme import faded
from tomlplay.systems.ui.tree import Box, Tree

_ROWS_IN_ONE_COLUMN = 9
_BUTTON_WIDTH = 8.0  # ems


def list_keys(tree: Tree, box: Box) -> list[Box]:
    """The items of a `keys` widget."""
    world, look, em = tree.world, box.look, box.look.font_size
    state = world.resource(WidgetState)
    actions = [action for action in world.game.bindings if action not in (look.without or ())]
    if not actions:
        return []
    paths = {KeyBinding(action, pad): f"{box.path}/{action}/{pad}" for action in actions for pad in (False, True)}
    texts = {binding: ", ".join(map(key_text, _keys(world, binding))) or "–" for binding in paths}
    widths = {
        pad: max(
            _BUTTON_WIDTH * em,
            *(fonts.text_width(texts[KeyBinding(each, pad)], look.font, em) + em for each in actions),
        )
        for pad in (False, True)
    }
    lettering = {"font": look.font, "font_size": em}
    quiet = {**lettering, "font_size": 0.85 * em, "color": faded(look.color, 0.7)}

    def button(binding: KeyBinding) -> Box:
        waiting = state.rebinding == paths[binding]
        text = ("Press a button" if binding.pad else "Press a key") if waiting else texts[binding]
        shape = {"width": widths[binding.pad], "padding": (0.4 * em, 0.25 * em), "radius": 0.7 * look.radius}
        made = tree.part("button", paths[binding], text=text, selected=waiting, **lettering, **shape)
        made.binding = binding
        return made

    def group(kind: str, items: list[Box], gap: float) -> Box:
        made = tree.part(kind, "", gap=gap, grow=kind == "column", background=0, border=0)
        made.items = items
        return made

    def row(action: str) -> Box:
        name = tree.part("label", "", text=action_words(action), align="left", grow=True, color=look.color, **lettering)
        return group("row", [name, button(KeyBinding(action, False)), button(KeyBinding(action, True))], 0.5 * em)

    def column(some: list[str]) -> Box:
        titles = [
            tree.part("label", "", text=("Keyboard", "Gamepad")[pad], width=widths[pad], **quiet) for pad in widths
        ]
        headings = group("row", [tree.part("label", "", grow=True, **quiet), *titles], 0.5 * em)
        return group("column", [headings, *map(row, some), tree.part("label", "", grow=True, font_size=0)], look.gap)

    half = len(actions) if len(actions) <= _ROWS_IN_ONE_COLUMN else (len(actions) + 1) // 2
    columns = [column(some) for some in (actions[:half], actions[half:]) if some]
    note = "Escape keeps the keys as they are" if state.rebinding else state.note or "Choose a key to change it"
    return [group("row", columns, 2 * em), tree.part("label", "", text=note, **quiet)]


def rebind(world: World, button: Box, binding: KeyBinding, key: str) -> bool:
    """Answer the button that waits for a key. False if it should wait on."""
    state, action = world.resource(WidgetState), binding.action
    if key.startswith("pad-") != binding.pad or key == "escape":
        return key in ("escape", "pad-b", "mouse-left")
    if key in popup_keys(world) and key not in world.game.bindings[action]:
        state.note = f"{key_text(key)} is kept for opening a menu"
        return True
    others = [other for other in world.input.bindings[action] if other not in _keys(world, binding)]
    bind(world, action, (*others, key) if binding.pad else (key, *others))
    sharing = [action_words(name) for name, keys in world.input.bindings.items() if key in keys and name != action]
    state.note = f"{key_text(key)} is also used for: {', '.join(sharing)}" if sharing else ""
    return True


def _keys(world: World, binding: KeyBinding) -> list[str]:
    return keys_of(world, binding.action, binding.pad)
