"""The state of a running game as plain data, and the way back. Saves, rewind and reload rest on it."""
