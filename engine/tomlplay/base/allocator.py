"""Sets the C library's allocator up for array work."""

import ctypes
import sys
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_LARGEST_REUSED = 32 << 20  # bytes: the most that glibc allows, and to which it raises the threshold by itself


@cache
def reuse_freed_memory() -> None:
    """Keep freed arrays for the next tick. glibc hands them back to the system, and page faults slow a large tick."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED)
