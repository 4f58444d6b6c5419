"""A running game: the scene stack, ticks, scripts and snapshots."""
