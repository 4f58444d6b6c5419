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
    entities: int = 2_000_000
    links: int = 2_000_000
    events: int = 2_000_000
    pairs: int = 20_000_000
    memory: int = 3 << 30
    every_matches: int = 1_000
    scenes: int = 32
    scene_changes: int = 32
    chain_depth: int = 32
    expression_nodes: int = 10_000
    expression_depth: int = 100
    total_nodes: int = 1_000_000
    file_bytes: int = 4 << 20
    total_bytes: int = 32 << 20
    text: int = 10_000
    total_text: int = 1 << 30
    format_width: int = 100
    typed_text: int = 256
    image_side: int = 8_192
    asset_bytes: int = 1 << 30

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
