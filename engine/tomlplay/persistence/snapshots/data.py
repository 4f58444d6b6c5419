"""Plain data: made from a plugin's values and back, put in canonical form, and written as bytes."""

import dataclasses
import json
import math
import sys
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from typing import Any, overload

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from tomlplay import api
from tomlplay.base.arrays import Array
from tomlplay.persistence.snapshots.format import (
    PackedColumn,
    PlainData,
)
from tomlplay.schema.containers import blank
from tomlplay.schema.types import with_article

_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_DICTS: dict[str, type] = {made.__name__: made for made in (Counter, OrderedDict, defaultdict)}
_FACTORIES = _DICTS | {made.__name__: made for made in (bool, int, float, str, list, tuple, dict, set, deque)}
_ARRAY = "(array)"
_TAG = "(type)"
"""`{_TAG: names, "value": data}` gives the class of an enum's member or of a special dict, and then its factory's."""
_DEEPEST = 100  # whatever reads plain data recurses, by up to six frames a level
_MOST_BITS = 14_000  # Python writes no number of more than 4,300 digits


def freeze(value: object, depth: int = 0) -> PlainData:
    """A copy of a plugin's value as plain data. Whatever is not a list becomes a table that names its type.

    Raises TypeError for what has no such form.
    """
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > _MOST_BITS:
        raise TypeError(f"a number is past the limit of {_MOST_BITS:,} bits")
    if value is None or isinstance(value, bool | int | float | str):
        return {_TAG: [type(value).__name__], "value": value} if isinstance(value, Enum) else value
    if (depth := depth + 1) > _DEEPEST:
        raise TypeError(f"something holds itself, or is nested past the limit of {_DEEPEST} levels")
    if isinstance(value, np.ndarray) and not (value.dtype.names and value.dtype.hasobject):
        return _frozen_objects(value, depth) if value.dtype.kind in "OTU" else _array_copy(value)
    if (names := _record_fields(value)) is not None:
        fields = {name: freeze(getattr(value, name, None), depth) for name in names if not name.startswith("_")}
        return {"class": type(value).__name__, "fields": fields}
    if isinstance(value, dict):
        table = {"dict": [[freeze(key, depth), freeze(item, depth)] for key, item in value.items()]}
        return {_TAG: tag, "value": table} if (tag := _dict_tag(value)) else table
    if not isinstance(value, list | tuple | set | frozenset | deque):
        raise TypeError(f"{with_article(type(value).__name__)} is not plain data or an array")
    items = [freeze(item, depth) for item in value]
    if isinstance(value, set | frozenset):
        return {"set" if isinstance(value, set) else "frozenset": sorted(items, key=lambda item: repr(untagged(item)))}
    if isinstance(value, deque):
        return {"deque": items, "longest": value.maxlen}
    return items if isinstance(value, list) else {"tuple": items}


def _dict_tag(value: object) -> list[str]:
    """Empty where `thaw` could not make the like of a dict, as when its factory is a function."""
    if type(value) not in _DICTS.values():
        return []
    if not isinstance(value, defaultdict):
        return [type(value).__name__]
    factory = value.default_factory
    known = isinstance(factory, type) and (factory in _FACTORIES.values() or dataclasses.is_dataclass(factory))
    return [defaultdict.__name__, factory.__name__] if factory and known else []


def untagged(data: object) -> object:
    """Frozen data without its tags, which no hash covers."""
    if isinstance(data, dict):
        return untagged(data["value"]) if _TAG in data else {key: untagged(item) for key, item in data.items()}
    return [untagged(item) for item in data] if isinstance(data, list) else data


def _record_fields(value: object) -> Sequence[str] | None:
    """None unless the value is a named tuple or an instance of a dataclass."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [field.name for field in dataclasses.fields(value)]
    return getattr(value, "_fields", None) if isinstance(value, tuple) else None


def _frozen_objects(array: Array, depth: int) -> PlainData:
    items = array.tolist()
    with suppress(ValueError):
        if np.array(items, object).shape == array.shape:
            return {"objects": freeze(items, depth)}
    return {"items": freeze(array.ravel().tolist(), depth), "shape": list(array.shape)}  # its lists are no dimension


def _array_copy(array: Array) -> Array:
    if not array.dtype.names:
        return array.copy()
    try:
        dtype = descr_to_dtype(array.dtype.descr)  # type: ignore[arg-type]
    except ValueError:  # its fields are out of order, as in a view of some of them
        from numpy.lib.recfunctions import repack_fields

        dtype = repack_fields(array.dtype, recurse=True)
    copied = np.zeros(array.shape, dtype)  # so that the bytes between fields are the same in every run
    for name in array.dtype.names:
        copied[name] = array[name]
    return copied


def classes_near(owner: type) -> Mapping[str, Any]:
    """The names among which `thaw` looks for the classes of what a plugin's class holds."""
    package = owner.__module__.partition(".")[0]
    siblings = [] if package == "tomlplay" else [name for name in sys.modules if name.partition(".")[0] == package]
    modules = [vars(sys.modules[name]) for name in (owner.__module__, *sorted(siblings)) if name in sys.modules]
    return ChainMap(*modules, dict(vars(owner)), vars(api))


