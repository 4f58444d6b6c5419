"""A running game as data: snapshots, hashes, saves and replays."""
