"""All that `check` says of a game that loads."""

import numpy as np

from tomlplay.base.allocator import without_collecting
from tomlplay.base.faults import Fault, Faults, GiveUp, Report
from tomlplay.loading.checking.audit import Audit
from tomlplay.loading.checking.dialogue import check_dialogue
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.plugins.guards import guarding
from tomlplay.runtime.scripts.suite import find_tests, read_test
from tomlplay.translation.flows import TextFlows
from tomlplay.translation.listing import ShownText, check_translations, shown_texts


@without_collecting()
def audit(loaded: Loaded) -> list[Fault]:
    """Its warnings, and errors for what is bound to fail later. The files found on the way join `plan.assets`."""
    report, merged = Report(), loaded.merged
    try:
        for warning in loaded.warnings:
            report.add(warning)
        check_dialogue(merged.root, report)
        with guarding(loaded.plan.app, "checking"), np.errstate(all="ignore"):
            check_translations(merged, _audited_texts(loaded, report), loaded.plan, report)
        for path in find_tests(merged, beside_lone_file=False).values():
            with report.catching():
                read_test(path, loaded.plan.limits)
    except GiveUp as stop:
        return [fault.at(merged.root.place) for fault in stop.faults]
    return [fault.at(merged.root.place) for fault in report.faults]


def texts_of(loaded: Loaded) -> dict[str, ShownText]:
    """All that a player can see, by canonical key. The audit finds those in maps."""
    report = Report()
    try:
        with guarding(loaded.plan.app, "checking"), np.errstate(all="ignore"):
            texts = _audited_texts(loaded, report)
    except GiveUp as stop:
        raise Faults(stop.faults) from None
    report.raise_if_failed()  # or the texts of a map that cannot be read would count as gone
    return texts


def _audited_texts(loaded: Loaded, report: Report) -> dict[str, ShownText]:
    Audit(loaded.top, report).run()
    return shown_texts(TextFlows(loaded.plan, loaded.usage))
