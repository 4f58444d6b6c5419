"""Entities, their storage, the world of a scene, and the registry of what plugins add."""
