"""Checks a merged tree and compiles it into a game's plan."""
