"""The list of a game's input actions, with a button for each of their keys."""

from tomlplay import World, fonts
from tomlplay.playing import CLICK_KEY, TextSource
from tomlplay.systems.ui.content import KeyBinding
from tomlplay.systems.ui.key_names import key_text, printed_text
from tomlplay.systems.ui.popups import popup_keys
from tomlplay.systems.ui.state import WidgetState
from tomlplay.systems.ui.theme import faded, strong
from tomlplay.systems.ui.tree import Box, Tree

REMOVING_KEYS = ("delete", "backspace", "pad-x", "mouse-right")
"""On a key's button, these take that key from its action."""

_ROWS_IN_ONE_COLUMN = 9
_DEVICES = {False: "Keyboard", True: "Gamepad"}
_FEWEST_PLACES = {False: 2, True: 1}  # for an action's keys, and for its gamepad buttons
_MOST_IN_A_ROW = 3
_BUTTON_WIDTH, _GAP = 5.0, 0.45  # ems
_CLASH_FACE, _CLASH_RIM, _CLASH_TEXT = 0xA3222EFF, 0xFFB3B3FF, 0xFF9C9CFF
_NO_KEY, _WAITING = "–", "Press…"
_HELP = "Choose a key to change it.\nDelete, a right click or X on a gamepad removes it."

OWN_TEXTS = TextSource.own(
    *_DEVICES.values(),
    _WAITING,
    _HELP,
    "Press a key for {action}. Escape cancels.",
    "Press a button for {action}. Escape cancels.",
    "{key} is used for both {action} and {other}.",
    "{key} is kept for opening a menu.",
    "{action} needs one key at least.",
    "{action} needs one button at least.",
)


class _KeyList:
    def __init__(self, tree: Tree, box: Box, actions: list[str]) -> None:
        self._tree, self._box, self._world, self._actions = tree, box, tree.world, actions
        look, self._em = box.look, box.look.font_size
        self._lettering = {"font": look.font, "font_size": self._em}
        self._quiet = {**self._lettering, "font_size": 0.85 * self._em, "color": faded(look.color, 0.7)}
        self._clashes = clashes(self._world)
        self._waiting: KeyBinding | None = None
        self._is_mirrored = any(fonts.is_right_to_left(self._said(action_words(action))) for action in actions)
        keys = {pad: [keys_of(self._world, action, pad) for action in actions] for pad in (False, True)}
        self._places = {pad: min(max(_FEWEST_PLACES[pad], *map(len, keys[pad])), _MOST_IN_A_ROW) for pad in keys}
        texts = {pad: [self._said(key_text(key)) for some in keys[pad] for key in some] for pad in keys}
        self._widths = {pad: max(_BUTTON_WIDTH * self._em, self._widest(texts[pad]) + self._em) for pad in keys}

    def items(self) -> list[Box]:
        actions = self._actions
        half = len(actions) if len(actions) <= _ROWS_IN_ONE_COLUMN else (len(actions) + 1) // 2
        columns = [self._column(some) for some in (actions[:half], actions[half:]) if some]
        return [self._group("row", columns, 2 * self._em), self._note()]

    def _said(self, text: str) -> str:
        return self._tree.translated(text, OWN_TEXTS)

    def _widest(self, texts: list[str]) -> float:
        return max((fonts.text_width(text, self._box.look.font, self._em) for text in texts), default=0)

    def _span(self, pad: bool) -> float:
        return self._places[pad] * (self._widths[pad] + _GAP * self._em) - _GAP * self._em

    def _group(self, kind: str, items: list[Box], gap: float, **more: object) -> Box:
        made = self._tree.part(kind, "", gap=gap, background=0, border=0, **more)
        made.items = items
        return made

    def _column(self, actions: list[str]) -> Box:
        part = self._tree.part
        titles = [
            part("label", "", text=self._said(text), width=self._span(pad), **self._quiet)
            for pad, text in _DEVICES.items()
        ]
        headings = self._named(part("label", "", grow=True, **self._quiet), titles)
        rows = [headings, *map(self._row, actions), part("label", "", grow=True, font_size=0)]
        return self._group("column", rows, self._box.look.gap, grow=True)

    def _row(self, action: str) -> Box:
        look = {"color": self._box.look.color, "align": "right" if self._is_mirrored else "left", **self._lettering}
        name = self._tree.part("label", "", text=self._said(action_words(action)), grow=True, **look)
        return self._named(name, [self._buttons(action, False), self._buttons(action, True)])

    def _named(self, name: Box, cells: list[Box]) -> Box:
        """A row. The cells keep their order, so that the arrow keys do the same in every language."""
        return self._group("row", [*cells, name] if self._is_mirrored else [name, *cells], self._em)

    def _buttons(self, action: str, pad: bool) -> Box:
        across, count = self._places[pad], max(len(keys_of(self._world, action, pad)), 1)
        lines = (range(first, first + across) for first in range(0, count, across))
        rows = [[self._button(KeyBinding(action, pad, place)) for place in line] for line in lines]
        return self._group("column", [self._group("row", row, _GAP * self._em) for row in rows], self._box.look.gap)

    def _button(self, binding: KeyBinding) -> Box:
        path = f"{self._box.path}/{binding.action}/{binding.pad}" + f"/{binding.place}" * bool(binding.place)
        key, em = _key_at(self._world, binding), self._em
        text = printed_text(self._world, key)
        look: dict[str, object] = {"text": text} if key else {"text": _NO_KEY, "opacity": 0.55}
        if self._world.resource(WidgetState).rebinding == path:
            look, self._waiting = {"text": _WAITING, "selected": True}, binding
        elif binding.action in self._clashes.get(key, ()):
            look |= {"background": _CLASH_FACE, "border": 2, "border_color": _CLASH_RIM}
        look["text"] = self._said(str(look["text"]))
        shape = {"width": self._widths[binding.pad], "padding": (0.4 * em, 0.25 * em)}
        made = self._tree.part("button", path, radius=0.7 * self._box.look.radius, **shape, **self._lettering, **look)
        made.binding = binding
        return made

    def _note(self) -> Box:
        """Its size is fixed, so that no button moves as it changes."""
        look, text = self._quiet, self._world.resource(WidgetState).note
        if waiting := self._waiting:
            text = f"Press a {'button' if waiting.pad else 'key'} for {action_words(waiting.action)}. Escape cancels."
        elif self._clashes and not text:
            key, actions = next(iter(self._clashes.items()))
            text = f"{printed_text(self._world, key)} is used for both {' and '.join(map(action_words, actions))}."
            look = look | {"color": _CLASH_TEXT, "font": strong(self._box.look.font)}
        text, names = self._said(text or _HELP), [self._said(action_words(action)) for action in self._actions]
        width = self._span(False) + self._span(True) + self._widest(names) + 2 * self._em
        return self._tree.part("label", "", text=text, width=width, height=2.4 * self._em, align="center", **look)


