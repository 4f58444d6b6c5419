"""Counter-based random numbers: each is a hash of what it is for, so none depends on any other."""

import hashlib
from typing import TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array, Floats

Keys: TypeAlias = NDArray[np.uint64]
"""Random keys."""

_MASK = (1 << 64) - 1


def key_of(text: str) -> int:
    """A 64-bit key for a name, the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest(), "little")


@overload
def mix(key: int, salt: int) -> int: ...
@overload
def mix(key: Keys, salt: Keys | int) -> Keys: ...
@overload
def mix(key: int, salt: Keys) -> Keys: ...
def mix(key: Keys | int, salt: Keys | int) -> Keys | int:
    """A new key from two. The constants are those of SplitMix64."""
    mixed = (key * 0x9E3779B97F4A7C15 & _MASK) + salt
    unbounded = isinstance(mixed, int)  # arrays wrap round by themselves
    mixed = mixed & _MASK if unbounded else mixed
    mixed ^= mixed >> 30
    mixed *= 0xBF58476D1CE4E5B9
    mixed = mixed & _MASK if unbounded else mixed
    mixed ^= mixed >> 27
    mixed *= 0x94D049BB133111EB
    mixed = mixed & _MASK if unbounded else mixed
    return mixed ^ mixed >> 31  # type: ignore[return-value]  # numpy's stubs take uint64 with an int for signed


def as_salt(whole: Array | float) -> Keys | int:
    """A whole number that is not negative, or an array of them, in the form that `mix` takes."""
    return whole.astype(np.uint64) if isinstance(whole, np.ndarray) else int(whole)


@overload
def fraction(key: int) -> float: ...
@overload
def fraction(key: Keys) -> Floats: ...
def fraction(key: Keys | int) -> Floats | float:
    """A number from 0 up to, but not including, 1."""
    return (key >> 11) * 2.0**-53
