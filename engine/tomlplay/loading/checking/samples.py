"""Tables of settings as an audit sees them: with no world, and with values that their keys can have."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar, cast

from tomlplay.base.faults import Fault, Reported
from tomlplay.ecs.values import shown
from tomlplay.language.analysis.constants import Flow, Known, Literal, OneOf
from tomlplay.language.analysis.tracing import flow_of
from tomlplay.language.records import RecordSource
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, fields_of
from tomlplay.schema.settings import Settings
from tomlplay.schema.types import Stored

S = TypeVar("S", bound=Settings)


def flow_of_key(settings: Settings, key: str) -> Flow:
    """Of a key's value, or of any item in it."""
    record = cast(RecordSource, settings._source).record
    if key in record.items:
        return OneOf(tuple(flow_of(record.game, each, record.scene) for each in record.items[key]))
    return (
        flow_of(record.game, record.values[key], record.scene)
        if key in record.values
        else Literal(record.constants[key])
    )


def pinned(settings: S, sample: Callable[[Flow], list[Known]], given: Mapping[str, object]) -> S:
    """A view in which each key that varies has the value `given`, or a `sample`."""
    source = cast(RecordSource, settings._source)
    record, constants = source.record, {**source.record.constants, **given}
    for name in record.varying - given.keys():
        each = fields_of(record.declaration)[name]
        if name in record.values:
            constants[name] = shown(each.type, _sampled(settings, each, sample(flow_of_key(settings, name))))
        elif isinstance(each.type, types.MapOf) and isinstance(each.type.item, types.TableOf):
            constants[name] = {key: pinned(inner, sample, {}) for key, inner in getattr(settings, name).items()}
        else:
            constants[name] = each.default
    return cast(S, replace(record, constants=constants, varying=set()).view_within(source))


def _sampled(settings: Settings, field: Field, found: list[Known]) -> Stored:
    for value in [*(each.value for each in found), field.default]:
        with suppress(Fault):
            return field.type.encode(value, settings.game)
    raise Reported
