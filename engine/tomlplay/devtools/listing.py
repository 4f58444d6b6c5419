"""What a rule is compiled to: its IR, how its matches run, and the Python that is generated for it."""

import ast
from collections.abc import Iterator

from tomlplay.base.faults import Fault, suggest
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.analysis.calls import Reach
from tomlplay.language.backends.scalar.compiler import LoopOptions, routine_code
from tomlplay.language.backends.scalar.emitter import Generated
from tomlplay.language.dispatch import RuleCode
from tomlplay.language.ir.printer import Printer
from tomlplay.language.ir.traversal import deep_recursion
from tomlplay.language.rules import Rule
from tomlplay.loading.files.tree import KeyPath

_HINT = "name a rule, as in scenes.play.rules.NAME; the actions that it calls are shown with it"


def rule_listing(plan: GamePlan, path: KeyPath) -> Iterator[str]:
    rule, printer = _rule(plan, path), Printer()
    yield f"# The IR of the rule at {rule.place}"
    yield from _compiled(rule.code, printer)
    lowered = [rule.code.node]
    if waits := rule.program.waits:
        later = waits.going_on(range(len(waits.steps.waits)))
        lowered.append(later.node)
        yield from ("", "# The IR of the matches that go on from a wait")
        for number, (span, _, _) in enumerate(waits.steps.waits):
            yield f"# Wait {number} is at {span.place}: {span.excerpt}"
        yield from _compiled(later, printer)
    for routine in Reach(*lowered).callees:
        yield from ("", f"# The IR of the action at {routine.span.place}, which is called as a function")
        yield from (*printer.lines([routine]), "")
        yield from _python(routine_code(plan, routine).generated, printer)


def _compiled(code: RuleCode, printer: Printer) -> Iterator[str]:
    yield from printer.lines([code.node])
    yield ""
    yield f"# Fewer than {code.arrays_from} matches run this function."
    yield from _python(code.loops.generate(LoopOptions()), printer)
    if code.inputs.entities or code.inputs.values:
        yield ""
        yield from _for_many(code, printer)


def _rule(plan: GamePlan, path: KeyPath) -> Rule:
    match path:
        case ("scenes", scene, "rules", name) if scene in plan.scenes:
            rules = {rule.name: rule for rule in plan.scenes[scene].rules if isinstance(rule, Rule)}
            if name not in rules:
                raise Fault(f"the scene '{scene}' has no rule called '{name}'", hint=suggest(name, rules))
            return rules[name]
        case ("scenes", scene, "rules", _):
            raise Fault(f"there is no scene called '{scene}' that can be opened", hint=suggest(scene, plan.scenes))
    raise Fault("--code shows what one rule is compiled to", hint=_HINT)


def _for_many(code: RuleCode, printer: Printer) -> Iterator[str]:
    strategy = code.strategy
    if not strategy.one_by_one:
        yield f"# More run as arrays{', in waves' if strategy.conflicts and not code.inputs.only_each else ''}."
        return
    yield f"# More run one at a time too, since {strategy.one_by_one}."
    tested = strategy.steady_conditions
    split = code.loops.split(tested, code.inputs.only_each is not None)
    if before := [*code.node.conditions[:tested], *(split.hoisted.assignments if split else ())]:
        yield "# First, as arrays:"
        yield from printer.lines(before)
    yield "# The loop:"
    yield from _python(split.loop if split else code.loops.generate(LoopOptions(tested, long=True)), printer)
    if split and split.sunk.after:
        yield "# Last, as arrays:"
        yield from printer.lines(split.sunk.after)


@deep_recursion()
def _python(generated: Generated, printer: Printer) -> list[str]:
    """With what the names stand for that are bound to a variable or a field."""
    legend = [f"# {name} is {text}" for name, value in generated.meanings.items() if (text := printer.label(value))]
    return [*ast.unparse(generated.tree).split("\n"), *legend]
