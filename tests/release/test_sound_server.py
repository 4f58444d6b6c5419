"""A game outlives a real sound server, which is this test's own."""

import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile

from support import ROOT, Window, wait_until
from support.installs import require_programs
from support.processes import environment

TOY = [sys.executable, ROOT / "tests/frontends/desktop/toy_stage.py"]
RATE, TONE = 8000, 440  # Hz


@contextmanager
def sound_server(socket, variables):
    modules = ("--load=module-null-sink", f"--load=module-native-protocol-unix auth-anonymous=1 socket={socket}")
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--daemonize=no", *modules]
    with subprocess.Popen(command, env=environment(variables), stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(socket.exists, "the sound server")
            yield server
        finally:
            server.kill()
            socket.unlink(missing_ok=True)


def pitch_heard(variables):
    """In a second of what the server plays. It is 0 for silence."""
    command = [
        "parec",
        "--device=null.monitor",
        "--format=s16le",
        "--channels=1",
        f"--rate={RATE}",
        "--latency-msec=50",
    ]
    with subprocess.Popen(command, env=environment(variables), stdout=subprocess.PIPE) as recorder:
        samples = np.frombuffer(recorder.stdout.read(2 * RATE), np.int16)
        recorder.kill()
    return np.abs(np.fft.rfft(samples, RATE)).argmax()


@pytest.mark.parametrize("driver", ["pulse", "openal"])
def test_the_game_plays_on_in_silence_and_its_music_comes_back(display, openal, tmp_path, driver):
    require_programs({"pulseaudio": "pulseaudio", "parec": "pulseaudio-utils"})
    soundfile.write(tmp_path / "tone.wav", np.sin(np.arange(RATE) * 2 * np.pi * TONE / RATE) / 50, RATE)
    socket = tmp_path / "socket"
    variables = {"PULSE_SERVER": f"unix:{socket}", "PYGLET_AUDIO": driver, "ALSOFT_DRIVERS": "pulse"}
    variables |= dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), tmp_path) | {"DBUS_SESSION_BUS_ADDRESS": "disabled:"}
    with Window(display, tmp_path / "tone.wav", command=TOY, env=variables) as window:
        for number, ending in enumerate(("terminate", "kill", "kill"), 1):
            with sound_server(socket, variables) as server:
                window.wait_until(lambda: pitch_heard(variables) == TONE, "the music")
                window.tap("Home", "Home")  # each press starts a sound
                getattr(server, ending)()
                server.wait()
            window.tap("Home", "End")
            window.wait_until(lambda: window.output.count("release end") == number, "keys in silence")  # noqa: B023
        window.tap("q")
        assert window.wait_for_exit() == 0
        assert {line.split()[0] for line in window.output.splitlines()} <= {"press", "release", "text"}
