"""What the launcher does with dropped files: it installs each game and mod, and asks where a name is taken."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tomlplay.base.faults import Fault, errors_in
from tomlplay.base.limits import Limits
from tomlplay.base.paths import user_folder
from tomlplay.loading.files.folders import find_game, installed_games, installed_mods, name_of, place_of, same_name
from tomlplay.player.launcher.installing import Package, install, is_installed_at, namesake, packages_in
from tomlplay.player.overlays import Choice, short_place
from tomlplay.runtime.load import fault_without_python

Show = Callable[[Path, Path | None], None]
"""Lists the games afresh, and gives the focus to the one at a place, or to its mod at another."""


class Drops:
    def __init__(self, limits: Limits, notify: Callable[[str], None], show: Show) -> None:
        self.question: Choice | None = None
        self._limits, self._notify, self._show = limits, notify, show
        self._waiting: deque[tuple[Package, Path]] = deque()

    def add(self, paths: Sequence[Path], chosen: Path) -> None:
        """A mod that names no game is for the `chosen` one."""
        found = []
        for path in paths:
            with self._reporting(path.name):
                found += packages_in(path, self._limits)
        self._waiting += ((package, chosen) for package in sorted(found, key=lambda package: package.is_mod))
        self._go_on()

    def _go_on(self) -> None:
        while self._waiting and not self.question:
            package, chosen = self._waiting.popleft()
            with self._reporting(package.title):
                self._take(package, self._game_for(package, chosen) if package.is_mod else None)

    def _game_for(self, mod: Package, chosen: Path) -> Path:
        if not mod.game:
            if mod.is_guess:
                self._try_out(mod, chosen)
            return chosen
        for game in (chosen, *installed_games().values()):
            with suppress(Fault):
                if same_name(name_of(find_game(game, self._limits)), mod.game):
                    return game
        raise Fault(f"it is a mod of the game '{mod.game:.60}', which you do not have")

    def _try_out(self, mod: Package, game: Path) -> None:
        """Any TOML file might be a mod, so one that does not say so has to fit. No Python is run to find out."""
        if fault := fault_without_python(game, [mod.main], self._limits):
            first = errors_in(fault)[0]
            raise Fault(f"as a mod of {name_of(game)}, {first.message}", first.place, "choose its game first")

    def _take(self, package: Package, game: Path | None) -> None:
        main = game and find_game(game, self._limits)
        folder = user_folder() / "mods" / name_of(main) if main else user_folder() / "games"
        mods = {name.casefold(): place_of(path) for name, path in installed_mods(main).items()} if main else {}

        def holder(name: str) -> Path | None:
            return namesake(name, folder) or mods.get(name.casefold())

        versions = (package.renamed(f"{package.name}-{number}") for number in itertools.count(2))
        for free in itertools.chain([package], versions):
            if (place := holder(free.name)) is None:
                break
            if is_installed_at(free, place, self._limits):
                self._notify(f"{package.title} is installed already")
                self._show(*((place_of(game), place) if game else (place, None)))
                return
        if (rival := holder(package.name)) is None or rival.parent != folder:  # another's files are not ours to move
            self._install(free, game, folder, None)
            return
        answers = {"Cancel": None, "Keep both": (free, game, folder, None), "Replace": (package, game, folder, rival)}
        self.question = Choice(
            f"You already have {rival.name}",
            [f"{package.title} {package.version}".strip()],
            "What you dropped differs from it. Replace moves yours to the folder “replaced”. "
            f"Keep both calls the new one {free.name}.",
            [(text, partial(self._answer, chosen)) for text, chosen in answers.items()],
        )

    def _answer(self, chosen: tuple[Package, Path | None, Path, Path | None] | None) -> None:
        self.question = None
        if chosen:
            with self._reporting(chosen[0].title):
                self._install(*chosen)
        self._go_on()

    def _install(self, package: Package, game: Path | None, folder: Path, replacing: Path | None) -> None:
        kept, place = install(package, folder, replacing), folder / package.name
        self._show(*((place_of(game), place) if game else (place, None)))
        self._notify(f"Installed {package.title} as {place.relative_to(user_folder()).as_posix()}")
        if kept:
            self._notify(f"The earlier one is in {kept}")

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            where = f"{short_place(fault.place)}: " if fault.place and fault.place.source.text else ""
            self._notify(
                f"{name:.80} was not installed: {where}{fault.message}" + f" ({fault.hint})" * bool(fault.hint)
            )
