"""Gives the player's input to the widgets first. What they take, the rules never see."""

from tomlplay import World
from tomlplay.playing import CLICK_KEY, InputEvent
from tomlplay.systems.ui import rebinding, rebinding_format_1, scrolling
from tomlplay.systems.ui.controls import Editor, change, run_actions, slide, value_of
from tomlplay.systems.ui.declarations import Widget
from tomlplay.systems.ui.languages import choose_language
from tomlplay.systems.ui.layout import chooser_width, far_end, is_mirrored, slider_track
from tomlplay.systems.ui.painting import shows_dialog
from tomlplay.systems.ui.popups import is_bound, popup_request
from tomlplay.systems.ui.screen import Screen
from tomlplay.systems.ui.state import NOWHERE, ListState, WidgetState, tree_of
from tomlplay.systems.ui.targets import scroll_to_button
from tomlplay.systems.ui.tree import Box, Tree

_REPEAT_DELAY, _REPEAT_GAP = 0.45, 0.07  # seconds
_WAYS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}
_DIRECTIONS = {f"{device}{way}": along for way, along in _WAYS.items() for device in ("", "pad-", "pad-stick-")}
_ACCEPT = ("enter", "space", "pad-a")
_CANCEL = ("escape", "pad-b")
_WHEEL = {"wheel-up": -1, "wheel-down": 1}
_PAGES = {"page-up": -1, "page-down": 1, "pad-lb": -1, "pad-rb": 1}
_WHEEL_STEP = 3  # ems
_PAGE = 0.85  # of what a list shows
_MODIFIERS = ("shift", "ctrl", "alt", "command")


def use_widgets(world: World) -> None:
    given = world.input
    if not (given.events or given.down):
        return
    if not world.scene.has(Widget):
        for event in [event for event in given.events if event.kind == "press"]:
            _open_popup(world, event, in_menu=False)
        return
    state = world.resource(WidgetState)
    if given.events or state.kept or tree_of(world).may_take_all_keys():
        _TickInput(world, state).play()


def _open_popup(world: World, press: InputEvent, in_menu: bool) -> bool:
    if request := popup_request(world, press.key, in_menu):
        world.request(request)
        _hide(world, press)
        _forget(world, press.key)
    return request is not None


def _hide(world: World, event: InputEvent) -> None:
    world.input.events.remove(event)


def _forget(world: World, key: str) -> None:
    """Make it as if the key had not gone down: it is not held, and no release follows, in this scene or the next."""
    for queue in (world.input.events, world.input.waiting):
        if release := next((event for event in queue if event.kind == "release" and event.key == key), None):
            queue.remove(release)
            return
    world.input.down.discard(key)


