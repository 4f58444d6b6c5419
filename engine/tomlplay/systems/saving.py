"""Lets a game save and resume itself. Whoever runs the game does the work, once the tick is over."""

from tomlplay import App, Uses, World

DEFAULT_SLOT = "game"


class Asked:
    """The slots that have been saved in since `[run]` last looked."""

    def __init__(self) -> None:
        self._slots: dict[str, None] = {}

    def add(self, slot: str) -> None:
        self._slots[slot] = None

    def take(self) -> dict[str, None]:
        taken, self._slots = self._slots, {}
        return taken


def note_save(world: World, slot: str) -> None:
    world.store.note_slot(slot, True)
    world.resource(Asked).add(slot)


def save(world: World, slot: str = DEFAULT_SLOT) -> None:
    """Saves the whole game at the end of this tick, after any change of scene, under this slot name."""
    note_save(world, slot)
    world.output("save", slot)


def load(world: World, slot: str = DEFAULT_SLOT) -> None:
    """Goes back to the save with this slot name at the end of this tick. If there is none, the game carries on."""
    world.output("load", slot)


def saved(world: World, slot: str = DEFAULT_SLOT) -> bool:
    """Whether `load` has something to go back to: a save with this slot name, from this run or an earlier one."""
    return world.store.is_saved(slot)


def plugin(app: App) -> None:
    app.add_resource(Asked, name="asked_slots", scope="game", cosmetic=True)
    app.add_action("save", save)
    app.add_action("load", load, uses=Uses(), ordered=True)
    app.add_function("saved", saved)
