"""The music of every game. Each piece lasts over a minute, and its last chord leads back to its first."""

from dataclasses import replace

from .music import CHIME, FLUTE, Band, Song, Tune
from .synth import Voice


def pixel_run() -> Song:
    theme = Tune(
        "C G Am F C G F G",
        """E5 . G5 . C6 - G5 E5 | D5 . G5 . B5 - A5 G5 | A5 - E5 . C5 D5 E5 . | F5 E5 F5 A5 - - G5 F5 |
        E5 . G5 . C6 - D6 E6 | D6 - B5 . G5 A5 B5 . | C6 A5 F5 A5 C6 - A5 . | B5 - G5 - D5 - . .""",
    )
    answer = Tune(
        "Am Em F C F G C G",
        """C5 E5 A5 - - B5 C6 . | B5 - G5 - E5 - . G5 | A5 - F5 A5 C6 - A5 F5 | G5 - E5 - C5 - . E5 |
        F5 . F5 G5 A5 - C6 . | B5 . B5 A5 G5 - D6 . | C6 - G5 E5 C6 - - . | . D5 G5 A5 B5 G5 F5 D5""",
    )
    dusk = Tune(
        "F G Em Am Dm G C C",
        """A4 - - - C5 - F5 - | D5 - - - B4 - G4 - | G4 - B4 - E5 - - D5 | C5 - - - A4 - - . |
        D5 - - E5 F5 - A5 - | G5 - - F5 D5 - B4 - | C5 - E5 - G5 - - - | E5 - - - . . . .""",
    )
    chase = Tune(
        "Am F C G Am F Dm G",
        """A5 A5 . E5 A5 . C6 B5 | A5 A5 . F5 A5 . C6 . | G5 G5 . E5 G5 . C6 D6 | B5 - G5 - D5 - . . |
        E6 . C6 . A5 B5 C6 . | C6 . A5 . F5 G5 A5 . | F5 A5 D6 - A5 - F5 . | G5 A5 B5 C6 D6 - . .""",
    )
    band = Band(
        lead=Voice("bell", decay=5, ring=0.2),
        bass="0 . 3 2 0 . 2 3",
        arpeggio=". 2 . 3 . 2 1 3",
        drums="k h s h k kh s h",
    )
    running = replace(band, lead=Voice("pulse", decay=6), bass="0 3 0 3 0 3 2 3", drums="k h ks h k h ks hk")
    return Song(
        132, [(theme, band), (answer, band), (dusk, band.hushed(FLUTE)), (chase, running), (theme, band.in_harmony())]
    )


def snake() -> Song:
    theme = Tune(
        "Em Em A A Em G A Bm",
        """E5 . G5 A5 B5 - A5 G5 | E5 - . D5 E5 . B4 . | C#5 . E5 F#5 A5 - F#5 E5 | C#5 - . B4 A4 - . . |
        E5 . G5 A5 B5 - D6 B5 | D6 - B5 A5 G5 - . G5 | A5 . F#5 E5 C#5 E5 A5 . | F#5 - D5 - B4 - . .""",
    )
    turn = Tune(
        "C D Em B",
        "G5 . E5 G5 C6 - B5 G5 | A5 . F#5 A5 D6 - A5 F#5 | G5 F#5 E5 G5 B5 - G5 E5 | F#5 - D#5 - B4 - . .",
    )
    shade = Tune(
        "G D Em Bm C G Am B",
        """B4 - - D5 G5 - - . | F#5 - E5 - D5 - A4 - | G4 - - B4 E5 - - . | D5 - - - B4 - - . |
        C5 - - E5 G5 - E5 - | D5 - B4 - G4 - B4 - | A4 - C5 - E5 - - C5 | B4 - - - D#5 - F#5 -""",
    )
    slither = Tune(
        "Em D C B",
        "B5 A5 G5 F#5 E5 F#5 G5 . | A5 G5 F#5 E5 D5 E5 F#5 . | G5 F#5 E5 D5 C5 D5 E5 G5 | F#5 . D#5 . B4 . . .",
    )
    band = Band(
        lead=Voice("bell", decay=9, ring=0.2),
        bass="0 - . 0 . . 2 . 3 - . 2 . . 0 .",
        arpeggio=". . 2 3 . . 1 2",
        drums="k . h h s . h k . h k . s . h .",
        drum_level=0.7,
    )
    sly = replace(band, lead=Voice("reed", decay=5), arpeggio=". 2 . 2 . 2 . 3")
    return Song(
        108, [(theme, band), (turn, band), (shade, band.hushed(FLUTE)), (slither, sly), (theme, band.in_harmony())]
    )


