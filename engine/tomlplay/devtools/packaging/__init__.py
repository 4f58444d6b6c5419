"""Writes a game out whole: as a zip, as a program, or as the start of a new one."""