def thaw(data: Any, classes: Mapping[str, Any]) -> Any:
    """The inverse of `freeze`. Of `classes`, it makes only dataclasses, named tuples and members of enums."""
    match data:
        case np.ndarray():
            return data.copy()
        case list():
            return [thaw(item, classes) for item in data]
        case dict() if _TAG in data:
            return _with_type(thaw(data["value"], classes), data[_TAG], classes)
        case {"dict": pairs}:
            return {thaw(key, classes): thaw(item, classes) for key, item in pairs}
        case {"deque": items, "longest": longest}:
            return deque(thaw(items, classes), longest)
        case {"objects": items}:
            return np.array(thaw(items, classes), object)
        case {"items": items, "shape": shape}:
            return np.fromiter(thaw(items, classes), object).reshape(shape)
        case {"class": name, "fields": fields}:
            return _instance(classes[name], {key: thaw(item, classes) for key, item in fields.items()})
        case dict():
            ((name, items),) = data.items()
            return _COLLECTIONS[name](thaw(items, classes))
    return data


def _with_type(value: Any, tag: list[str], classes: Mapping[str, Any]) -> object:
    """A value stays plain if its class or member cannot be found, as after an edit of the plugin."""
    if not isinstance(value, dict):
        enum = classes.get(tag[0])
        with suppress(ValueError):
            return enum(value) if isinstance(enum, type) and issubclass(enum, Enum) else value
        return value
    if len(tag) == 1:
        return _DICTS[tag[0]](value)
    own = classes.get(tag[1])
    factory = own if isinstance(own, type) and dataclasses.is_dataclass(own) else _FACTORIES.get(tag[1])
    return defaultdict(factory, value) if factory else value


def _instance(made: Any, fields: dict[str, Any]) -> Any:
    """A field that the class has gained since gets its default."""
    if issubclass(made, tuple):
        return made._make((made._field_defaults | fields)[name] for name in made._fields)
    instance = blank(made)
    for field in dataclasses.fields(made):
        if not field.name.startswith("_") and (field.name in fields or not hasattr(instance, field.name)):
            object.__setattr__(instance, field.name, fields[field.name])
    return instance


def shrunk(column: Array, *, copy: bool = True) -> PackedColumn:
    """One value where every row has the same bits, as most do."""
    if len(column) > 1:
        bits = column.view(f"u{column.itemsize}")
        if bits[0] != bits[-1] or np.count_nonzero(bits != bits[0]):
            return column.copy() if copy else column
    value: float = column.item(0)
    return value


@overload
def canonical(data: Array) -> Array: ...
@overload
def canonical(data: list[Any]) -> list[Any]: ...
@overload
def canonical(data: object) -> object: ...
def canonical(data: object) -> object:
    """Plain data without the differences that mean nothing: the sign of zero, the order of keys, and tags."""
    if isinstance(data, dict):
        if _TAG in data:
            return canonical(data["value"])
        if data.keys() == {"dict"}:
            return {"dict": sorted(canonical(data["dict"]), key=lambda pair: repr(pair[0]))}
        return {key: canonical(data[key]) for key in sorted(data)}
    if isinstance(data, list | tuple):
        return [canonical(item) for item in data]
    if isinstance(data, float) or (isinstance(data, np.ndarray) and data.dtype.kind == "f"):
        return data + 0.0
    return data


def to_bytes(data: object) -> bytes:
    """A line of JSON, and then the bytes of each array that it mentions."""
    return b"".join(byte_parts(data))


def byte_parts(data: object) -> list[bytes | memoryview]:
    """Buffers that add up to `to_bytes`. The arrays are not copied."""
    arrays = []

    def mention(array: Array) -> dict[str, object]:
        array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        arrays.append(array.reshape(-1).view(np.uint8).data)
        return {_ARRAY: dtype_to_descr(array.dtype), "shape": array.shape}

    line = json.dumps(data, default=mention, separators=(",", ":"), check_circular=False)
    return [line.encode(), b"\n", *arrays]


def _with_titles(descr: Any) -> Any:
    """A field with a title is named by a tuple, which JSON has turned into a list."""
    if isinstance(descr, str):
        return descr
    return [
        (name if isinstance(name, str) else tuple(name), _with_titles(inner), *shape) for name, inner, *shape in descr
    ]


def from_bytes(stored: bytes) -> Any:
    """The inverse of `to_bytes`, with nothing checked of its shape. Its arrays are read-only."""
    offset = line_end = stored.index(b"\n") + 1

    def read_array(table: dict[str, Any]) -> object:
        nonlocal offset
        if _ARRAY not in table:
            return table
        dtype, shape = descr_to_dtype(_with_titles(table[_ARRAY])), table["shape"]
        if dtype.hasobject or not all(type(side) is int and side >= 0 for side in shape):
            raise ValueError("this is not an array of plain values")
        array = np.frombuffer(stored, dtype, math.prod(shape), offset).reshape(shape)
        offset += array.nbytes
        return array

    return json.loads(stored[:line_end], object_hook=read_array)