def breakout() -> Song:
    theme = Tune(
        "Am F C G Am F C E",
        """A5 - - E5 - - A5 B5 | C6 - - A5 - - F5 . | G5 - - E5 - - G5 C6 | B5 - - G5 - - D5 . |
        A5 - - E5 - - A5 B5 | C6 - - D6 - - C6 A5 | G5 - E5 G5 C6 - D6 C6 | B5 - - G#5 - - E5 .""",
    )
    climb = Tune(
        "F G Am E",
        "F5 A5 C6 - A5 - F5 . | G5 B5 D6 - B5 - G5 . | E6 - D6 C6 - B5 A5 - | G#5 - B5 - E5 - - .",
    )
    horizon = Tune(
        "Dm Am F C Dm Am F E",
        """D5 - - - F5 - A5 - | E5 - - - - - C5 - | A4 - - - C5 - F5 - | E5 - - - - - . . |
        F5 - - - A5 - D6 - | C6 - - - A5 - E5 - | F5 - - - A5 - C6 - | B5 - - - G#5 - - .""",
    )
    drive = Tune(
        "F G C Am F G E E",
        """C6 - C6 A5 . A5 C6 . | D6 - D6 B5 . B5 D6 . | E6 - - D6 C6 - G5 - | A5 - - - E5 - . . |
        C6 - C6 A5 . F5 A5 . | B5 - B5 G5 . D5 G5 . | G#5 - E5 - B5 - G#5 - | E6 - - - B5 - . .""",
    )
    band = Band(
        lead=Voice("saw", decay=2.5, attack=0.01, detune=0.007, ring=0.05),
        bass="0 3 0 3 0 3 0 3",
        arpeggio="0 1 2 3 2 1 2 3 0 1 2 3 4 3 2 1",
        drums="k h ks h k h ks h",
        bass_voice=Voice("saw", decay=8),
    )
    driving = replace(band, bass="0 0 3 0 0 3 0 3 0 0 3 0 0 3 2 3", arpeggio="3 . 2 3 . 2 4 2")
    return Song(
        124, [(theme, band), (climb, band), (horizon, band.hushed(CHIME)), (drive, driving), (theme, band.in_harmony())]
    )


def asteroids() -> Song:
    theme = Tune(
        "Cm Cm Ab Bb Cm Eb Fm G",
        """G4 - C5 - Eb5 - - D5 | C5 - - - G5 - - . | Ab5 - G5 - Eb5 - C5 - | D5 - - F5 Bb4 - - . |
        G4 - C5 - Eb5 - G5 - | Bb5 - - G5 Eb5 - - . | Ab5 - G5 F5 C5 - F5 - | D5 - - - B4 - - .""",
    )
    debris = Tune(
        "Ab Eb Bb Cm Ab Fm G G",
        """C5 - Eb5 - Ab5 - - G5 | G5 - - - Eb5 - Bb4 - | D5 - F5 - Bb5 - - Ab5 | G5 - - - C5 - - . |
        Eb5 - Ab5 - C6 - - Bb5 | Ab5 - F5 - C5 - F5 - | G5 - - - D5 - B4 - | D5 - - - G4 - - .""",
    )
    adrift = Tune(
        "Cm Ab Fm G",
        "C6 - . G5 . . Eb5 . | C6 - . Ab5 . . Eb5 . | C6 - . Ab5 . . F5 . | B5 - . G5 . . D5 .",
    )
    band = Band(
        lead=Voice("triangle", decay=0.8, attack=0.04, detune=0.005, ring=0.25),
        bass="0 . 0 0 . 0 3 . 0 . 0 0 . 0 2 .",
        arpeggio="3 . 2 . 4 . 2 3 . 2 5 . 4 . 2 .",
        drums="k . h . . . h k s . h . . k h .",
        bass_voice=Voice("square", decay=8),
        arpeggio_voice=Voice("bell", decay=10, ring=0.2),
    )
    thrusting = replace(band, lead=Voice("saw", decay=1.5, attack=0.03, detune=0.006), drums="k h h k s h k h")
    return Song(100, [(theme, band), (debris, thrusting), (adrift, band.hushed(CHIME)), (theme, band.in_harmony())])


