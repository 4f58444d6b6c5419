import itertools
import random

import numpy as np
import pytest

from tomlplay import Fault, Position
from tomlplay.base.limits import Limits
from tomlplay.language import dispatch
from tomlplay.persistence.snapshots.restoring import restore
from tomlplay.persistence.snapshots.taking import take
from tomlplay.persistence.state import hash_of, state_of
from tomlplay.runtime.game import Game
from tomlplay.runtime.load import load_game
from tomlplay.systems.links import link_ends
from tomlplay.systems.links.clusters import Clusters
from tomlplay.systems.links.graph import LinkGraph
from tomlplay.testing import play

ROW = """
prefabs.node = {{ position = ["{{index * 10}}", 0], collider.size = 12, vars = {{ seen = 0, n = "{{index + 1}}" }} }}
scenes.play.spawn.node = {count}
scenes.play.rules.join = {{ on = "touch(a=node, b=node)", do = "link(a, b)" }}
"""


def chain(count, more=""):
    game = play(ROW.format(count=count) + more)
    game.step()
    return game


def node(number):
    return f"first(s for s in node if s.n == {number})"


def pairs(game):
    return [list(pair) for pair in zip(*link_ends(game.world), strict=True)]


def test_a_pair_links_once_and_nothing_links_to_itself():
    game = chain(3)
    game.do(f"link({node(2)}, {node(1)})\nlink({node(3)}, {node(3)})")
    assert state_of(game.game)["links"] == [[1, 2], [2, 3]]
    assert [game[f"links({node(n)})"] for n in (1, 2, 3)] == [1, 2, 1]


def test_unlinking_works_from_either_end_and_passes_over_strangers():
    game = chain(3)
    game.do(f"unlink({node(2)}, {node(1)})\nunlink({node(1)}, {node(3)})")
    assert pairs(game) == [[2, 3]]
    assert not game[f"linked({node(1)}, {node(2)})"]


@pytest.mark.parametrize("count", [4, 60])
def test_later_matches_see_the_links_of_a_destroyed_entity_gone(count):
    game = chain(
        count, 'scenes.play.rules.cut = { on = "tick", each = "node", when = "links(node) == 1", do = "destroy(node)" }'
    )
    assert game["count(node)"] == 1
    assert pairs(game) == []


def test_a_destroyed_entity_cannot_be_linked():
    game = chain(3, f'scenes.play.rules.late = {{ on = "destroyed(node)", do = "link(node, {node(3)})" }}')
    game.do(f"destroy({node(1)})")
    game.step()
    assert pairs(game) == [[2, 3]]


def test_what_a_system_destroys_loses_its_links():
    game = play(ROW.format(count=3), mods=['prefabs.node = { edges = "destroy", velocity = [0, 0] }']).step()
    game.do(f"{node(1)}.position = [-500, 0]")
    game.step()
    assert pairs(game) == [[2, 3]]


@pytest.mark.parametrize("count", [5, 50])
def test_neighbors_are_a_group(count):
    game = chain(
        count,
        'scenes.play.rules.add = { on = "tick", each = "node", do = "node.seen = sum(s.n for s in neighbors(node))" }',
    )
    assert [game[f"{node(n)}.seen"] for n in (1, 3, count)] == [2, 6, count - 1]
    assert game[f"first(neighbors({node(3)})).n"] == 2


def test_clusters_split_when_a_member_goes():
    game = chain(7)
    assert game[f"connected({node(1)}, {node(7)})"]
    game.do(f"destroy({node(2)})")
    assert not game[f"connected({node(1)}, {node(7)})"]
    assert [game[f"cluster_size({node(n)})"] for n in (1, 5)] == [1, 5]
    assert [game[f"sum(s.n for s in cluster({node(n)}))"] for n in (1, 5)] == [1, 25]


@pytest.mark.parametrize("seed", range(10))
def test_clusters_equal_a_flood_fill(seed):
    rng = random.Random(seed)
    edges = [sorted(rng.sample(range(1, 80), 2)) for _ in range(seed * 10)]
    sets = {one: {one} for one in range(1, 80)}
    for first, second in edges:
        joined = sets[first] | sets[second]
        sets.update(dict.fromkeys(joined, joined))
    found, ids = Clusters(*np.array(edges, np.int64).reshape(-1, 2).T), np.arange(1, 80)
    assert found.find(ids)[0].tolist() == [min(sets[one]) for one in sets]
    assert found.members(ids).tolist() == [member for one in sets for member in sorted(sets[one])]


@pytest.mark.parametrize("seed", range(10))
def test_any_mix_of_small_and_large_changes_equals_a_set(seed):
    rng, graph, model, ids = random.Random(seed), LinkGraph(), set(), range(1, 60)
    for _ in range(300):
        one, other = sorted(rng.sample(ids, 2))
        many = [tuple(sorted(rng.sample(ids, 2))) for _ in range(rng.choice([1, 200]))]
        match rng.choices(["flip", "add", "discard", "forget", "forget many"], [30, 2, 1, 3, 1])[0]:
            case "flip":
                (graph.unlink if (one, other) in model else graph.link)(np.array([one]), np.array([other]))
                model ^= {(one, other)}
            case "add":
                graph.link(*np.array(many).T)
                model |= set(many)
            case "discard":
                graph.unlink(*np.array(many).T)
                model -= set(many)
            case "forget":
                graph.forget(one)
                model = {pair for pair in model if one not in pair}
            case "forget many":
                graph.forget(np.array([one, other]))
                model = {pair for pair in model if one not in pair and other not in pair}
        around = sorted(sum(pair) - one for pair in model if one in pair)
        twice = np.array([one, one])
        assert (graph.count, graph.degrees(twice).tolist()) == (len(model), [len(around)] * 2)
        assert graph.neighbors(twice).tolist() == around * 2
        assert graph.linked(np.array([other]), np.array([one])).item() == ((one, other) in model)
    assert list(zip(*graph.pairs(), strict=True)) == sorted(model)


