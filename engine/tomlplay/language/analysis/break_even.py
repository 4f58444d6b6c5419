"""How many matches a rule needs, or members a search, before arrays are quicker than a generated loop."""

from collections.abc import Sequence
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
_SEARCH, _ARRAYS_ANYWAY = _Cost(0.2, 10), _Cost(8, 8)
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


def _break_even(fixed: _Cost, tests: Sequence[ir.Node], body: Sequence[ir.Node]) -> int:
    for_all, for_passing = [fixed, *map(_cost, walk(*tests))], list(map(_cost, walk(*body)))
    share = _PASSING if tests else 1
    each_match = sum(cost.each_match for cost in for_all) + share * sum(cost.each_match for cost in for_passing)
    return min(max(round(sum(cost.as_arrays for cost in for_all + for_passing) / each_match), _FEWEST), _MOST)


def arrays_from(rule: ir.MatchLoop) -> float:
    return _break_even(_FRAME, [condition.value for condition in rule.conditions], rule.body)


def search_arrays_from(search: ir.Reduce) -> float:
    """For one match."""
    return _break_even(_SEARCH, search.query.filters, [search.query.element])
