"""How large a game may grow. Only the command line raises a limit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import ParamSpec, TypeVar

from tomlplay.base.faults import Fault, Place

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Limits:
    """What `--limit` raises."""

    entities: int = 2_000_000
    """Living entities, in all open scenes."""
    links: int = 2_000_000
    """Links between entities."""
    events: int = 2_000_000
    """Events that wait for one rule."""
    pairs: int = 20_000_000
    """Candidate pairs in one tick, and likewise combinations."""
    memory: int = 3 << 30
    """Bytes of a run's state."""
    steps: int = 10_000_000
    """Turns of loops, and calls, in one tick. Those that do much count as several."""
    items: int = 10_000_000
    """Items in all lists and tables."""
    calls: int = 1_000
    """Actions inside actions."""
    waiting: int = 2_000_000
    """Matches that are waiting."""
    every_matches: int = 1_000
    """Matches of one `every` rule in a tick."""
    scenes: int = 32
    """Scenes that are open at once."""
    rooms: int = 10_000
    """Scenes that are remembered at once."""
    scene_changes: int = 32
    """Changes of scene in one tick."""
    chain_depth: int = 32
    """How deep `extends`, includes and the like may go."""
    expression_nodes: int = 10_000
    """Parts of one expression."""
    expression_depth: int = 100
    """How deep an expression may nest."""
    total_nodes: int = 1_000_000
    """Parts of all the code, with formulas and inheritance written out."""
    file_bytes: int = 4 << 20
    """Of one TOML file."""
    total_bytes: int = 32 << 20
    """Of all the TOML files."""
    text: int = 10_000
    """Characters of one text."""
    total_text: int = 1 << 30
    """Bytes of all the texts that a run holds."""
    format_width: int = 100
    """The widest that a format may pad to, in characters."""
    typed_text: int = 256
    """Characters that the player may type into a field."""
    image_side: int = 8_192
    """Pixels of a picture's width or height."""
    frames: int = 50_000
    """Of one animated picture or atlas."""
    asset_bytes: int = 1 << 30
    """Of all pictures and sounds, decoded."""

    def check(self, name: str, amount: float, what: str, place: Place | None = None) -> None:
        """Raise a fault if `amount` is past the limit `name`. `what` is the plural of the thing counted."""
        limit = getattr(self, name)
        if amount > limit:
            shown = f"{amount:,.0f}" if amount < 1e15 else f"{amount:.3g}"
            raise Fault(
                f"{shown} {what} would pass the limit of {limit:,}",
                place,
                f"if you mean it, raise the limit with --limit {name.replace('_', '-')}=NUMBER",
            )


def out_of_memory() -> Fault:
    """What a MemoryError is reported as."""
    return Fault(
        "there is not enough memory for this",
        hint="close other programs, or use fewer entities and vars and shorter texts",
    )


def reporting_memory(work: Callable[P, R]) -> Callable[P, R]:
    """Decorates work that copies a whole game, so that running out of memory is a fault like any other."""

    @wraps(work)
    def run(*arguments: P.args, **keywords: P.kwargs) -> R:
        with suppress(MemoryError):
            return work(*arguments, **keywords)
        raise out_of_memory()  # only here, where the failed work has let go of what it held

    return run