def nexus_defense() -> Song:
    theme = Tune(
        "Dm Dm Bb C Dm F Gm A",
        """D5 - - A4 D5 E5 F5 - | E5 - D5 - A4 - - . | D5 - - Bb4 D5 F5 Bb5 - | G5 - - E5 C5 - - . |
        A5 - - F5 D5 F5 A5 - | C6 - A5 - F5 - - . | G5 - Bb5 - A5 G5 F5 D5 | E5 - - - C#5 - - .""",
    )
    rally = Tune(
        "Bb C Gm A",
        "F5 - - D5 F5 - Bb5 - | G5 - - E5 G5 - C6 - | Bb5 - A5 G5 D5 - G5 - | A5 - E5 - C#5 - A4 .",
    )
    lull = Tune(
        "Gm Dm Bb A",
        "Bb4 - - - D5 - G5 - | F5 - - - D5 - A4 - | Bb4 - D5 - F5 - - D5 | C#5 - - - E5 - - .",
    )
    alarm = Tune(
        "Dm C Bb A Dm F Gm A",
        """A5 . A5 . D6 - A5 F5 | G5 . G5 . C6 - G5 E5 | F5 . F5 . Bb5 - F5 D5 | E5 - A5 - C#6 - - . |
        D6 . D6 . A5 - F5 A5 | C6 . C6 . A5 - F5 A5 | Bb5 - G5 - D5 - G5 Bb5 | A5 - - - E5 - C#5 -""",
    )
    band = Band(
        lead=Voice("reed", decay=1.5, attack=0.02, detune=0.006, ring=0.1),
        bass="0 0 3 0 0 3 0 2",
        arpeggio="0 2 3 2 4 2 3 2 0 2 3 2 5 4 3 2",
        drums="k . h . s . h k . . kh . s . h h",
        bass_voice=Voice("saw", decay=7),
    )
    urgent = replace(band, lead=Voice("square", decay=5), bass="0 0 0 0 0 0 2 3", drums="k h ks h k h ks kh")
    return Song(
        112, [(theme, band), (rally, band), (lull, band.hushed(CHIME)), (alarm, urgent), (theme, band.in_harmony())]
    )


def swarm() -> Song:
    theme = Tune(
        "Bm Bm G A Bm Bm Em F#",
        """B4 - D5 F#5 B5 - A5 F#5 | G5 F#5 E5 D5 F#5 - - . | G5 - D5 B4 G5 - B5 - | A5 - E5 C#5 E5 - - . |
        B4 - D5 F#5 B5 - C#6 D6 | C#6 B5 A5 F#5 B5 - - . | G5 - B5 G5 E5 F#5 G5 E5 | F#5 - C#5 - A#4 - - .""",
    )
    rise = Tune(
        "G A Bm D Em G F# F#",
        """B5 - - - G5 - B5 - | C#6 - - - A5 - C#6 - | D6 - C#6 B5 F#5 - B5 - | A5 - - - F#5 - - . |
        G5 F#5 E5 G5 B5 - G5 - | B5 A5 G5 B5 D6 - B5 - | C#6 - A#5 - F#5 - A#5 - | C#6 - - - F#5 E5 D5 C#5""",
    )
    moonlight = Tune(
        "Em Bm G D Em Bm G F#",
        """E5 - - - G5 - B5 - | F#5 - - - D5 - B4 - | D5 - - - G5 - B5 - | A5 - - - F#5 - - . |
        G5 - - - E5 - B4 - | D5 - - - F#5 - B5 - | B5 - - - G5 - D5 - | C#5 - - - A#4 - - .""",
    )
    horde = Tune(
        "Bm A G F# Bm A Em F#",
        """B4 B4 D5 B4 F#5 B4 D5 F#5 | A4 A4 C#5 A4 E5 A4 C#5 E5 | G4 G4 B4 G4 D5 G4 B4 D5 | C#5 - A#4 - F#4 - . . |
        B5 B5 F#5 B5 D6 B5 F#5 D5 | A5 A5 E5 A5 C#6 A5 E5 C#5 | G5 G5 E5 G5 B5 G5 E5 G5 | F#5 - A#5 - C#6 - . .""",
    )
    band = Band(
        lead=Voice("square", decay=2, detune=0.005, ring=0.04),
        bass="0 - 0 0 0 - 0 0 0 - 0 0 3 - 2 2",
        arpeggio="3 2 1 2 3 2 4 2 3 2 1 2 5 4 3 2",
        drums="k h ks h k kh ks h",
        bass_voice=Voice("saw", decay=6),
    )
    pounding = replace(band, lead=Voice("saw", decay=7), arpeggio="3 . . 3 . . 2 .", drums="k k s k k k s h")
    return Song(
        150,
        [(theme, band), (rise, band), (moonlight, band.hushed(CHIME)), (horde, pounding), (theme, band.in_harmony())],
    )


