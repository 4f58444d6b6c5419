"""Tells whether pyglet's sound driver still has its device, and replaces it. pyglet chooses one only on import."""

import sys
from contextlib import suppress
from ctypes import byref, c_int
from typing import Any

import pyglet
from pyglet.media import drivers
from pyglet.media.drivers.silent.adaptation import SilentDriver

_ALC_CONNECTED = 0x313  # of OpenAL's extension ALC_EXT_disconnect


def _kind(driver: object) -> str:
    return type(driver).__module__.split(".")[3]


def is_connected() -> bool:
    driver: Any = drivers._audio_driver
    match _kind(driver):
        case "silent":
            return False
        case _ if not driver.worker.is_alive():
            return False
        case "pulse":
            return bool(driver.context.is_ready)
        case "xaudio2":
            return not driver._xa2_driver._dead
        case "openal":
            from pyglet.media.drivers.openal import lib_alc

            connected, device = c_int(1), driver.device._al_device
            if lib_alc.alcIsExtensionPresent(device, b"ALC_EXT_disconnect") not in (0, b"\0"):
                lib_alc.alcGetIntegerv(device, _ALC_CONNECTED, 1, byref(connected))
            return bool(connected.value)
    return True


def disconnect() -> None:
    """Go over to the silent driver."""
    if _kind(drivers._audio_driver) != "silent":
        _replace(SilentDriver())


def connect() -> bool:
    """Try each driver whose library pyglet has found, and say whether one has a device now."""
    for kind in pyglet.options.audio:
        if kind != "silent" and (module := sys.modules.get(f"{drivers.__name__}.{kind}")):
            with suppress(Exception):
                _replace(_open(kind, module))
                return True
    return False


def _open(kind: str, module: Any) -> object:
    """A driver that fails to open leaves its threads running, and this is tried again and again."""
    if kind == "xaudio2" and not module.adaptation.interface.get_audio_device_manager().get_default_output():
        raise OSError("there is no sound device")
    if kind != "pulse":
        return module.create_audio_driver()
    driver = module.PulseAudioDriver()
    try:
        driver.connect()
    except Exception:
        driver.delete()
        raise
    return driver


def _replace(driver: Any) -> None:
    old: Any = drivers._audio_driver
    drivers._audio_driver = driver
    if _kind(old) == "xaudio2":
        pyglet.clock.unschedule(old._xa2_driver._check_state)  # or it would start again beside the new one
    with suppress(Exception):
        old.delete()
