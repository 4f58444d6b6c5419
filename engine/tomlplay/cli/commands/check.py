"""Report every fault of a game and its mods, without a window.

Errors stop a game from loading, or are bound to stop it later. Warnings point at what is very likely a slip.
"""

import json
import sys
from argparse import ArgumentParser, Namespace

from tomlplay.base.faults import Fault, Report, printable
from tomlplay.cli.options import add_game_options, load


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    parser.add_argument("--json", action="store_true", help="print the faults as JSON, for an editor")
    parser.add_argument("--strict", action="store_true", help="fail on warnings as well as on errors")


def run(options: Namespace) -> int:
    from tomlplay.runtime.audit import audit

    report = Report()
    with report.catching():
        for fault in audit(load(options)):
            report.add(fault)
    faults = report.faults
    errors = sum(fault.severity == "error" for fault in faults)
    failed = bool(faults if options.strict else errors)
    for fault in faults:
        print(fault, end="\n\n", file=sys.stderr)
    if options.json:
        print(json.dumps({"ok": not failed, "faults": [_record(fault) for fault in faults]}, indent=2))
    else:
        summary = printable(f"{options.game}: {_summary(errors, len(faults) - errors)}")
        print(summary, file=sys.stderr if failed else sys.stdout)
    return int(failed)


def _record(fault: Fault) -> dict[str, object]:
    place = fault.place
    return {
        "path": place and place.source.name,
        "line": place and place.line,
        "column": place and place.column,
        "severity": fault.severity,
        "message": fault.message,
        "hint": fault.hint,
        "notes": fault.notes,
    }


def _summary(errors: int, warnings: int) -> str:
    counts = {"error": errors, "warning": warnings}
    return ", ".join(f"{n} {word}{'s' * (n > 1)}" for word, n in counts.items() if n) or "no faults"
