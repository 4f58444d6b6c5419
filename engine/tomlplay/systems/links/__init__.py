"""Links between entities: a graph that rules build and read, drawn as lines."""

from dataclasses import replace

from tomlplay import App, Entity, Uses
from tomlplay.systems.links import functions
from tomlplay.systems.links.functions import link_ends
from tomlplay.systems.links.graph import LinkGraph
from tomlplay.systems.links.lines import LinkLines, paint_links

__all__ = ["link_ends", "plugin"]


def plugin(app: App) -> None:
    app.add_resource(
        LinkGraph,
        name="link_graph",
        before_save=LinkGraph.settle,
        on_destroy=LinkGraph.forget,
        on_revive=LinkGraph.relink,
    )
    joining = Uses(own_reads=[Entity], own_writes=[LinkGraph], commutes=True)
    app.add_action("link", functions.link, vectorized=True, uses=joining)
    app.add_action("unlink", functions.unlink, vectorized=True, uses=replace(joining, removes=True))
    adjacent = Uses(own_reads=[Entity, LinkGraph], partners=functions.neighbors)
    app.add_function("linked", functions.linked, vectorized=True, uses=adjacent)
    # Destroying any entity can change these, since it may be a neighbour.
    for nearby in (functions.links, functions.neighbors):
        app.add_function(nearby.__name__, nearby, vectorized=True, uses=Uses(reads=[Entity], own_reads=[LinkGraph]))
    joined = Uses(reads=[Entity, LinkGraph], partners=functions.cluster)
    app.add_function("connected", functions.connected, vectorized=True, uses=joined)
    for far in (functions.cluster, functions.cluster_size):
        app.add_function(far.__name__, far, vectorized=True, uses=Uses(reads=[Entity, LinkGraph]))
    app.add_settings("links", LinkLines)
    app.add_painter(paint_links, needs=LinkLines)
    app.add_report("links", functions.report_links)
