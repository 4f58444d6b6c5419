"""Reads picture and sound files, within the limits on their size."""
