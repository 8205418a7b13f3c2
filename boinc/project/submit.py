#!/usr/bin/env python3
"""Submits every NAME.wu and NAME.wu.gz of a folder as the job NAME. Safe to repeat. Run it in the project."""

from __future__ import annotations

import argparse
import gzip
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MIB = 1 << 20
SIGNAL_BYTES = 3000  # with the longest profile
# BOINC hands a job's name to a shell unquoted, and adds to it within 255 bytes.
SAFE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}")


class TroubleError(Exception):
    """Why one workunit was not submitted."""


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise TroubleError(" ".join(done.stderr.split()) or f"{command[0]} failed")
    return done.stdout


def result_limit() -> float:
    limit = re.search(r"<max_nbytes>\s*([\d.e+]+)\s*<", Path("templates/starsift_out").read_text())
    if not limit:
        raise TroubleError("templates/starsift_out has no max_nbytes")
    return float(limit[1])


def bounds_of(path: Path, contents: bytes) -> dict[str, float]:
    """Passing a bound ends the task, so each is far above what a search needs."""
    plan = json.loads(output_of("bin/starsift", "inspect", "--format", "json", "--", path))[0]
    if "operations" not in plan:
        raise TroubleError("this is a result, not a workunit")
    result_bytes = max(contents.find(b"</workunit_header>"), 0) + (plan["max_signals"] + 5) * SIGNAL_BYTES
    if result_bytes > result_limit():
        raise TroubleError(
            f"its result may take {result_bytes} bytes; raise max_nbytes in templates/starsift_out"
        )
    return {
        "rsc_fpops_est": plan["operations"],
        # BOINC turns this into time by a GPU's peak speed, and starting takes as long for a small job.
        "rsc_fpops_bound": max(1000 * plan["operations"], 1e16),
        "rsc_memory_bound": 384 * MIB + 128 * plan["samples"] + 8 * plan["pairs"],
        "rsc_disk_bound": 64 * MIB + len(contents) + 4 * result_bytes,
    }


def submit(path: Path, more_options: list[str]) -> bool:
    """False if the project has the job already."""
    name = re.sub(r"\.wu(\.gz)?$", "", path.name)
    if not SAFE_NAME.fullmatch(name) or ".." in name:
        raise TroubleError(
            "rename it: BOINC takes up to 200 letters, digits and ._- from a letter or digit on"
        )
    contents = path.read_bytes()
    if contents.startswith(b"\x1f\x8b"):
        output_of("bin/starsift", "inspect", "--", path)  # refuses what is damaged or unpacks past the limit
        contents = gzip.decompress(contents)
    bounds = [
        word for bound, value in bounds_of(path, contents).items() for word in (f"--{bound}", f"{value:.0f}")
    ]
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, f"{name}.wu")
        plain.write_bytes(contents)
        output_of("bin/stage_file_native", "--gzip", "--copy", plain)
    try:
        output_of(
            "bin/create_work", "--appname", "starsift", "--wu_name", name, *bounds, *more_options, plain.name
        )
    except TroubleError as error:
        if "Duplicate entry" in str(error):
            return False
        raise
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "options", nargs=argparse.REMAINDER, help="more for create_work, such as --priority 5"
    )
    arguments = parser.parse_args()
    paths = sorted([*arguments.folder.glob("*.wu"), *arguments.folder.glob("*.wu.gz")])
    if not Path("templates/starsift_in").exists():
        parser.exit(2, f"{parser.prog}: run this in the project's folder, after add_to_project.py\n")
    if not paths:
        parser.exit(2, f"{parser.prog}: there is no NAME.wu or NAME.wu.gz in {str(arguments.folder)!r}\n")

    outcomes = []
    for path in paths:
        try:
            outcomes.append(submit(path, arguments.options))
        except (TroubleError, OSError) as error:
            print(f"{parser.prog}: {path.name!r}: {error}", file=sys.stderr)
    refused = len(paths) - len(outcomes)
    print(f"{outcomes.count(True)} submitted, {outcomes.count(False)} there already, {refused} refused")
    return 2 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
