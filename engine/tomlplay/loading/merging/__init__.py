"""Makes one tree of a game's includes, mods, `--set` lines and inheritance."""
