"""Sets memory management up for the work at hand."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_LARGEST_REUSED = 32 << 20  # bytes: the most that glibc allows, and to which it raises the threshold by itself


@cache
def reuse_freed_memory() -> None:
    """Keep freed arrays for the next tick. glibc hands them back to the system, and page faults slow a large tick."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED)


@contextmanager
def without_collecting() -> Iterator[None]:
    """For work that makes many objects and little garbage, which looking for garbage would only slow."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        _age_objects_once()
        if collecting:
            gc.enable()


@cache
def _age_objects_once() -> None:
    """Moves them to the collector's oldest generation unexamined. A later load leaves garbage: the game before it."""
    gc.freeze()
    gc.unfreeze()
