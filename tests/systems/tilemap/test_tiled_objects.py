import pytest

from support.tiled import played, project, properties, tmx
from tomlplay.testing import faults


def with_objects(inner, game, more=""):
    return played(tmx(f'<objectgroup offsetx="1">{inner}</objectgroup>'), game, more)


@pytest.mark.parametrize("name", ["walk speed", "WalkSpeed", "walk-speed", "walk_speed"])
def test_a_property_reaches_its_var_however_it_is_spelled(name):
    game = with_objects(f'<object type="npc">{properties(**{name: 3})}</object>', "prefabs.npc.vars.walk_speed = 0")
    assert game["first(npc).walk_speed"] == 3


@pytest.mark.parametrize(
    ("first", "written", "value"),
    [
        ("false", 'value="true">', True),
        ('""', 'type="int" value="3">', "3"),
        ('""', 'type="color" value="#80102030">', "#10203080"),
        ('""', ">two\nlines", "two\nlines"),
        ('""', 'type="file" value="art\\a.png">', "art/a.png"),
        ("0", 'type="object" value="7">', 7),
        ("[0, 0]", f'type="class">{properties(y=2)}', [0, 2]),
        ("{ hp = 1 }", f'type="class">{properties(hp=2)}', {"hp": 2}),
        ("[1, 2, 3]", 'type="list"><item type="int" value="4"/><item value="5"/>', [4, 5]),
    ],
)
def test_each_type_of_property_gives_its_value(first, written, value):
    inner = f'<object type="npc"><properties><property name="it" {written}</property></properties></object>'
    assert with_objects(inner, f"prefabs.npc.vars.it = {first}").entities()[0]["vars"]["it"] == value


@pytest.mark.parametrize("shape", ["polygon", "polyline"])
def test_polygons_and_lines_arrive_as_points_of_the_field(shape):
    inner = f'<object type="route" x="10" y="20" rotation="90"><{shape} points="0,0 8,0 8,4"/></object>'
    (route,) = with_objects(inner, "prefabs.route.vars.points = [[0, 0]]", "position = [100, 0]").entities()
    assert (route["position"], route["vars"]["points"]) == ([111, 20], [[111, 20], [111, 28], [107, 28]])
    assert with_objects(inner, "prefabs.route.vars.points = 5")["first(route).points"] == 5


def test_a_property_that_points_to_an_object_gives_its_entity():
    def lever(target):
        pointing = f'<properties><property name="door" type="object" value="{target}"/></properties>'
        return f'<object id="1{target}" type="lever">{pointing}</object>'

    inner = lever(2) + lever(0) + lever(12) + '<object id="2" type="door" x="40"/>'
    game = 'prefabs.door = {}\nprefabs.lever.vars.door = "{none(door)}"'
    *levers, door = with_objects(inner, game).entities()
    assert [each["vars"]["door"] for each in levers] == [door["id"], None, None]
    found = faults(**project(tmx(f"<objectgroup>{inner}</objectgroup>"), game))
    assert [each.message for each in found if "a.tmx" in each.message] == [
        "in object 112 of 'a.tmx': the 'door' of a lever points to a lever, which it cannot hold"
    ]
