"""A run is one go at a game, from Play to its end. It gets one row of a score table, and can be left and continued."""

from dataclasses import dataclass, field
from functools import partial

from tomlplay import App, Audit, Fault, Phase, SceneName, Settings, World, hooks
from tomlplay.checks import GamePlan, Report
from tomlplay.playing import SceneRequest, TextSource
from tomlplay.systems import saving, scoring
from tomlplay.systems.scoring import Records, Scoring
from tomlplay.systems.ui.popups import Popup

# Stored values. No var's name has a space, so a stored var cannot take their place.
_RUNS, _NEWEST_SLOT, _NEWEST_RUN = "runs begun", "continue slot", "continue run"
_DATE, _NOTE, _RUN = "date of ", "note of ", "run of "
_LONGEST_NOTE = 200


class RunSettings(Settings):
    """Says what one go at the game is, so that it gets one row of a score table, and can be left and continued."""

    scenes: list[SceneName]
    """Where it is played. Entering one begins a run. Leaving them ends it, unless that is for `title` or to quit."""
    title: SceneName | None = None
    """The scene that Main menu leads to. Left out, it is the game's first."""
    table: str = "scores"
    """The score table that gets its row, worked out as it begins."""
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


@dataclass
class Progress:
    is_on: bool = False
    ticks: int = 0
    """Those in which one of the run's scenes was on top."""
    saved_at: int = -1
    """`ticks`, at the last save."""
    _left_by: SceneRequest | None = field(default=None, init=False)


def _no_run() -> Fault:
    return Fault("this game does not say what a run is", hint='add run.scenes = ["play"] at the top level')


def _settings(world: World) -> RunSettings:
    if (settings := world.settings(RunSettings, "game")) is None:
        raise _no_run()
    return settings


def _scenes(world: World) -> list[str]:
    settings = world.game.fixed(RunSettings)
    return settings.scenes if settings else []


def _any_in_run(world: World, scenes: list[World]) -> bool:
    return not {scene.scene.name for scene in scenes}.isdisjoint(_scenes(world))


def _title(world: World) -> str:
    return _settings(world).title or world.game.start


def _known_table(game: GamePlan, settings: RunSettings) -> str:
    """The key's type cannot check this, since `[scoring]` may come later in the file."""
    try:
        return scoring.known_table(game.fixed(Scoring), settings.table)
    except Fault as fault:
        raise fault.at(settings.place_of("table")) from None


def _begin(world: World) -> None:
    store, progress, records = world.store, world.resource(Progress), world.resource(Records)
    table = _known_table(world.game, _settings(world))
    store.set(_RUNS, number := store.get(_RUNS, 0.0) + 1)
    vars(progress).update(vars(Progress(is_on=True)))
    vars(records).update(vars(Records(run=f"{world.started} {number:.0f}", run_table=table)))


def begin_run(world: World) -> None:
    if world.scene.name in _scenes(world) and not world.resource(Progress).is_on:
        _begin(world)
        world.store.set(_NEWEST_SLOT, "")


def adopt_run(world: World) -> None:
    """A save, or a game under edit, may be from before the game had `[run]`."""
    if not world.resource(Records).run and _any_in_run(world, list(world.scenes)):
        _begin(world)


def autosave_on_entry(world: World) -> None:
    if world.scene.name in _scenes(world) and in_run(world) and _settings(world).autosave:
        saving.save(world)


def count_time(world: World) -> None:
    if (progress := world.resource(Progress)).is_on and world.scene.name in _scenes(world):
        progress.ticks += 1
        world.resource(Records).run_time = progress.ticks / world.game.tick_rate


def follow_run(world: World) -> None:
    progress, request = world.resource(Progress), world.requested
    if progress.is_on and not _any_in_run(world, list(world.scenes)):
        progress.is_on = False
    if progress.is_on and request and (destination := _way_out(world, request)) is not None:
        _leave(world, request, destination)
    saves, loads = world.resource(saving.Asked).take()
    if progress.is_on and (saves or loads):
        scoring.record_run(world)
    for slot in saves:
        _describe(world, slot)
    for slot in loads:
        run = _of_slot(world, _RUN, slot)
        if run and (run != world.store.get(_NEWEST_RUN, "") or not can_continue(world)):
            _continue_from(world, slot, run)


def _way_out(world: World, request: SceneRequest) -> str | None:
    """The scene that a request leaves the run for, "" if it quits, and None if the run goes on."""
    if request.change == "goto":
        return None if request.scene in _scenes(world) else request.scene
    below = list(world.scenes)[:-1]
    if request.change == "push" or (request.change == "pop" and _any_in_run(world, below)):
        return None
    return below[-1].scene.name if request.change == "pop" and below else ""


def _leave(world: World, request: SceneRequest, destination: str) -> None:
    """This comes again after each closing scene's last turn, which can still add to the score."""
    scoring.record_run(world)
    progress = world.resource(Progress)
    if destination not in ("", _title(world)):
        _withdraw_continue(world)
        world.resource(saving.Asked).take()
    elif progress._left_by is not request:
        progress._left_by = request
        world.output("leave", destination)
        if _settings(world).autosave:
            saving.save(world)


