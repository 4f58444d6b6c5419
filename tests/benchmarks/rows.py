"""The table: each row's workload, the peers that it runs beside, and the ratio that the engine must reach."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Side:
    """A module that serves workloads, and the environment in which it runs."""

    title: str
    module: str
    environment: str | None = None
    count: int | None = None
    """In place of the row's."""


@dataclass(frozen=True)
class Row:
    name: str
    workload: str
    count: int
    peers: tuple[Side, ...]
    """The engine is held against the best of these."""
    goal: float
    measure: Literal["tick", "capacity", "start", "bytes", "times"] = "tick"
    """Bytes and times have no peer: the goal is the most that is allowed."""
    variables: dict[str, str] = field(default_factory=dict)
    """Set in the environment of every side."""
    variant: str = ""
    """A mod that makes the engine's scene awkward, while its peer is the engine on the plain scene."""


ENGINE = Side("tomlplay", "ours")
STARTING = Side("tomlplay", "first_frame")
PLAIN = Side("tomlplay, plain", "ours")
ESPER = Side("esper", "peers.with_esper", "libraries")
ESPER_SCIPY = Side("esper + cKDTree", "peers.with_scipy", "libraries")
PYMUNK = Side("pymunk", "peers.with_pymunk", "libraries")
PYGAME = Side("pygame-ce", "peers.with_pygame", "libraries")
ARCADE = Side("Arcade", "peers.with_arcade", "arcade")
BY_HAND = Side("esper, by hand", "peers.pixel_run", "libraries")
PLAIN_LOOP = Side("a Python loop", "peers.plain_loop")
TIMERS = Side("tomlplay, with timers", "ours")
EMPTY_ARCADE = Side("empty Arcade window", "peers.empty_window", "arcade")

ROWS = [
    Row("move", "move", 100_000, (ESPER,), 30),
    Row("collide-1k", "collide", 1_000, (PYMUNK, ESPER_SCIPY), 1),
    Row("collide-10k", "collide", 10_000, (PYMUNK, ESPER_SCIPY), 5),
    Row("collide-100k", "collide", 100_000, (PYMUNK, ESPER_SCIPY), 10),
    Row("shots", "shots", 10_000, (ARCADE, PYGAME), 30),
    Row("churn", "churn", 100_000, (ESPER,), 30),
    Row("turns", "turns", 10_000, (PLAIN_LOOP,), 0.5),
    Row("waiting", "behaviours", 10_000, (TIMERS,), 1 / 3, variant="waiting"),
    Row("submit", "submit", 100_000, (ARCADE,), 50),
    Row("frame", "frame", 10_000, (ARCADE,), 1.5, variables={"LIBGL_ALWAYS_SOFTWARE": "1"}),
    Row("capacity", "capacity", 500, (ARCADE,), 20, "capacity"),
    Row("pixel-run", "pixel_run", 1, (BY_HAND,), 0.1),
    Row("start", "start", 1, (EMPTY_ARCADE,), 1 / 1.4, "start"),
    *(
        Row(variant, "collide", 100_000, (PLAIN,), 1 / 3, variant=variant)
        for variant in ("prefabs", "mixed-sizes", "huge-box", "row", "column", "far-clusters", "swept")
    ),
    Row("million", "collide_each", 1_000_000, (Side("tomlplay, 100,000", "ours", count=100_000),), 0.5),
    Row("memory", "memory", 100_000, (), 300, "bytes"),
    Row("hitches", "hitches", 36_000, (), 3, "times"),
    Row("leaks", "leaks", 36_000, (), 1.05, "times"),
]
