"""Sound effects and music. The simulation only says what should be heard; the window plays it."""

from typing import Annotated

import numpy as np

from tomlplay import App, Audit, Names, Number, Settings, Sound, Uses, World, hooks
from tomlplay.arrays import Floats
from tomlplay.checks import GamePlan, Report
from tomlplay.fields import Between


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


def sound(world: World, file: Annotated[Names, Sound], volume: Floats | float = 1.0) -> None:
    """Plays a sound file once, at a volume from 0 to 1. Plays of one file in a tick are heard as one."""
    outputs = world.outputs
    for name, rows in file.distinct():
        loudest = min(max(float(volume[rows].max() if isinstance(volume, np.ndarray) else volume), 0.0), 1.0)
        for index, output in enumerate(outputs):
            if output.kind == "sound" and output.value[0] == name:
                outputs[index] = output._replace(value=(name, max(loudest, output.value[1])))
                break
        else:
            world.output("sound", (name, loudest))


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
