"""The named saves that a game or its player asks for."""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits, reporting_memory
from tomlplay.ecs.hooks import before_load
from tomlplay.persistence.outputs import write_file
from tomlplay.persistence.saves.earlier import keep_for_good, keep_for_now
from tomlplay.persistence.saves.files import Save, read_save, save_bytes
from tomlplay.persistence.saves.rules import rules_digest
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded
from tomlplay.userdata import Store, safe_name

MOST_SLOTS = 200  # or a game that makes up names could fill the disk
_EARLIER = "earlier"


class Slots:
    """A game's named saves: in `folder` (see `game_folder`) or, without one, in memory only."""

    def __init__(self, folder: Path | None = None) -> None:
        self.notices: list[Fault] = []
        """What failed or was dropped, for the player to be told. Clear the list after showing it."""
        self._folder = folder and folder / "saves"
        self._detached = False
        self._held: dict[str, bytes] = {}
        self._changed = False  # whether a failure has changed what the rules see, since `serve` last said

    def attach(self, game: Game) -> None:
        """The saves of a tick in which a game leaves its run are made before the change of scene."""
        game.before_scene_change = self._save_before_leaving

    def detach(self) -> None:
        """Keep later saves in memory only. Those on disk can still be loaded."""
        self._detached = True

    def reattach(self) -> bool:
        """Undo `detach` unless a save has been made since, and say whether it was undone."""
        self._detached = bool(self._held)
        return not self._detached

    def files(self) -> list[Path]:
        """Every save on disk, the earlier ones too, newest first."""
        times = {}
        for path in self._folder.rglob("*.save") if self._folder else ():
            with suppress(OSError):
                times[path] = path.stat().st_mtime_ns, path.parent == self._folder
        return sorted(times, key=times.__getitem__, reverse=True)

    @reporting_memory
    def save(self, game: Game, slot: str) -> None:
        path = None if self._detached else self._path(slot)
        taken = {each.name for each in path.parent.glob("*.save")} if path else self._held.keys()
        if len(taken) >= MOST_SLOTS and (path.name if path else slot) not in taken:
            raise Fault(f"a game can keep {MOST_SLOTS} saves, and '{slot:.80}' would be one more", hint="reuse a name")
        data = save_bytes(game, slot)
        if path is None:
            self._held[slot] = data
            return
        game.run.open_store().flush()  # first, so that no kill leaves a save that `saved` does not know of
        if os.path.isfile(path):  # noqa: PTH113
            keep_for_now(path, path.parent / _EARLIER, game.plan.limits)
        write_file(path, data, "save")

    @reporting_memory
    def load(self, game: Game, slot: str | Path) -> None:
        """Load a slot, or one of `files`. Held keys, key bindings and all that is stored stay as they are."""
        save, outputs = self._read(slot, game.plan.limits), game.run.outputs
        tick = game.run.tick
        with suppress(Fault):  # a load is a way out of a faulty game
            game.guarded(lambda: before_load(game.world, "" if isinstance(slot, Path) else slot))
        differences = save.resume(game, keep_input=True)
        with suppress(OverflowError):  # the date is counted in ticks from the start, and must not jump with them
            jump = timedelta(seconds=round((tick - game.run.tick) / game.plan.tick_rate))
            game.run.started = (datetime.fromisoformat(game.run.started) + jump).isoformat()
        game.run.outputs, game.run.finished = outputs, False
        game.resume()
        if differences and self._folder and slot not in self._held:
            try:
                kept = keep_for_good(Path(save.name), self._folder / _EARLIER)
                self.notices.append(Fault(f"the game has changed since this save; the old file is kept as {kept}"))
            except Fault as fault:
                self.notices.append(fault)

    def serve(self, game: Game) -> bool:
        """Do what the game asked for in its last tick. Says whether that has changed what its rules see."""
        if game.run.outputs:
            self._serve(game, ("save", "load"))
        changed, self._changed = self._changed, False
        return changed

    def _save_before_leaving(self, game: Game) -> None:
        if any(output.kind == "leave" for output in game.run.outputs):
            self._serve(game, ("save",))
            game.run.outputs = [output for output in game.run.outputs if output.kind not in ("save", "leave")]

    def _serve(self, game: Game, kinds: tuple[str, ...]) -> None:
        asked = dict.fromkeys(output for output in game.run.outputs if output.kind in kinds)
        for kind, slot in sorted(asked, key=lambda output: output.kind == "load"):
            try:
                (self.save if kind == "save" else self.load)(game, slot)
            except Fault as fault:
                self.notices.append(fault)
                self._changed |= game.run.open_store().note_slot(slot, self._will_load(game.loaded, slot))
            else:
                if kind == "load":
                    self._changed = True
                    return

    def review(self, loaded: Loaded, store: Store) -> None:
        """Make `saved` true for just the slots that this game can load."""
        for slot in store.noted_slots():
            store.note_slot(slot, self._will_load(loaded, slot))

    def _will_load(self, loaded: Loaded, slot: str) -> bool:
        app = loaded.plan.app
        try:
            save = self._read(slot, loaded.plan.limits)
            if save.header.rules != rules_digest(loaded) or not app.plugins.keys() <= app.built_in:
                save.check(loaded)  # slow, and needless where the very same game wrote it
        except Fault:
            return False
        return True

    def _read(self, slot: str | Path, limits: Limits) -> Save:
        if isinstance(slot, Path):
            return read_save(slot, limits)
        if slot in self._held:
            return Save(self._held[slot], slot, limits)
        if (path := self._path(slot)) is None or not os.path.exists(path):  # noqa: PTH110
            raise Fault(f"there is no save called '{slot}' yet")
        return read_save(path, limits)

    def _path(self, slot: str) -> Path | None:
        return self._folder / f"{safe_name(slot)}.save" if self._folder else None
