"""The format's meaning, spelled out one match at a time in plain Python. It shares no code with the engine.

It covers one scene with box colliders and slow movers, and has no random numbers and no type checks.
It knows what the functions and actions of support/toys.py do.
"""

from support.naive.scene import Naive
from support.naive.values import Broken, Thing, TooBusy

__all__ = ["Broken", "Naive", "Thing", "TooBusy"]
