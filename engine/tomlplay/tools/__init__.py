"""Tools around a running game: reloading, replays, tests and export."""
