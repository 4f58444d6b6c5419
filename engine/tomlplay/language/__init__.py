"""Expressions and actions: parsing, type checks and compilation to closures."""
