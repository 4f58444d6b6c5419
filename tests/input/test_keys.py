import pytest

from tomlplay.base.faults import Fault
from tomlplay.input.keys import KEYS, key_name


def test_every_name_is_its_own_in_any_case():
    assert [key_name(name.upper()) for name in KEYS] == list(KEYS)


@pytest.mark.parametrize(
    ("text", "name"),
    [("Esc", "escape"), ("Page Up", "page-up"), ("ArrowLeft", "left"), ("minus", "-"), (" ", "space"),
     ("left_shift", "shift"), ("dpad-up", "pad-up"), ("Return", "enter")],
)  # fmt: skip
def test_common_spellings(text, name):
    assert key_name(text) == name


@pytest.mark.parametrize(("text", "hint"), [("spcae", "'space'"), ("", "as printed"), ("%%%", "as printed")])
def test_an_unknown_key_gets_a_hint(text, hint):
    with pytest.raises(Fault, match="no key called") as caught:
        key_name(text)
    assert hint in caught.value.hint and caught.value.place is None


def test_two_keys_at_once_are_explained():
    with pytest.raises(Fault, match="two keys") as caught:
        key_name("ctrl+z")
    assert "held(" in caught.value.hint
