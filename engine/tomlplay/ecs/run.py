"""What the scenes of one running game share."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from tomlplay.base.faults import Place
from tomlplay.base.limits import Limits
from tomlplay.ecs.budget import Budget
from tomlplay.ecs.events import Batch, EventQueues
from tomlplay.ecs.generic_plan import GamePlanOf
from tomlplay.ecs.memory import Memory
from tomlplay.ecs.schedule import System
from tomlplay.ecs.storage import Storage
from tomlplay.ecs.texts import Translation
from tomlplay.ecs.waiting import WaitingMatches
from tomlplay.graphics.canvas import Canvas
from tomlplay.input.state import Input
from tomlplay.userdata import Store


class _State(Protocol):
    storage: Storage
    events: EventQueues
    waiting: dict[str, WaitingMatches]

    def receive(self, event: str, batch: Batch) -> None: ...


class _Scene(Protocol):
    vars: dict[str, Any]

    @property
    def internal(self) -> _State: ...


W = TypeVar("W", bound=_Scene)
W_contra = TypeVar("W_contra", contravariant=True)


class ObserverOf(Protocol[W_contra]):
    """Is called in place of each system, painter and rule, and runs it."""

    def system(self, system: System, world: W_contra) -> None: ...

    def painter(self, painter: System, world: W_contra, canvas: Canvas) -> None: ...

    def rule(self, rule: Any, world: W_contra) -> int:
        """`rule` is one of the scene's, whose class the compiler defines. Gives how many matches ran."""


class SceneRequest(NamedTuple):
    """What `World.request` takes."""

    change: Literal["goto", "push", "pop", "quit"]
    """As the action of that name."""
    scene: str = ""
    """The scene to open, for "goto" and "push"."""
    place: Place | None = None
    """What a fault points at, such as `world.place`."""
    values: Mapping[str, object] = {}
    """For vars of the scene that is opened, as `World.set` takes them."""


class Output(NamedTuple):
    """Something for the world outside the simulation, such as a sound to play or a line to print."""

    kind: str
    """Such as "sound" or "print"."""
    value: Any
    """What goes with it: a name and a volume, or a text."""


@dataclass(eq=False)
class RunOf(Generic[W]):
    """`W` is the World, which holds its run. `ecs.world.Run` fills it in."""

    game: GamePlanOf[W]
    seed: int
    input: Input
    open_store: Callable[[], Store]
    """Gives the game's stored scores and values. Nothing is read from disk until it is called."""
    started: str
    """The local date and time at which the run began, in ISO form."""
    tick: int = 0
    next_id: int = 1
    entries: int = 0
    """How many scenes have been entered."""
    vars: dict[str, Any] = field(default_factory=dict)
    resources: dict[type, object] = field(default_factory=dict)
    scenes: list[W] = field(default_factory=list)
    remembered: dict[tuple[str, str], W] = field(default_factory=dict)
    """The scenes that have been left and can be gone back to, by name and room."""
    request: SceneRequest | None = None
    finished: bool = False
    outputs: list[Output] = field(default_factory=list)
    """This tick's outputs."""
    pairs: int = 0
    combinations: int = 0
    """The work done so far in this tick, held against the limit."""
    generation_quota: float = math.inf
    """How many more rules may have their code generated in this frame. It changes no result."""
    system: System | None = None
    """The system that is running, or ran last."""
    observer: ObserverOf[W] | None = None
    translation: Translation | None = None
    input_translation: Translation | None = None
    """See `World` for both. No snapshot holds them."""
    memory: Memory = field(init=False)
    budget: Budget = field(init=False)

    def __post_init__(self) -> None:
        self.memory = Memory(self)
        self.budget = Budget(self.game.limits, self.memory.census)

    @property
    def limits(self) -> Limits:
        return self.game.limits

    @property
    def worlds(self) -> list[W]:
        """The remembered scenes, and then the open ones."""
        return [*(self.remembered[key] for key in sorted(self.remembered)), *self.scenes]

    @property
    def living(self) -> int:
        """How many entities all scenes have."""
        return sum(world.internal.storage.living for world in (*self.remembered.values(), *self.scenes))

    def count_pairs(self, amount: int) -> None:
        self.pairs += amount
        if self.pairs > self.game.limits.pairs:
            self.game.limits.check("pairs", self.pairs, "candidate pairs in one tick")

    def count_combinations(self, amount: int) -> None:
        self.combinations += amount
        if self.combinations > self.game.limits.pairs:
            self.game.limits.check("pairs", self.combinations, "combinations of entities in one tick")
