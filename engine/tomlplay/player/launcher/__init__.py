"""The screen from which games and their mods are chosen."""
