#!/usr/bin/env python3
"""The project's daily task: records late finders, and deletes the workunits that nothing needs any more."""

from __future__ import annotations

import argparse
import re
import time
from pathlib import Path

from starsift_project import FILES_DELETED, Project, TroubleError, output_of, run_script

USUAL_KEEP_DAYS = 30


def is_older(path: Path, days: float) -> bool:
    """BOINC's file_deleter may be quicker."""
    try:
        return path.stat().st_mtime <= time.time() - days * 86400
    except FileNotFoundError:
        return False


def unneeded_workunits(project: Project, days: float) -> list[Path]:
    """A workunit waits some days, since the scan that it has a bearing on may be stored later."""
    old = [path for path in Path(f"{project.database_path}.kept").glob("*.wu.gz") if is_older(path, days)]
    if not old:
        return []
    listing = output_of(
        project.bin / "starsift", "candidates", "--format", "workunits", project.database_path
    )
    needed = {Path(line).name for line in listing.splitlines()}
    return [path for path in old if path.name not in needed]


def stray_downloads(project: Project) -> list[Path]:
    """BOINC deletes only what a job owns. The newest files may be about to get one."""
    unfinished = project.ask_boinc(f"SELECT name FROM workunit WHERE file_delete_state <> {FILES_DELETED}")
    owners = {name for (name,) in unfinished}
    finished = "SELECT 1 FROM workunits WHERE name = ?1 UNION SELECT 1 FROM failures WHERE name = ?1"
    return [
        path
        for path in project.downloads.rglob("*.wu*")
        if (name := re.sub(r"\.wu(\.gz|\.md5)?$", "", path.name)) not in owners
        and project.database.execute(finished, [name]).fetchone()
        and is_older(path, 1)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep-days", metavar="N", help="in place of keep_days in starsift.conf")
    arguments = parser.parse_args()
    project = Project()
    days = arguments.keep_days or project.setting("keep_days") or str(USUAL_KEEP_DAYS)
    if not days.isdecimal():
        raise TroubleError(f"keep_days is {days!r}, but must be a whole number")

    project.record_finders()
    strays = stray_downloads(project)
    for path in strays:
        path.unlink(missing_ok=True)
    unneeded = unneeded_workunits(project, int(days))
    for path in unneeded:
        path.unlink(missing_ok=True)
    print(
        f"deleted {len(unneeded)} kept workunits that no candidate needs, and {len(strays)} stray downloads"
    )
    return 0


if __name__ == "__main__":
    run_script(main)
