"""Lets a game save and resume itself. Whoever runs the game does the work, once the tick is over."""

from tomlplay import App, Store, Uses, World

DEFAULT_SLOT = "game"
_MARK = "saved "
"""Saves are noted among the stored values, which replays carry, so that no rule depends on the disk."""


def noted_slots(store: Store) -> list[str]:
    """Every slot that the game has asked to save in."""
    return [name.removeprefix(_MARK) for name in store if name.startswith(_MARK)]


def note_slot(store: Store, slot: str, loadable: bool) -> bool:
    """Set what `saved` gives for a slot, and say whether that has changed."""
    if changed := store.get(_MARK + slot, False) != loadable:
        store.set(_MARK + slot, loadable)
    return changed


def save(world: World, slot: str = DEFAULT_SLOT) -> None:
    """Saves the whole game at the end of this tick, after any change of scene, under this slot name."""
    note_slot(world.store, slot, True)
    world.output("save", slot)


def load(world: World, slot: str = DEFAULT_SLOT) -> None:
    """Goes back to the save with this slot name at the end of this tick. If there is none, the game carries on."""
    world.output("load", slot)


def saved(world: World, slot: str = DEFAULT_SLOT) -> bool:
    """Whether `load` has something to go back to: a save with this slot name, from this run or an earlier one."""
    return world.store.get(_MARK + slot, False)


def plugin(app: App) -> None:
    app.add_action("save", save)
    app.add_action("load", load, uses=Uses(), ordered=True)
    app.add_function("saved", saved)
