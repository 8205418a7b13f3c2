"""A pytest plug-in that ends the output with one count of all tests, cmocka's cases included."""

from collections import Counter

import pytest

VERDICTS = {"passed": "passed", "failed": "failed", "error": "failed", "skipped": "skipped"}


def count_report(report, verdict):
    cases = Counter(dict(getattr(report, "user_properties", [])).get("cases", {}))
    # A program can fail outside any case, as when a sanitizer finds a leak.
    cases[verdict] = max(cases[verdict], 1)
    return cases


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput"):
        return
    total = Counter()
    for outcome, verdict in VERDICTS.items():
        for report in reporter.stats.get(outcome, []):
            total += count_report(report, verdict)
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
