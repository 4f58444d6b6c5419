"""Lets a game save and resume itself. Whoever runs the game does the work, once the tick is over."""

from tomlplay import App, Uses, World

DEFAULT_SLOT = "game"


def _mark(slot: str) -> str:
    """Saves are noted among the stored values, which replays carry, so that no rule depends on the disk."""
    return f"saved {slot}"


def save(world: World, slot: str = DEFAULT_SLOT) -> None:
    """Saves the whole game at the end of this tick, in place of the earlier save with the same slot name."""
    world.store.set(_mark(slot), True)
    world.output("save", slot)


def load(world: World, slot: str = DEFAULT_SLOT) -> None:
    """Goes back to the save with this slot name at the end of this tick. If there is none, the game carries on."""
    world.output("load", slot)


def saved(world: World, slot: str = DEFAULT_SLOT) -> bool:
    """Whether the game has called save(...) with this slot name, in this run or an earlier one."""
    return _mark(slot) in world.store


def plugin(app: App) -> None:
    app.add_action("save", save)
    app.add_action("load", load, uses=Uses(), ordered=True)
    app.add_function("saved", saved)
