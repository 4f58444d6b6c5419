"""The less common types of fields and parameters."""

from tomlplay.ecs.annotations import AnyValue, Choice, File, Reference, Shared
from tomlplay.language.library.signatures import Members
from tomlplay.schema.declarations import HIDDEN, SPARSE, Between
from tomlplay.schema.types import Symbol, Vocabulary

__all__ = [
    "HIDDEN",
    "SPARSE",
    "AnyValue",
    "Between",
    "Choice",
    "File",
    "Members",
    "Reference",
    "Shared",
    "Symbol",
    "Vocabulary",
]
