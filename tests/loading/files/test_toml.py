import os
import re

import pytest
import tomli

from tomlplay.base.faults import Fault, Source
from tomlplay.base.limits import Limits
from tomlplay.loading.files.toml import Document, parse_toml, read_toml

SAMPLE = '''\
# a comment = "not a key"
top = 1979-05-27 07:32:00 # [nor this]
"quo\\u0074ed" . 'a.b' = [ 1, [2, "]"], # ,
  { x = "}", y.z = 3 }, ]

[table.inner]
text = """
one \\
   two\\t"three""""
[table]
raw = \'\'\'
a\\n'b\'\'\'
[[rows]]
n = 1
[[rows]]
[rows.sub]
n = 2
'''


def parse(text):
    return parse_toml(Source("f.toml", text))


def spot(place):
    return place.line, place.column


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_keys_values_and_items_have_their_places(ending):
    root = parse(SAMPLE.replace("\n", ending))
    assert root.plain() == tomli.loads(SAMPLE)
    listed = root.find("quoted", "a.b")
    assert [spot(listed.key_place), spot(listed.place)] == [(3, 17), (3, 25)]
    assert [spot(item.place) for item in listed.value] == [(3, 27), (3, 30), (4, 3)]
    assert spot(listed.value[2].find("y", "z").place) == (4, 20)
    assert spot(root.find("table").key_place) == (10, 2)
    assert spot(root.find("rows").value[1].find("sub", "n").key_place) == (17, 1)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_characters_are_found_past_escapes_and_line_breaks(ending):
    root = parse(SAMPLE.replace("\n", ending))
    text, raw = root.find("table", "inner", "text"), root.find("table", "raw")
    assert [spot(text.locate(text.value.index(word))) for word in ("one", "two", "three")] == [(8, 1), (9, 4), (9, 10)]
    assert spot(raw.locate(raw.value.index("b"))) == (12, 5)
    escaped = parse(f'a = """\\u00e9\\U0001F600\\x41\\\\{ending}z"""').find("a")
    assert spot(escaped.locate(3)) == (1, 28)
    assert spot(escaped.locate(5)) == (2, 1)


@pytest.mark.parametrize(
    "saved",
    [
        b'\xef\xbb\xbf[a]\nb = { c = "\xc3\xa9" }\n',
        b'[a]\r\n\tb\t=\t{ c = "\xc3\xa9" }',
        b'[a]\rb = { c = "\xc3\xa9" }\r',
        b'[a]\nb = {\n  c = "\\xe9", # TOML 1.1\n}\n',
    ],
)
def test_files_as_editors_save_them_give_one_tree(tmp_path, saved):
    (tmp_path / "f.toml").write_bytes(saved)
    root = read_toml(tmp_path / "f.toml", Limits())
    assert root.plain() == {"a": {"b": {"c": "é"}}}
    assert root.find("a", "b").key_place.line == 2


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ['a = 1\nb = "é"\n', '# é\na = "x"'])
def test_other_encodings_are_told_to_use_utf8(tmp_path, encoding, text):
    (tmp_path / "f.toml").write_text(text, encoding=encoding)
    with pytest.raises(Fault, match="UTF-8"):
        read_toml(tmp_path / "f.toml", Limits())


