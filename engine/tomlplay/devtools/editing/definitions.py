"""Where a symbol is defined."""

from contextlib import suppress

from tomlplay.base.faults import Fault, Place
from tomlplay.devtools.editing.files import File, Range
from tomlplay.devtools.editing.index import Index, Occurrence
from tomlplay.devtools.editing.model import ASSET_SUFFIXES, Model, table_of
from tomlplay.devtools.editing.recording import GAME, Symbol, name_at
from tomlplay.loading.files.tree import KeyPath, Node


def defining_keys(model: Model, symbol: Symbol) -> dict[KeyPath, Node]:
    """What defines it in the merged tree. Of prefabs or scenes that have it from the same place, only the first."""
    category, name, owners = symbol
    table = {"var": "scenes", "rule": "scenes", "member": "prefabs"}.get(category, "")
    holders = [()] if owners == GAME else [(table, each) for each in model.root.entries(table) if each in owners]
    if category in ("var", "member"):
        found = [(*each, it[0], name) for each in holders if (it := model.declaration(each, name))]
    else:
        found = [(*each, "rules", name) for each in holders] if table else [(*table_of(category), name)]
    by_place: dict[Place, tuple[KeyPath, Node]] = {}
    for keys in sorted(found, key=lambda keys: -len(model.heirs(*keys[:2]))):
        if node := model.root.find(*keys):
            by_place.setdefault(node.key_place, (keys, node))
    return dict(by_place.values())


def definitions(index: Index, occurrence: Occurrence) -> list[Range]:
    """From a key that replaces another, it leads to that one."""
    model, (here, symbol, _) = index.model, occurrence
    if symbol.category in (*ASSET_SUFFIXES, "include"):
        with suppress(Fault):
            folders, is_included = model.merged.folders, symbol.category == "include"
            including = here.file.path
            path = folders.find_include(symbol.name, including, including.parent) if is_included else None
            path = path or folders.find_asset(symbol.name)
            return [Range(File(str(path), "", path), 0, 0)]
    if symbol.category == "local":
        bound = [each.range for each in index.same_as([symbol]) if each.defines]
        return [each for each in bound if each.file is here.file and each.start <= here.start][-1:] or bound[:1]
    if symbol.category in ("event", "event field"):
        return [each.range for each in index.same_as([symbol]) if _is_sent(each)]
    found = []
    for node in defining_keys(model, symbol).values():
        places = dict.fromkeys(name_at(step.key_place, symbol.name) for step in reversed(node.history()))
        ranges = [where for place in places if place and (where := Range.of(place, len(symbol.name)))]
        found += (ranges[ranges.index(here) + 1 :][:1] or [here]) if here in ranges else ranges[:1]
    return found


def _is_sent(occurrence: Occurrence) -> bool:
    file, start, _ = occurrence.range
    is_field = occurrence.symbol.category == "event field"
    return (
        file.text[start - 1] != "."
        if is_field
        else file.text[max(0, start - 20) : start].rstrip("'\" ").endswith("emit(")
    )
