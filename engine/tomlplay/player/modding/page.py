"""The modding side of an exported page: the mod in its link, and the editor of whichever game is on screen."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, printable
from tomlplay.base.paths import BUNDLED
from tomlplay.frontends.stage import Stage
from tomlplay.graphics.fonts import one_line
from tomlplay.loading.files.folders import bundled_games
from tomlplay.player.game_stage import GameStage
from tomlplay.player.modding.links import SharedMod, mod_of_link
from tomlplay.player.modding.sources import ModdedSources
from tomlplay.player.opening import opening_stage
from tomlplay.player.session.sources import PlayOptions
from tomlplay.player.wording import shipped_wording
from tomlplay.translation.codes import languages_wanted
from tomlplay.userdata import PlayerSettings

if TYPE_CHECKING:
    from tomlplay.player.modding.editor import Editor

_LONGEST_TITLE = 60
_LONGEST_CAUSE = 160


class Modding:
    """JavaScript calls `status`, `edit` and `switch_off`."""

    def __init__(self, link: str, on_screen: Callable[[], Stage], bundled: Path = BUNDLED) -> None:
        """`link` is what follows `#mod=` in the address."""
        self._on_screen = on_screen
        self._scratch = bundled / "edited"  # beside games/, so that a map's paths to bundled pictures hold in a copy
        self._link: SharedMod | None = None
        self._refusal: Fault | None = None
        self._stage: Stage | None = None
        self._visits = 0
        try:
            self._link = mod_of_link(link) if link else None
        except Fault as fault:
            self._refusal = fault

    def first_stage(self, options: PlayOptions, settings: PlayerSettings) -> Stage:
        """A link goes straight to its game, past any launcher."""
        options = replace(options, reload=True, open_sources=self._open_sources)
        games = {Path(options.game).name: options.game} if options.game else bundled_games()
        if self._link and self._link.game not in games:
            self._refusal, self._link = Fault(f"it is for another game, {self._link.game!r:.60}"), None
        if options.game or not self._link:
            return opening_stage(options, settings)
        linked = replace(options, game=games[self._link.game])
        return GameStage(linked, settings, after=partial(opening_stage, options, settings))

    def _open_sources(self, options: PlayOptions, settings: PlayerSettings) -> ModdedSources:
        return ModdedSources(options, settings, self._link, self._scratch)

    @property
    def _game(self) -> tuple[GameStage, ModdedSources] | None:
        stage = self._on_screen()
        if isinstance(stage, GameStage) and isinstance(stage.sources, ModdedSources):
            return stage, stage.sources
        return None

    def status(self, is_editing: bool) -> str:
        """JSON. A change of `visit` calls for a new editor, and one of `revision` for its files to be read again."""
        if (stage := self._on_screen()) is not self._stage:
            self._stage, self._visits = stage, self._visits + 1
        status: dict[str, object] = {"visit": 0}
        sources = None
        if game := self._game:
            stage, sources = game
            sources.is_in_editor = is_editing
            if is_editing and sources.drafts.is_changed_elsewhere:
                sources.take_drafts()
            status = {
                "visit": self._visits,
                "game": sources.drafts.name,
                "revision": sources.revision,
                "fault": str(card.fault) if (card := stage.error or stage.warning) else "",
                "inspecting": bool(stage.inspector and stage.inspector.open),
                "aspect": stage.size[0] / stage.size[1],
                "edited": sources.revision > 0 and sources.copy.texts != sources.copy.unedited,
            }
        say = shipped_wording(*languages_wanted(stage.settings))  # not the game's words, which a mod could change
        banner, button = self._banner(sources)
        return json.dumps(status | {"banner": say(banner), "button": say(button), "edit": say("Edit")})

    def _banner(self, sources: ModdedSources | None) -> tuple[str, str]:
        if refusal := self._refusal or (sources and sources.refusal):
            return f"The mod in this link is not on: {_shortened(refusal.message, _LONGEST_CAUSE)}", "Close"
        if sources and sources.link:
            title = _shortened(sources.copy.title, _LONGEST_TITLE)
            return f"A mod from a link is on, with scores of its own: “{title}”", "Turn off"
        if sources and sources.is_edited:
            return "Your changes are on, with scores of their own", "Turn off"
        return "", ""

    def edit(self) -> "Editor | None":
        from tomlplay.player.modding.editor import Editor

        return Editor(*game) if (game := self._game) else None

    def switch_off(self) -> bool:
        """Drop the link, or else set the edits aside. Says whether the game has to start again for that."""
        sources = game[1] if (game := self._game) else None
        refused = self._refusal or (sources and sources.refusal)
        if sources and not refused and not sources.link:
            sources.drafts.is_on = False
        if sources:
            sources.refusal = None
        self._link = self._refusal = None
        return not refused


def _shortened(text: str, length: int) -> str:
    return one_line(printable(text if len(text) <= length else f"{text[: length - 1]}…"))
