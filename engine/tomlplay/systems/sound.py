"""Sound effects and music. The simulation only says what should be heard; the window plays it."""

from typing import Annotated

import numpy as np

from tomlplay import App, Audit, Names, Number, Settings, Sound, Uses, World, hooks
from tomlplay.arrays import Floats
from tomlplay.checks import GamePlan, Report
from tomlplay.fields import Between

_LOWEST_PITCH, _HIGHEST_PITCH = 0.25, 2.0  # what every sound driver takes


class Music(Settings):
    """Music that loops. A scene without its own keeps that of the scene below it, or else the game's."""

    track: Sound | None = None
    """A WAV, OGG, MP3 or FLAC file. It plays on into a scene that keeps it. Leave it out for silence."""
    volume: Annotated[Number, Between(0, 1)] = 0.5
    """From 0 to 1."""


def wanted_music(world: World) -> tuple[str, float] | None:
    owner = next((scene for scene in reversed(world.scenes) if scene.scene.has(Music)), world)
    music = owner.settings(Music)
    return (music.track, float(music.volume)) if music and music.track else None


def sound(
    world: World, file: Annotated[Names, Sound], volume: Floats | float = 1.0, pitch: Floats | float = 1.0
) -> None:
    """Plays a sound file once, at a volume from 0 to 1. A pitch of 2 is an octave up and twice as fast.

    The pitch is held between 0.25 and 2. Of the plays of one file in a tick, the loudest and then highest is heard.
    """
    outputs = world.outputs
    for name, rows in file.distinct():
        volumes = volume[rows] if isinstance(volume, np.ndarray) else volume
        loudest = min(max(float(volumes.max() if isinstance(volumes, np.ndarray) else volumes), 0.0), 1.0)
        highest = np.where(volumes >= loudest, pitch[rows], 0).max() if isinstance(pitch, np.ndarray) else pitch
        levels = loudest, min(max(float(highest), _LOWEST_PITCH), _HIGHEST_PITCH)
        for index, output in enumerate(outputs):
            if output.kind == "sound" and output.value[0] == name:
                outputs[index] = output._replace(value=_play(name, *max(levels, (*output.value[1:], 1.0)[:2])))
                break
        else:
            world.output("sound", _play(name, *levels))


def _play(name: str, volume: float, pitch: float) -> tuple[str, float] | tuple[str, float, float]:
    return (name, volume) if pitch == 1 else (name, volume, pitch)


def add_audit(game: GamePlan, report: Report) -> None:
    game.audits.append(_note_effects)


def _note_effects(audit: Audit) -> None:
    for call in audit.calls("sound"):
        for found in audit.values(call.arguments["file"]):
            audit.assets.play(Names.table[found.value])


def plugin(app: App) -> None:
    app.add_check(add_audit)
    app.add_settings("music", Music, scope="game")
    app.add_settings("music", Music)
    app.add_action("sound", sound, vectorized=True, uses=Uses())
    app.add_hook(hooks.wanted_music, wanted_music)
