"""What a game writes under `[run]`, and its checks."""

from functools import partial

from tomlplay import Audit, Fault, SceneName, Settings, World
from tomlplay.checks import GamePlan, Report
from tomlplay.playing import TextSource
from tomlplay.systems import scoring
from tomlplay.systems.scoring import Scoring
from tomlplay.systems.ui.popups import PartOfPlay


class RunSettings(Settings):
    """Says what one go at the game is, so that it gets one row of a score table, and can be left and continued."""

    scenes: list[SceneName]
    """Where it is played. Entering one begins a run. Leaving them ends it, unless that is for `title` or to quit."""
    title: SceneName | None = None
    """The scene that Main menu leads to. Left out, it is the game's first."""
    table: str = ""
    """The score table that gets its row, worked out as it begins. Left out, it is the first that ranks by score."""
    autosave: bool = False
    """Whether it is saved on entering each of `scenes`, on leaving for `title`, and on quitting or closing."""
    note: str = ""
    """A line that says what a save holds, worked out as the save is made."""

    def validate(self) -> None:
        self.require_fixed("scenes", "title")
        if not self.scenes:
            raise self.fault("a run needs a scene to be played in", "scenes", 'write, for example: scenes = ["play"]')
        if self.title in self.scenes:
            hint = "take it out of `scenes`, or name another `title`"
            raise self.fault(f"'{self.title}' cannot be both the title and a scene of the run", "title", hint)


class SceneInRun(Settings):
    """What this scene is to a run."""

    menu: bool = False
    """Whether saves leave it out, with all on top of it, and so go on in the game. A `popup` is always left out."""

    def validate(self) -> None:
        self.require_fixed("menu")


def _no_run() -> Fault:
    return Fault("this game does not say what a run is", hint='add run.scenes = ["play"] at the top level')


def settings_of(world: World) -> RunSettings:
    if (settings := world.settings(RunSettings, "game")) is None:
        raise _no_run()
    return settings


def table_of(game: GamePlan, settings: RunSettings) -> str:
    """The key's type cannot check this, since `[scoring]` may come later in the file."""
    if not settings.has("table"):
        return scoring.main_table(game)
    try:
        return scoring.known_table(game.fixed(Scoring), settings.table)
    except Fault as fault:
        raise fault.at(settings.place_of("table")) from None


def _audit(audit: Audit) -> None:
    if (settings := audit.game.fixed(RunSettings)) is None:
        calls = (call for name in ("start_run", "leave_run") for call in audit.calls(name) if call.plugin == "runs")
        if call := next(calls, None):
            audit.report.add(_no_run().at(call.site.place))
    elif settings.varies("table"):
        audit.check_key(settings.scenes[0], settings, "table", partial(scoring.known_table, audit.game.fixed(Scoring)))


def check_run(game: GamePlan, report: Report) -> None:
    game.audits.append(_audit)
    if (settings := game.fixed(RunSettings)) is None:
        return
    game.texts.gives("save_note", TextSource.key(settings, "note"))
    for scene in game.scenes.values():
        scene.enable(scoring.RowsDecide)
        if scene.name in settings.scenes:
            scene.enable(PartOfPlay)
    if not settings.varies("table"):
        with report.catching():
            table_of(game, settings)
