"""Finds a game's plugins, and keeps their mistakes from passing in silence or as tracebacks."""
