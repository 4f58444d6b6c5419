"""Drives `tomlplay lsp` as an editor does. What the answers hold is tested beside the service, in ../editing."""

import hashlib
import json

import pytest

from support.editing import CURSOR, GAME, MOD, THINGS, Desk
from support.lsp import Editor, Refused, applied, text_in
from support.processes import PATIENCE
from tomlplay.userdata import PlayerSettings

RULE = '[scenes.play.rules.new]\non = "touch(hero, foe)"\n'
PLUGIN = """\
import pathlib, sys
pathlib.Path(__file__).with_name("ran").touch()
print("Content-Length: 5")
sys.stdin.read()

def plugin(app):
    pass
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    with Editor(tmp_path_factory.mktemp("editor"), capabilities=watching) as editor:
        yield editor


@pytest.fixture
def editor(server):
    yield server
    for uri in [*server.texts]:
        server.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
    server.texts.clear()


@pytest.fixture
def cave(tmp_path):
    return Desk(tmp_path / "my caf\xe9 #1").folder


def marked(text, piece):
    assert piece.replace(CURSOR, "") in text
    return text.replace(piece.replace(CURSOR, ""), piece, 1)


def test_a_fault_comes_as_it_is_typed_and_its_fix_mends_it(editor, cave):
    mod, text = cave / "mods" / "new.toml", MOD + RULE + "do = \"print('😀\u2028'); glod += 1\"\r\n"
    editor.type(mod, text)
    (fault,) = editor.faults(mod)
    assert (text_in(text, fault["range"]), fault["severity"]) == ("glod", 1)
    assert fault["message"].endswith("hint: did you mean 'gold'?")
    (fix,) = editor.fixes(mod, fault)
    editor.type(mod, mended := applied(text, fix["edit"]["changes"][mod.as_uri()]))
    assert mended == text.replace("glod", "gold") and editor.faults(mod) == []


def test_faults_reach_a_closed_file_and_go_with_the_unsaved_text(editor, cave):
    editor.type(cave / "things.toml", THINGS.replace("vars.hp = 5", "vars.health = 5"))
    assert "hp" in {text_in(GAME, fault["range"]) for fault in editor.faults(cave / "game.toml")}
    editor.close(cave / "things.toml")
    assert editor.faults(cave / "game.toml", lambda found: not found) == []


def test_a_file_that_appears_on_disk_is_seen(editor, cave):
    editor.type(main := cave / "game.toml", GAME.replace('"things.toml"', '"things.toml", "more.toml"'))
    assert "more.toml" in editor.faults(main)[0]["message"]
    assert editor.requests[0]["params"]["registrations"][0]["method"] == "workspace/didChangeWatchedFiles"
    (cave / "more.toml").write_text("")
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": (cave / "more.toml").as_uri(), "type": 1}]})
    assert editor.faults(main, lambda found: not found) == []


def test_completion_of_a_half_typed_line(editor, cave):
    text = MOD + RULE + "do = \"print('😀'); hero.h‸"
    (item,) = (it for it in editor.ask("completion", cave / "mods" / "new.toml", text) if it["label"] == "hp")
    assert item["detail"] == "number" and applied(text.replace(CURSOR, ""), [item["textEdit"]]).endswith("; hero.hp")


def test_completion_keeps_what_follows_the_cursor_in_an_editor_that_can_choose(cave):
    choosing = {"textDocument": {"completion": {"completionItem": {"insertReplaceSupport": True}}}}
    with Editor(cave, capabilities=choosing) as editor:
        item, *_ = editor.ask("completion", cave / "game.toml", text := GAME + '[prefabs.new]\nextends = "h‸er"')
    ranges = (item["textEdit"][mode] for mode in ("insert", "replace"))
    assert [text_in(text.replace(CURSOR, ""), each) for each in ranges] == ["h", "her"]


def test_hover_and_signature(editor, cave):
    hover = editor.ask("hover", main := cave / "game.toml", marked(GAME, "< sp‸eed"))
    assert text_in(GAME, hover["range"]) == "speed" and "speed: number" in hover["contents"]["value"]
    found = editor.ask("signatureHelp", main, GAME + RULE + 'do = "pay(hero, ‸')
    (signature,) = found["signatures"]
    assert signature["label"][slice(*signature["parameters"][found["activeParameter"]]["label"])] == "amount"


def test_definition_and_references(editor, cave):
    (found,) = editor.ask("definition", main := cave / "game.toml", text := marked(GAME, "hero.h‸p"))
    assert (found["uri"], found["range"]["start"]) == ((cave / "things.toml").as_uri(), {"line": 4, "character": 5})
    uses = editor.ask("references", main, text, context={"includeDeclaration": False})
    assert [(use["uri"], use["range"]["start"]["line"]) for use in uses] == [(main.as_uri(), 18), (main.as_uri(), 33)]


def test_a_name_that_has_just_been_typed_is_found(editor, cave):
    editor.ask("hover", main := cave / "game.toml", GAME)
    (found,) = editor.ask("definition", main, text := GAME + 'vars.tax = 1\nui.tax.text = "{t‸ax}"')
    assert text_in(text, found["range"]) == "tax"
    assert (
        len(editor.ask("references", main, text + '\nui.tax.when = "tax > 0"', context={"includeDeclaration": True}))
        == 3
    )


def test_rename(editor, cave):
    main, text = cave / "game.toml", marked(GAME, "touch(he‸ro")
    assert text_in(GAME, editor.ask("prepareRename", main, text)) == "hero"
    changes = editor.ask("rename", main, text, newName="knight")["changes"]
    assert applied(GAME, changes[main.as_uri()]) == GAME.replace("hero", "knight")
    assert applied(THINGS, changes[(cave / "things.toml").as_uri()]) == THINGS.replace("hero", "knight")
    with pytest.raises(Refused, match="cannot be used as a name"):
        editor.ask("rename", main, text, newName="two words")


def test_outline_colours_and_swatches(editor, cave):
    (prefabs,) = editor.ask("documentSymbol", things := cave / "things.toml", THINGS)
    assert [each["name"] for each in prefabs["children"]] == ["hero", "foe", "bat", "rat"]
    data = editor.ask("semanticTokens/full", things, THINGS)["data"]
    styles = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    assert data[:3] == [14, 13, 1] and data[5:8] == [0, 1, 4]
    assert [styles[number] for number in data[3::5]] == ["operator", "keyword", "operator", "property", "operator"]
    _, red = editor.ask("documentColor", things, THINGS)
    assert red["color"] == {"red": 1, "green": 0, "blue": 0, "alpha": 128 / 255}
    (spelling,) = editor.ask("colorPresentation", things, THINGS, **red)
    assert spelling["label"] == text_in(THINGS, red["range"]) == "#ff000080"


def test_a_text_that_is_no_file_yet(editor):
    editor.type("untitled:Untitled-1", "[scenes.play]\nui.a.text = '{scor}'")
    assert "'scor'" in editor.faults("untitled:Untitled-1")[0]["message"]


def test_a_folders_python_runs_only_with_consent_and_cannot_disturb_the_editor(editor, cave):
    (cave / "wind.py").write_text(PLUGIN)
    main, text = cave / "game.toml", GAME + '[game]\nplugins = ["wind.py"]\n'
    assert "speed: number" in editor.ask("hover", main, marked(text, "< sp‸eed"))["contents"]["value"]
    (fault,) = editor.faults(main)
    (fix,) = editor.fixes(main, fault)
    assert "needs your consent" in fault["message"] and not (cave / "ran").exists()
    editor.request("workspace/executeCommand", fix["command"])
    assert editor.faults(main, lambda found: not found) == [] and (cave / "ran").exists()

    (cave / "ran").unlink()
    (cave / "wind.py").write_text(PLUGIN + "# changed")
    editor.notify("textDocument/didSave", {"textDocument": {"uri": main.as_uri()}})
    assert "needs your consent" in editor.faults(main, bool)[0]["message"] and not (cave / "ran").exists()


def test_the_players_consent_counts_and_a_failing_plugin_is_a_fault(cave, home):
    (cave / "wind.py").write_bytes(source := b"\nraise SystemExit(3)")
    PlayerSettings(home).set_consent(cave / "wind.py", hashlib.sha256(source).hexdigest())
    with Editor(cave) as editor:
        editor.type(cave / "game.toml", GAME + '[game]\nplugins = ["wind.py"]\n')
        (fault,) = editor.faults(cave / "wind.py")
        assert "SystemExit" in fault["message"] and fault["range"]["start"]["line"] == 1
        assert editor.request("shutdown") is None
        editor.notify("exit")
        assert editor.process.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    "text",
    ["\0\ud800\x1b", "[" * 5000, "a = " + "{ b = " * 5000, "a." * 5000 + "a = 1", "#" * 20_000_000,
     RULE + 'do = "' + "(" * 5000, RULE + 'do = "gold = ' + "-" * 5000 + '1"', "include = ['game.toml', 3, '..']",
     "scenes = 3\nprefabs = [1]\nvars = 'x'\nmod = false",
     "[scenes.play]\nrules = [[]]\nspawn = 'a'\nextends = 'play'"],
    ids=lambda text: ascii(text[-20:]),
)  # fmt: skip
def test_no_text_ends_the_server_or_breaks_an_answer(editor, cave, text):
    editor.type(main := cave / "game.toml", text)
    editor.faults(main, bool)
    asked = {"textDocument": {"uri": main.as_uri()}, "position": {"line": text.count("\n"), "character": 10**6}}
    for method in "completion", "hover", "signatureHelp", "definition", "documentSymbol", "semanticTokens/full":
        editor.request(f"textDocument/{method}", asked)
    editor.type(main, GAME)
    assert editor.faults(main) == []


def test_no_message_ends_the_server(editor, cave):
    for body in b"{", b"\xff", b"[1]", b"null", b"[" * 100_000, json.dumps({"jsonrpc": "2.0", "id": []}).encode():
        editor.send(body)
    editor.write(b"hello\r\n\r\nContent-Length: 99999999999999999999\r\n\r\n")
    editor.notify("textDocument/didChange", {"textDocument": {"uri": "file:///a", "version": 1}, "contentChanges": []})
    editor.notify("$/cancelRequest", {"id": -1})
    for method, params in ("textDocument/hover", {"position": 3}), ("no/such", {}):
        with pytest.raises(Refused):
            editor.request(method, params)
    for uri in "", "file://", "file:///%00", (cave / "missing.toml").as_uri(), cave.as_uri():
        asked = {"textDocument": {"uri": uri}, "position": {"line": 9, "character": 9}}
        assert editor.request("textDocument/hover", asked) is None
    assert editor.ask("hover", cave / "game.toml", marked(GAME, "< sp‸eed"))
