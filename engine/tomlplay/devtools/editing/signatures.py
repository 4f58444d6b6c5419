"""The parameters of the call around the cursor."""

import re
from typing import NamedTuple

from tomlplay.devtools.editing import builtins, shapes
from tomlplay.devtools.editing.builtins import Signature
from tomlplay.devtools.editing.describing import own_signature
from tomlplay.devtools.editing.model import Model
from tomlplay.devtools.editing.repairing import Cursor, word_start
from tomlplay.language.checking.methods import METHODS
from tomlplay.loading.files.tree import KeyPath


class SignatureHelp(NamedTuple):
    signature: Signature
    active: int | None
    """Which of its parameters is being written."""


def signature_at(model: Model, keys: KeyPath, cursor: Cursor) -> SignatureHelp | None:
    """`keys` lead to the code."""
    for call in reversed(cursor.opened):
        start = word_start(cursor.code, call.start)
        name, has_owner = cursor.code[start : call.start], cursor.code[start - 1 : start] == "."
        if call.text != "(" or not name:
            continue
        if cursor.type is shapes.TRIGGER and call is cursor.opened[0]:
            found = builtins.triggers(model.game.app).get(name)
        else:
            found = _after_dot(model, name) if has_owner else signature_by_name(model, keys, name)
        if found:
            return SignatureHelp(found, _active(found, cursor.code[call.argument_start : cursor.index], call.commas))
    return None


def _own(model: Model, owners: list[KeyPath], name: str) -> Signature | None:
    found = (own_signature(name, *it) for owner in owners if (it := model.declaration(owner, name)))
    return next(filter(None, found), None)


def signature_by_name(model: Model, keys: KeyPath, name: str) -> Signature | None:
    own = _own(model, [(), *(("scenes", scene) for scene in model.scenes_running(keys))], name)
    return own or builtins.functions(model.game.app).get(name)


def _after_dot(model: Model, name: str) -> Signature | None:
    own = _own(model, [("prefabs", prefab) for prefab in model.game.prefabs], name)
    return own or next(filter(None, (builtins.methods(owner).get(name) for owner in METHODS)), None)


def _active(signature: Signature, argument: str, commas: int) -> int | None:
    names = [signature.written[start:end].partition("=")[0] for start, end in signature.parameters]
    if names[-1:] == ["..."]:
        commas = min(commas, len(names) - 2)
    if keyword := re.match(r"\s*(\w+)\s*=(?!=)", argument):
        if keyword[1] in names:
            return names.index(keyword[1])
        commas = len(names) - 2 if names[-1:] == ["..."] else commas
    return commas if 0 <= commas < len(names) else None
