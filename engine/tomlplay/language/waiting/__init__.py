"""Matches that have come to a wait: how they are filed, how they go on, and what new ones do meanwhile."""
