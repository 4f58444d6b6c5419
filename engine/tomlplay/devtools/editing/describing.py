"""Words for types and definitions."""

from tomlplay.base.faults import Place
from tomlplay.devtools.editing.builtins import Signature
from tomlplay.devtools.show import literal
from tomlplay.loading.files.tree import Node
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, Unknown
from tomlplay.schema.types import EntityType, ValueType

_LONGEST_VALUE = 80  # characters


def type_name(value_type: ValueType | None) -> str:
    match value_type:
        case None | Unknown():
            return ""
        case EntityType(family=family):
            return f"entity of {family.label}" if family else "entity"
        case CollectionType():
            return str(value_type).removeprefix("a ")
        case types.Choice(choices=choices):
            return " | ".join(map(literal, choices))
        case types.Fixed(shape=shape):
            return type_name(shape)
    return {types.TIMER: "seconds", types.ACTIONS: "actions", types.EACH: "prefabs"}.get(value_type, value_type.name)


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."


def comment_on(place: Place) -> str:
    """What the author says of a key: at the end of its line, or else in the lines just above."""
    source, line = place.source, place.line - 1

    def text_of(number: int) -> str:
        return source.text[source.line_starts[number] : [*source.line_starts[number + 1 : number + 2], None][0]].strip()

    _, mark, beside = text_of(line).rpartition(" # ")
    if mark and '"' not in beside:
        return beside
    above: list[str] = []
    while line and text_of(line - 1).startswith("# "):
        above.insert(0, text_of(line := line - 1)[2:])
    return " ".join(above)


def own_signature(name: str, section: str, node: Node) -> Signature | None:
    """Of an action of the game's, or of a formula that has parameters."""
    takes = node.find("takes")
    if section != "actions" and not (section == "formulas" and takes):
        return None
    about = plain_markdown(comment_on(node.key_place))
    return Signature(f"{name}({', '.join(takes.texts() if takes else ())})", about, "", section == "actions")


def plain_markdown(text: str) -> str:
    """An author's words, which must not become a link, a picture or HTML."""
    return "".join(f"\\{character}" if character in "\\`*_[]<>&#|~" else character for character in text)
