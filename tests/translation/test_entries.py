"""What a translation can do with its `{...}`, and what `check` says of it."""

import pytest

from support.games import pointed_at, said
from support.translating import language_file
from tomlplay.testing import faults, play

VARS = 'vars = { n = 21, gold = 12500, fuel = 7.25, wall = true, item = "Sword", share = 0.5 }\n'
RUSSIAN = "{'жизнь' if n % 10 == 1 and n % 100 != 11 else 'жизни' if n % 10 in [2, 3, 4] else 'жизней'}"


def game_with(text):
    return VARS + f'scenes.play.ui.a.text = "{text}"\nscenes.play.ui.b.when = "false"\n' + (
        'scenes.play.ui.b.text = "{n}{gold}{fuel}{wall}{item}{share}"'
    )  # fmt: skip


def files_with(key, translation):
    return {"languages/es.toml": "# One\n" + language_file({key: translation, "Sword": "Espada"})}


@pytest.mark.parametrize(
    ("key", "translation", "shown"),
    [
        ("{n} of {gold}", "De {gold}, {n}", "De 12500, 21"),
        ("Gold {gold:,}", "Oro {gold:,} {gold} {gold:07d}", "Oro 12,500 12500 0012500"),
        ("Gold {gold:,}", "{f'{gold:,}'.replace(',', '.')}", "12.500"),
        ("Fuel {fuel}", "{fuel:.1f}", "7.3"),
        ("Done {share:.0%}", "{share:.0%} = {share:.1f}", "50% = 0.5"),
        ("Up {-n:+04d}", "{-n} {-n:+04d}", "-21 -021"),
        ("{n} lives", "{n} " + RUSSIAN, "21 жизнь"),
        ("Take {item}", "Coge {'la' if item == 'Sword' else 'el'} {item.lower()}", "Coge la espada"),
        ("Wall {'on' if wall else 'off'}", "Muro {'sí' if wall else 'no'}", "Muro sí"),
        ("{n} coin{'s' if n != 1 else ''}", "{n} mn", "21 mn"),
        ("Nothing", "", "Nothing"),
    ],
)
def test_a_translation_that_fits(key, translation, shown):
    game, files = game_with(key), files_with(key, translation)
    assert play(game, files=files, language="es").text == [shown]
    assert [fault.message for fault in faults(game, files=files) if "es.toml" in fault.place.source.name] == []


@pytest.mark.parametrize(
    ("key", "translation", "where", "words"),
    [
        ("Gold {gold}", "Oro {oro}", "oro}", "the original text has no {oro}"),
        ("Gold {gold}", "Oro {golf}", "golf}", "did you mean {gold}?"),
        ("Gold {gold}", "Oro", "Oro", "leaves out {gold}"),
        ("Gold {gold}", "Oro {gold", "{gold", "never closed"),
        ("Gold {gold}", "Oro {gold} {n}", "n}", "can use only: {gold}"),
        ("Gold {gold}", "{gold + random(0, 1)}", "gold +", "has no {random(0, 1)}"),
        ("Gold {gold}", "{gold} {quit()}", "quit", "has no {quit()}"),
        ("Gold {gold}", "{gold:q}", "gold:q", "is not a format"),
        ("Gold {gold}", "{gold:9999}", "gold:9", "characters in a format"),
        ("Gold {gold}", "{'a' if gold > 1 else 'b' * 9}", "'a' if", "cannot be worked out"),
        ("Take {item}", "Coge {item:.2f}", "item:", "does not suit text"),
        ("Plain", "Llano {n}", "n}", "for a brace, write {{"),
    ],
)
def test_one_that_does_not_is_reported_on_its_line_and_not_used(key, translation, where, words):
    game, files = game_with(key), files_with(key, translation)
    [fault] = [fault for fault in faults(game, files=files) if fault.severity == "error"]
    assert (fault.place.line, fault.place.source.name[-7:]) == (2, "es.toml")
    assert pointed_at(fault).startswith(where) and words in said(fault)
    assert play(game, files=files, language="es").text[0].startswith(key[:4])


@pytest.mark.parametrize(
    ("content", "severity", "words"),
    [
        ('"Fuel {fuel:.0f}" = "{fuel:.2f}"', "warning", "more decimals than the original"),
        ('"Fuels {fuel:.0f}" = "{fuel:.0f}"', "warning", "did you mean 'Fuel {fuel:.0f}'?"),
        ('"Fuel {fuel:.0f}" = "燃料 {fuel:.0f}"', "warning", "no font that the game ships has '燃'"),
        ('Wait.here = "Espera"', "error", "has no tables"),
        ("Fuel = 3", "error", "must be text in quotes"),
        ('"Fuel = "x"', "error", ""),
    ],
)
def test_other_faults_of_a_file(content, severity, words):
    found = faults(game_with("Fuel {fuel:.0f}"), files={"languages/es.toml": content})
    [fault] = [fault for fault in found if fault.place.source.name.endswith("es.toml")]
    assert fault.severity == severity and words in said(fault)


def test_a_marker_must_be_kept():
    game = VARS + """scenes.play.ui.a.text = "{'Hit #'.replace('#', item)}\""""
    errors = [fault for fault in faults(game, files=files_with("Hit #", "Golpe")) if fault.severity == "error"]
    assert ["leaves out '#'" in fault.message for fault in errors] == [True]


def test_a_file_that_has_no_code_for_a_name():
    [fault] = faults("[scenes.play]", files={"languages/spanish.toml": ""})
    assert "spanish.toml' is not read as a translation" in fault.message
