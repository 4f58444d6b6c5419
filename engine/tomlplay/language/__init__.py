"""Expressions and actions: parsing, type checks and compilation to closures."""

# Importing these registers the built-in calls. `expressions` must come first, since the others call back into it.
from tomlplay.language import expressions  # isort: skip
from tomlplay.language import actions, groups, spawning

__all__ = ["actions", "expressions", "groups", "spawning"]
