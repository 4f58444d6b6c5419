"""Tools for people who make games."""
