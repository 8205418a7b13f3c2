#!/usr/bin/env python3
"""What script_assimilator calls. It passes no flags of ours, so this adds the project's settings."""

import subprocess
import sys

from starsift_project import Project, TroubleError, run_script


def main() -> int:
    project = Project()
    command = [str(project.bin / "starsift-assimilator"), "--database", str(project.database_path)]
    words = sys.argv[1:]
    if words[:1] == ["--error"]:
        return subprocess.call([*command, *words])
    if len(words) != 2 or not words[0].isdecimal():
        raise TroubleError("give BOINC's number for the workunit, and its canonical result's file")
    status = subprocess.call([*command, "--workunits", str(project.downloads), "--", words[1]])
    if status == 0:
        project.record_finders(int(words[0]))
    return status


if __name__ == "__main__":
    run_script(main)
