import io
import wave

import pytest
from PIL import Image

from support.games import pointed_at, rule
from tomlplay.base.limits import Limits
from tomlplay.runtime.audit import audit
from tomlplay.testing import load


def picture(width, height):
    Image.new("RGB", (width, height)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def second_of_sound():
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 1000, 0, "NONE", ""))
        sound.writeframes(bytes(1000))
    return file.getvalue()


FILES = {"even.png": picture(50, 30), "odd.png": picture(48, 30), "a.wav": second_of_sound()}
FOX = 'prefabs.fox.sprite = { image = "even.png", sheet = [5, 3] }\nscenes.play.spawn.fox = 1\n'


def found(text, **options):
    return audit(load(FOX + text, files=FILES, **options))


@pytest.mark.parametrize(
    "text",
    [
        'prefabs.cub = { extends = "fox", sprite.image = "odd.png" }',
        'scenes.play.spawn.other = { prefab = "fox", sprite.image = "odd.png" }',
        rule(do="spawn(fox, sprite={image: 'odd.png'})"),
        rule(each="fox", do="fox.sprite.image = 'odd.png'"),
        'data.coats = ["even.png", "odd.png"]' + rule(each="fox", do="fox.sprite.image = pick(coats)"),
        'prefabs.beast.sprite.size = 9\nprefabs.fox.extends = "beast"'
        + rule(each="beast", do="beast.sprite.image = 'odd.png'"),
        'scenes.play.tilemap = { rows = "#", legend."#".frame = 1, image = "odd.png", sheet = [5, 3] }',
    ],
)
def test_a_sheet_that_does_not_divide_its_picture_is_an_error(text):
    [fault] = found(text)
    assert fault.severity == "error"
    assert fault.message == "'odd.png' is 48 by 30 pixels, which sheet = [5, 3] does not divide"
    assert pointed_at(fault).lstrip("\"'").startswith("[5, 3]" if "tilemap" in text else "odd.png")
    assert not found(text.replace("odd.png", "even.png"))


def test_a_picture_is_held_against_its_own_sheet():
    assert not found('scenes.play.spawn.other = { prefab = "fox", sprite = { image = "odd.png", sheet = [6, 3] } }')


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('prefabs.cub = { extends = "fox", sprite.sheet = [2, 1] }', "even.png"),
        (rule(do="sound('a.wav')"), "a.wav"),
    ],
)
def test_cuts_and_decoded_effects_count_against_the_limit(text, name):
    [fault] = found(text, limits=Limits(asset_bytes=10_000 if name == "even.png" else 180_000))
    assert (fault.severity, pointed_at(fault).lstrip("\"'")[: len(name)]) == ("warning", name)
    assert "asset-bytes" in fault.hint
    assert not found(text, limits=Limits(asset_bytes=200_000))


def test_music_is_not_held_decoded():
    assert not found('music.track = "a.wav"', limits=Limits(asset_bytes=100_000))
