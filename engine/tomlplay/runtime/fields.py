"""Where the fields of an entity are written in its prefab."""

from collections.abc import Collection, Iterable

from tomlplay.ecs.plan import GamePlan
from tomlplay.loading.files.tree import KeyPath
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, bare_field, keys_of, whole_of


def written_fields(plan: GamePlan, components: Collection[type], variables: Iterable[Field]) -> dict[KeyPath, Field]:
    """Each field by its keys, such as `("vars", "hp")`, `("velocity",)` or `("sprite", "color")`."""
    fields: dict[KeyPath, Field] = {
        (var_table(field.type), field.name): field for field in sorted(variables, key=lambda field: field.name)
    }
    for name, component in plan.app.components.items():
        for field in keys_of(component).values() if whole_of(component) is component else ():
            if component in components and (field.component or component) in components:
                fields[(name,) if bare_field(component) else (name, field.name)] = field
    return fields


def var_table(value_type: types.ValueType) -> str:
    return "timers" if value_type is types.TIMER else "vars"
