"""Reads the maps that Tiled saves."""