def list_keys(tree: Tree, box: Box) -> list[Box]:
    """The items of a `keys` widget."""
    actions = [action for action in tree.world.game.bindings if action not in (box.look.without or ())]
    return _KeyList(tree, box, actions).items() if actions else []


def clashes(world: World) -> dict[str, list[str]]:
    """The actions that share each key. Two that share one in the game's own files are meant to."""
    own, users = world.game.bindings, dict[str, list[str]]()
    for action, keys in world.input.bindings.items():
        for key in keys:
            users.setdefault(key, []).append(action)
    found = {
        key: [one for one in actions if any(other != one and set(own[one]).isdisjoint(own[other]) for other in actions)]
        for key, actions in users.items()
    }
    return {key: actions for key, actions in found.items() if actions}


def rebind(world: World, button: Box, binding: KeyBinding, key: str) -> bool:
    """Answer the button that waits for a key. False if it should wait on."""
    state, action = world.resource(WidgetState), binding.action
    if key == "escape" or (key == CLICK_KEY and not button.area.covers(world.screen_pointer)):
        return True
    if key.startswith("pad-") != binding.pad:
        return key in ("pad-b", CLICK_KEY)  # so that no device is left with no way out
    if key in popup_keys(world) and key not in world.game.bindings[action]:
        state.note = f"{key_text(key)} is kept for opening a menu."
        return True
    old, keys = _key_at(world, binding), list(world.input.bindings[action])
    if old:
        keys = [{key: old, old: key}.get(each, each) for each in keys]  # one that it has already changes places
    elif key not in keys:
        before = keys_of(world, action, False)[-1:]
        keys.insert(len(keys) if binding.pad else keys.index(before[0]) + 1 if before else 0, key)
    bind(world, action, tuple(keys))
    return True


def unbind(world: World, binding: KeyBinding) -> None:
    """An action keeps its last key, and its last button if the game gave it one."""
    action, key = binding.action, _key_at(world, binding)
    left = tuple(each for each in world.input.bindings[action] if each != key)
    is_needed = not left or any(each.startswith("pad-") == binding.pad for each in world.game.bindings[action])
    if key and is_needed and keys_of(world, action, binding.pad) == [key]:
        what = "button" if binding.pad else "key"
        world.resource(WidgetState).note = f"{action_words(action)} needs one {what} at least."
    else:
        bind(world, action, left)


def keys_changed(world: World) -> bool:
    """Whether the player has given any action other keys than the game's own."""
    return world.input.bindings != world.game.bindings


def reset_keys(world: World) -> None:
    """Give every action the game's own keys again."""
    world.resource(WidgetState).note = ""
    for action, keys in world.game.bindings.items():
        bind(world, action, keys)


def bind(world: World, action: str, keys: tuple[str, ...]) -> None:
    if keys != world.input.bindings.get(action):
        world.input.bindings = {**world.input.bindings, action: keys}
        world.output("setting", ("keys", (action, None if keys == world.game.bindings[action] else keys)))


def keys_of(world: World, action: str, pad: bool) -> list[str]:
    return [key for key in world.input.bindings[action] if key.startswith("pad-") == pad]


def _key_at(world: World, binding: KeyBinding) -> str:
    keys = keys_of(world, binding.action, binding.pad)
    return keys[binding.place] if binding.place < len(keys) else ""


def action_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
