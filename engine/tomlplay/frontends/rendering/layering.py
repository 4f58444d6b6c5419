"""Puts quads in the order in which they are drawn: by layer, then by call, then as they come within the call."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.frontends.rendering.atlas import ANY_PAGE
from tomlplay.frontends.rendering.quads import Quads, joined

_MANY_LAYERS = 64


def in_order(calls: list[Quads]) -> list[Quads]:
    """The calls, cut wherever another comes between two of their layers, and sorted."""
    mixed = {
        index: _by_layer(quads) for index, quads in enumerate(calls) if isinstance(quads.columns["layer"], np.ndarray)
    }
    if not mixed:
        return sorted(calls, key=_lowest_layer)
    sorted_layers = {index: np.asarray(quads.columns["layer"]) for index, quads in mixed.items()}
    levels = {index: _distinct(layers) for index, layers in sorted_layers.items()}
    # Calls with a layer for each sprite, as in sorting by y, would cut each other to shreds, so they become one.
    deep = [index for index in mixed if len(levels[index]) > _MANY_LAYERS and calls[index].clip is None]
    if len(deep) > 1:
        whole = joined([calls[index] for index in deep])
        return in_order([whole if i == deep[0] else quads for i, quads in enumerate(calls) if i not in deep[1:]])

    plain = np.array([quads.columns["layer"] for index, quads in enumerate(calls) if index not in mixed])
    pieces = []
    for index, quads in enumerate(calls):
        if index not in mixed:
            pieces.append(quads)
            continue
        own = [levels[index]] if len(levels[index]) <= _MANY_LAYERS else []  # apart, each gets the cheapest shader
        cuts = np.concatenate([plain, *own, *(levels[other] for other in levels if other != index)])
        layers = sorted_layers[index]
        ends = np.unique([0, len(layers), *layers.searchsorted(cuts, "left"), *layers.searchsorted(cuts, "right")])
        pieces += [mixed[index].take(slice(start, stop)) for start, stop in pairwise(ends.tolist())]
    return sorted(pieces, key=_lowest_layer)


def each_layer(quads: Quads) -> list[Quads]:
    """The quads of each layer apart, lowest first."""
    quads = _by_layer(quads)
    layers = np.broadcast_to(quads.columns["layer"], quads.count)
    ends = [*layers.searchsorted(_distinct(layers)).tolist(), quads.count]
    return [quads.take(slice(start, stop)) for start, stop in pairwise(ends)]


def _by_layer(quads: Quads) -> Quads:
    """The same quads, lowest layer first."""
    layers = quads.columns["layer"]
    if not isinstance(layers, np.ndarray) or (layers[1:] >= layers[:-1]).all():
        return quads
    small = layers.astype(np.int16)  # numpy sorts these by radix
    return quads.take(np.argsort(small if (small == layers).all() else layers, kind="stable"))


def by_page(quads: Quads) -> Iterator[Quads]:
    """The quads, cut so that each piece has all its pictures on one page of the atlas."""
    pages = quads.columns["page"]
    if not isinstance(pages, np.ndarray):
        yield quads
        return
    pictured = np.flatnonzero(pages != ANY_PAGE)
    used = pages[pictured]
    starts = [0, *pictured[1:][used[1:] != used[:-1]].tolist()]
    for start, stop in pairwise([*starts, quads.count]):
        piece = quads.take(slice(start, stop))
        piece.columns["page"] = int(pages[start:stop].max())
        yield piece


def _distinct(ascending: Array) -> Array:
    return np.append(ascending[:1], ascending[1:][ascending[1:] != ascending[:-1]])


def _lowest_layer(quads: Quads) -> float:
    layer = quads.columns["layer"]
    return float(layer[0] if isinstance(layer, np.ndarray) else layer)
