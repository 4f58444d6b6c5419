"""Which texts are listed, and that each is translated on its way to the screen."""

import pytest

from support.games import rule
from support.translating import language_file
from tomlplay.ecs.hooks import window_title
from tomlplay.playing import TextSource
from tomlplay.runtime.audit import texts_of
from tomlplay.testing import load, play

LABEL = 'scenes.play.ui.label.text = "{said}"\n'
THINGS = """
data.items.sword = { name = "Sword", icon = "ui/spark.png", cost = 3 }
data.items.rope = { name = "Rope", icon = "ui/particle.png", cost = 1 }
data.pair = ["Lamp", "ui/spark.png"]
data.odds = { Rain = 1, Sun = 0 }
vars = { said = "", n = 2, key = "sword", bag = [], stock = { Apple = 3 } }
actions.greet = { takes = ["who"], do = "return f'Hello, {who}'" }
formulas.mood = "'Glad' if n > 1 else 'Sad'"
"""


def listed(game, **options):
    return {text.key for text in texts_of(load(game, **options)).values() if text.has_words and not text.is_shared}


def in_spanish(game, texts, files=None, **options):
    return play(game, files={"languages/es.toml": language_file(texts), **(files or {})}, language="es", **options)


@pytest.mark.parametrize(
    ("code", "texts", "shown"),
    [
        ("said = 'Hello'", {"Hello": "Hola"}, "Hola"),
        ("said = f'{n+1} coins'", {"{n+1} coins": "Monedas: {n + 1}"}, "Monedas: 3"),
        ("said = f'Up\\t{n:03d}'", {"Up\t{n:03d}": "Sube {n}"}, "Sube 2"),
        ("said = 'Sir ' + mood + '!'", {"Sir {mood}!": "¡Don {mood}!", "Glad": "Feliz", "Sad": ""}, "¡Don Feliz!"),
        ("said = items[key].name", {"Sword": "Espada", "Rope": ""}, "Espada"),
        ("said = items.rope.name.upper()", {"Rope": "Cuerda"}, "CUERDA"),
        ("said = f'Got {pair[0]}'.upper().lower()", {"Got {pair[0]}": "Un {pair[0]}", "Lamp": "Farol"}, "un farol"),
        ("said = pair[0]", {"Lamp": "Farol"}, "Farol"),
        ("said = weighted(odds)", {"Rain": "Lluvia", "Sun": ""}, "Lluvia"),
        ("said = greet('Ann')", {"Hello, {who}": "Hola, {who}", "Ann": "Ana"}, "Hola, Ana"),
        ("bag += ['Salt, fine', 'Oil']\nsaid = f'{bag}'", {"Salt, fine": "Sal", "Oil": "Aceite"}, "Sal, Aceite"),
        ("said = ' and '.join(sorted(['Oil', 'Egg', 'Egg']))", {"Oil": "A", "Egg": "H", " and ": " y "}, "H y H y A"),
        ("said = f'{stock}'", {"Apple": "Manzana"}, "Manzana: 3"),
        ("said = 'Hit # times'.replace('#', f'{n}')", {"Hit # times": "# golpes"}, "2 golpes"),
        ("said = 'Guard: Halt!'.split(': ')[1]", {"Halt!": "¡Alto!"}, "¡Alto!"),
        ("said = 'iron_bar'.replace('_', ' ')", {"iron bar": "barra"}, "barra"),
        ("said = key[:1].upper() + key[1:]", {"Sword": "Espada"}, "Espada"),
        ("said = f'[{mood:>8}]'", {"Glad": "Feliz", "Sad": ""}, "[   Feliz]"),
        ("said = f'{mood}{n}{mood}'", {"Glad": "Feliz", "Sad": ""}, "Feliz2Feliz"),
        ("for w in ['#note', 'Word']:\n    if w[:1] != '#':\n        said = w", {"Word": "Voz"}, "Voz"),
        ("for i in range(60):\n    said += f'Turn {i}. '", {"Turn {i}. ": "{i};"}, "".join(f"{i};" for i in range(60))),
        ("bag = ['Oil', 'Ham']\nbag = bag[1:]\nsaid = bag[0]", {"Oil": "", "Ham": "Jamón"}, "Jamón"),
        ("said = f'Ham {n}'\nsaid = said.upper().replace('X', 'XX')", {"Ham {n}": "Jamón {n}"}, "JAMÓN 2"),
        ("said = '{Odd}'", {"{{Odd}}": "{{Raro}}"}, "{Raro}"),
    ],
)  # fmt: skip
def test_a_text_that_code_makes(code, texts, shown):
    game = THINGS + LABEL + rule(on="start", do=code)
    assert listed(game) == texts.keys()
    assert in_spanish(game, texts).text == [shown]


