"""The IR as text, for people and for tests."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tomlplay.base import symbols
from tomlplay.language.ir import flow
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import deep_recursion
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import EntityType, Family, ValueType

_INDENT = "    "


def type_text(value_type: ValueType) -> str:
    family = value_type.family if isinstance(value_type, EntityType) else None
    if isinstance(value_type, CollectionType):
        return f"{value_type.name}[{', '.join(map(type_text, value_type.parts.values()))}]"
    return f"entity[{family}]" if family else value_type.name


class Printer:
    """Variables are written %name, and vars $name. One printer gives a variable the same name throughout."""

    def __init__(self) -> None:
        self._names: dict[ir.Variable, str] = {}
        self._taken: Counter[str] = Counter()

    @deep_recursion()
    def lines(self, nodes: Iterable[ir.Node]) -> list[str]:
        return [line for node in nodes for line in self._lines(node)]

    def label(self, value: object) -> str:
        """For a variable or a field, how it is written. Anything else has none."""
        if isinstance(value, ir.Variable):
            return self._variable(value)
        return f".{ir.field_label(value)}" if isinstance(value, Field) else ""

    def _variable(self, variable: ir.Variable) -> str:
        if variable not in self._names:
            self._taken[variable.name] += 1
            count = self._taken[variable.name]
            self._names[variable] = f"%{variable.name}{count if count > 1 or not variable.name else ''}"
        return self._names[variable]

    def _declared(self, variable: ir.Variable) -> str:
        return f"{self._variable(variable)}: {type_text(variable.type)}"

    def _block(self, head: str, body: Iterable[ir.Node]) -> Iterator[str]:
        yield head
        yield from [_INDENT + line for node in body for line in self._lines(node)] or [_INDENT + "pass"]

    def _lines(self, node: ir.Node) -> Iterator[str]:
        match node:
            case ir.MatchLoop(inputs=inputs):
                given = [*(binding.variable for binding in inputs.entities), *inputs.values.values()]
                head = f"for each match({', '.join(map(self._declared, given))}):"
                yield from self._block(head, [*node.conditions, *node.body])
            case ir.If():
                for number, arm in enumerate(node.arms):
                    yield from self._block(f"{'elif' if number else 'if'} {self._text(arm.test)}:", arm.body)
                if node.otherwise:
                    yield from self._block("else:", node.otherwise)
            case flow.For():
                names = ", ".join(map(self._declared, node.variables))
                yield from self._block(f"for {names} in {', '.join(map(self._text, node.sources))}:", node.body)
            case flow.While():
                yield from self._block(f"while {self._text(node.test)}:", node.body)
            case flow.Region():
                yield from self._block(f"region {node.label}:", node.body)
            case flow.Routine():
                yield from self._block(
                    f"action {node.name}({', '.join(map(self._declared, node.parameters))}):", node.body
                )
            case _:
                yield self._text(node)

    def _call(self, name: str, *arguments: ir.Node | Family | None) -> str:
        shown = (self._text(each) if isinstance(each, ir.Node) else str(each) for each in arguments if each)
        return f"{name}({', '.join(shown)})"

    def _text(self, node: ir.Node) -> str:
        text = self._text
        match node:
            case ir.Condition():
                return f"when {text(node.value)}"
            case ir.Assign():
                return f"{self._declared(node.variable)} = {text(node.value)}"
            case ir.Evaluate():
                return text(node.action)
            case ir.SetVar():
                return f"${node.var.name} = {text(node.value)}"
            case ir.AddToVar():
                return f"${node.var.name} += {text(node.amount)}"
            case ir.SetField():
                return f"{text(node.target)} = {text(node.value)}"
            case ir.AddToField():
                return f"{text(node.target)} += {text(node.amount)}"
            case ir.Doom():
                return self._call("doom", node.entity)
            case ir.Tally():
                return f"tally({node.prefab}, {node.amount})"
            case flow.Break() | flow.Continue():
                return node.__class__.__name__.lower()
            case flow.Return():
                return f"return {text(node.value)}" if node.value else "return"
            case flow.Leave():
                return f"leave {node.label}"
            case flow.Wait():
                return self._call("wait", node.ticks)
            case flow.Suspend():
                given = ", ".join(f"{name}={text(value)}" for name, value in zip(node.names, node.values, strict=True))
                return f"{'end_waiting' if node.wait is None else f'suspend[{node.wait}]'}({given})"
            case flow.Range():
                return self._call("range", node.start, node.stop, node.step)
            case ir.FieldOf():
                axis = "" if node.axis is None else f".{'xy'[node.axis]}"
                return f"{text(node.owner)}.{ir.field_label(node.field)}{axis}"
            case ir.Argument():
                return f"{node.name}={text(node.value)}"
            case ir.FieldValue():
                return f"{ir.field_label(node.field)}={text(node.value)}"
            case ir.Query():
                source = text(node.source) if isinstance(node.source, ir.Call) else node.source
                filters = "".join(f" if {text(each)}" for each in node.filters)
                filters += "".join(f" wanted if {text(each)}" for each in node.wanted)
                head = f"{self._let(node.assignments)}{text(node.element)}"
                return f"{head} for {self._variable(node.member)} in {source}{filters}"
        assert isinstance(node, ir.Expression)
        return self._expression(node)

    def _let(self, assignments: tuple[ir.Assign, ...]) -> str:
        return f"let {', '.join(map(self._text, assignments))} in " if assignments else ""

    def _expression(self, node: ir.Expression) -> str:
        text, call = self._text, self._call
        match node:
            case ir.Data() | ir.WorldValue():
                return node.name
            case ir.Constant():
                return _constant(node)
            case ir.Load():
                return self._variable(node.variable)
            case ir.ReadVar():
                return f"${node.var.name}"
            case ir.ReadField():
                return text(node.source)
            case ir.Apply(arguments=[left, right]) if not node.operation.name[0].isalpha():
                return f"({text(left)} {node.operation.name} {text(right)})"
            case ir.Apply():
                return call(node.operation.name, *node.arguments)
            case ir.Axis():
                return f"{text(node.vector)}.{'xy'[node.axis]}"
            case ir.Show():
                return call(f"show[{node.spec}]" if node.spec else "show", node.value)
            case ir.Join():
                return call("join", *node.pieces)
            case ir.RandomKey():
                return call(f"random_key[{node.site.number}]", node.key, *node.entities, *node.turns)
            case ir.FindEntity():
                return call("find", node.id)
            case ir.EntityId():
                return call("id", node.entity)
            case ir.PrefabOf() | ir.Alive() | ir.Present() | ir.Destroy():
                return call(node.__class__.__name__.lower().removesuffix("of"), node.entity)
            case ir.IsA():
                return call("is_a", node.entity, node.family)
            case ir.Narrow():
                return call("narrow", node.entity, node.family)
            case ir.Let():
                return f"({self._let(node.assignments)}{text(node.body)})"
            case ir.Logical():
                return f"({(' or ' if node.stop_at else ' and ').join(map(text, node.parts))})"
            case ir.Conditional():
                return f"({text(node.then)} if {text(node.test)} else {text(node.otherwise)})"
            case ir.Switch():
                return call("switch", node.selector, *node.branches)
            case ir.Call():
                return call(node.function.name, *node.arguments)
            case ir.NextId():
                return "next_id()"
            case ir.Reduce():
                return call(node.reduction, node.query, node.argument)
            case ir.Shortlist():
                tests = "".join(f" if {text(each)}" for each in node.clauses if each in node.steady)
                order = f", least {text(node.rank)} first" if node.rank else ""
                return f"shortlist({self._variable(node.member)} in {node.family}{tests}{order})"
            case flow.Use():
                return call(node.intrinsic.name, *node.arguments)
            case flow.Do():
                return f"do({'; '.join(line.strip() for line in self.lines(node.body))}; {text(node.result)})"
            case flow.Invoke():
                return call(node.routine.name, *node.arguments)
            case flow.Resume():
                return call("resume", node.progress)
            case ir.Emit():
                return call(f"emit[{node.event}]", *node.arguments)
            case ir.Make():
                return call(f"make[{node.template.prefab}]", *node.given)
            case ir.Spawn():
                each = f"{self._variable(node.birth)}, {self._variable(node.index)}: {text(node.make)}"
                return f"{call('spawn', node.count, node.key)[:-1]}, for {each})"
        raise AssertionError(f"no text for {node.__class__.__name__}")


def _constant(node: ir.Constant) -> str:
    if isinstance(node.type, EntityType):
        return "none"
    if isinstance(node.type, types.Symbol) and isinstance(node.value, int):
        return f"{node.type.name}({symbols.NAMES[node.value]!r})"
    shown = str(node.value).lower() if node.type is types.BOOL else repr(node.value)
    return shown if node.type.base is None else f"{node.type.name}({shown})"
