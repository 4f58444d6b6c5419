"""Counter-based random numbers: each is a hash of what it is for, so none depends on any other."""

import hashlib
from typing import TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array, Floats

Keys: TypeAlias = NDArray[np.uint64]
"""Random keys."""

_MASK = (1 << 64) - 1
# The constants of SplitMix64.
_INCREMENT = 0x9E3779B97F4A7C15
_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, None))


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
    """A new key from two."""
    mixed = (key * _INCREMENT & _MASK) + salt
    unbounded = isinstance(mixed, int)  # arrays wrap round by themselves
    for shift, factor in _ROUNDS:
        if unbounded:
            mixed &= _MASK
        mixed ^= mixed >> shift
        if factor:
            mixed *= factor
    return mixed  # type: ignore[return-value]  # numpy's stubs take uint64 with an int for signed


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
