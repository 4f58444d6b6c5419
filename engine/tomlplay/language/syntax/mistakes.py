"""Why Python's parser refused some code, in words for someone who knows no Python."""

import keyword
import re
from typing import NamedTuple

TOO_DEEP = "this code is nested past the limit on depth"
TOO_LARGE = "this number is too large"


class Mistake(NamedTuple):
    position: int
    message: str
    hint: str = ""


# Spellings that can never be right. Each is a pattern, what is wrong, and how to mend it; {} is the text found.
_SPELLINGS = [
    (r"['\"]", "this text is never closed", "end it with another {} on the same line"),
    ("[\u201c\u201d\u2018\u2019`]", "{} cannot start a text", "type straight quotes, as in 'text'"),
    (r"&&", "&& is not part of the language", "write 'and'"),
    (r"\|\|", "|| is not part of the language", "write 'or'"),
    (r"===|!==|<>|~=", "{} is not part of the language", "compare with == or !="),
    (r"!(?!=)", "! is not part of the language", "write 'not'"),
    (r"(?:\+\+|--)(?= *+(?:$|[;#]))", "{} is not part of the language", "write x += 1 or x -= 1"),
    (r"=>|=<", "{} is the wrong way round", "write >= or <="),
    (r"\belse ++if\b|\belseif\b", "'{}' is not part of the language", "write 'elif'"),
    (r"\b(?:AND|OR|NOT|IF|ELSE|And|Or|Not|If|Else)\b", "'{}' has capitals", "write it in small letters"),
    (rf"(?<=[^\W\d]\.)(?:{'|'.join(keyword.kwlist)})\b", "'{}' is a word of the language", "choose another name"),
    (r"\{ *+$", "braces do not group actions", "write 'if condition:' and indent the actions below it"),
    (r"\bfor *+\([^\n]*;|\bforeach\b|\bfor ++\w++ *+=|\bfor ++\w++ ++(?:of|from)\b",
     "this is not how a loop is written",
     "write 'for i in range(10):' or 'for item in LIST:', and indent the actions below it"),
    (r"^ *+(?:repeat ++\w|(?:loop|forever|repeat) *+:)", "this is not how a loop is written",
     "write 'for i in range(10):' or 'while true:', and indent the actions below it"),
    (r"^ *+for ++\w++ ++in ++\w++ ++if\b", "a `for` loop takes no `if`",
     "put the `if` on the next line, inside the loop"),
    (r"^ *+function ++\w", "this is not how an action is made", "write [actions.NAME], with `takes` and `do`"),
    (r"^ *+//|/\*", "{} does not start a comment", "write #"),
    (r"^ *+(?:var|let|local|set) ++(?=\w)|:=", "this is not how to assign", "write: name = value"),
    (r"\?", "? is not part of the language", "write: a if condition else b"),
    (r"(?<![\w.])[0-9]{310}", TOO_LARGE, ""),
    (r"(?<![\w.])0++[1-9]", "a number cannot start with a zero", "leave the zero out"),
    (r"(?<![\w.])[0-9]++(?![eE_xob])[^\W\d]", "a number runs into a name", "leave out units; to multiply, use *"),
    ("[\u00a0\u2007\u202f]", "there is a non-breaking space here", "type an ordinary one"),
    ("[\u2212\u2013\u2014]", "this dash is not a minus sign", "type -"),
    ("[\u00d7\u00b7\u00f7\u2264\u2265\u2260]", "{} is not an operator", "type * / <= >= or !="),
    ("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u00ad\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]",
     "there is an invisible character here, {}", "delete it"),
]  # fmt: skip
_SKIPPED = r"""#.*|'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_BARE_CALL = re.compile(r" *+(\w++) ++([\w.][\w. ]*+)$", re.MULTILINE)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}

# Words in the parser's own message, and ours in their place.
_REWORDINGS = {
    "too many": (TOO_DEEP, ""),
    "expected ':'": (
        "a colon is missing here",
        "end the `if`, `for` or `while` with one, and indent the actions below it",
    ),
    "expected an indented block": (
        "the actions under an `if` or a loop must be indented",
        'start them with spaces, in the same string: one in """ can have many lines',
    ),
    "unexpected indent": (
        "this line is indented further than the one above",
        "indent only under if, elif, else, for or while",
    ),
    "unindent does not match": ("this line does not line up with any above it", "use the same number of spaces"),
    "tabs and spaces": ("these lines are indented with a mix of tabs and spaces", "use spaces only"),
    "expected 'else'": ("this needs an `else`", "write: a if condition else b"),
    "must be parenthesized": ("this group needs brackets of its own", "write nearest((s for s in ...), point)"),
    "follows keyword": ("named values must come last", ""),
    "forgot a comma": ("a comma or an operator is missing in this", ""),
    "cannot contain assignment": ("= cannot be used here", "to compare, write ==; in spawn(...), component={field: x}"),
    "cannot assign to": ("this cannot be assigned", "to compare, write ==; a name cannot hold a dash"),
    "illegal expression for aug": ("this cannot be assigned", "a name cannot hold a dash"),
    "invalid character": ("this character is not part of the language", "if it is text, put it in quotes"),
    "f-string": ("a {...} in this text cannot be read", "write {{ or }} for a brace"),
    "unicode error": ("a backslash in this text starts no known escape", "write \\\\ for a backslash"),
}
# What follows the point where the parser gave up.
_AHEAD = [
    (r"\s*+$", "something is missing at the end of this code", ""),
    (r" *+\n", "something is missing at the end of this line", "to go on below, put brackets round the whole"),
    (r"=(?!=)", "= assigns, and cannot be used here", "to compare, write =="),
    (r"then\b|\{", "this is not how an `if` is written", "write 'if condition:' and indent the actions below it"),
    (
        r"el(?:se|if)\b",
        "this has no `if` above it",
        "line it up with its `if`, in the same string; in a list, write [a if condition else b for x in LIST]",
    ),
    (r"(?:if|for|while)\b", "this must start a line of a `do`", "within an expression, write: a if condition else b"),
]


