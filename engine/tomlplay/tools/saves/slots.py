"""The named saves that a game or its player asks for."""

from pathlib import Path

from tomlplay.core.faults import Fault
from tomlplay.core.storage import safe_name
from tomlplay.runtime.game import Game
from tomlplay.tools.saves.files import parse_save, read_save, save_bytes
from tomlplay.tools.writing import write_file

MOST_SLOTS = 200  # or a game that makes up names could fill the disk


class Slots:
    """A game's named saves: in `folder` (see `game_folder`) or, without one, in memory only."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._held: dict[str, bytes] = {}

    def save(self, game: Game, slot: str) -> None:
        path = self._path(slot)
        taken = {each.name for each in path.parent.glob("*.save")} if path else self._held.keys()
        if len(taken) >= MOST_SLOTS and (path.name if path else slot) not in taken:
            raise Fault(f"a game can keep {MOST_SLOTS} saves, and '{slot:.80}' would be one more", hint="reuse a name")
        if path:
            write_file(path, save_bytes(game), "save")
        else:
            self._held[slot] = save_bytes(game)

    def load(self, game: Game, slot: str) -> None:
        """The keys that are held, the key bindings and the stored scores stay as they are."""
        path, limits = self._path(slot), game.plan.limits
        if not (path.exists() if path else slot in self._held):
            raise Fault(f"there is no save called '{slot}' yet")
        save = read_save(path, limits) if path else parse_save(self._held[slot], slot, limits)
        outputs = game.run.outputs
        save.resume(game, keep_input=True)
        game.run.outputs = outputs

    def serve(self, game: Game, trouble: list[Fault]) -> bool:
        """Do what the game asked for in its last tick, and say whether a save was loaded."""
        asked = dict.fromkeys(output for output in game.run.outputs if output.kind in ("save", "load"))
        for kind, slot in sorted(asked, key=lambda output: output.kind == "load"):
            try:
                (self.save if kind == "save" else self.load)(game, slot)
            except Fault as fault:
                trouble.append(fault)
            else:
                if kind == "load":
                    return True
        return False

    def _path(self, slot: str) -> Path | None:
        return self._folder / "saves" / f"{safe_name(slot)}.save" if self._folder else None
