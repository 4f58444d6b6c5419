"""The list and dict fields of plugins' components as text, which is how a snapshot holds every such table."""

import json
from typing import Any

from tomlplay.persistence.snapshots.data import classes_near, freeze, thaw
from tomlplay.schema.containers import CopyOnRead, peek
from tomlplay.schema.types import Owned

_FROZEN = "!"  # starts the text of a value that JSON alone would not give back, such as a set


def texts_of(cells: list[object]) -> list[str]:
    """Raises TypeError for a value that cannot be saved."""
    texts = {key: _text(peek(cell)) for key, cell in {id(cell): cell for cell in cells}.items()}
    return [texts[id(cell)] for cell in cells]


def cell_of(text: str, value_type: Owned) -> CopyOnRead:
    if text.startswith(_FROZEN):
        return CopyOnRead(thaw(json.loads(text.removeprefix(_FROZEN)), classes_near(value_type.component)))
    return CopyOnRead(json.loads(text or "null"))


def _text(value: Any) -> str:
    if value is None:
        return ""
    frozen = freeze(value)
    try:
        return json.dumps(_as_json(frozen))
    except ValueError:
        return _FROZEN + json.dumps(frozen)


def _as_json(frozen: Any) -> Any:
    """The lists and dicts that frozen data stands for. Raises ValueError if it holds any other container."""
    match frozen:
        case list():
            return list(map(_as_json, frozen))
        case {"dict": pairs} if all(isinstance(key, str) for key, _ in pairs):
            return {key: _as_json(item) for key, item in pairs}
        case dict():
            raise ValueError
    return frozen
