"""Everything that is stored for the user, kept safe from kills, other processes, full disks and damage."""

from tomlplay.userdata.atomic import write_atomically
from tomlplay.userdata.folders import game_folder, safe_name
from tomlplay.userdata.game_index import GameIndex
from tomlplay.userdata.identity import GameIdentity, inode_at
from tomlplay.userdata.settings import CHANNELS, PlayerSettings
from tomlplay.userdata.store import Ranking, Store, StoreData
from tomlplay.userdata.window_size import WindowSize

__all__ = [
    "CHANNELS",
    "GameIdentity",
    "GameIndex",
    "PlayerSettings",
    "Ranking",
    "Store",
    "StoreData",
    "WindowSize",
    "game_folder",
    "inode_at",
    "safe_name",
    "write_atomically",
]
