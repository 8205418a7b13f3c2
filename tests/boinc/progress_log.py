"""Reads what the application's log says of progress."""

import re
import subprocess

STEP = re.compile(r"progress: (?P<done>[\d.]+)% after (?P<wall>[\d.]+) s, (?P<cpu>[\d.]+) s of CPU")


def resumed_at(log):
    return float(re.search(r"resuming at ([\d.]+)%", log)[1])


def greatest_gap(log, clock):
    """How many points progress ever lay from the share of time used, by the "wall" or "cpu" clock."""
    steps = [(float(step["done"]), float(step[clock])) for step in STEP.finditer(log)]
    assert len(steps) >= 4, log
    assert steps[-1][0] == 100, log
    return max(abs(done - 100 * seconds / steps[-1][1]) for done, seconds in steps)


def assert_progress_keeps_step(command, clock):
    """Other work on the machine can bend one run's clock, but a wrong estimate is wrong every time."""
    gaps = []
    while len(gaps) < 3 and min(gaps, default=100) > 10:
        log = subprocess.run([*command, "--verbose"], capture_output=True, text=True, check=True).stderr
        gaps.append(greatest_gap(log, clock))
    print(f"progress was at most {gaps[-1]:.1f} points from the share of time")
    assert min(gaps) <= 10, log
