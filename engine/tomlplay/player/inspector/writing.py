"""How a mod writes a var's list or table: as TOML where that gives the same value, and else as an expression."""

from tomlplay.ecs.plan import GamePlan
from tomlplay.loading.checking.reader import is_removed
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.overrides import SOURCE_NAME
from tomlplay.persistence.excerpts import part_type
from tomlplay.persistence.state import shown_item
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, Item, ListType, TupleType
from tomlplay.schema.types import ValueType, escape_braces


def written_collection(plan: GamePlan, value_type: ValueType, value: Item, replaced: Node | None) -> object:
    """`replaced` is what the files have there now, which a table is merged with."""
    if _looks_like_vector(value_type, value) and replaced and isinstance(replaced.value, list):
        return shown_item(plan, value_type, value)  # a var that was written as a list stays one
    return _toml(plan, value_type, value, replaced)


def color_code(color: int) -> str:
    red, green, blue, alpha = color.to_bytes(4)
    return f"rgba({red}, {green}, {blue}, {round(alpha / 255, 4)})"


def _toml(plan: GamePlan, value_type: ValueType, value: Item, replaced: Node | None = None) -> object:
    before: dict[str, Node] = replaced.value if replaced and isinstance(replaced.value, dict) else {}
    if isinstance(value, dict) and _merges(value, before):
        removed = {key: False for key, node in before.items() if key not in value and not is_removed(node)}
        return removed | {
            key: _toml(plan, part_type(value_type, key), each, before.get(key)) for key, each in value.items()
        }
    if isinstance(value_type, ListType) and not _looks_like_vector(value_type, value):
        return [_toml(plan, value_type.item, each) for each in value]
    if isinstance(value_type, CollectionType) or value_type in (types.PREFAB, types.COLOR):
        code = _code(plan, value_type, value)
        return f"{{ {code} }}" if code.startswith("{") else f"{{{code}}}"
    return escape_braces(value) if isinstance(value, str) else shown_item(plan, value_type, value)


def _merges(table: dict[Item, Item], before: dict[str, Node]) -> bool:
    """Whether merging can give these keys in this order."""
    dropped = [node for key, node in before.items() if key not in table and not is_removed(node)]
    return (
        all(isinstance(key, str) for key in table)
        and [key for key in before | table if key in table] == list(table)
        and all(is_removed(Node(False, node.place, node.place, node)) for node in dropped)
        and all(node.place.source.name != SOURCE_NAME for node in dropped)
    )


def _looks_like_vector(value_type: ValueType, value: Item) -> bool:
    return isinstance(value_type, ListType) and value_type.item is types.NUMBER and len(value) == 2


def _code(plan: GamePlan, value_type: ValueType, value: Item) -> str:
    if isinstance(value, dict):
        entries = (
            f"{list(key) if isinstance(key, tuple) else key!r}: {_code(plan, part_type(value_type, key), each)}"
            for key, each in value.items()
        )
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, list):
        items = ", ".join(_code(plan, part_type(value_type, index), each) for index, each in enumerate(value))
        if isinstance(value_type, TupleType):
            return f"({items},)"
        return f"list([{items}])" if _looks_like_vector(value_type, value) else f"[{items}]"
    if value_type is types.COLOR:
        return color_code(value)
    if value_type in (types.PREFAB, types.BOOL):
        return str(value).lower() if isinstance(value, bool) else str(value)
    return repr(shown_item(plan, value_type, value))
