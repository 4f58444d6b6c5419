from tomlplay.input.keys import KEYBOARD
from tomlplay.input.places import MAC_CODES, PC_CODES, PLACES, WEB_CODES, layout_of


def test_every_system_has_each_place_once():
    for codes in (PC_CODES, MAC_CODES, WEB_CODES):
        assert sorted(codes.values()) == sorted(PLACES)
    assert {name for name in KEYBOARD if len(name) == 1} - PLACES == set("+*#")


def test_a_layout_holds_what_differs_on_the_keys():
    french = {"q": "a", "w": "Z", "e": "e", "2": "é", "'": "ù", "m": ",", "[": "", "]": "\0"}
    assert layout_of(french) == {"q": "a", "w": "z", "'": "ù", "m": ","}
    assert layout_of({"q": "/", "w": "'", "e": "ק"}) == layout_of({"w": "ц", "/": "."}) == {}
