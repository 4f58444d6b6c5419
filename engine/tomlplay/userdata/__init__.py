"""Everything that is stored for the user, kept safe from kills, other processes, full disks and damage."""

from tomlplay.userdata.atomic import write_atomically
from tomlplay.userdata.folders import game_folder, safe_name
from tomlplay.userdata.identity import Identity, inode_at
from tomlplay.userdata.register import Register
from tomlplay.userdata.settings import CHANNELS, PlayerSettings
from tomlplay.userdata.store import Cell, Ranking, Row, Store, Value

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
    "inode_at",
    "safe_name",
    "write_atomically",
]
