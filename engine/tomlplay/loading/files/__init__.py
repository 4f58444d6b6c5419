"""Finds a game's files, and reads TOML into trees that know where each value is written."""
