"""Aseprite's blend modes, rounded as it rounds them, so that a file looks like the picture exported from it."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tomlplay.base.arrays import Array

Pixels: TypeAlias = NDArray[np.uint8]
"""Rows of RGBA, not premultiplied."""
_Mix: TypeAlias = Callable[[Array, Array], Array]
"""From the colours of the backdrop and the source, each from 0 to 255, to the one that is laid over the backdrop."""
_BATCH = 1 << 16  # pixels that are mixed at a time, each of which takes some hundred bytes meanwhile


def product(first: Any, second: Any) -> Any:
    """Of two shares of 255, as numbers or arrays."""
    whole = first * second + 128
    return ((whole >> 8) + whole) >> 8


def blend(backdrop: Pixels, source: Pixels, opacity: int, mode: int) -> None:
    """Lay `source` over `backdrop`, in place. `mode` is the number that the file has."""
    mix = _MODES[mode] if mode < len(_MODES) else None
    step = max(_BATCH // max(source.shape[1], 1), 1)
    for top in range(0, len(source), step):
        below, above = backdrop[top : top + step], source[top : top + step]
        mixed = above[..., 3] != 0
        if opacity == 255:  # most pixels are simply copied
            copied = mixed & ((below[..., 3] == 0) | ((above[..., 3] == 255) & (mix is None)))
            np.copyto(below, above, where=copied[..., None])
            mixed &= ~copied
        if mixed.any():
            below[mixed] = _blended(below[mixed].astype(np.int32), above[mixed].astype(np.int32), opacity, mix)


def _blended(backdrop: Array, source: Array, opacity: int, mix: _Mix | None) -> Array:
    cover, alpha = backdrop[:, 3:], product(source[:, 3:], opacity)
    total = alpha + cover - product(cover, alpha)

    def laid_over(color: Array) -> Array:
        change = ((color - backdrop[:, :3]) * alpha / np.maximum(total, 1)).astype(np.int32)
        return np.asarray(backdrop[:, :3] + change)

    color = laid_over(source[:, :3])
    if mix:  # it counts for as much as there is a backdrop
        mixed = laid_over(mix(backdrop[:, :3], source[:, :3]))
        for share in cover, product(cover, alpha):
            color = color + product(mixed - color, share)
    return np.hstack([color, total])


def _screen(backdrop: Array, source: Array) -> Array:
    return np.asarray(backdrop + source - product(backdrop, source))


def _hard_light(backdrop: Array, source: Array) -> Array:
    return np.where(source < 128, product(backdrop, 2 * source), _screen(backdrop, 2 * source - 255))


def _divide(backdrop: Array, source: Array) -> Array:
    quotient = (backdrop * 255 + source // 2) // np.maximum(source, 1)
    return np.asarray(np.minimum(quotient, 255))


def _soft_light(backdrop: Array, source: Array) -> Array:
    below, above = backdrop / 255, source / 255
    lightest = np.where(below <= 0.25, ((16 * below - 12) * below + 4) * below, np.sqrt(below))
    result = below + (2 * above - 1) * np.where(above <= 0.5, below * (1 - below), lightest - below)
    return np.asarray(result * 255 + 0.5).astype(np.int32)


def _luminosity(color: Array) -> Array:
    return np.asarray(0.3 * color[:, :1] + 0.59 * color[:, 1:2] + 0.11 * color[:, 2:])


def _composed(hue: Array, saturation: Array, luminosity: Array) -> Array:
    """The colour that has each of these from another."""
    color, light = hue / 255, _luminosity(luminosity / 255)
    if saturation is not hue:
        spread, wanted = (np.ptp(each, axis=1, keepdims=True) for each in (color, saturation / 255))
        color = (color - color.min(axis=1, keepdims=True)) * wanted / np.where(spread, spread, 1)
    color = color + (light - _luminosity(color))
    light, low, high = _luminosity(color), color.min(axis=1, keepdims=True), color.max(axis=1, keepdims=True)
    color = np.where(low < 0, light + (color - light) * light / np.maximum(light - low, 1e-12), color)
    color = np.where(high > 1, light + (color - light) * (1 - light) / np.maximum(high - light, 1e-12), color)
    return np.asarray(255 * color).clip(0, 255).astype(np.int32)


_MODES: tuple[_Mix | None, ...] = (
    None,  # normal
    product,  # multiply
    _screen,
    lambda backdrop, source: _hard_light(source, backdrop),  # overlay
    np.minimum,  # darken
    np.maximum,  # lighten
    lambda backdrop, source: _divide(backdrop, 255 - source),  # colour dodge
    lambda backdrop, source: 255 - _divide(255 - backdrop, source),  # colour burn
    _hard_light,
    _soft_light,
    lambda backdrop, source: np.abs(backdrop - source),  # difference
    lambda backdrop, source: backdrop + source - 2 * product(backdrop, source),  # exclusion
    lambda backdrop, source: _composed(source, backdrop, backdrop),  # hue
    lambda backdrop, source: _composed(backdrop, source, backdrop),  # saturation
    lambda backdrop, source: _composed(source, source, backdrop),  # colour
    lambda backdrop, source: _composed(backdrop, backdrop, source),  # luminosity
    lambda backdrop, source: np.minimum(backdrop + source, 255),  # addition
    lambda backdrop, source: np.maximum(backdrop - source, 0),  # subtract
    _divide,
)
