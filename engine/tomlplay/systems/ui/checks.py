"""Faults in widgets that show only beside the theme and the score tables."""

from collections.abc import Iterator
from functools import partial

from tomlplay import Audit
from tomlplay.checks import GamePlan, Report, suggest
from tomlplay.systems import scoring
from tomlplay.systems.ui.declarations import Theme, Widget
from tomlplay.systems.ui.reveal import Typewriter, check_label_name
from tomlplay.systems.ui.theme import built_in_styles
from tomlplay.systems.ui.tree import palette_of, unknown_style

_LIKELY_FONT = 100  # pixels; a label's square `size` up to this was surely meant for its letters


def check_widgets(game: GamePlan, report: Report) -> None:
    theme = game.fixed(Theme)
    styles = [*built_in_styles(palette_of(None)), *((theme and theme.styles) or ())]
    game.audits.append(partial(_audit_styles, styles))
    game.audits.append(_audit_label_names)
    for scene in game.scenes.values():
        if _revealing(scene.fixed_named(Widget)):
            scene.enable(Typewriter)
        for widget in scene.fixed_named(Widget).values():
            with report.catching():
                widget.check_as_root()
        for widget in all_widgets(scene.fixed_named(Widget)):
            with report.catching():
                for name in () if widget.varies("style") else widget.style or ():
                    _check_style(styles, widget, name)
            with report.catching():
                _check_scores(game, widget)
            if _has_size_for_letters(widget):
                hint = f"for the size of its letters, write font_size = {widget.size.x:g}"  # type: ignore[union-attr]
                report.warn("`size` is the box that this label's text is wrapped to fit", widget.place_of("size"), hint)


def all_widgets(widgets: dict[str, Widget]) -> Iterator[Widget]:
    for widget in widgets.values():
        yield widget
        yield from all_widgets(widget.items or {})


def _check_style(styles: list[str], widget: Widget, name: str) -> None:
    if name not in styles:
        raise unknown_style(widget, name, styles)


def _audit_styles(styles: list[str], audit: Audit) -> None:
    for scene in audit.scenes:
        for widget in all_widgets(audit.game.scenes[scene].fixed_named(Widget)):
            if widget.varies("style"):
                audit.check_key(scene, widget, "style", partial(_check_style, styles, widget))


def _revealing(widgets: dict[str, Widget]) -> set[str]:
    inner = (_revealing(widget.items or {}) for widget in widgets.values())
    return {name for name, widget in widgets.items() if widget.has("reveal")}.union(*inner)


def _audit_label_names(audit: Audit) -> None:
    for call in (*audit.calls("text_revealed"), *audit.calls("reveal_text"), *audit.calls("restart_text")):
        if call.plugin == "ui" and call.site.scene and "label" in call.arguments:
            known = _revealing(audit.game.scenes[call.site.scene].fixed_named(Widget))
            audit.check(call.site, call.arguments["label"], partial(check_label_name, known=known))


def _check_scores(game: GamePlan, widget: Widget) -> None:
    if widget.varies("scores") or not widget.scores:
        return
    columns = ["rank", *scoring.columns_of(game, widget.scores)]
    for name in () if widget.varies("columns") else widget.columns or ():
        if name not in columns:
            message = f"the score table '{widget.scores}' has no column {name!r:.80}"
            raise widget.fault(message, "columns", suggest(name, columns))


def _has_size_for_letters(widget: Widget) -> bool:
    if (
        widget.kind() != "label"
        or widget.varies("size")
        or any(map(widget.has, ("font_size", "background", "border", "style")))
    ):
        return False
    return widget.size is not None and widget.size.x == widget.size.y <= _LIKELY_FONT
