"""From TOML files to a checked definition of a game."""