def platformer() -> Song:
    theme = Tune(
        "F Bb F C F Bb C F",
        """C5 F5 . A5 C6 - A5 . | Bb5 . A5 G5 F5 - D5 . | C5 F5 . A5 G5 F5 A5 . | G5 - - E5 C5 - . . |
        C5 F5 . A5 C6 - A5 . | D6 . C6 Bb5 F5 - Bb5 . | C6 Bb5 A5 G5 E5 - G5 . | F5 - C5 . F5 - . .""",
    )
    answer = Tune(
        "Dm Am Bb F Gm Bb C C",
        """A5 - - F5 D5 F5 A5 . | C6 - - A5 E5 - . . | D5 F5 Bb5 - A5 G5 F5 G5 | A5 - F5 - C5 - . . |
        Bb4 D5 G5 - F5 G5 Bb5 . | D6 - C6 Bb5 F5 - D5 . | E5 . G5 . C6 . Bb5 . | G5 - E5 - C5 - . .""",
    )
    glen = Tune(
        "Bb F Gm Dm Bb F Gm C",
        """D5 - - - F5 - Bb5 - | A5 - - G5 F5 - C5 - | D5 - - - G5 - Bb5 - | A5 - - - F5 - D5 - |
        F5 - - G5 F5 - D5 - | C5 - - - A4 - C5 - | Bb4 - D5 - G5 - - F5 | E5 - - - G5 - - .""",
    )
    reel = Tune(
        "Dm C Dm Am Bb F C C",
        """D5 F5 A5 F5 D6 A5 F5 A5 | C5 E5 G5 E5 C6 G5 E5 G5 | D5 F5 A5 F5 D6 - A5 F5 | E5 - A5 - E5 - . . |
        F5 Bb5 D6 Bb5 F5 G5 Bb5 . | F5 A5 C6 A5 F5 G5 A5 . | G5 A5 G5 E5 C5 D5 E5 . | G5 - C6 - G5 - . .""",
    )
    band = Band(
        lead=Voice("pulse"),
        bass="0 . 2 . 3 . 2 1",
        arpeggio=". 1 . 2 . 1 3 2",
        drums="k h s h kh k s h",
        bass_voice=Voice("triangle", decay=2),
        arpeggio_voice=Voice("square", decay=16),
        drum_level=0.8,
    )
    dancing = replace(band, lead=Voice("reed", decay=4), bass="0 2 0 2 0 2 3 2", drums="k h ks h k h ks h")
    return Song(
        144, [(theme, band), (answer, band), (glen, band.hushed(FLUTE)), (reel, dancing), (theme, band.in_harmony())]
    )


