"""Oscillators and the building blocks of sound effects. Times are seconds and pitches are hertz."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]
RATE = 32000

# The strength of each harmonic, from the fundamental up.
WAVES = {
    "sine": [1.0],
    "triangle": [(n % 2) * (-1) ** (n // 2) / n**2 for n in range(1, 12)],
    "square": [(n % 2) / n**1.15 for n in range(1, 16)],
    "pulse": [float(np.sin(n * np.pi / 4)) / n**1.1 for n in range(1, 16)],
    "saw": [1 / n**1.1 for n in range(1, 20)],
    "bell": [1, 0.25, 0, 0.3, 0, 0, 0.08],
    "reed": [1, 0.5, 0.3, 0.1, 0.06],
}


def pitch(note: str) -> float:
    """The frequency of a note such as C4, F#5 or Bb2."""
    semitone = "C D EF G A B".index(note[0]) + note.count("#") - note.count("b") + 12 * int(note[-1])
    return float(440 * 2 ** ((semitone - 57) / 12))


def clock(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE), dtype=np.float64) / RATE


def envelope(seconds: float, decay: float, attack: float = 0.003) -> Samples:
    time = clock(seconds)
    release = np.minimum(1, (seconds - time) / min(seconds / 3, max(0.03, attack)))
    return np.asarray(np.minimum(1, time / attack) * np.exp(-decay * time) * release)


def oscillate(wave: str, frequency: Samples) -> Samples:
    phase = 2 * np.pi * np.cumsum(frequency) / RATE
    samples = np.zeros_like(phase)
    for harmonic, strength in enumerate(WAVES[wave], 1):
        if strength and harmonic * frequency.max() < RATE * 0.45:  # higher ones would alias
            samples += strength * np.sin(harmonic * phase)
    return samples


@dataclass(frozen=True)
class Voice:
    wave: str
    decay: float = 3  # per second
    attack: float = 0.004
    detune: float = 0  # a second oscillator's offset, as a share of the pitch
    ring: float = 0.02  # how long a note sounds past its written length


@cache
def play(voice: Voice, frequency: float, seconds: float) -> Samples:
    time = clock(seconds + voice.ring)
    sung = frequency * (1 + 0.004 * np.sin(2 * np.pi * 5.5 * time) * np.minimum(1, time * 2))
    samples = oscillate(voice.wave, sung)
    if voice.detune:
        samples = 0.75 * samples + 0.45 * oscillate(voice.wave, sung * (1 + voice.detune))
    return samples * envelope(seconds + voice.ring, voice.decay, voice.attack)


def sweep(wave: str, start: float, end: float, seconds: float, decay: float = 8, wobble: float = 0) -> Samples:
    time = clock(seconds)
    frequency = start * (end / start) ** (time / seconds) * (1 + wobble * np.sin(2 * np.pi * 14 * time))
    return oscillate(wave, frequency) * envelope(seconds, decay)


def hiss(seconds: float, low: float, high: float) -> Samples:
    """Noise between two frequencies, which loops without a seam."""
    count = round(seconds * RATE)
    frequency = np.fft.rfftfreq(count, 1 / RATE) + 1e-6
    band = 1 / (1 + (frequency / high) ** 2) / (1 + (low / frequency) ** 2)
    samples = np.fft.irfft(np.fft.rfft(np.random.default_rng(count).normal(size=count)) * band, count)
    return np.asarray(samples / np.abs(samples).max(), dtype=np.float64)


def burst(seconds: float, low: float, high: float, decay: float) -> Samples:
    return hiss(seconds, low, high) * envelope(seconds, decay, 0.001)


def mix(*parts: Samples) -> Samples:
    total = np.zeros(max(len(part) for part in parts))
    for part in parts:
        total[: len(part)] += part
    return total


def after(seconds: float, samples: Samples) -> Samples:
    return np.concatenate([np.zeros(round(seconds * RATE)), samples])


def jingle(wave: str, notes: str, step: float, ring: float = 0.25) -> Samples:
    """Notes one `step` apart; a dot is a rest and a plus joins a chord."""
    voice = Voice(wave, decay=4 / (step + ring), ring=ring)
    chords = [(index * step, chord.split("+")) for index, chord in enumerate(notes.split()) if chord != "."]
    return mix(*(after(at, play(voice, pitch(n), step) / len(chord) ** 0.6) for at, chord in chords for n in chord))


def boom(seconds: float, brightness: float) -> Samples:
    decay = 5 / seconds
    crack = burst(seconds / 3, 500, brightness * 4, decay * 4)
    return np.tanh(mix(2 * burst(seconds, 40, brightness, decay), crack, sweep("sine", 150, 35, seconds, decay * 1.3)))
