"""The less common types of fields and parameters."""

from tomlplay.ecs.annotations import AnyValue, Choice, File, Font, Reference, Shared
from tomlplay.language.library.signatures import Members
from tomlplay.schema.declarations import HIDDEN, OR_NAME, SPARSE, Between
from tomlplay.schema.types import Symbol, Vocabulary

__all__ = [
    "HIDDEN",
    "OR_NAME",
    "SPARSE",
    "AnyValue",
    "Between",
    "Choice",
    "File",
    "Font",
    "Members",
    "Reference",
    "Shared",
    "Symbol",
    "Vocabulary",
]
