"""Trigonometry, in degrees, and powers, which give the same bits on every machine. They take numbers or arrays."""

from tomlplay.base.exact import atan2, cos, exp, log, power, sin, sincos

__all__ = ["atan2", "cos", "exp", "log", "power", "sin", "sincos"]
