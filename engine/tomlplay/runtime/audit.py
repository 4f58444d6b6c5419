"""All that `check` says of a game that loads."""

import numpy as np

from tomlplay.base.faults import Fault, GiveUp, Report
from tomlplay.loading.checking.audit import Audit
from tomlplay.runtime.load import Loaded
from tomlplay.runtime.plugins.guards import guarding
from tomlplay.runtime.scripts.suite import find_tests, read_test


def audit(loaded: Loaded) -> list[Fault]:
    """Its warnings, and errors for what is bound to fail later. The files found on the way join `plan.assets`."""
    report, merged = Report(), loaded.merged
    try:
        for warning in loaded.warnings:
            report.add(warning)
        with guarding(loaded.plan.app, "checking"), np.errstate(all="ignore"):
            Audit(loaded.top, report).run()
        for path in find_tests(merged, beside_lone_file=False).values():
            with report.catching():
                read_test(path, loaded.plan.limits)
    except GiveUp as stop:
        return [fault.at(merged.root.place) for fault in stop.faults]
    return [fault.at(merged.root.place) for fault in report.faults]
