"""The fields that live in Python objects as text, which is how a snapshot holds them."""

import json
from typing import Any

import numpy as np

from tomlplay.persistence.snapshots.data import classes_near, freeze, from_bytes, thaw, to_bytes, untagged
from tomlplay.schema.containers import CopyOnRead

_FROZEN = "!"  # starts the text of a value that JSON alone would not give back, such as a set or an array


def texts_of(values: list[object]) -> tuple[list[str], list[str]]:
    """Each value's text without tags, and with them. Raises TypeError for a value that cannot be saved."""
    texts = {key: _texts(value) for key, value in {id(value): value for value in values}.items()}
    return [texts[id(value)][0] for value in values], [texts[id(value)][1] for value in values]


def object_of(text: str, component: type) -> CopyOnRead:
    if text.startswith(_FROZEN):
        return CopyOnRead(thaw(from_bytes(text.removeprefix(_FROZEN).encode("latin-1")), classes_near(component)))
    return CopyOnRead(json.loads(text or "null"))


def _texts(value: object) -> tuple[str, str]:
    if value is None:
        return "", ""
    text = _text(frozen := freeze(value))
    return _text(untagged(frozen)) if text.startswith(_FROZEN) else text, text


def _text(frozen: object) -> str:
    try:
        return json.dumps(_as_json(frozen))
    except ValueError:
        return _FROZEN + to_bytes(frozen).decode("latin-1")


def _as_json(frozen: Any) -> object:
    """The lists and dicts that frozen data stands for. Raises ValueError if it holds any other container."""
    match frozen:
        case list():
            return list(map(_as_json, frozen))
        case {"dict": pairs} if all(isinstance(key, str) for key, _ in pairs):
            return {key: _as_json(item) for key, item in pairs}
        case dict() | np.ndarray():
            raise ValueError
    return frozen