def falling_blocks() -> Song:
    theme = Tune(
        "Dm Gm C F Bb Gm A A",
        """D5 - F5 A5 D6 - A5 F5 | G5 - Bb5 D6 G5 - - . | E5 - G5 C6 E6 - C6 G5 | A5 - C6 A5 F5 - - . |
        F5 - Bb5 D6 F6 - D6 Bb5 | G5 A5 Bb5 G5 E5 - G5 - | A5 - E5 - C#5 D5 E5 G5 | E5 - - - . . A4 C#5""",
    )
    answer = Tune(
        "Dm Gm C F Bb Gm A Dm",
        """D5 - F5 A5 D6 - A5 F5 | G5 - Bb5 D6 G5 - - . | E5 - G5 C6 E6 - C6 G5 | A5 - C6 A5 F5 - - . |
        F5 - Bb5 D6 F6 - D6 Bb5 | G5 A5 Bb5 G5 E5 - G5 - | A5 G5 F5 E5 A5 - C#5 - | D5 - - - - - . .""",
    )
    hymn = Tune(
        "F C Dm Am Bb F Gm A",
        """A5 - - - C6 - A5 - | G5 - - - E5 - G5 - | F5 - - G5 A5 - D6 - | C6 - - - A5 - - . |
        D6 - - - Bb5 - D6 - | C6 - - A5 F5 - A5 - | Bb5 - A5 G5 D5 - G5 - | E5 - - - A5 - - .""",
    )
    peal = Tune(
        "Bb C Am Dm Gm Dm A A",
        """D5 F5 Bb5 F5 D6 - C6 Bb5 | E5 G5 C6 G5 E6 - D6 C6 | E6 - C6 A5 E5 - A5 C6 | D6 - A5 F5 D5 - - . |
        G5 Bb5 D6 Bb5 G5 - Bb5 G5 | F5 A5 D6 A5 F5 - E5 D5 | C#5 - E5 - A5 - G5 - | E5 - - - - - . .""",
    )
    band = Band(
        lead=Voice("bell", decay=3.5, ring=0.35),
        bass="0 - 2 - 3 - 2 1",
        arpeggio="0 2 1 2 3 2 1 2",
        drums="k . h . ks . h h",
        drum_level=0.55,
    )
    pealing = replace(band, bass="0 2 3 2 0 2 3 2", drums="k h s h k kh s h")
    return Song(112, [(theme, band), (answer, band.in_harmony()), (hymn, band.hushed(FLUTE)), (peal, pealing)])


def cards() -> Song:
    theme = Tune(
        "Em C G D Am Em C B",
        """E5 - - G5 B5 - A5 G5 | E5 - - - . . G5 E5 | D5 - G5 - B5 - D6 B5 | A5 - - - F#5 - . . |
        E5 - A5 - C6 - B5 A5 | G5 - - E5 B4 - E5 G5 | G5 - E5 - C5 - E5 - | F#5 - - - D#5 - . .""",
    )
    answer = Tune(
        "Em C G D Am Em B Em",
        """E5 - - G5 B5 - A5 G5 | E5 - - - . . G5 E5 | D5 - G5 - B5 - D6 B5 | A5 - - - F#5 - . . |
        E5 - A5 - C6 - B5 A5 | G5 - - E5 B4 - E5 G5 | F#5 - A5 - D#5 - F#5 - | E5 - - - - - . .""",
    )
    depths = Tune(
        "C D Bm Em Am G C B",
        """C6 - - - G5 - E5 G5 | A5 - - - D6 - A5 - | B5 - - F#5 D5 - F#5 - | G5 - - - B5 - - . |
        C6 - B5 A5 E5 - A5 - | B5 - A5 G5 D5 - G5 - | E5 - G5 - C6 - G5 E5 | D#5 - F#5 - B4 - - .""",
    )
    band = Band(
        lead=Voice("triangle", decay=2, attack=0.02, ring=0.4),
        bass="0 - - 2 0 - 2 -",
        arpeggio="0 2 3 4 3 2 1 2",
        drums="k . . h . k h .",
        drum_level=0.45,
    )
    return Song(84, [(theme, band), (depths, band.hushed(CHIME)), (answer, band.in_harmony())])


