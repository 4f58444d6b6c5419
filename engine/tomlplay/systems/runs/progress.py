"""The course of a run: where it begins, is saved, is left and ends."""

import math
from dataclasses import dataclass, field

from tomlplay import World
from tomlplay.playing import SceneRequest
from tomlplay.systems import saving, scoring
from tomlplay.systems.runs import slots
from tomlplay.systems.runs.settings import RunSettings, SceneInRun, settings_of, table_of
from tomlplay.systems.scoring import Records
from tomlplay.systems.ui.popups import Popup

_RUNS = "runs begun"  # a stored value
_RECORD_SECONDS = 10  # of a record-breaking run, that a crash can cost


@dataclass
class Progress:
    is_on: bool = False
    ticks: int = 0
    """Those in which one of the run's scenes was on top."""
    saved_at: int = -1
    """`ticks`, at the last save."""
    _left_by: SceneRequest | None = field(default=None, init=False)


def _scenes(world: World) -> list[str]:
    settings = world.game.fixed(RunSettings)
    return settings.scenes if settings else []


def _any_in_run(world: World, scenes: list[World]) -> bool:
    return not {scene.scene.name for scene in scenes}.isdisjoint(_scenes(world))


def _title(world: World) -> str:
    return settings_of(world).title or world.game.start


def _begin(world: World) -> None:
    store, progress, records = world.store, world.resource(Progress), world.resource(Records)
    table = table_of(world.game, settings_of(world))
    store.set(_RUNS, number := store.get(_RUNS, 0.0) + 1)
    vars(progress).update(vars(Progress(is_on=True)))
    vars(records).update(vars(Records(run=f"{world.started} {number:.0f}", run_table=table)))


def begin_run(world: World) -> None:
    if world.scene.name in _scenes(world) and not world.resource(Progress).is_on:
        _begin(world)
        slots.withdraw(world, slots.waiting_run(world))


def adopt_run(world: World) -> None:
    """A save, or a game under edit, may be from before the game had `[run]`."""
    if not world.resource(Records).run and _any_in_run(world, list(world.scenes)):
        _begin(world)


def autosave_on_entry(world: World) -> None:
    if world.scene.name in _scenes(world) and in_run(world) and settings_of(world).autosave:
        saving.save(world)


def count_time(world: World) -> None:
    if (progress := world.resource(Progress)).is_on and world.scene.name in _scenes(world):
        progress.ticks += 1
        records = world.resource(Records)
        records.run_time = progress.ticks / world.game.tick_rate
        is_due = progress.ticks % math.ceil(_RECORD_SECONDS * world.game.tick_rate) == 0
        if is_due and scoring.new_best(world, records.run_table):
            scoring.record_run(world)


def follow_run(world: World) -> None:
    progress, request = world.resource(Progress), world.requested
    if progress.is_on and not _any_in_run(world, list(world.scenes)):
        progress.is_on = False
    if progress.is_on and request and (destination := _way_out(world, request)) is not None:
        _leave(world, request, destination)
    for slot in world.resource(saving.Asked).take():
        if progress.is_on:
            scoring.record_run(world)
            progress.saved_at = progress.ticks
        slots.describe(world, slot, world.resource(Records).run if progress.is_on else "", settings_of(world).note)


def can_quick_save(world: World) -> bool:
    return in_run(world) or not world.game.has(RunSettings)


def after_quick_save(world: World, slot: str) -> None:
    if world.game.has(RunSettings):
        saving.note_save(world, slot)


def before_load(world: World, slot: str) -> None:
    if in_run(world):
        scoring.record_run(world)
    slots.follow_load(world, slot)


def before_suspend(world: World) -> None:
    if in_run(world):
        scoring.record_run(world)
        if settings_of(world).autosave:
            saving.save(world)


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
        slots.withdraw(world, world.resource(Records).run)
        world.resource(saving.Asked).take()
    elif progress._left_by is not request:
        progress._left_by = request
        world.output("leave", destination)
        if settings_of(world).autosave:
            saving.save(world)


def start_run(world: World) -> None:
    """Puts the score back, and goes to the first of the run's `scenes`. A game's own `start_run` replaces it."""
    scoring.reset_score(world)
    world.request(SceneRequest("goto", settings_of(world).scenes[0], world.place))


def end_run(world: World) -> None:
    """Ends the run here: it gets its row, and cannot be continued. The next entry into its scenes begins another."""
    if in_run(world):
        scoring.record_run(world)
        slots.withdraw(world, world.resource(Records).run)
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
        not progress.is_on
        or settings_of(world).autosave
        or (progress.saved_at == progress.ticks and slots.can_continue(world))
    )


def _is_menu(world: World) -> bool:
    settings = world.scene.fixed(SceneInRun)
    return world.scene.has(Popup) or (settings is not None and settings.menu)


def unsaved_scenes(world: World) -> int:
    above = list(world.scenes)[1:] if world.game.has(RunSettings) else []
    # Whatever leads to the title from on top of the game is a menu too.
    leaves = above and world.requested and world.requested.change == "goto" and world.scene.name not in _scenes(world)
    return next((len(above) - number for number, scene in enumerate(above) if _is_menu(scene)), 1 if leaves else 0)