@pytest.mark.parametrize(
    ("text", "where", "cause"),
    [
        ("a = “x”", (1, 5), "curly quote"),
        ('a = "x”\nb = 1', (1, 7), "curly quote"),
        ("a = 1,5", (1, 6), "write 1.5"),
        ("a = { b = 1,5, c = 2 }", (1, 12), "decimal point"),
        ("a = 800, 600", (1, 8), "square brackets"),
        ("a = (8, 6)", (1, 5), "square brackets"),
        ("a\u00a0= 1", (1, 2), "non-breaking space"),
        ("a = \u22121", (1, 5), "minus"),
        ("a = 1\n\u200bb = 1", (2, 1), "invisible"),
        ("a = [left, up]", (1, 6), 'write "left"'),
        ("a = True", (1, 5), "write true"),
        ("a = #ff8800", (1, 5), 'write "#ff8800"'),
        ("a =\n", (1, 4), "missing"),
        ("a = .5", (1, 5), "digit before"),
        ("a = 5.", (1, 6), "digit after"),
        ("a = 05", (1, 6), "start with 0"),
        ("a = 5px", (1, 6), "more on this line"),
        ('a = "b "c""', (1, 9), "after the closing quote"),
        ('a = "C:\\Users"', (1, 8), "backslash"),
        ('a = "art\\ship.png"', (1, 9), "backslash"),
        ('a = "art\\"\n', (1, 5), "backslash"),
        ("a = 1\r\nb = 1\r\na = [\r\n1]", (3, 1), "'a' is given twice"),
        ("[a]\n[b]\n[a]", (3, 2), "[a] is given twice"),
        ("a = { b = 1, b = 2 }", (1, 14), "'b' is given twice"),
        ("a = { b = 1 }\na.c = 2", (2, 1), "given twice"),
        ("a = [1, 2\n\nb = 3", (1, 5), "never closed"),
        ('a = [\n"x"\n"y"\n]', (3, 1), "a comma"),
        ('b = 1\na = """x\ny\n', (2, 5), "no closing quote"),
        ("a = 'x\nb = 1\n", (1, 5), "no closing quote"),
        ("a = {min(1, 2)}", (1, 9), "in quotes"),
        ("my key = 1", (1, 4), "space"),
        ("größe = 1", (1, 3), "needs quotes"),
        ("legend.# = 1", (1, 8), "needs quotes"),
        ("```toml\na = 1\n```", (1, 1), "code fence"),
        ("// note", (1, 1), "#"),
        ("[a\n", (1, 3), "closing ]"),
        ("a = 1\0", (1, 6), "UTF-8"),
        pytest.param("a = " + "[" * 70 + "]" * 70, (1, 69), "too deeply", id="deep"),
        pytest.param("a = " + "[" * 9000, (1, 69), "too deeply", id="deeper"),
        pytest.param("a." * 900 + "a = 1", (1, 2), "too deeply", id="long key"),
        pytest.param("a = " + "9" * 400, (1, 5), "too large", id="large"),
        pytest.param("a = " + "9" * 9000, (1, 5), "too large", id="larger"),
    ],
)
def test_a_syntax_error_names_its_place_and_cause(text, where, cause):
    with pytest.raises(Fault) as caught:
        parse(text)
    assert spot(caught.value.place) == where
    assert cause in f"{caught.value.message} {caught.value.hint}"


def test_a_text_that_looks_like_a_long_key_is_text():
    assert parse(f'row = "{".x" * 200}"').plain() == {"row": ".x" * 200}


def test_what_is_not_a_file_is_a_fault(tmp_path):
    cases = {tmp_path: "a folder", tmp_path / "gone": "no such file", tmp_path / "a\0b": "no such file"}
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        cases |= {tmp_path / "pipe": "a pipe", tmp_path / ("x" * 300): "cannot be read"}
    for path, cause in cases.items():
        with pytest.raises(Fault, match=re.escape(cause)) as caught:
            read_toml(path, Limits(), name="shown.toml")
        assert str(caught.value).startswith("shown.toml:1:1: error:")


def test_the_size_limit_can_be_waived(tmp_path):
    (tmp_path / "f.toml").write_text("long_enough = 1")
    with pytest.raises(Fault, match="limit"):
        read_toml(tmp_path / "f.toml", Limits(file_bytes=10))
    assert read_toml(tmp_path / "f.toml", Limits(file_bytes=10), size_limited=False).plain() == {"long_enough": 1}


def test_a_document_finds_places_only_on_request():
    document = Document(Source("f.toml", "\na = 1"))
    assert document.data == {"a": 1} and "root" not in vars(document)
    assert document.root.find("a").place.line == 2