def test_texts_that_pass_through_events_entities_and_scenes():
    game = """
    prefabs.sign = { position = [9, 9], vars = { words = "Unused", state = "up" } }
    scenes.play.rules.a = { on = "start", do = ["spawn(sign, words='Keep out')", "emit(read, text=first(sign).words)"] }
    scenes.play.rules.b = { on = "event(read)", when = "first(sign).state == 'up'", do = "goto(talk, line=read.text)" }
    scenes.talk = { vars.line = "", ui.line.text = "It says: {line}" }
    """
    texts = {"Keep out": "Fuera", "It says: {line}": "Dice: {line}"}
    assert listed(game) == {*texts, "Unused"}
    assert in_spanish(game, texts).step(2).text == ["Dice: Fuera"]


def test_every_place_that_shows_text():
    game = """
    game.title = "Pond {n}"
    vars = { n = 1, name = "" }
    input.swim_up = ["space"]
    prefabs.card = { position = [400, 300], sprite = { size = 200, text = "Ace" }, vars.rank = "Knave" }
    [scenes.play]
    spawn.card = 1
    rules.cheer = { on = "start", do = "rise(f'Won {n}', [300, 300])" }
    [scenes.play.ui]
    tag = { each = "card", text = "{card.rank}" }
    go = { text = "Go", do = "n += 1" }
    name = { type = "field", var = "name", text = "Name tag", placeholder = "Type" }
    facts = { rows = [["Fish", "{n} big"]], columns = { a = "Kind", b = "Many" } }
    hint.text = "Hold {key_for(swim_up)}"
    keys.type = "keys"
    """
    texts = {
        "Pond {n}": "Charca {n}", "Ace": "As", "Knave": "Sota", "Won {n}": "Ganas {n}", "Go": "Ve",
        "Name tag": "Nombre", "Type": "Escribe", "Fish": "Pez", "{n} big": "{n} grande", "Kind": "Tipo",
        "Many": "Cuántos", "Hold {key_for(swim_up)}": "Mantén {key_for(swim_up)}",
    }  # fmt: skip
    assert listed(game) == texts.keys()
    played = in_spanish(game, texts | {"Space": "Espacio", "Swim up": "Nadar"}).step()
    assert window_title(played.world) == "Charca 1"
    wanted = "As", "Sota", "Ganas 1", "Ve", "Nombre", "Escribe", "Pez", "1 grande", "Tipo", "Mantén Espacio", "Nadar"
    assert set(wanted) <= set(played.text)


def test_text_from_a_map():
    game = """
    prefabs.sign = { position = [0, 0], vars.words = "" }
    scenes.play.tilemap.file = "level.tmx"
    scenes.play.ui.a.text = "Sign: {first(sign).words}"
    scenes.play.ui.b.text = "{first(sign).words.upper()}"
    scenes.play.vars.title = ""
    scenes.play.ui.c.text = "{title}"
    """
    level = """<map version="1.10" tiledversion="1.10" orientation="orthogonal" renderorder="right-down" width="2"
    height="2" tilewidth="16" tileheight="16" infinite="0" nextlayerid="2" nextobjectid="2">
    <properties><property name="title" value="Cave"/></properties><objectgroup id="1" name="a">
    <object id="1" type="sign" x="8" y="8"><properties><property name="words" value="Mind the gap"/></properties>
    </object><object id="2" x="0" y="0" width="99" height="20"><text>Exit {1}</text></object></objectgroup></map>"""
    texts = {"Sign: {first(sign).words}": "Cartel: {first(sign).words}", "Mind the gap": "Ojo", "Exit {{1}}": "Sal"}
    texts["Cave"] = "Cueva"
    assert listed(game, files={"level.tmx": level}) == texts.keys()
    assert in_spanish(game, texts, {"level.tmx": level}).text == ["Sal", "Cartel: Ojo", "OJO", "Cueva"]


