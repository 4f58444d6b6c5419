"""Says in everyday words why a file is not TOML."""

import re
import unicodedata
from dataclasses import dataclass

from tomli import TOMLDecodeError

from tomlplay.base.faults import Fault, Place, Source
from tomlplay.loading.files.positions import KEY
from tomlplay.loading.files.tree import STRING

SAVE_AS_UTF8 = "save it as UTF-8, which most editors offer under Save As or Encoding"

_CURLY = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb"
_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212"
_CLOSERS = {"[": "]", "{": "}"}
_TOKEN = re.compile(rf"{STRING.pattern}|#[^\n]*|[\[\]{{}},\n]")
_GAP = re.compile(r"\s*(?:#[^\n]*\s*)*")
_DOTTED_KEY = rf"{KEY}(?:[ \t]*\.[ \t]*{KEY})*"
_STATEMENT = re.compile(rf"[ \t]*(?:{_DOTTED_KEY}[ \t]*=|\[[A-Za-z][\w. -]*\][ \t\r]*(?:#|$))")
_NEAR = 200  # characters either side of an error that are searched for its cause
_GIVEN_TWICE = ("Cannot ", "Duplicate ")


@dataclass(eq=False)
class _Site:
    """The surroundings of a syntax error."""

    source: Source
    offset: int
    complaint: str
    """The parser's own words."""
    entry: int = 0
    """Where the header, the key or the list item that holds the error starts."""
    bracket: int | None = None
    """The innermost bracket that is open."""
    string: int | None = None
    """Where the string that holds the error starts."""

    def __post_init__(self) -> None:
        text = self.source.text
        opened: list[tuple[int, int]] = []
        for token in _TOKEN.finditer(text, 0, self.offset):
            first = token[0][0]
            if first in "[{":
                opened.append((token.start(), self.entry))
                self.entry = token.end()
            elif first in "]}" and opened:
                self.entry = opened.pop()[1]
            elif first == ("," if opened else "\n"):
                self.entry = token.end()
            elif first in "\"'" and token.end() == self.offset:
                self.string = token.start()
        self.bracket = opened[-1][0] if opened else None
        if gap := _GAP.match(text, self.entry, self.offset):
            self.entry = gap.end()
        self.before = text[max(0, self.offset - _NEAR) : self.offset].rpartition("\n")[2]
        self.after = text[self.offset : self.offset + _NEAR].partition("\n")[0].rstrip("\r")
        self.char = self.after[:1]

    def fault(self, message: str, hint: str = "", offset: int | None = None) -> Fault:
        return Fault(message, Place(self.source, self.offset if offset is None else offset), hint)


def explain(source: Source, error: TOMLDecodeError) -> Fault:
    if "\0" in source.text:
        return Fault("this is not a UTF-8 text file", Place(source, source.text.index("\0")), SAVE_AS_UTF8)
    # The parser counts in a copy without CRLF, so its line and column hold where its offset does not.
    offset = min(source.line_starts[error.lineno - 1] + error.colno - 1, len(source.text))
    site = _Site(source, offset, error.msg)
    for cause in (_given_twice, _bad_string, _odd_character, _bad_number, _open_bracket, _bad_value, _bad_key):
        if fault := cause(site):
            return fault
    return site.fault("TOML does not allow this here", "a line is `key = value`, a [table] header or a # comment")


def _given_twice(site: _Site) -> Fault | None:
    if not site.complaint.startswith(_GIVEN_TWICE):
        return None
    key = re.match(_DOTTED_KEY, site.source.text[site.entry : site.entry + _NEAR])
    name = key[0] if key else ""
    if site.bracket is not None and site.source.text[site.bracket] == "[":
        hint = "a table is written in one place: move these keys up to where it first appears"
        return site.fault(f"the table [{name}] is given twice, or clashes with a key above", hint, site.entry)
    if "namespace" in site.complaint:
        hint = "a table is written in one place: move this key into its { } or under its own header"
        return site.fault(f"the table that holds '{name}' is given twice", hint, site.entry)
    return site.fault(f"the key '{name}' is given twice", "keep one of the two, or rename one", site.entry)


def _bad_string(site: _Site) -> Fault | None:
    if site.complaint.startswith(("Unescaped", "Invalid hex", "Escaped")):
        return site.fault(
            'a backslash in "double quotes" starts an escape such as \\n, and this is not one',
            "write a path with / or put the text in 'single quotes', where a backslash is only a backslash",
            site.source.text.rfind("\\", 0, site.offset - 1),
        )
    if not site.complaint.startswith(("Unterminated", "Illegal", "Found invalid", "Expected \"'")):
        return None
    if site.char:
        return _odd_character(site)
    text, start = site.source.text, site.string
    if start is None:  # the parser looks for a closing ' as far as the end of the file
        start = next((token.start() for token in _TOKEN.finditer(text) if _left_open(token[0])), site.offset)
    line = text[start : start + _NEAR].partition("\n")[0]
    quote = line[:3] if line[:3] in ('"""', "'''") else line[:1]
    if len(quote) == 1 and (curly := re.search(f"[{_CURLY}]", line)):
        return _curly(site, start + curly.start())
    if quote == '"' and line.rstrip().endswith('\\"'):
        return site.fault("the backslash before the closing quote keeps this text open", "write / instead", start)
    hint = 'text that spans lines goes between """ and """' if len(quote) == 1 else ""
    return site.fault(f"this text has no closing quote ({quote})", hint, start)


def _left_open(token: str) -> bool:
    return token[0] == "'" and (len(token) == 1 or token[-1] != "'")


def _curly(site: _Site, offset: int) -> Fault:
    message = f"{site.source.text[offset]} is a curly quote, as word processors write them"
    return site.fault(message, 'use straight quotes: "like this"', offset)


