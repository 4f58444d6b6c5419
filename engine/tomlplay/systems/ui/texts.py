"""Tells which texts the widgets show, so that they can be translated."""

from collections.abc import Iterator

from tomlplay import Audit
from tomlplay.checks import GamePlan, Report
from tomlplay.playing import TextSource
from tomlplay.systems import scoring
from tomlplay.systems.ui import rebinding, tables
from tomlplay.systems.ui.checks import all_widgets
from tomlplay.systems.ui.declarations import Widget, WindowSettings
from tomlplay.systems.ui.key_names import key_texts


def declare_texts(game: GamePlan, report: Report) -> None:
    for function in game.called & {"key_for", "keys_for", "popup_key"}:
        game.texts.gives(function, key_texts())
    game.audits.append(lambda audit: game.texts.shows(*_shown(audit)))


def _shown(audit: Audit) -> Iterator[TextSource]:
    game = audit.game
    scenes = [game.scenes[name] for name in audit.scenes]
    windows = (owner.fixed(WindowSettings) for owner in (game, *scenes))
    yield from (TextSource.key(window, "title") for window in windows if window)
    for widget in (widget for scene in scenes for widget in all_widgets(scene.fixed_named(Widget))):
        yield from (TextSource.key(widget, key) for key in ("text", "placeholder", "rows", "columns"))
        if widget.has("scores"):
            yield from (tables.OWN_TEXTS, *scoring.table_texts(game))
        if widget.kind() == "keys":
            without = () if widget.varies("without") else widget.without or ()
            names = (rebinding.action_words(action) for action in game.bindings if action not in without)
            yield from (TextSource.read(*names), rebinding.OWN_TEXTS, key_texts())
