#!/usr/bin/env python3
"""Checks that includes run one way between the folders."""

import re
import subprocess
import sys
from pathlib import Path

FORMATS = {"base", "dsp", "workunits"}
SEARCH = FORMATS | {"client"}
SCREENS = {"client/cpu", "gpu", "gpu/cuda", "gpu/opencl"}
EVERYTHING = SEARCH | SCREENS | {"recordings", "engine", "validator", "candidates", "report"}

# What each layer may include besides itself. Tests may include anything.
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "dsp": {"base"},
    "workunits": {"base", "dsp"},
    "recordings": FORMATS,
    "client": FORMATS,
    "client/cpu": SEARCH,
    "gpu": SEARCH,
    "gpu/cuda": SEARCH | {"gpu"},
    "gpu/opencl": SEARCH | {"gpu"},
    "engine": SEARCH | SCREENS,
    "validator": SEARCH,
    "candidates": SEARCH | {"validator"},
    "report": SEARCH | {"validator", "candidates"},
    "yardstick": {"base", "dsp"},
    "boinc": EVERYTHING,
    "cli": EVERYTHING,
}


def layer_of(path: str) -> str:
    inner = "/".join(path.split("/")[:2])
    return inner if inner in MAY_INCLUDE else path.split("/", maxsplit=1)[0]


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
