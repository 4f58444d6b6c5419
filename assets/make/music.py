"""Turns a written tune into a stereo loop."""

from dataclasses import dataclass

import numpy as np

from .synth import RATE, Samples, Voice, burst, mix, pitch, play, sweep

PAD = Voice("reed", decay=0.3, attack=0.25, detune=0.005, ring=0.25)
ROUND_BASS = Voice("reed", decay=4)
PLUCK = Voice("triangle", decay=12, ring=0.15)


@dataclass(frozen=True)
class Song:
    """Each pattern's words divide one bar evenly: `-` holds the last note and `.` rests."""

    tempo: int  # beats a minute, four to the bar
    chords: str  # one a bar, such as `C` or `F#m`
    melody: str  # note names, with `|` between bars
    bass: str  # steps of the chord: 0 root, 1 third, 2 fifth, 3 octave and so on
    arpeggio: str  # likewise
    drums: str  # `k` kick, `s` snare and `h` hi-hat, alone or together
    lead: Voice
    bass_voice: Voice = ROUND_BASS
    arpeggio_voice: Voice = PLUCK
    drum_level: float = 1


def _notes(pattern: str) -> list[tuple[str, float, float]]:
    """Each note's word, start and length, in bars."""
    words = pattern.split()
    notes: list[tuple[str, float, float]] = []
    for index, word in enumerate(words):
        if word == "-":
            held, start, length = notes.pop()
            notes.append((held, start, length + 1 / len(words)))
        else:
            notes.append((word, index / len(words), 1 / len(words)))
    return [note for note in notes if note[0] != "."]


def _chord_tone(chord: str, step: int) -> float:
    root = pitch(chord.removesuffix("m") + "2")
    semitones = (0, 3 if chord.endswith("m") else 4, 7)[step % 3] + 12 * (step // 3)
    return float((root / 2 if root > 105 else root) * 2 ** (semitones / 12))


def perform(song: Song) -> Samples:
    bar_seconds = 240 / song.tempo
    chords = song.chords.split()
    count = round(len(chords) * bar_seconds * RATE)
    dry, echoing = np.zeros((count, 2)), np.zeros((count, 2))
    kit = {
        "k": 0.55 * mix(sweep("sine", 170, 55, 0.07, 10), sweep("sine", 65, 42, 0.2, 16)),
        "s": 0.4 * mix(burst(0.18, 900, 6000, 20), 0.5 * sweep("triangle", 230, 160, 0.09, 25)),
        "h": 0.12 * burst(0.06, 7000, 14000, 55),
    }

    def add(track: Samples, bar: float, samples: Samples, pan: float = 0) -> None:
        # What rings past the end comes round to the start, which makes the loop seamless.
        where = (round(bar * bar_seconds * RATE) + np.arange(len(samples))) % count
        track[where] += samples[:, None] * [1 - pan, 1 + pan]

    for bar, (chord, tune) in enumerate(zip(chords, song.melody.split("|"), strict=True)):
        for word, start, length in _notes(tune):
            add(echoing, bar + start, 0.26 * play(song.lead, pitch(word), length * bar_seconds * 0.92))
        for word, start, length in _notes(song.bass):
            add(
                dry,
                bar + start,
                0.25 * play(song.bass_voice, _chord_tone(chord, int(word)), length * bar_seconds * 0.85),
            )
        for word, start, length in _notes(song.arpeggio):
            note = play(song.arpeggio_voice, 4 * _chord_tone(chord, int(word)), length * bar_seconds)
            add(echoing, bar + start, 0.09 * note, 0.4 if int(word) % 2 else -0.4)
        for step in range(3):
            add(dry, bar, 0.03 * play(PAD, 2 * _chord_tone(chord, step + 1), bar_seconds), 0.6 * (step - 1))
        fill = [("s", start, 0.0) for start in (0.875, 0.9375)] if bar % 4 == 3 else []
        for word, start, _ in _notes(song.drums) + fill:
            for drum in word:
                add(dry, bar + start, song.drum_level * kit[drum], 0.3 * (drum == "h"))

    delay = round(bar_seconds * 3 / 16 * RATE)
    loop = dry + echoing
    for repeat in range(1, 4):
        loop += np.roll(echoing, repeat * delay, axis=0) * 0.3**repeat * ([1, 0.4] if repeat % 2 else [0.4, 1])
    # Every song comes out equally loud, and tanh rounds off the peaks below full scale.
    return np.asarray(0.8 * np.tanh(loop * 0.16 / np.sqrt(np.mean(loop**2))))
