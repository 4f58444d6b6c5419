"""`spawn(...)`, and the entries of a scene's `spawn`."""

import ast
from collections.abc import Callable

from tomlplay.base.faults import Fault, Place, suggest
from tomlplay.language.checking import named_numbers
from tomlplay.language.checking.conversions import apply, check_as, stored
from tomlplay.language.checking.forms import Forms, family_named, keywords, name_of, written_name
from tomlplay.language.checking.scope import Checked, Level, Scope, loaded
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.units import Member, Named, TemplateUnit
from tomlplay.language.library.data import INDEX, branch_for_prefab
from tomlplay.language.library.signatures import RANDOM_KEY
from tomlplay.language.syntax.source import Span
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, bare_field, keys_of
from tomlplay.schema.types import NUMBER, EntityType, ValueType, with_article

FORMS = Forms()


def _make(scope: Scope, span: Span, values: TemplateUnit, given: tuple[ir.FieldValue, ...]) -> ir.Make:
    template, index = values.template, scope.names["index"]
    assert isinstance(index, Checked) and isinstance(index.node, ir.Load)
    scope.refer(span, Named("prefab", template.prefab))
    scope.unit.included.append(values.unit)
    scope.unit.consulted |= values.unit.consulted
    birth = ir.Load(span, RANDOM_KEY, scope.key)
    return ir.Make(span, EntityType(family=template.family), given, birth, index.node, template)


def _spawn_node(
    scope: Scope, span: Span, count: Checked | None, check_make: Callable[[Scope], ir.Expression], *, used: bool
) -> ir.Spawn:
    key = scope.random_key(span)
    birth, index = ir.Variable("birth", RANDOM_KEY, ir.Role.TEMPORARY), ir.Variable("index", NUMBER, ir.Role.TEMPORARY)
    make = check_make(scope.with_name("index", loaded(index, span)).but(key=birth, about=(), turns=()))
    return ir.Spawn(span, make.type if used else types.NOTHING, count.node if count else None, key, birth, index, make)


def spawn_template(scope: Scope, span: Span, values: TemplateUnit, count: Checked | None) -> ir.Spawn:
    """Spawns from a template as it is."""
    return _spawn_node(scope, span, count, lambda inner: _make(inner, span, values, ()), used=False)


def spawn_field(level: Level, prefab: str, name: str, place: Place) -> Field | type:
    """What a keyword of `spawn` names: a var, a timer or a component."""
    found, components = level.member(prefab, name), level.game.app.components
    if isinstance(found, Field):
        return found
    if found is None and name in components:
        return components[name]
    hint = suggest(name, ["count", *level.members(prefab), *components])
    raise Fault(f"{with_article(prefab)} has no var, timer or component '{name}' to set", place, hint)


def _given_nodes(scope: Scope, prefab: str, call: ast.Call) -> tuple[dict[Field, ast.expr], set[type]]:
    nodes, components = {}, set()
    for given, keyword in keywords(scope, call).items():
        if given == "count":
            continue
        found = spawn_field(scope.level, prefab, given, scope.span(keyword).place)
        scope.mention(keyword, member := Member(given, frozenset([prefab])))
        if isinstance(found, Field):
            nodes[found] = keyword.value
            continue
        components.add(found)
        fields = keys_of(found)
        if bare := bare_field(found):
            nodes[bare] = keyword.value
        elif not isinstance(keyword.value, ast.Dict) or None in keyword.value.keys:
            example = f"{keyword.arg}={{{next(iter(fields), '')}: ...}}"
            raise scope.fault(keyword.value, f"{keyword.arg} has several fields, so name them: {example}")
        else:
            for key, value in zip(keyword.value.keys, keyword.value.values, strict=True):
                assert key is not None
                name = written_name(scope, key, "a field")
                if name not in fields or isinstance(fields[name].type, types.Fixed):
                    raise scope.fault(key, f"{keyword.arg} has no field '{name}' to set", suggest(name, fields))
                scope.mention(key, member._replace(field=name))
                nodes[fields[name]] = value
                components.add(fields[name].component or found)
    return nodes, components


def _make_of(scope: Scope, call: ast.Call, prefab: str) -> ir.Make:
    nodes, components = _given_nodes(scope, prefab, call)
    plan, given = scope.game.prefabs[prefab], []
    for field, node in nodes.items():
        wanted = plan.var_types[field.name] if plan.vars.get(field.name) is field else field.type
        what, span = f"the {ir.field_label(field)} of {with_article(prefab)}", scope.span(node)
        scope.game.note_set(field, scope.game.family_of(frozenset([prefab]), prefab))
        if field.naming:
            values = named_numbers.split(scope, field, scope.value(node, wanted), span, what)
            components.update(each.component for each in values if each.component)
        else:
            values = {field: check_as(scope, node, wanted, what)}
        given += [ir.FieldValue(span, each, stored(value)) for each, value in values.items()]
    return _make(scope, scope.span(call), scope.level.template(prefab, frozenset(components)), tuple(given))


def _makes(scope: Scope, call: ast.Call, prefab: Checked) -> dict[str, ir.Make]:
    """One for each prefab that the value can be. Where that is unknown, for each that the call's values suit."""
    candidates, size = sorted(prefab.options or scope.game.prefabs), scope.builder.size
    inner = (node for keyword in call.keywords for node in ast.walk(keyword) if isinstance(node, ast.Call))
    if len(candidates) > 1 and (nested := [node for node in inner if name_of(node) == "spawn"]):
        message = "a spawn(...) whose prefab is worked out cannot hold another"
        raise scope.fault(nested[0], message, "spawn this one first, into a local")
    makes, refusals = {}, []
    for name in candidates:
        scope.builder.size = size
        try:
            makes[name] = _make_of(scope, call, name)
        except Fault as fault:
            refusals.append(fault.at(scope.span(call).place))
    if refusals and (prefab.options or not makes):
        raise refusals[0]
    return makes


@FORMS.add("spawn(prefab, count=1, field=value, ...)", action=True)
def _spawn(scope: Scope, call: ast.Call, want: ValueType | None) -> Checked:
    """Makes entities, and gives the last. Keywords set components, vars and timers.

    They, and the prefab, are worked out afresh for each entity, and can read `index`.
    """
    if len(call.args) != 1:
        hint = "name the others, as in count=3 or position=[0, 0]"
        raise scope.fault(call, "spawn(...) takes one prefab, and then only named values", hint)
    node, span = call.args[0], scope.span(call)
    if isinstance(node, ast.Name) and not scope.knows(node.id):
        family_named(scope, node)
    counts = [keyword.value for keyword in call.keywords if keyword.arg == "count"]
    count = check_as(scope, counts[0], NUMBER, "the count") if counts else None

    def check_make(inner: Scope) -> ir.Expression:
        prefab = check_as(inner, node, types.PREFAB, "what is spawned")
        makes = _makes(inner, call, prefab)
        if prefab.is_constant and len(makes) == 1:
            return next(iter(makes.values()))
        operation = branch_for_prefab(
            ([name] for name in makes), "this prefab cannot be spawned here with these values"
        )
        family = scope.game.family_of(frozenset(makes), " or ".join(list(makes)[:3]) or "prefab")
        selector = apply(INDEX, operation, [prefab], span)
        return ir.Switch(span, EntityType(family=family), selector.node, tuple(makes.values()))

    return Checked(_spawn_node(scope, span, count, check_make, used=want is not types.NOTHING))
