"""What code counts for against the limit `steps`. A step is about half a microsecond of work, or less."""

from collections.abc import Iterable, Iterator

from tomlplay.language.analysis.ownership import written_items
from tomlplay.language.analysis.sinking import counted_family
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import children, walk
from tomlplay.language.library import intrinsics

_NODES_PER_STEP = 40
_NODES = {
    ir.FindEntity: 12,
    ir.ReadField: 12,
    ir.SetField: 40,
    ir.AddToField: 40,
    ir.RandomKey: 50,
    ir.Show: 30,
    ir.Join: 10,
}
"""Those that count as several."""
_WITH_SERIES = {"**", "sin", "cos", "angle", "polar", "rotate"}
_STEPS = {ir.Reduce: 60, ir.Spawn: 25, ir.Destroy: 8, ir.Emit: 8, ir.Call: 10}
_VECTORIZED_CALL = 40
_SHORT_LOOP = 64  # steps


def steps_of(node: ir.Node) -> int:
    """For what is costly enough to be counted where it runs. Anything else has none."""
    if isinstance(node, ir.Call) and node.function.vectorized:
        return _VECTORIZED_CALL
    return 0 if counted_family(node) else _STEPS.get(node.__class__, 0)


def steps_of_turn(body: Iterable[ir.Node]) -> int:
    """For a loop's turn or a call, with the short loops in it and without the others."""
    own = list(_outside_loops(body))
    return 1 + sum(map(_weight, own)) // _NODES_PER_STEP + sum(map(steps_of_short_loop, own))


def uses_series(node: ir.Node) -> bool:
    return isinstance(node, ir.Apply) and node.operation.name in _WITH_SERIES


def grows(*roots: ir.Node) -> bool:
    """Whether some code can add to the items that there are."""
    return any(isinstance(node, flow.Use) and node.intrinsic.grows for node in walk(*roots))


def _weight(node: ir.Node) -> int:
    return _NODES_PER_STEP if uses_series(node) else _NODES.get(node.__class__, 1)


def steps_of_short_loop(node: ir.Node) -> int:
    """Of a loop over a few items that are written out, which counts with the code around it. Else 0."""
    if not isinstance(node, flow.For) or len(node.sources) > 1 or not is_foreseeable(node):
        return 0
    match node.sources[0]:
        case flow.Range(
            start=ir.Constant(value=float(start)), stop=ir.Constant(value=float(stop)), step=ir.Constant(value=1.0)
        ):
            turns = max(stop - start, 0)
        case source:
            turns = len(written_items(source) or ())
    return int(steps) if (steps := turns and turns * steps_of_turn(node.body)) <= _SHORT_LOOP else 0


def _outside_loops(roots: Iterable[ir.Node]) -> Iterator[ir.Node]:
    waiting = list(roots)
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, flow.For | flow.While | ir.Query):
            waiting += children(node)


def is_foreseeable(loop: flow.For) -> bool:
    """Whether it is sure to go through all its items and makes few others, so that its turns can be counted at once."""
    own, nodes = list(_outside_loops(loop.body)), walk(*loop.body)
    growing = [node.intrinsic for node in own if isinstance(node, flow.Use) and node.intrinsic.grows]
    return (
        not any(isinstance(node, flow.Break) for node in own)
        and not any(isinstance(node, ir.Reduce) and node.reduction == "scan" for node in walk(*loop.sources))
        and not any(isinstance(node, flow.Return) for node in nodes)
        and len(growing) <= 3
        and all(each in (intrinsics.APPEND, intrinsics.GATHER, intrinsics.SET_ITEM) for each in growing)
    )
