"""Makes rules take one path through the back ends, whatever the number of their matches."""

import math
from dataclasses import replace

from tomlplay.language import dispatch, loops
from tomlplay.language.backends.scalar import compiler
from tomlplay.language.waiting import waits

PATHS = ["array", "scalar", "long loop", "split loop"]


def force(monkeypatch, path):
    """Arrays are used wherever they are allowed. The other paths are those of rules that run one match at a time."""
    arrays_from = math.inf if path == "scalar" else 1
    monkeypatch.setattr(dispatch, "ARRAYS_FROM", arrays_from)
    monkeypatch.setattr(compiler, "SPAWN_ARRAYS_FROM", arrays_from)
    if path in ("long loop", "split loop"):
        planned = dispatch.plan_strategy
        monkeypatch.setattr(
            dispatch, "plan_strategy", lambda *given: replace(planned(*given), one_by_one="it is told to")
        )
    if path == "long loop":
        monkeypatch.setattr(loops, "_LARGEST_SPLIT", 0)
        monkeypatch.setattr(waits, "_MOST_JOINED", 0)
