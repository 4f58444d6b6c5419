"""Everything that is stored for the user, kept safe from kills, other processes, full disks and damage."""

from tomlplay.core.storage.atomic import write_atomically
from tomlplay.core.storage.folders import game_folder, safe_name
from tomlplay.core.storage.identity import Identity
from tomlplay.core.storage.register import Register
from tomlplay.core.storage.settings import CHANNELS, PlayerSettings
from tomlplay.core.storage.store import Cell, Ranking, Row, Store, Value

__all__ = [
    "CHANNELS",
    "Cell",
    "Identity",
    "PlayerSettings",
    "Ranking",
    "Register",
    "Row",
    "Store",
    "Value",
    "game_folder",
    "safe_name",
    "write_atomically",
]
