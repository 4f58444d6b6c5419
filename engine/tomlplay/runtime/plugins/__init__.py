"""Finds a game's plugins, and keeps their slips from passing in silence or as tracebacks."""