def test_a_plugins_texts():
    words = TextSource.own("{count} gusts left")

    def plugin(app):
        def weather() -> str:
            return "Rain"

        def declare(game, report):
            game.texts.shows(words)
            game.texts.gives("weather", TextSource.own("Rain", "Sun"))

        app.add_function("weather", weather)
        app.add_painter(lambda world, canvas: canvas.text(world.translated("1 gusts left", words), 0, 0))
        app.add_check(declare)

    game = 'scenes.play.ui.a.text = "{weather()}"'
    assert {"Rain", "Sun", "{count} gusts left"} <= {it.key for it in texts_of(load(game, plugins=[plugin])).values()}
    texts = {"Rain": "Lluvia", "{count} gusts left": "{'Queda' if count == 1 else 'Quedan'} {count}"}
    assert set(in_spanish(game, texts, plugins=[plugin]).text) == {"Lluvia", "Queda 1"}


TYPING = """
vars = { player_name = "Play", draft = "", score = 5, news = "", log = ["Sword"], item = "Sword" }
scoring.tables.scores.columns = { weapon = "{item}" }
[scenes.play.ui]
play = { text = "Play", do = ["record_score()", "news = f'{player_name} took a {item}'"], anchor = "top" }
name = { type = "field", text = "Who", var = "player_name" }
chat = { type = "field", text = "Say", var = "draft", do = ["log.append(draft)", "draft = ''"], anchor = "bottom" }
hello.text = "Hi {player_name.upper()}"
news.text = "{news}"
facts.rows = [["Sword", "{player_name}"]]
log.text = "<{log[-1]}>"
scores = { scores = "scores", columns = { name = "", weapon = "" }, anchor = "right" }
"""
TYPING_TEXTS = {
    "Play": "Jugar", "Sword": "Espada", "Hi {player_name.upper()}": "Hola {player_name.upper()}",
    "{player_name} took a {item}": "{item} para {player_name}",
}  # fmt: skip


@pytest.mark.parametrize("name", ["Play", "Sword", "A took a B", "{item}"])
def test_what_a_player_types_stays_as_it_is(name):
    game = in_spanish(TYPING, TYPING_TEXTS).click("Who").step().type(name).step().click("Play").step(2)
    assert game.text.count(name) == 3  # in the field, and in both tables
    assert {"Jugar", f"Hola {name.upper()}", f"Espada para {name}"} <= set(game.text)
    assert game.text.count("Espada") == 2


def test_a_list_of_both_kinds_keeps_what_was_typed():
    game = in_spanish(TYPING, TYPING_TEXTS)
    assert "<Espada>" in game.text
    assert "<Sword>" in game.click("Say").step().type("Sword").tap("enter").step(2).text


def test_rules_see_the_original():
    game = 'vars = { choice = "Sword", hits = 0 }\nscenes.play.ui.a.text = "{choice} {hits} {len(choice)}"'
    played = in_spanish(game + rule(when="choice == 'Sword'", do="hits += 1"), {"Sword": "Espadón"})
    assert played.step(2).text == ["Espadón 2 5"]


def test_typewriter_text_takes_as_long_in_every_language():
    game = 'scenes.play.ui.a = { text = "Four", reveal = 30 }\nscenes.play.ui.b.text = "{text_revealed() * 1}"'
    played = in_spanish(game, {"Four": "Cuatro letras ya"})
    assert played.step(4).text == ["Cuatro l", "0"]
    assert played.step(3).text == ["Cuatro letras ", "0"]
    assert played.step(1).text == ["Cuatro letras ya", "1"]