def _describe(world: World, slot: str) -> None:
    progress, store = world.resource(Progress), world.store
    run = world.resource(Records).run if progress.is_on else ""
    store.set(_DATE + slot, scoring.date_now(world))
    store.set(_NOTE + slot, _settings(world).note[:_LONGEST_NOTE])
    store.set(_RUN + slot, run)
    if run:
        progress.saved_at = progress.ticks
        _continue_from(world, slot, run)
    elif store.get(_NEWEST_SLOT, "") == slot:
        store.set(_NEWEST_SLOT, "")


def _continue_from(world: World, slot: str, run: str) -> None:
    world.store.set(_NEWEST_SLOT, slot)
    world.store.set(_NEWEST_RUN, run)


def _withdraw_continue(world: World) -> None:
    if world.store.get(_NEWEST_RUN, "") == world.resource(Records).run:
        world.store.set(_NEWEST_SLOT, "")


def end_run(world: World) -> None:
    """Ends the run here: it gets its row, and cannot be continued. The next entry into its scenes begins another."""
    if in_run(world):
        scoring.record_run(world)
        _withdraw_continue(world)
        world.resource(Progress).is_on = False


def leave_run(world: World) -> None:
    """Goes to the run's `title` scene."""
    world.request(SceneRequest("goto", _title(world), world.place))


def in_run(world: World) -> bool:
    """Whether a run is being played, if only under a menu."""
    return world.resource(Progress).is_on


def run_time(world: World) -> float:
    """The seconds for which the present or the last run has been played, without its menus."""
    return world.resource(Records).run_time


def run_saved(world: World) -> bool:
    """Whether leaving now would lose nothing: the run has `autosave`, has just been saved, or is over."""
    progress = world.resource(Progress)
    return (
        not progress.is_on or _settings(world).autosave or (progress.saved_at == progress.ticks and can_continue(world))
    )


def can_continue(world: World) -> bool:
    """Whether the last run has not ended, and has a save that will load."""
    slot = world.store.get(_NEWEST_SLOT, "")
    return bool(slot) and saving.saved(world, slot)


def continue_run(world: World) -> None:
    """Loads the newest save of the last run, if `can_continue()`."""
    if can_continue(world):
        saving.load(world, world.store.get(_NEWEST_SLOT, ""))


def _of_slot(world: World, what: str, slot: str | None) -> str:
    slot = world.store.get(_NEWEST_SLOT, "") if slot is None else slot
    return world.store.get(what + slot, "") if saving.saved(world, slot) else ""


def save_date(world: World, slot: str | None = None) -> str:
    """In a game with `[run]`, when a slot was saved, or "". With no slot, that of the save for Continue."""
    return _of_slot(world, _DATE, slot)


def save_note(world: World, slot: str | None = None) -> str:
    """The run's `note` as a slot was saved, or "". With no slot, that of the save for Continue."""
    return _of_slot(world, _NOTE, slot)


def _is_menu(world: World) -> bool:
    settings = world.scene.fixed(SceneInRun)
    return world.scene.has(Popup) or (settings is not None and settings.menu)


def unsaved_scenes(world: World) -> int:
    above = list(world.scenes)[1:] if world.game.has(RunSettings) else []
    # Whatever leads to the title from on top of the game is a menu too.
    leaves = above and world.requested and world.requested.change == "goto" and world.scene.name not in _scenes(world)
    return next((len(above) - number for number, scene in enumerate(above) if _is_menu(scene)), 1 if leaves else 0)


def _audit(audit: Audit) -> None:
    if (settings := audit.game.fixed(RunSettings)) is None:
        if call := next((call for call in audit.calls("leave_run") if call.plugin == "runs"), None):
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
    if not settings.varies("table"):
        with report.catching():
            _known_table(game, settings)


def plugin(app: App) -> None:
    app.add_settings("run", RunSettings, scope="game")
    app.add_settings("run", SceneInRun)
    app.add_resource(Progress, name="run_progress", scope="game", cosmetic=True)
    app.add_system(Phase.ENTER, begin_run, needs=RunSettings)
    app.add_system(Phase.STARTED, autosave_on_entry, needs=RunSettings)
    app.add_system(Phase.INPUT, count_time, name="count_run_time", needs=RunSettings)
    app.add_system(Phase.COMMIT, follow_run, needs=RunSettings)
    app.add_system(Phase.RESTORE, adopt_run, needs=RunSettings)
    app.add_check(check_run)
    app.add_hook(hooks.unsaved_scenes, unsaved_scenes)
    for action in (end_run, leave_run, continue_run):
        app.add_action(action.__name__, action)
    for function in (in_run, run_time, run_saved, can_continue, save_date, save_note):
        app.add_function(function.__name__, function)