CROWD = """
vars.total = 0
game.size = [{side}, {side}]
scenes.play.spawn.node = {count}
[prefabs.node]
position = "{{random_point()}}"
velocity = "{{polar(300, random(0, 360))}}"
edges = "wrap"
collider.size = 24
vars.seen = 0
[scenes.play.rules]
seed = {{ on = "overlap(a=node, b=node)", when = "chance(0.3)", do = "link(a, b)" }}
tried = {{ on = "overlap(a=node, b=node)", do = '''{body}''' }}
"""
BODIES = {
    "capped": ("if links(a) < 2 and links(b) < 2:\n    link(a, b)", True),
    "toggled": ("if linked(a, b):\n    unlink(a, b)\nelse:\n    link(b, a)\ntotal += links(a)", True),
    "counted": ("link(a, b)\na.seen += count(neighbors(b))", True),
    "culled": ("if linked(a, b) and chance(0.1):\n    destroy(a)\nlink(a, b)", True),
    "pruned": ("total += links(b)\nif links(a) > 2:\n    destroy(a)", False),
    "second-hand": ("if all(links(s) < 3 for s in neighbors(a)):\n    link(a, b)", False),
    "forest": ("if not connected(a, b):\n    link(a, b)", False),
    "budding": ("if chance(0.05):\n    link(a, spawn(node))", False),
}


@pytest.mark.parametrize(("count", "side"), [(6, 50), (250, 400)])
@pytest.mark.parametrize("name", BODIES)
def test_waves_equal_one_match_at_a_time(name, count, side, monkeypatch):
    body, in_waves = BODIES[name]

    def outcome():
        game = play(CROWD.format(count=count, side=side, body=body))
        game.step(4)
        assert bool(game.world.scene.rules[1].code.strategy.one_by_one) != in_waves
        return state_of(game.game)

    quick = outcome()
    monkeypatch.setattr(dispatch, "arrays_from", lambda rule: 10**9)
    assert quick == outcome()
    assert quick["links"]


def test_a_hundred_thousand_links_are_made_read_drawn_and_ended():
    game = play("""
prefabs.node = { position = ["{index // 2 % 400 * 20}", "{index // 800 * 20}"], collider.size = 8, vars.seen = 0 }
scenes.play.spawn.node = 200000
scenes.play.links.width = "{links(a)}"
scenes.play.rules.join = { on = "touch(a=node, b=node)", when = "links(a) < 1", do = "link(a, b)" }
scenes.play.rules.cull = { on = "tick", each = "node", when = ["time > dt", "node.id % 4 == 0"], do = "destroy(node)" }
""")
    game.step()
    (lines,) = game.canvas().drawings[-1].in_field
    assert len(lines.values["x"]) == 100_000
    game.step()
    assert len(link_ends(game.world)[0]) == 50_000


def test_links_that_share_their_ends_are_made_together():
    assert pairs(chain(500)) == [[number, number + 1] for number in range(1, 500)]


@pytest.mark.parametrize("count", [5, 40])
def test_the_limit(count, tmp_path):
    path = tmp_path / "game.toml"
    path.write_text(ROW.format(count=count))
    Game(load_game(path, limits=Limits(links=count - 1))).step()
    with pytest.raises(Fault, match="links would pass the limit") as caught:
        Game(load_game(path, limits=Limits(links=count - 2))).step()
    assert caught.value.place.line == 4


def test_lines_take_their_look_from_their_ends():
    look = """color = "{'#ff0000' if a.n == 1 else '#0000ff'}", width = "{b.n}", when = "b.n < 4" """
    (lines,) = chain(5, f"scenes.play.links = {{ {look} }}").canvas().drawings[-1].in_field
    assert lines.values["x"].tolist() == [5, 15]
    assert lines.values["height"].tolist() == [2, 3]
    assert lines.values["color"].tolist() == [0xFF0000FF, 0x0000FFFF]


def test_ends_follow_entities_whose_rows_have_moved():
    game = chain(6)
    link_ends(game.world)
    game.do(f"destroy({node(1)})")
    game.step()
    a, b = link_ends(game.world)
    assert list(zip(a.view(Position).x, b.view(Position).x, strict=True)) == list(itertools.pairwise(range(10, 60, 10)))


def test_a_snapshot_holds_links_made_one_at_a_time():
    game = chain(4)
    snapshot, digest = take(game.game), hash_of(game.game)
    game.do(f"destroy({node(2)})")
    restore(game.game, snapshot)
    assert pairs(game) == [[1, 2], [2, 3], [3, 4]]
    assert hash_of(game.game) == digest


def test_clusters_that_take_in_links_equal_those_made_afresh():
    edges = np.random.default_rng(1).integers(1, 60, (50, 2))
    grown, afresh, ids = Clusters(*edges[:15].T), Clusters(*edges.T), np.arange(1, 65)
    for batch in np.split(edges[15:], [1, 2, 20]):
        grown.merge(*batch.T)
    (names, sizes), (fresh_names, fresh_sizes) = grown.find(ids), afresh.find(ids)
    assert np.array_equal(sizes, fresh_sizes)
    assert np.array_equal(names == names[:, None], fresh_names == fresh_names[:, None])
