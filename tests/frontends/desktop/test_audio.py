import time
import wave
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.frontends.audio import VOICES, Audio
from tomlplay.frontends.desktop.speaker import PygletSpeaker
from tomlplay.frontends.stage import Sound
from tomlplay.media.images import AssetBudget
from tomlplay.userdata import PlayerSettings

DEFAULTS = PlayerSettings()


@pytest.fixture
def faults():
    return []


@pytest.fixture
def speaker(offscreen, openal):
    (speaker := PygletSpeaker()).start()
    return speaker


@pytest.fixture
def audio(speaker, tmp_path, faults):
    """A name's part before any # is a file: a second of 440 Hz, in one of several formats."""
    for name in ("tone.wav", "tone.ogg", "tone.mp3"):
        soundfile.write(tmp_path / name, np.sin(np.arange(22050) * 2 * np.pi * 440 / 22050) / 2, 22050)
    audio = Audio(speaker)
    audio.use(lambda name: tmp_path / name.partition("#")[0], AssetBudget(Limits()), faults.append)
    yield audio
    audio.close()


@pytest.mark.parametrize("name", ["tone.wav", "tone.ogg", "tone.mp3"])
def test_each_format_decodes_to_its_tone(audio, tmp_path, name):
    from tomlplay.frontends.desktop.decoding import load_sound

    left = np.frombuffer(load_sound(tmp_path / name, AssetBudget(Limits())), np.int16)[::2]
    assert np.abs(np.fft.rfft(left, 44100)).argmax() == 440
    with pytest.raises(Fault, match="would pass the limit"):
        load_sound(tmp_path / name, AssetBudget(Limits(asset_bytes=100_000)))


def test_music_repeats_without_a_gap(audio, tmp_path):
    from tomlplay.frontends.desktop.decoding import Loop, load_sound

    once = load_sound(tmp_path / "tone.ogg", AssetBudget(Limits()))
    assert Loop(tmp_path / "tone.ogg", AssetBudget(Limits())).get_audio_data(len(once) * 3).data == once * 3


def test_five_hundred_sounds_share_the_voices(audio, faults):
    audio.play([Sound("tone.wav", volume / 500) for volume in range(500)], DEFAULTS)
    assert [player.volume for player, _ in audio.voices] == [499 / 500]
    for _ in range(16):
        audio.play([Sound(f"tone.wav#{index}") for index in range(500)], DEFAULTS)
    assert len(audio.voices) == VOICES and all(voice.player.playing for voice, _ in audio.voices) and not faults


def test_music_restarts_only_for_another_track_or_a_changed_file(audio, tmp_path):
    audio.loop(Sound("tone.ogg"), DEFAULTS)
    first = audio.music
    audio.reload([tmp_path / "tone.wav"])
    quiet = PlayerSettings()
    quiet.set_volume("music", 0.5)
    audio.loop(Sound("tone.ogg", 0.5), quiet)
    assert audio.music is first and first.player.playing and first.volume == 0.25
    audio.reload([tmp_path / "tone.ogg"])
    audio.loop(Sound("tone.ogg"), DEFAULTS)
    assert audio.music not in {first, None}
    audio.loop(None, DEFAULTS)
    assert audio.music is None


def test_muting_reaches_what_is_playing(audio):
    settings = PlayerSettings()
    for settings.muted, volume in ((False, 1), (True, 0)):
        audio.play([Sound("tone.wav")], settings)
        audio.loop(Sound("tone.ogg"), settings)
        assert [audio.music.player.volume, *(voice.player.volume for voice, _ in audio.voices)] == [volume, volume]


def test_bad_files_are_reported_once_and_empty_ones_do_not_hang(audio, tmp_path, faults):
    (tmp_path / "bad.ogg").write_text("not a sound")
    with wave.open(str(tmp_path / "empty.wav"), "wb") as empty:
        empty.setparams((1, 2, 8000, 0, "NONE", ""))
    for _ in range(3):
        audio.play([Sound("missing.wav"), Sound("empty.wav")], DEFAULTS)
        audio.loop(Sound("bad.ogg"), DEFAULTS)
    assert [fault.message.split("'")[1] for fault in faults] == ["missing.wav", "bad.ogg"]
    audio.loop(Sound("empty.wav"), DEFAULTS)
    assert not audio.voices


def test_a_sound_that_is_too_long_is_refused_by_its_header_and_leaves_room_for_others(audio, tmp_path, faults):
    with wave.open(str(tmp_path / "long.wav"), "wb") as file:
        file.setparams((1, 1, 100, 0, "NONE", ""))
        file.writeframes(bytes(100 * 10_000))
    audio.play([Sound("long.wav", 1), Sound("tone.wav", 1)], DEFAULTS)
    assert [fault.message.split()[0] for fault in faults] == [f"{10_000 * 44_100 * 4:,}"]
    assert [sound.name for _, sound in audio.voices] == ["tone.wav"]


def test_a_reload_gives_back_the_room_that_sounds_took(audio, tmp_path, faults):
    audio.use(tmp_path.joinpath, AssetBudget(Limits(asset_bytes=200_000)), faults.append)
    audio.play([Sound("tone.wav", 1)], DEFAULTS)
    audio.reload(())
    audio.play([Sound("tone.ogg", 1)], DEFAULTS)
    assert (len(audio.voices), faults) == (2, [])


def test_a_device_that_fails_gives_silence_and_the_music_goes_on_when_it_is_back(audio, speaker, faults, monkeypatch):
    from pyglet.media.drivers import get_audio_driver, openal

    audio.loop(Sound("tone.ogg"), DEFAULTS)
    audio.play([Sound("tone.wav")], DEFAULTS)
    track, now = audio.music.source, time.monotonic()
    monkeypatch.setattr(get_audio_driver(), "create_audio_player", Mock(side_effect=AttributeError))
    with monkeypatch.context() as unplugged:
        unplugged.setattr(openal, "create_audio_driver", Mock(side_effect=OSError))
        unplugged.setattr("pyglet.options.audio", ("openal", "silent"))
        unplugged.setattr(time, "monotonic", Mock(return_value=now + 10))
        audio.play([Sound("tone.mp3")], DEFAULTS)
        speaker.watch()
    audio.play([], DEFAULTS)
    audio.loop(Sound("tone.ogg", 0.5), DEFAULTS)
    assert (audio.voices, audio.music.player, faults) == ([], None, [])

    monkeypatch.setattr(time, "monotonic", Mock(return_value=now + 20))
    speaker.watch()
    audio.play([Sound("tone.wav")], DEFAULTS)
    assert (audio.music.player.playing, audio.music.player.volume, audio.music.source) == (True, 0.5, track)
    assert type(audio.voices[0][0].player._audio_player).__name__ == "OpenALAudioPlayer"
