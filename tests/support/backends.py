"""Makes rules take one path through the back ends, whatever the number of their matches."""

import math
from dataclasses import replace

from tomlplay.language import dispatch, loops
from tomlplay.language.backends.array import searching
from tomlplay.language.backends.live import searching as live
from tomlplay.language.backends.scalar import compiler
from tomlplay.language.lowering import hoisting
from tomlplay.language.waiting import waits
from tomlplay.spatial import ranges

PATHS = ["array", "scalar", "long loop", "split loop"]


def force(monkeypatch, path):
    """Arrays are used wherever they are allowed. The other paths are those of rules that run one match at a time."""
    arrays_from = math.inf if path == "scalar" else 1
    monkeypatch.setattr(dispatch, "arrays_from", lambda rule: arrays_from)
    monkeypatch.setattr(compiler, "search_arrays_from", lambda search: math.inf if path == "scalar" else 0)
    monkeypatch.setattr(compiler, "SPAWN_ARRAYS_FROM", arrays_from)
    if path in ("long loop", "split loop"):
        planned = dispatch.plan_strategy
        monkeypatch.setattr(
            dispatch, "plan_strategy", lambda *given: replace(planned(*given), one_by_one="it is told to")
        )
    if path == "long loop":
        monkeypatch.setattr(loops, "_LARGEST_SPLIT", 0)
        monkeypatch.setattr(waits, "_MOST_JOINED", 0)


def force_indexes(monkeypatch, *, used):
    """Every search that can use an index does, however small it is; or none does."""
    monkeypatch.setattr(searching, "INDEXED_FROM", 0 if used else math.inf)
    monkeypatch.setattr(searching, "FEWEST_LANES", 1)
    monkeypatch.setattr(searching, "_LEAST_GAIN", 1)
    monkeypatch.setattr(searching, "SPARSE_UP_TO", 1)
    monkeypatch.setattr(ranges, "_FEW_PAIRS", 0)
    monkeypatch.setattr(live, "PATIENCE", 0 if used else math.inf)
    monkeypatch.setattr(live, "FEWEST_MEMBERS", 0)
    if not used:
        monkeypatch.setattr(hoisting._Hoister, "_through_shortlist", lambda *given: None)
        monkeypatch.setattr(dispatch, "pushed_down", lambda rule, game: rule)
