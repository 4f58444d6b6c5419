"""Random keys, for functions and actions whose random numbers must not depend on the order of matches."""

from tomlplay.base.randomness import fraction, key_of, mix
from tomlplay.language.library.signatures import RandomKey

__all__ = ["RandomKey", "fraction", "key_of", "mix"]
