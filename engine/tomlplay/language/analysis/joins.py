"""Plans the searches that give a rule the combinations of its `each`."""

from functools import partial

from tomlplay.ecs.registry import Function, Uses
from tomlplay.language.analysis.effects import ALIVE, Effects
from tomlplay.language.analysis.guards import assigned_once, opening_of
from tomlplay.language.analysis.planning import Clause, Plan
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import free_variables, walk


def tests_of_each(rule: ir.MatchLoop) -> list[Clause]:
    """What a match must pass to do anything."""
    return [*(each.value for each in rule.conditions), *opening_of(rule.body, assigned_once(walk(rule)), {})[0]]


def plans_of_each(rule: ir.MatchLoop, effects: Effects) -> list[Plan]:
    """One for each binding, with those before it as the lane. There are none if no condition could be used."""
    tests, bound = tests_of_each(rule), [it.variable for it in rule.inputs.each]

    def is_steady(later: set[ir.Variable], clause: Clause) -> bool:
        return later.isdisjoint(free_variables(clause)) and stays_false(clause, effects)

    plans = [Plan(it, tests, partial(is_steady, set(bound[number + 1 :]))) for number, it in enumerate(bound)]
    return plans if any(stage.filters or stage.condition for plan in plans for stage in plan.stages) else []


def stays_false(clause: Clause, effects: Effects) -> bool:
    """Whether no match can make it true. Destroying an entity, or removing a link, gives nobody a new partner."""
    match clause:
        case ir.Call(function=Function(uses=Uses(partners=partners)), arguments=given) if partners:
            reads = (read for read in Effects(effects.game, clause) if read.resource != ALIVE)
            writes = (write for read in reads for write in effects.rivals(read) if write.mode != "read")
            only_removes = all(_removes(node) for write in writes for node in effects.made_by[write])
            return only_removes and all(isinstance(each.value, ir.Load) for each in given)
    return effects.leave_alone(clause)


def _removes(node: ir.Node) -> bool:
    return isinstance(node, ir.Call) and node.function.uses is not None and node.function.uses.removes
