"""How the matches of a rule may be run, given its effects."""

from dataclasses import dataclass, field

from tomlplay.language.analysis.effects import ANYTHING, Access, Effects
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import has_loop, holds_object, walk


@dataclass
class Strategy:
    one_by_one: str = ""
    """Why the matches must run one at a time, if they must."""
    conflicts: list[ir.Variable] = field(default_factory=list)
    """Bindings through which two matches that share an entity affect each other."""
    deferred: frozenset[ir.Node] = frozenset()
    """The statements whose changes nothing in the rule looks at, so that they can be committed afterwards, in order."""
    steady_conditions: int = 0
    """How many of the first conditions no match can affect. They are tested for all matches at once."""


def plan_strategy(rule: ir.MatchLoop, effects: Effects) -> Strategy:
    rivals = {write: effects.rivals(write) for write in effects if write.mode != "read"}
    shares = len(rule.inputs.entities) > 1
    blind = {write for write in rivals if write.mode in ("set", "add") and (write.subject is None or shares)}
    while seen := {write for write in blind if not blind.issuperset(rivals[write])}:
        blind -= seen
    strategy, conflicts = (
        Strategy(deferred=frozenset(node for write in blind for node in effects.made_by[write])),
        set(),
    )
    if has_loop(nodes := walk(rule)):
        strategy.one_by_one = "it has a loop"
    elif any(holds_object(node) for node in nodes):
        strategy.one_by_one = "it uses a list or table"
    for write, others in rivals.items():
        for other in () if write in blind else others:
            if write.subject is not None and other.subject is not None:
                conflicts |= {write.subject, other.subject}
            elif not strategy.one_by_one:
                strategy.one_by_one = _reason(write, others)
    strategy.conflicts = [binding.variable for binding in rule.inputs.entities if binding.variable in conflicts]
    changeable = (number for number, condition in enumerate(rule.conditions) if not effects.leave_alone(condition))
    strategy.steady_conditions = next(changeable, len(rule.conditions))
    return strategy


def _reason(write: Access, rivals: list[Access]) -> str:
    for culprit in [write, *rivals] if write.mode == "spawn" else [write]:
        if culprit.resource == ANYTHING and culprit.mode == "write":
            return f"{culprit.label} could change anything"
    reads = [other for other in rivals if other.mode == "read" and other.subject is None]
    if not reads:
        return f"it changes {write.label or write.resource}, which any match may share"
    if reads[0].resource == ANYTHING:
        return f"{reads[0].label} could read anything that it changes"
    return f"it both reads and changes {reads[0].label or reads[0].resource}"


def must_spawn_apart(spawn: ir.Spawn, effects: Effects) -> bool:
    """Whether each new entity must see those made just before it, as when its values count the prefab's entities."""
    own = Effects(effects.game, spawn.make)
    if any(
        isinstance(node, flow.Invoke) or (isinstance(node, flow.Use) and node.intrinsic.changes)
        for node in walk(spawn.make)
    ):
        return True
    return any(own.rivals(access) for access in own if access.mode == "spawn")
