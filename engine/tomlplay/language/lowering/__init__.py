"""Rewrites checked code into what the back ends run: actions are written out, and code is cut at its waits."""
