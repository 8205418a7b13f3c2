#!/usr/bin/env python3
"""Checks that includes run one way between the folders."""

import re
import subprocess
import sys
from pathlib import Path

SEARCH = {"base", "dsp", "workunits", "client"}
SCREENS = {"client/cpu", "gpu"}

# What each layer may include besides itself. Tests may include anything.
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "dsp": {"base"},
    "workunits": {"base", "dsp"},
    "client": {"base", "dsp", "workunits"},
    "client/cpu": SEARCH,
    "gpu": SEARCH,
    "validator": SEARCH,
    "boinc": SEARCH | SCREENS | {"validator"},
    "cli": SEARCH | SCREENS | {"validator"},
}


def layer_of(path: str) -> str:
    return "client/cpu" if path.startswith("client/cpu/") else path.split("/", maxsplit=1)[0]


def faults_in(path: str) -> list[str]:
    layer = layer_of(path)
    allowed = MAY_INCLUDE.get(layer, set()) | {layer, "config.h"}
    includes = re.findall(
        r'^\s*#\s*include\s*"([^"]+)"', Path(path).read_text(encoding="utf-8"), re.MULTILINE
    )
    return [
        f"{path} may not include {name}" for name in includes if layer_of(name) not in allowed or ".." in name
    ]


def main() -> int:
    listing = ["git", "ls-files", "*.c", "*.h", "*.cpp", "*.cu", "*.cuh", ":!tests"]
    paths = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()
    faults = [fault for path in paths for fault in faults_in(path)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
