"""What each save slot holds, and which of them Continue loads. It is kept in the store, so a replay has it too."""

from tomlplay import World
from tomlplay.systems import saving, scoring

# Stored values. No var's name has a space, so a stored var cannot take their place.
_NEWEST_SLOT, _ENDED_RUN = "continue slot", "ended run"
_DATE, _NOTE, _RUN = "date of ", "note of ", "run of "
_LONGEST_NOTE = 200


def describe(world: World, slot: str, run: str, note: str) -> None:
    """A save is being made, of a run or, if `run` is "", of none."""
    for what, value in ((_DATE, scoring.date_now(world)), (_NOTE, note[:_LONGEST_NOTE]), (_RUN, run)):
        world.store.set(what + slot, value, again=True)
    if run:
        _continue_from(world, slot)


def follow_load(world: World, slot: str) -> None:
    """Loading an older save of the waiting run leaves Continue with its newest."""
    if (run := _of_slot(world, _RUN, slot)) and run != waiting_run(world):
        _continue_from(world, slot)


def _continue_from(world: World, slot: str) -> None:
    world.store.set(_NEWEST_SLOT, slot, again=True)
    world.store.set(_ENDED_RUN, "", again=True)


def withdraw(world: World, run: str) -> None:
    """This names the run, so that one which another window has saved meanwhile can still be continued."""
    if run and run == waiting_run(world):
        world.store.set(_ENDED_RUN, run)


def waiting_run(world: World) -> str:
    """The run that Continue goes on with, or ""."""
    run = _of_slot(world, _RUN, None)
    return "" if run == world.store.get(_ENDED_RUN, "") else run


def can_continue(world: World) -> bool:
    """Whether the last run has not ended, and has a save that will load."""
    return bool(waiting_run(world))


def continue_run(world: World) -> None:
    """Loads the newest save of the last run, if `can_continue()`."""
    if can_continue(world):
        saving.load(world, world.store.get(_NEWEST_SLOT, ""))


def _of_slot(world: World, what: str, slot: str | None) -> str:
    slot = world.store.get(_NEWEST_SLOT, "") if slot is None else slot
    return world.store.get(what + slot, "") if saving.saved(world, slot) else ""


def _shown(world: World, what: str, slot: str | None) -> str:
    return _of_slot(world, what, slot) if slot is not None or can_continue(world) else ""


def save_date(world: World, slot: str | None = None) -> str:
    """In a game with `[run]`, when a slot was saved, or "". With no slot, that of the save for Continue."""
    return _shown(world, _DATE, slot)


def save_note(world: World, slot: str | None = None) -> str:
    """The run's `note` as a slot was saved, or "". With no slot, that of the save for Continue."""
    return _shown(world, _NOTE, slot)
