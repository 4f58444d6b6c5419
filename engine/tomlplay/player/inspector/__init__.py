"""The panel that F1 opens beside a running game."""