def _odd_character(site: _Site) -> Fault | None:
    char = site.char
    if not char or char == "\t":
        return None
    if char in _CURLY:
        return _curly(site, site.offset)
    if char in _DASHES:
        return site.fault(f"{char} is a typographic dash", "use the plain minus sign: -")
    if char in "\u00a0\u2007\u202f":
        return site.fault("this is a non-breaking space, which only looks like a space", "type an ordinary space")
    if not char.isprintable():
        name = unicodedata.name(char, "a control character").lower()
        return site.fault(f"there is an invisible character here: {name} (U+{ord(char):04X})", "delete it")
    return None


def _bad_number(site: _Site) -> Fault | None:
    line, here = site.before + site.after, len(site.before)
    for match in re.finditer(r"=[ \t]*([-+]?\d+)(,)(\d+)[ \t]*", line):
        if match.start(2) <= here <= match.end():
            whole, _, part = match.groups()
            hint = f"write {whole}.{part} for a fraction, {whole}{part} for one whole number"
            return site.fault(
                f"{whole},{part} has a comma, but a number takes a decimal point",
                f"{hint} or [{whole}, {part}] for a pair",
                site.offset - here + match.start(2),
            )
    if site.char == "," and site.bracket is None and "=" in site.before:
        return site.fault("this comma is outside any list", "several values go in square brackets: [1, 2]")
    if re.match(r"[-+]?\.\d", site.after) and site.complaint == "Invalid value":
        return site.fault("a number needs a digit before its decimal point", "write 0.5, not .5")
    if site.char == "." and re.search(r"[=\[,][ \t]*[-+]?\d+$", site.before) and "'='" not in site.complaint:
        return site.fault("a number needs a digit after its decimal point", "write 5 or 5.0")
    if site.char.isdigit() and re.search(r"[=\[,][ \t]*[-+]?0$", site.before):
        return site.fault("a number cannot start with 0", "drop the 0, or put it in quotes if it is text")
    return None


def _open_bracket(site: _Site) -> Fault | None:
    text = site.source.text
    if site.bracket is None or "declaration" in site.complaint:
        return None
    opener = text[site.bracket]
    closer = _CLOSERS[opener]
    line = site.before + site.after
    on_later_line = text.find("\n", site.bracket, site.offset) >= 0
    new_statement = on_later_line and _STATEMENT.match(line) and (opener == "[" or line.lstrip()[0] == "[")
    if new_statement or not text[site.offset :].strip() or site.char == ("}" if opener == "[" else "]"):
        fault = site.fault(f"this {opener} is never closed", f"add the missing {closer}", site.bracket)
        if on_later_line:
            fault.notes.append(f"it is still open at {Place(site.source, site.offset)}")
        return fault
    if site.complaint.startswith("Unclosed"):
        hint = f"the {opener} at {Place(site.source, site.bracket)} is still open"
        return site.fault(f"a comma or a closing {closer} is missing before this", hint)
    return None


def _bad_value(site: _Site) -> Fault | None:
    if site.complaint.startswith("Invalid date"):
        return site.fault("there is no such date or time", "put it in quotes if it is text")
    if site.complaint.startswith("Expected newline"):
        if site.before.rstrip().endswith(("'", '"')):
            hint = "to have a quote inside a text, put the other kind around it: 'say \"hi\"'"
            return site.fault("there is more on this line after the closing quote", hint)
        hint = 'text needs "quotes", a calculation is written "{2 * 3}", and a comment starts with #'
        return site.fault("there is more on this line than one value or one header", hint)
    if site.complaint != "Invalid value":
        return None
    word = re.split(r"\s#" if site.bracket is None else r"\s#|[,\]}]", site.after)[0].strip()
    if re.fullmatch(r"#[0-9A-Fa-f]{3,8}", word):
        return site.fault("without quotes, # starts a comment", f'write "{word}"')
    if not word or word[0] in "#=":
        return site.fault("a value is missing here", "the value goes after one = on the same line")
    if re.match(r"\([-+\d. ]+,", site.after):
        return site.fault("a pair or a list goes in square brackets", "write [1, 2]")
    if word.lower() in ("true", "false"):
        return site.fault(f"{word} is written in small letters", f"write {word.lower()}")
    return site.fault(f"{word} needs quotes, as all text does", f'write "{word}"')


def _bad_key(site: _Site) -> Fault | None:
    if site.char.isalpha() and not site.char.isascii():
        return site.fault(f"a key with {site.char} in it needs quotes", 'write it "like this"')
    if (key := re.match(r"([^\w\s\"'.=]+) *=", site.after)) and site.before.rstrip()[-1:] in ("", ".", "{", ","):
        return site.fault(f"a key with {site.char} in it needs quotes", f'write it "{key[1]}"')
    if site.after.startswith(("//", ";", "/*")):
        return site.fault("this is not how TOML writes a comment", "start it with #")
    if site.after.startswith("```"):
        return site.fault("``` is a Markdown code fence, copied along with the TOML", "delete this line")
    if "declaration" in site.complaint:
        hint = "a name has no spaces: [prefabs.my_thing]" if site.after.strip() else "add it"
        return site.fault("this header needs its closing ] here", hint)
    if "'='" not in site.complaint:
        return None
    if site.bracket is not None and site.char != ":":
        hint = 'inside { } come key = value pairs; an expression goes in quotes: "{2 * 3}"'
        return site.fault("this key needs = and a value", hint)
    if site.char.isalnum() and "=" in site.after:
        return site.fault("a key cannot have a space in it", "join the words with _")
    return site.fault("this key needs = and a value", "write key = value, or start a comment with #")
