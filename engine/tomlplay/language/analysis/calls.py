"""What follows from the actions that code calls, and from those that they call."""

from functools import cached_property

from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import walk


class Reach:
    """Some code with all the actions that it can come to. Ask for one only once they have all been checked."""

    def __init__(self, *roots: ir.Node) -> None:
        self.nodes = walk(*roots)
        self.callees: dict[flow.Routine, list[flow.Routine]] = {}
        """Each action, with those that it calls itself. The nearest comes first."""
        waiting = _called_by(self.nodes)
        for routine in waiting:
            if routine not in self.callees:
                self.nodes += (own := walk(*routine.body))
                self.callees[routine] = _called_by(own)
                waiting += self.callees[routine]

    @cached_property
    def waits(self) -> bool:
        return any(isinstance(node, flow.Wait) for node in self.nodes)

    @cached_property
    def draws(self) -> bool:
        """Whether it takes a random number, other than to hand it to an action."""
        handed = {node.key for node in self.nodes if isinstance(node, flow.Invoke)}
        return any(isinstance(node, ir.RandomKey) and node not in handed for node in self.nodes)

    @cached_property
    def is_recursive(self) -> bool:
        """Whether any of the actions can come to itself."""
        left = dict(self.callees)
        while leaves := [routine for routine, called in left.items() if left.keys().isdisjoint(called)]:
            for routine in leaves:
                del left[routine]
        return bool(left)


def _called_by(nodes: list[ir.Node]) -> list[flow.Routine]:
    return list(dict.fromkeys(node.routine for node in nodes if isinstance(node, flow.Invoke)))
