"""Reads the projects that LDtk saves."""
