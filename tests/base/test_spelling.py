import pytest
from hypothesis import given
from hypothesis import strategies as st

from tomlplay.base.faults import closest


def pairs(text):
    return pytest.mark.parametrize(("written", "meant"), [pair.split(">") for pair in text.split()])


@pairs("""
    scroe>score velocty>velocity destory>destroy ph>hp hpp>hp colour>color centre>center Gold>gold spd>speed
    vel>velocity hover>hovered rotate>rotation collision>collider spinning>spin enemys>enemies lifes>lives
    maxSpeed>max_speed maxspeed>max_speed speed_max>max_speed speed>max_speed play_sound>sound page_up>page-up
    sheild>shielded gameovr>game_over ui/confrm.wav>ui/confirm.wav level4>level3 größe>grüße очки>очко
""")
def test_a_slip_or_another_form_gets_its_hint(written, meant):
    assert closest(written, ["timer", meant, "anchor"]) == meant


@pairs("""
    hover>overlap angle>value damage>image rotate>state texture>text width>height cover>color enter>event scale>scene
    delete>delay friction>position print>pointer mass>max update>rate enemy_speed>enemy_size q>x
    art/dragon.png>art/crab.png
""")
def test_a_different_word_gets_none(written, meant):
    assert closest(written, [meant]) == ""


def test_a_fitting_choice_wins_over_one_with_more_letters_in_common():
    assert closest("stpe", ["strpoe_x", "step"]) == "step"


@given(st.text(max_size=12), st.lists(st.text(max_size=12), max_size=4))
def test_any_text_gives_a_choice_or_none(written, choices):
    assert closest(written, choices) in ["", *choices]
