"""Widgets: labels, bars, buttons, menus and dialogs, laid out and worked with no window."""

from collections.abc import Iterator

from tomlplay import App, Canvas, Phase, World, hooks
from tomlplay.playing import TextSource
from tomlplay.systems.ui.checks import check_widgets
from tomlplay.systems.ui.crowds import paint_crowds
from tomlplay.systems.ui.declarations import Theme, Widget, WindowSettings
from tomlplay.systems.ui.interaction import use_widgets
from tomlplay.systems.ui.key_names import Showing, key_for, keys_for, popup_key, using_gamepad
from tomlplay.systems.ui.painting import paint_screen, shows_dialog
from tomlplay.systems.ui.popups import Pausable, Popup, claim_popups
from tomlplay.systems.ui.rebinding import keys_changed, reset_keys
from tomlplay.systems.ui.reveal import Reveals, Typewriter, advance_reveals, restart_text, reveal_text, text_revealed
from tomlplay.systems.ui.state import ListState, WidgetState, tree_of
from tomlplay.systems.ui.targets import button_at, find_button, reach_button, takes_text, usable_controls
from tomlplay.systems.ui.texts import declare_texts


def window_title(world: World) -> str:
    titled = (window for window in _windows(world) if window.has("title"))
    titles = (world.translated(window.title or "", TextSource.key(window, "title")) for window in titled)
    return next(titles, None) or world.game.live_title(world)


def close_window(world: World) -> None:
    """Run every `on_close`, as the player leaves while `world` is the top scene."""
    for window in _windows(world):
        if actions := window.on_close:
            actions()


def _windows(world: World) -> Iterator[WindowSettings]:
    """The open scenes' tables from the top down, and then the game's."""
    tables = [scene.settings(WindowSettings, "scene") for scene in reversed(world.scenes)]
    return filter(None, [*tables, world.settings(WindowSettings, "game")])


def is_overlay(world: World) -> bool:
    """Whether a scene is a popup or a dialog, with no entities of its own."""
    return not world.tables() and (world.scene.has(Popup) or shows_dialog(world))


def show_preferences(world: World, preferences: hooks.Preferences) -> None:
    vars(world.resource(hooks.Preferences)).update(vars(preferences))


def prepare_widgets(world: World) -> None:
    """Painting must not be what adds the resource to the state."""
    world.resource(WidgetState)


def paint_widgets(world: World, canvas: Canvas) -> None:
    tree = tree_of(world)
    with world.resource(Showing).device(gamepad=world.input.uses_gamepad, layout=world.input.layout):
        paint_crowds(tree, canvas)
        paint_screen(world, canvas)


def plugin(app: App) -> None:
    app.add_settings("ui", Widget, named=True)
    app.add_settings("popup", Popup)
    app.add_settings("pausable", Pausable)
    app.add_settings("theme", Theme, scope="game")
    app.add_settings("window", WindowSettings)
    app.add_settings("window", WindowSettings, scope="game")
    app.add_resource(WidgetState, name="widget_state")
    app.add_resource(ListState, name="widget_lists")
    app.add_resource(Reveals, name="widget_reveals")
    app.add_resource(hooks.Preferences, name="preferences", scope="game", cosmetic=True)
    app.add_resource(Showing, name="widget_device", scope="game", cosmetic=True)
    app.add_system(Phase.ENTER, prepare_widgets, needs=Widget)
    app.add_system(Phase.INPUT, use_widgets)
    app.add_system(Phase.LATE, advance_reveals, needs=Typewriter)
    app.add_system(Phase.EXIT, close_window)
    app.add_painter(paint_widgets, needs=Widget)
    app.add_function("key_for", key_for)
    app.add_function("keys_for", keys_for)
    app.add_function("popup_key", popup_key)
    app.add_function("using_gamepad", using_gamepad)
    app.add_function("keys_changed", keys_changed)
    app.add_action("reset_keys", reset_keys)
    app.add_function("text_revealed", text_revealed)
    app.add_action("reveal_text", reveal_text)
    app.add_action("restart_text", restart_text)
    app.add_check(check_widgets)
    app.add_check(claim_popups)
    app.add_check(declare_texts)
    app.add_hook(hooks.window_title, window_title)
    app.add_hook(hooks.show_preferences, show_preferences)
    app.add_hook(hooks.find_button, find_button)
    app.add_hook(hooks.reach_button, reach_button)
    app.add_hook(hooks.button_at, button_at)
    app.add_hook(hooks.usable_controls, usable_controls)
    app.add_hook(hooks.takes_text, takes_text)
    app.add_hook(hooks.is_overlay, is_overlay)
