"""What an exported page runs: a game, or the launcher, and the answers of the page's `tomlplay` object."""

import gc
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.base.paths import user_folder
from tomlplay.frontends.stage import Stage
from tomlplay.frontends.web.page import Page
from tomlplay.frontends.web.view import View
from tomlplay.loading.files.languages import CODE_HINT, language_code
from tomlplay.persistence.state import state_as_json
from tomlplay.player.game_stage import GameStage
from tomlplay.player.modding.page import Modding
from tomlplay.player.opening import opening_stage
from tomlplay.player.session.runs import Running
from tomlplay.player.session.sources import PlayOptions
from tomlplay.player.wording import shipped_wording
from tomlplay.runtime.load import Loaded, load_game
from tomlplay.translation.codes import languages_wanted
from tomlplay.userdata import PlayerSettings

_SCRIPT = Path("/tmp/script.toml")


class WebApp:
    """JavaScript calls these methods. All but `say` answer in JSON, with a `value`, an `error` or both."""

    view: View

    def __init__(self, page: Page, options: str) -> None:
        """`options` is JSON: the export's `game`, `limits` and `editor`, and the URL's `seed`, `language` and `mod`."""
        self._page, self._given = page, json.loads(options)
        self._limits = Limits(**self._given["limits"])
        self.modding = Modding(self._given["mod"], lambda: self.view.stage) if self._given["editor"] else None

    def open(self) -> str:
        """Make a new `view`."""

        def work() -> str:
            self.view = View(self._first_stage(), self._page)
            gc.freeze()  # a full collection that looked through all that loading has made would drop frames
            return "null"

        return _answer(work)

    def say(self, message: str) -> str:
        """One of the page's own texts, in the player's language."""
        return shipped_wording(*languages_wanted(self.view.stage.settings))(message)

    def state(self) -> str:
        return _answer(lambda: "".join(state_as_json(self._running.game)))

    def run(self, script: str) -> str:
        """The state at the end of a script, with its failed expectations as the error."""
        from tomlplay.persistence.replays.playback import Playback
        from tomlplay.runtime.scripts.reading import read_script
        from tomlplay.runtime.scripts.suite import with_changes_of

        failures: list[Fault] = []

        def load(mods: Sequence[Path], sets: Sequence[str]) -> Loaded:
            main = self._running.loaded.merged.main
            return load_game(main, mods, sets, limits=self._limits, consent=lambda path, digest: True)

        def work() -> str:
            _SCRIPT.write_text(script, "utf-8", "replace")
            steps = read_script(_SCRIPT, self._limits)
            with closing(Playback(with_changes_of(steps, self._running.loaded, load), steps)) as playback:
                playback.show_in(self._language)
                playback.finish()
                failures.extend(playback.failures)
                return "".join(state_as_json(playback.game))

        return _answer(work, failures)

    @property
    def _running(self) -> Running:
        if not isinstance(stage := self.view.stage, GameStage) or not stage.running:
            raise Fault("there is no game on screen")
        return stage.running

    @property
    def _language(self) -> str:
        if (given := self._given["language"]) and not language_code(given):
            raise Fault(f"?language={given:.40} in the address is not a language's code", hint=CODE_HINT)
        return language_code(given) or ""

    @property
    def _seed(self) -> int | None:
        try:
            return int(given) if (given := self._given["seed"]) else None
        except ValueError:
            raise Fault(f"?seed={given:.40} in the address is not a whole number") from None

    def _first_stage(self) -> Stage:
        game = self._given["game"]
        options = PlayOptions(game, limits=self._limits, allow_plugins=True, seed=self._seed, reload=False)
        settings = PlayerSettings(user_folder())
        settings.language_for_now = self._language
        return (self.modding.first_stage if self.modding else opening_stage)(options, settings)


def _answer(work: Callable[[], str], failures: Sequence[Fault] = ()) -> str:
    """`work` gives JSON."""
    try:
        value = work()
    except Fault as fault:
        value, failures = "null", [*failures, fault]
    error = "\n".join(map(str, failures))
    return f'{{"value": {value}, "error": {json.dumps(error)}}}'