class _TickInput:
    """One tick's input."""

    def __init__(self, world: World, state: WidgetState) -> None:
        self.world = world
        self.state = state
        self._screen: Screen | None = None
        self._typing = False
        """Whether a key has gone down in a field in this tick, so that the text after it is newly typed."""
        self._spent = False
        """Whether a key that makes text has worked a control in this tick, so that its text is meant for nothing."""

    @property
    def screen(self) -> Screen:
        self._screen = self._screen or Screen(self.world)
        return self._screen

    def play(self) -> None:
        world, state, tree = self.world, self.state, tree_of(self.world)
        if state.repeating == CLICK_KEY and (slider := self.screen.focus) and slider.kind == "slider":
            slide(world, slider, to_x=world.screen_pointer.x)
        if tree.has_lists:
            self._drag_scrollbar()
        waiting, passed = world.input.events, []
        while waiting:
            event = waiting[0]
            if not self._take(event, tree):
                passed.append(waiting.pop(0))
        waiting += passed
        self._repeat()
        if tree.has_lists and self._screen:
            self._screen.keep_scrolls()
        takes_all = tree.may_take_all_keys() and (self.screen.is_modal or self._field())
        if takes_all or any(is_bound(world, key) for key in state.kept):
            world.input.muted = True

    def _take(self, event: InputEvent, tree: Tree) -> bool:
        """Act on an event, and hide it if it was the widgets'."""
        if event.kind == "press":
            if tree.has_controls or tree.has_lists or _is_mouse(event.key):
                return self._press(event)
            return _open_popup(self.world, event, in_menu=False)
        if event.kind == "release":
            taken = self._release(event.key)
        elif event.kind == "scroll_to":
            taken, self._screen = True, None
            scroll_to_button(self.world, event.key)
        else:
            taken = tree.may_take_all_keys() and self._type(event.key)
        if taken:
            _hide(self.world, event)
        return taken

    def _release(self, key: str) -> bool:
        if key not in self.state.kept:
            return False
        self.state.kept.remove(key)
        return True

    def _type(self, text: str) -> bool:
        if not (field := self._field() or self._return_to_field(text)):
            return False
        # A key that was down before the field opened goes on making text for as long as it is held.
        left_over = not self._typing and text.lower() in self.world.input.down
        if not (self._spent or left_over):
            Editor(self.world, field).insert(text)
        return True

    def _return_to_field(self, text: str) -> Box | None:
        """Letters that have no other use go to the field that the menu opened on, wherever the focus has gone."""
        key, state = text.lower(), self.state
        if self._spent or state.rebinding or key.isspace() or key in state.kept or is_bound(self.world, key):
            return None
        field = next((box for box in self.screen.controls if box.kind == "field" and box.look.focus), None)
        if field:
            self._move_focus(field)
            self._typing = True
        return field

    def _press(self, event: InputEvent) -> bool:
        world, state, screen, key = self.world, self.state, self.screen, event.key
        self._release(key)
        state.repeating = ""
        if not screen.control(state.editing):
            state.editing = ""  # its field is gone, and half a text is never kept
        typing = self._field() is not None
        self._settle_focus()
        if self._rebind(key) or self._scroll(key) or (self._click(key) if _is_mouse(key) else self._key(key)):
            self._spent = len(key) == 1 or key == "space"
        else:
            typing = typing and not _is_mouse(key) and key != "pad-start"
            if not (typing or screen.is_modal):
                return _open_popup(world, event, screen.is_menu)
            self._typing = True
            if key in _MODIFIERS:
                state.kept.append(key)
        _hide(world, event)
        if key not in state.kept:
            _forget(world, key)
        if screen.tree.has_lists:
            screen.keep_scrolls()
        self._screen = None
        self._settle_focus()
        if state.focus != NOWHERE and not self.screen.control(state.focus):
            state.focus = ""
        return True

    def _settle_focus(self) -> None:
        """Note where in a list the focus is, now that items may have come, gone or moved."""
        if self.screen.tree.has_lists and (control := self.screen.chosen):
            self._note_focus(control)

    def _note_focus(self, control: Box) -> None:
        self.state.focus = control.path
        if self.screen.tree.has_lists:
            node, lists = control.node, self.screen.lists
            place = (node.written_path, list(node.indices)) if node and node.indices else ("", [])
            lists.focus_written, lists.focus_indices = place

    def _scroll(self, key: str) -> bool:
        """Act on the wheel, a paging key or a click on a scrollbar."""
        screen, pointer = self.screen, self.world.screen_pointer
        if not screen.scrollers:
            return False
        if key == CLICK_KEY and (held := screen.scrollbar_at(pointer)):
            screen.lists.dragged = held.path
            self.state.kept.append(key)
            self._drag_scrollbar()
            return True
        steps = _WHEEL.get(key) or _PAGES.get(key)
        if key in _DIRECTIONS and not screen.controls and not self.world.tables():
            steps = _DIRECTIONS[key][1]
        hotkeys = (box.node.hotkeys for box in screen.controls if box.node)
        if not steps or any(key in keys for keys in hotkeys) or (key not in _WHEEL and self._field()):
            return False
        scroller = screen.scroller_at(pointer) if key in _WHEEL else None
        if scroller is None and is_bound(self.world, key) and not screen.is_modal:
            return False
        around = screen.focus.scrollers if screen.focus else ()
        scroller = scroller or (around[-1] if around else screen.scrollers[0])
        page = _PAGE * scrolling.viewport(scroller)[scroller.axis + 2]
        step = page if key in _PAGES else min(_WHEEL_STEP * scroller.look.font_size, page)
        scrolling.scroll_to(scroller, scroller.scroll + steps * step)
        screen.lists.follows_focus = False
        if key in _PAGES and scroller in around:
            self._focus_in_view(scroller, steps)
        return True

    def _focus_in_view(self, scroller: Box, step: int) -> None:
        """Move the focus to the furthest control of a list that can be seen."""
        screen = self.screen
        seen = [box for box in screen.controls if scroller in box.scrollers and not scrolling.is_hidden(box)]
        if seen:
            self._move_focus(target := seen[-1 if step > 0 else 0])
            scrolling.bring_into_view(target)

    def _drag_scrollbar(self) -> None:
        lists = self.world.resource(ListState)
        if CLICK_KEY not in self.state.kept:
            lists.dragged = ""
        for scroller in self.screen.scrollers if lists.dragged else ():
            if scroller.path == lists.dragged:
                scrolling.drag_thumb(scroller, self.world.screen_pointer)
                lists.follows_focus = False
                self.screen.keep_scrolls()

    def _rebind(self, key: str) -> bool:
        """Give a key to the button in a list of keys that waits for one, or take a key from its action."""
        world, screen, state = self.world, self.screen, self.state
        is_old, button = world.input.is_format_1, screen.control(state.rebinding)
        state.note = state.note if is_old else ""
        rebind = rebinding_format_1.rebind if is_old else rebinding.rebind
        if button is None or button.binding is None or rebind(world, button, button.binding, key):
            state.rebinding = ""
        if button is None and not is_old and key in rebinding.REMOVING_KEYS:
            button = screen.under(world.screen_pointer) if _is_mouse(key) else screen.focus
            if not (button and button.binding):
                return False
            rebinding.unbind(world, button.binding)
        return button is not None

    def _click(self, key: str) -> bool:
        x, y = self.world.screen_pointer
        box = self.screen.under((x, y))
        if box and key == CLICK_KEY and box.path != self.state.editing and self._commit():
            box = self.screen.control(box.path) or box  # the new text may have enabled it
        screen, focus = self.screen, self.screen.focus
        if key != CLICK_KEY or box is None or box not in screen.controls:
            if key == CLICK_KEY and self._field():
                self._move_focus(None)
            return self._hotkey(key) or box is not None
        if screen.scrollers:
            screen.lists.follows_focus = False  # or the list would move under the pointer
        # A click on a button in the middle of play must leave Enter and Space to the game.
        self._move_focus(box if screen.is_menu or box.kind == "field" else None)
        within, em = (x - box.placement.left) / box.placement.scale, box.look.font_size
        if box.kind == "slider":
            left, length = slider_track(box)
            if within <= left + length + em if is_mirrored(box) else within >= left - em:  # not on its label
                self._move_focus(box)
                self._hold(key)
                slide(self.world, box, to_x=x)
        elif box.kind == "language":
            is_on_left_arrow = 0 <= within - far_end(box, chooser_width(screen.tree, box)) < 1.5 * em
            self._activate(box, -1 if is_on_left_arrow else 1)
        elif box.kind != "field":
            self._activate(box)
        elif box is focus:
            Editor(self.world, box).click(x)
        return True

    def _key(self, key: str) -> bool:
        screen, field = self.screen, self._field()
        if not screen.controls:
            return False
        if field:
            return self._key_in_field(field, key)
        if self._hotkey(key):
            return True
        if not (screen.takes_keyboard or key.startswith("pad-")):
            return False
        focus = screen.focus
        # A stray arrow in the middle of play must not give a button the focus, and with it the next Space.
        may_move = focus or key == "tab" or not self.world.tables()
        is_free = screen.is_menu or (may_move and not is_bound(self.world, key))
        if key in _ACCEPT and focus:
            self._follow(focus)
            self._activate(focus)
        elif is_free and (key == "tab" or key in _DIRECTIONS):
            self._navigate(key)
            self._hold(key)
        else:
            if focus and not screen.is_menu and key not in _MODIFIERS:
                self._move_focus(None)  # the player has gone back to the game
            return False
        return True

    def _key_in_field(self, field: Box, key: str) -> bool:
        editor = Editor(self.world, field)
        if editor.press(key):
            self._hold(key)
        elif key == "tab" or key in _DIRECTIONS:
            self._commit()
            self._navigate(key)
        elif key in ("enter", "pad-a"):
            self._commit()
            self._sound(self.screen.tree.palette.click_sound)
            if field.node and field.node.table.has("do"):
                run_actions(field)
            elif self.screen.is_menu and len(self.screen.controls) > 1:
                self._move_focus(self.screen.following(self.screen.focus, 1))
            else:
                self._move_focus(None)
        elif key in _CANCEL:
            # The press that drops an edit must not also quit a title screen. A dialog is cancelled whole.
            drops_only = self.state.editing and not (shows_dialog(self.world) or self.world.input.is_format_1)
            self.state.editing = ""
            if drops_only or not self._hotkey(key):
                self._move_focus(None)
        else:
            if key == "a" and not self.world.input.down.isdisjoint(("ctrl", "command")):
                editor.select_all()
            return False
        return True

    def _hotkey(self, key: str) -> bool:
        control = next((box for box in self.screen.controls if box.node and key in box.node.hotkeys), None)
        if control is None:
            return False
        if control.kind in ("field", "slider"):
            self._move_focus(control)
        else:
            self._commit()
            self._activate(control)
        if len(key) == 1:  # so that a field which it opens can tell that it is still the same press
            self.state.kept.append(key)
        return True

    def _navigate(self, key: str) -> None:
        screen, focus = self.screen, self.screen.focus
        if not screen.controls:
            return
        axis, step = _DIRECTIONS.get(key, (None, -1 if "shift" in self.world.input.down else 1))
        if focus and focus.kind == "slider" and axis == 0:
            slide(self.world, focus, steps=step)
        elif focus and focus.kind == "language" and axis == 0:
            choose_language(self.world, step)
        else:
            target = (
                screen.following(focus, step) if focus is None or axis is None else screen.beside(focus, axis, step)
            )
            if target is focus:
                return
            self._move_focus(target)
            self._follow(target)
        self._sound(screen.tree.palette.move_sound)

    def _follow(self, focus: Box) -> None:
        if self.screen.tree.has_lists:
            self.screen.lists.follows_focus = True
            scrolling.bring_into_view(focus, peek=True)

    def _activate(self, control: Box, step: int = 1) -> None:
        self._sound(self.screen.tree.palette.click_sound)
        if control.kind == "toggle":
            change(self.world, control, not value_of(self.world, control))
        if control.kind == "language":
            choose_language(self.world, step)
        elif control.binding:
            self.state.rebinding = control.path
        elif control.kind != "slider":
            run_actions(control)

    def _hold(self, key: str) -> None:
        self.state.kept.append(key)
        self.state.repeating, self.state.repeats_at = key, self.world.time + _REPEAT_DELAY

    def _repeat(self) -> None:
        world, state = self.world, self.state
        coming = {event.key for event in world.input.waiting if event.kind == "release"}
        state.kept = [key for key in state.kept if key in world.input.down or key in coming]
        if state.repeating not in state.kept:
            if state.repeating == CLICK_KEY and not self.screen.is_menu:
                self._move_focus(None)
            state.repeating = ""
        elif state.repeating != CLICK_KEY and world.time >= state.repeats_at:
            state.repeats_at = world.time + _REPEAT_GAP
            if field := self._field():
                Editor(world, field).press(state.repeating)
            elif state.repeating == "tab" or state.repeating in _DIRECTIONS:
                self._navigate(state.repeating)

    def _field(self) -> Box | None:
        focus = self.screen.focus
        return focus if focus and focus.kind == "field" else None

    def _commit(self) -> bool:
        """Give a field's draft to its var, if there is one. What shows may change with it."""
        if field := self.screen.control(self.state.editing):
            (editor := Editor(self.world, field)).commit()
            for translation in filter(None, (self.world.translation, self.world.input_translation)):
                translation.note_typed(editor.text.strip())
            self._screen = None
        return field is not None

    def _move_focus(self, control: Box | None) -> None:
        if control is None or control.path != self.state.editing:
            self._commit()
        if control:
            self._note_focus(control)
        else:
            self.state.focus = NOWHERE if self._field() and self.screen.is_menu else ""

    def _sound(self, name: str) -> None:
        if name:
            self.world.output("sound", (name, 1.0))


def _is_mouse(key: str) -> bool:
    return key.startswith(("mouse-", "wheel-"))
