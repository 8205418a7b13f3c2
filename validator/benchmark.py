#!/usr/bin/env python3
"""Times the server's programs on one core, with a new process for each result, as BOINC runs them."""

from __future__ import annotations

import argparse
import gzip
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

Command = list["str | Path"]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(task: str, results: list[list[Command]]) -> None:
    """Each result takes a list of commands."""
    processor, wall = processor_seconds(), time.monotonic()
    for commands in results:
        for command in commands:
            subprocess.run(command, check=True)
    processor, wall = processor_seconds() - processor, time.monotonic() - wall
    print(f"{task:<24} {len(results) / processor:>18.1f} {len(results) / wall:>14.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workunit", type=Path)
    parser.add_argument("result", type=Path, help="its result, not compressed")
    parser.add_argument("--programs", type=Path, default=Path("build"), help="where starsift was built")
    parser.add_argument("--count", type=int, default=1000, help="results to time; a fiftieth are audited")
    arguments = parser.parse_args()
    arguments.programs = arguments.programs.resolve()
    validator = arguments.programs / "starsift-validator"
    assimilator = arguments.programs / "starsift-assimilator"
    count = arguments.count
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    # The database is on the current folder's disk, since /tmp may be memory.
    with tempfile.TemporaryDirectory(dir=".") as folder:
        upload, database = Path(folder, "job_0_r1_0"), Path(folder, "signals.sqlite")
        upload.write_bytes(gzip.compress(arguments.result.read_bytes()))
        Path(folder, "job.wu").symlink_to(arguments.workunit.resolve())
        check: Command = [validator, "--workunits=", upload]
        compare: Command = [validator, upload, upload]
        audit: Command = [validator, "--workunits", folder, upload]

        print(f"{'results':<24} {'a processor second':>18} {'a wall second':>14}")
        measure("checked", [[check]] * count)
        measure("compared", [[compare]] * count)
        measure("checked and compared", [[check, compare]] * count)
        measure("checked and audited", [[audit]] * max(count // 50, 1))
        store: Command = [assimilator, "--database", database, "--workunits", folder]
        for i in range(count):
            Path(folder, f"job{i}.wu").symlink_to(arguments.workunit.resolve())
        measure("stored, with its files", [[[*store, f"job{i}", upload]] for i in range(count)])


if __name__ == "__main__":
    main()