def find_misspelling(text: str) -> Mistake | None:
    """The first spelling or bracket that is wrong wherever it stands."""
    spellings = "|".join(f"({pattern})" for pattern, _, _ in _SPELLINGS)
    opened: list[re.Match[str]] = []
    for match in re.finditer(rf"{_SKIPPED}|[][(){{}}]|{spellings}", text, re.MULTILINE):
        found = match[0]
        if match.lastindex:
            shown = found if len(found) > 1 or found.isprintable() else f"U+{ord(found):04X}"
            return Mistake(match.start(), *(words.format(shown) for words in _SPELLINGS[match.lastindex - 1][1:]))
        if found in _CLOSERS:
            opened.append(match)
        elif found in _CLOSERS.values():
            if not opened:
                return Mistake(match.start(), f"this {found} closes nothing")
            if found != _CLOSERS[opener := opened.pop()[0]]:
                return Mistake(match.start(), f"this {found} does not match the {opener}", f"write {_CLOSERS[opener]}")
    if opened:
        return Mistake(opened[-1].start(), f"this {opened[-1][0]} is never closed", f"add a {_CLOSERS[opened[-1][0]]}")
    return None


def explain(text: str, position: int, complaint: str) -> Mistake:
    """`complaint` is the parser's message, and `position` where it points."""
    if "too many" not in complaint and (mistake := find_misspelling(text)):
        return mistake
    if "indent" in complaint:
        start = text.rfind("\n", 0, position + 1) + 1
        position = len(text) - len(text[start:].lstrip())
    elif "meant '==' or ':='" in complaint:
        position = max(position, text.find("=", position))
    elif (bare := _BARE_CALL.match(text, text.rfind("\n", 0, position) + 1)) and not keyword.iskeyword(bare[1]):
        return Mistake(
            bare.start(2),
            f"the values of {bare[1]:.40} need brackets",
            f"write {bare[1]:.40}({', '.join(bare[2].split()):.60})",
        )
    for words, rewording in _REWORDINGS.items():
        if words in complaint:
            return Mistake(position, *rewording)
    for pattern, message, hint in _AHEAD:
        if re.match(pattern, text[position:]):
            return Mistake(position, message, hint)
    return Mistake(position, "the code cannot be read from here on", "an operator, a comma or quotes may be missing")