def island() -> Song:
    shanty = Tune(
        "Em C G D Em C D Em",
        """E5 - G5 A5 B5 - A5 G5 | E5 - G5 - C6 - B5 A5 | B5 - G5 - D5 - G5 B5 | A5 - - F#5 D5 - - . |
        E5 - G5 A5 B5 - E6 - | E6 - D6 C6 G5 - E5 G5 | F#5 - A5 - D6 - F#5 - | E5 - - - - - . .""",
    )
    offshore = Tune(
        "G D Am Em C G Am B",
        """D6 - - B5 G5 - B5 D6 | D6 - A5 - F#5 - A5 - | C6 - - B5 A5 - E5 A5 | B5 - G5 - E5 - - . |
        G5 - C6 - E6 - D6 C6 | B5 - D6 - G5 - A5 B5 | C6 - B5 A5 E5 - A5 - | F#5 - - - D#5 - B4 -""",
    )
    homeward = Tune(
        "Em C G D C D Em Em",
        """E5 - G5 A5 B5 - A5 G5 | E5 - G5 - C6 - B5 A5 | B5 - G5 - D5 - G5 B5 | A5 - - F#5 D5 - - . |
        G5 - E5 G5 C6 - E6 - | D6 - A5 - F#5 - G5 A5 | G5 - F#5 - E5 - - - | E5 - - - . . . .""",
    )
    band = Band(
        lead=Voice("reed", decay=1.5, attack=0.03, ring=0.2),
        bass="0 - - 2 3 - 2 -",
        arpeggio="0 1 2 3 2 1 2 1",
        drums="k . . h . . h .",
        drum_level=0.35,
    )
    return Song(92, [(shanty, band), (offshore, band.hushed(FLUTE)), (homeward, band.in_harmony())])


def deep() -> Song:
    drips = Tune(
        "Am Am F E Am Dm F E",
        """A4 - . E5 . . C5 . | B4 - A4 - . . . . | A4 - . F5 . . C5 . | B4 - G#4 - . . . . |
        C5 - . A5 . . E5 . | F5 - D5 - . . A4 . | C5 - F5 - A5 - F5 . | E5 - - - . . . .""",
    )
    echoes = Tune(
        "Dm Am Bb E Am F E E",
        """D5 . F5 . A5 - . . | E5 . C5 . A4 - . . | D5 . F5 . Bb5 - A5 . | G#5 - E5 - . . . . |
        A5 - E5 . C5 - . . | A4 . C5 . F5 - E5 . | B4 - . E5 . . G#4 . | B4 - - - . . . .""",
    )
    band = Band(
        lead=Voice("bell", decay=2.5, ring=0.6),
        bass="0 - - - - - 0 .",
        arpeggio="0 . 2 . . 1 . .",
        drums="k . . . . . . .",
        drum_level=0.3,
    )
    return Song(62, [(drips, band), (echoes, replace(band.hushed(FLUTE), arpeggio_voice=CHIME))])


def battle() -> Song:
    duel = Tune(
        "Am F C G Am F G Am",
        """A5 - C6 D6 E6 - D6 C6 | A5 - C6 - F6 - E6 D6 | E6 - C6 - G5 - C6 E6 | D6 - - B5 G5 - - . |
        A5 - C6 D6 E6 - A5 - | F6 - E6 C6 A5 - C6 - | B5 - D6 - G5 - B5 - | A5 - - - . . . .""",
    )
    wings = Tune(
        "Dm Am Dm E F G E E",
        """D5 F5 A5 F5 D6 - A5 - | C5 E5 A5 E5 C6 - A5 - | D5 F5 A5 D6 F6 - D6 - | E6 - B5 - G#5 - E5 - |
        F5 A5 C6 A5 F6 - C6 - | G5 B5 D6 B5 G5 - D5 - | E5 - G#5 - B5 - D6 - | E6 - - - . . . .""",
    )
    band = Band(
        lead=Voice("pulse"),
        bass="0 0 3 0 0 3 2 0",
        arpeggio="0 1 2 3 0 1 2 3",
        drums="k h s h k k s h",
        drum_level=0.8,
    )
    (drips, _), (echoes, _) = deep().sections
    return Song(
        126, [(drips, band), (echoes, replace(band, drums="k . h . k . s h")), (duel, band.in_harmony()), (wings, band)]
    )
