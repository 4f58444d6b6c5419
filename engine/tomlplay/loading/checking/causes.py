"""Points errors at a cause that lies elsewhere in the files."""

import re

from tomlplay.core.faults import Report
from tomlplay.loading.checking.reader import QUOTED_NUMBER
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.extends import KINDS

_REACH = 200  # characters on each side of a fault that are searched for names


def blame_quotes(root: Node, report: Report) -> None:
    """A var written as "5" or "true" is text, which is no fault until it is used as a number or a bool."""
    owners = [root, *(owner for kind in KINDS for owner in root.entries(kind).values())]
    quoted = {
        name: node
        for owner in owners
        for name, node in owner.entries("vars").items()
        if isinstance(node.value, str)
        and (QUOTED_NUMBER.fullmatch(node.value) or node.value.lower() in ("true", "false"))
    }
    for fault in report.faults if quoted else ():
        if fault.place and "text" in fault.message:
            text, offset = fault.place.source.text, fault.place.offset
            before, after = text[max(offset - _REACH, 0) : offset], text[offset : offset + _REACH]
            line = before.rpartition("\n")[2] + after.partition("\n")[0]
            if name := next((word for word in re.findall(r"\w+", line) if word in quoted), None):
                bare = quoted[name].value.strip().lower().replace(",", ".")
                fault.hint = f"'{name}' is text because it is in quotes at {quoted[name].place}: write {name} = {bare}"
