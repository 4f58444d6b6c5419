"""Counter-based chance: a draw is a hash of what it is for, so no draw depends on any other."""

import hashlib
from typing import Any

import numpy as np

_MASK = (1 << 64) - 1


def key_of(text: str) -> int:
    """A 64-bit key for a name, the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest(), "little")


def mix(key: Any, salt: Any) -> Any:
    """A new key from two, each an int or an array of uint64. The constants are those of SplitMix64."""
    key = (key * 0x9E3779B97F4A7C15 & _MASK) + salt & _MASK
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    key = (key ^ key >> 27) * 0x94D049BB133111EB & _MASK
    return key ^ key >> 31


def as_salt(whole: Any) -> Any:
    """A whole number that is not negative, or an array of them, in the form that `mix` takes."""
    return whole.astype(np.uint64) if isinstance(whole, np.ndarray) else int(whole)


def fraction(key: Any) -> Any:
    """A number from 0 up to, but not including, 1."""
    return (key >> 11) * 2.0**-53
