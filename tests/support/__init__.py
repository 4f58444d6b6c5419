"""Tools for tests that use tomlplay from outside, as a person would."""

from support.processes import ROOT, TOMLPLAY, cli, wait_until
from support.window import Window

__all__ = ["ROOT", "TOMLPLAY", "Window", "cli", "wait_until"]
