"""Writes values from the inspector into the texts that are being edited."""

from collections.abc import Iterator
from contextlib import suppress

import tomli

from tomlplay.base.faults import Fault, Source
from tomlplay.devtools.diffing import mod_text
from tomlplay.devtools.editing.scanning import scan
from tomlplay.devtools.show import dotted, literal
from tomlplay.loading.files.toml import parse_toml
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import leaves, merge, without
from tomlplay.player.modding.links import MAIN
from tomlplay.player.modding.working_copy import WorkingCopy


def with_tweaks(copy: WorkingCopy, tweaks: str) -> dict[str, str]:
    """The texts with the values of that mod. Each takes the place of the one in force, or else joins the mod."""
    written, texts = copy.tree().written, dict(copy.texts)
    names = {str(copy.path_of(name)): name for name in texts}
    replaced, added = [], []
    for path, value in leaves(without(parse_toml(Source("", tweaks)), "mod")):
        old = written.find(*path)
        name = names.get(old.place.source.name) if old and not isinstance(old.value, dict) else None
        if old and name and (value.value is not False or old.value is True):
            replaced.append((old.place.offset, _end_of(old), name, literal(value.plain())))
        else:
            added.append(f"{dotted(path)} = {literal(value.plain())}\n")
    for start, end, name, value_text in sorted(replaced, reverse=True):
        texts[name] = texts[name][:start] + value_text + texts[name][end:]
    return texts | {MAIN: _joined("".join(added), texts[MAIN])}


def _end_of(value: Node) -> int:
    text, start = value.place.source.text, value.place.offset
    if isinstance(value.value, list):
        return next(_ends_of_list(text, start))
    token = scan(text).token_at(start)
    assert token is not None
    return token.end


def _ends_of_list(text: str, start: int) -> Iterator[int]:
    for end in (index + 1 for index in range(start, len(text)) if text[index] == "]"):
        with suppress(tomli.TOMLDecodeError):
            tomli.loads(f"list = {text[start:end]}")
            yield end


def _joined(lines: str, mod: str) -> str:
    """The mod is written afresh only if it has one of those tables already, since that drops its comments."""
    with suppress(Fault):
        return parse_toml(Source(MAIN, lines + "\n" * bool(lines) + mod)).place.source.text
    return mod_text(merge(parse_toml(Source(MAIN, mod)), parse_toml(Source(MAIN, lines))).plain())
