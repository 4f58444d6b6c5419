"""The types of values, and the classes that declare tables of TOML."""
