"""Plays a game from a test, with no window.

`play("my-game", seed=1).press("right").step(60)["score"]` is the score after a second of going right.
"""

import tempfile
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

from tomlplay.base.faults import Fault, Faults, Report
from tomlplay.base.limits import Limits
from tomlplay.ecs.app import App
from tomlplay.ecs.hooks import find_button, reach_button
from tomlplay.ecs.run import Output
from tomlplay.ecs.world import World
from tomlplay.graphics.canvas import Canvas
from tomlplay.input.keys import button_key, key_name
from tomlplay.input.state import InputEvent
from tomlplay.language.syntax.source import Code
from tomlplay.persistence.saves.slots import Slots
from tomlplay.runtime.audit import audit
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import Loaded, load_game
from tomlplay.runtime.outside_code import compile_actions, evaluate
from tomlplay.userdata import Store

__all__ = ["Played", "check_determinism", "faults", "load", "play"]

_STARTED = "2000-01-01T12:00:00"  # a fixed date keeps stored rows the same in every run
_DEFAULT_LIMITS = Limits()
_TICKS_BETWEEN_SAVES = 7


def load(
    game: str | Path,
    *,
    mods: Sequence[str | Path] = (),
    sets: Sequence[str] = (),
    plugins: Sequence[Callable[[App], None]] = (),
    files: Mapping[str, str | bytes] | None = None,
    limits: Limits = _DEFAULT_LIMITS,
) -> Loaded:
    """Load a game. It, and each mod, is a path, a name, or TOML text. `files` are put beside a game given as text.

    The game's own Python files run without asking.
    """
    scratch = tempfile.TemporaryDirectory(prefix="tomlplay-")

    def written(name: str, content: str | bytes) -> Path:
        path = Path(scratch.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def located(given: str | Path, name: str) -> str | Path:
        return written(name, given) if isinstance(given, str) and any(mark in given for mark in "=[\n") else given

    try:
        for name, content in (files or {}).items():
            written(f"game/{name}", content)
        paths = [located(mod, f"game/mod{number}.toml") for number, mod in enumerate(mods)]
        main = located(game, "game/game.toml")
        loaded = load_game(main, paths, sets, limits=limits, plugins=plugins, consent=lambda path, digest: True)
    except BaseException:
        scratch.cleanup()
        raise
    weakref.finalize(loaded.plan, scratch.cleanup)
    return loaded


def faults(game: str | Path, **options: Any) -> list[Fault]:
    """The errors and warnings that `check` would give. Takes the options of `load`."""
    try:
        return audit(load(game, **options))
    except Faults as found:
        return found.faults


def play(
    game: str | Path | Loaded, *, seed: int = 0, store: Store | None = None, language: str = "", **options: Any
) -> "Played":
    """Load a game and enter its first scene. Takes the options of `load`. Nothing of the player's is touched."""
    loaded = game if isinstance(game, Loaded) else load(game, **options)
    started = Game(loaded, seed, open_store=None if store is None else lambda: store, started=_STARTED)
    if languages := loaded.languages:
        started.show_in(languages.translator(languages.match([language]), Report()), for_input=False)
    return Played(started)


def check_determinism(
    game: str | Path, ticks: int = 120, each_tick: "Callable[[Played], object] | None" = None, **options: Any
) -> None:
    """Raise a Fault that says what differs, unless a game plays the same again, when painted, and across saves.

    `each_tick(played)` can give input before each tick. Takes the options of `play`.
    """
    from tomlplay.persistence.replays.differences import differences
    from tomlplay.persistence.state import hash_of

    with ExitStack() as stack:
        plain, *others = (stack.enter_context(closing(play(game, **options))) for _ in range(len(_TRIALS) + 1))
        for _ in range(ticks):
            for played in (plain, *others):
                if each_tick:
                    each_tick(played)
                played.step()
            expected = hash_of(plain.game)
            for played, (trial, when, hint) in zip(others, _TRIALS, strict=True):
                trial(played.game)
                if hash_of(played.game) != expected:
                    fault = Fault(f"the game differs at tick {plain.tick} when it is {when}", hint=hint)
                    fault.notes = differences(plain.game, played.game)
                    raise fault


def _save_and_load(game: Game) -> None:
    from tomlplay.persistence.snapshots.restoring import restore
    from tomlplay.persistence.snapshots.taking import take

    if game.run.tick % _TICKS_BETWEEN_SAVES == 1:
        restore(game, take(game))
        game.resume()


_TRIALS: list[tuple[Callable[[Game], object], str, str]] = [
    (id, "played again", "take random numbers from world.random, and keep no state in a module or a closure"),
    (Game.paint, "painted", "a painter, and a function that a widget calls, must change nothing"),
    (_save_and_load, "saved and loaded", "a resource's attributes that start with _ are not saved"),
]


class Played:
    """A running game. Input arrives at the start of the next tick. A fault in the game is raised as `Fault`."""

    _internal = ("game",)

    def __init__(self, game: Game) -> None:
        self.game = game
        self.outputs: list[Output] = list(game.run.outputs)
        """Every sound, printed line and other output so far."""
        self._slots = Slots()
        self._slots.attach(game)
        self._slots.serve(game)
        weakref.finalize(self, game.close)

    def step(self, ticks: int = 1) -> Self:
        """Run ticks, or as many of them as come before the game quits."""
        for _ in range(ticks):
            if self.finished:
                break
            self.game.step()
            self._serve_outputs()
        return self

    def close(self) -> None:
        """Have resources release what they hold. Otherwise that happens when this object is collected."""
        self.game.close()

    def press(self, key: str) -> Self:
        """Hold a key down."""
        return self.send(InputEvent("press", key_name(key)))

    def release(self, key: str) -> Self:
        """Let a key go."""
        return self.send(InputEvent("release", key_name(key)))

    def tap(self, key: str) -> Self:
        """Press a key and let it go."""
        return self.press(key).release(key)

    def point(self, point: Sequence[float] | str) -> Self:
        """Move the pointer to a point of the field, or onto the button with this text."""
        if isinstance(point, str):
            x, y = find_button(self.world, point)
            for event in reach_button(self.world, point):
                self.send(event)
            return self.send(InputEvent("point", point=(x, y), on_screen=True))
        return self.send(InputEvent("point", point=(float(point[0]), float(point[1]))))

    def click(self, point: Sequence[float] | str, button: str = "left") -> Self:
        """Click at a point of the field, or on the widget with this text, with one of the pointer's buttons."""
        return self.point(point).tap(button_key(button))

    def type(self, text: str) -> Self:
        """Type text, as into a text field."""
        return self.send(InputEvent("text", text))

    def send(self, event: InputEvent) -> Self:
        """Send any input event."""
        self.game.send(event)
        return self

    def do(self, code: str) -> Self:
        """Run actions now, between ticks."""
        self.game.run.outputs = []
        self.game.act(compile_actions(self.game, Code.alone(code, "<test>")))
        self._serve_outputs()
        return self

    def _serve_outputs(self) -> None:
        """Saves are kept in memory."""
        self.outputs += self.game.run.outputs
        self._slots.serve(self.game)

    def __getitem__(self, expression: str) -> Any:
        """An expression's value: a float, bool, str or (x, y), or an entity's id or None."""
        return evaluate(self.game, Code.alone(expression, "<test>"))

    @property
    def state(self) -> dict[str, Any]:
        """What `run --json` prints."""
        from tomlplay.persistence.state import state_of

        return state_of(self.game)

    @property
    def vars(self) -> dict[str, Any]:
        """Those of the game and of the top scene, as `run --json` prints them."""
        return dict(self.state["vars"])

    def entities(self, prefab: str | None = None) -> list[dict[str, Any]]:
        """Those of a prefab and of all that extend it, oldest first, as `run --json` prints them."""
        names = self.game.plan.family(prefab).names if prefab else self.game.plan.prefabs
        return [entity for entity in self.state["entities"] if entity["prefab"] in names]

    def fields(self, entity: int) -> dict[str, Any]:
        """Every field and var of one entity of the top scene, by the name that an expression reads it with."""
        from tomlplay.persistence.state import entity_fields

        if (row := self.world.internal.storage.find_one(int(entity))) < 0:
            raise LookupError(f"entity {entity} is gone")
        return entity_fields(self.world, row)

    @property
    def scenes(self) -> list[str]:
        """The names of the open scenes, from the bottom up."""
        return [world.scene.name for world in self.game.run.scenes]

    @property
    def text(self) -> list[str]:
        """Every line of text on screen."""
        return self.canvas().text_lines

    def canvas(self) -> Canvas:
        """Paint a frame."""
        return self.game.paint()

    @property
    def world(self) -> World:
        """The top scene."""
        return self.game.world

    @property
    def tick(self) -> int:
        """How many ticks have run."""
        return self.game.run.tick

    @property
    def finished(self) -> bool:
        """Whether the game has quit."""
        return self.game.run.finished
