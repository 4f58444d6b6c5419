"""How many matches a rule needs before arrays are quicker than a generated loop."""

from typing import NamedTuple

from tomlplay.language.analysis.costs import uses_series
from tomlplay.language.analysis.sinking import counted_family
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk


class _Cost(NamedTuple):
    """Microseconds, roughly."""

    each_match: float
    as_arrays: float
    """For all the matches, while they are few."""


_FRAME, _PLAIN, _SERIES = _Cost(0.03, 5), _Cost(0.008, 0.55), _Cost(0.7, 30)
_ARRAYS_ANYWAY = _Cost(8, 8)
_BY_CLASS = {
    ir.RandomKey: _Cost(1, 4),
    ir.Emit: _Cost(1.2, 2),
    ir.Call: _Cost(0.4, 2),
    ir.Join: _Cost(0.3, 6),
    ir.Spawn: _Cost(10, 60),
    ir.Destroy: _Cost(2, 15),
}
_PASSING = 0.25  # a guess at the share of matches that a rule's conditions let through
_FEWEST, _MOST = 2, 64


def _cost(node: ir.Node) -> _Cost:
    is_search = isinstance(node, ir.Reduce) and not counted_family(node)
    if is_search or (isinstance(node, ir.Call) and node.function.vectorized):
        return _ARRAYS_ANYWAY
    return _SERIES if uses_series(node) else _BY_CLASS.get(node.__class__, _PLAIN)


def arrays_from(rule: ir.MatchLoop) -> float:
    tests = [_FRAME, *map(_cost, walk(*(condition.value for condition in rule.conditions)))]
    body = list(map(_cost, walk(*rule.body)))
    passing = _PASSING if rule.conditions else 1
    each_match = sum(cost.each_match for cost in tests) + passing * sum(cost.each_match for cost in body)
    return min(max(round(sum(cost.as_arrays for cost in tests + body) / each_match), _FEWEST), _MOST)
