"""Draws and synthesises everything in the assets folder."""
