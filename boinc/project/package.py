"""An archive from `make boinc-package`: the names that its files are published under, and who can run it."""

from __future__ import annotations

import hashlib
import json
import math
import re
import tarfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starsift_project import TroubleError

# A plan class holds for every platform that uses it, and platforms differ in what they need.
CLASS_ENDINGS = {
    "x86_64-pc-linux-gnu": "",
    "aarch64-unknown-linux-gnu": "_arm64",
    "windows_x86_64": "_windows",
}
OPENCL_KINDS = ("opencl_ati", "opencl_intel_gpu", "opencl_nvidia")
# The settings of a plan class that follow from the package. The others are the admin's.
NEEDS = (
    "min_libc_version",
    "min_nvidia_compcap",
    "max_nvidia_compcap",
    "min_cuda_version",
    "min_driver_version",
)
HASH_DIGITS = 8


@dataclass
class PlanClass:
    name: str
    kind: str  # its pattern in the kit's plan_class_spec.xml
    needs: dict[str, int]


@dataclass
class Package:
    version: int  # 100 * major + minor, as BOINC counts
    api_version: str
    platform: str
    program: str
    files: dict[str, bytes]  # the program and its libraries, under their published names
    plan_classes: list[PlanClass]


def files_in(archive: Path) -> dict[str, bytes]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            return {Path(name).name: zipped.read(name) for name in zipped.namelist()}
    with tarfile.open(archive) as tarred:
        streams = ((Path(member.name).name, tarred.extractfile(member)) for member in tarred)
        return {name: stream.read() for name, stream in streams if stream}


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:HASH_DIGITS]


def with_unique_libraries(program: bytes, libraries: dict[str, bytes]) -> tuple[bytes, dict[str, bytes]]:
    """Names each library after its contents, and makes those that load it ask for that name.

    A client keeps the files of all versions in one folder and looks there first, so under its own name an
    old library, or another platform's, would be loaded. The new name is as long as the old, and so fits in
    its place.
    """
    waiting, named = dict(libraries), {}
    while waiting:
        # A library is named once its contents are final: after those that it loads.
        name = min(
            waiting,
            key=lambda own: sum(f"{other}\0".encode() in waiting[own] for other in waiting if other != own),
        )
        data = waiting.pop(name)
        unique = name[:-HASH_DIGITS] + digest(data)
        if len(unique) != len(name) or not any(
            f"{name}\0".encode() in user for user in (program, *waiting.values())
        ):
            raise ValueError(name)
        change = f"{name}\0".encode(), f"{unique}\0".encode()
        program = program.replace(*change)
        waiting = {other: user.replace(*change) for other, user in waiting.items()}
        named[unique] = data
    return program, named


def glibc_needs(files: list[bytes]) -> dict[str, int]:
    minors = [int(minor) for data in files for minor in re.findall(rb"\0GLIBC_2\.(\d+)", data)]
    return {"min_libc_version": 200 + max(minors)} if minors else {}


def card_ranges(architectures: list[str]) -> list[tuple[int, float]]:
    """The compute capabilities, as 100 * major + minor, that can run some of this code."""
    ranges: list[tuple[int, float]] = []
    for architecture in architectures:
        parts = re.fullmatch(r"(sm|compute)_(\d+)(\d)([af]?)", architecture)
        if not parts:
            raise ValueError(architecture)
        least = 100 * int(parts[2]) + int(parts[3])
        # Machine code runs on the later cards of its own generation, and PTX on all later ones.
        is_ptx = parts[1] == "compute" and not parts[4]
        ranges.append((least, math.inf if is_ptx else least if parts[4] == "a" else least // 100 * 100 + 99))
    merged: list[tuple[int, float]] = []
    for least, most in sorted(ranges):
        if merged and least <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(most, merged[-1][1])
        else:
            merged.append((least, most))
    return merged


def cuda_classes(version: str, architectures: list[str]) -> list[PlanClass]:
    """A class can state one range of cards. Only a driver as new as the toolkit can compile its PTX."""
    major, minor = map(int, version.split(".")[:2])
    classes: list[PlanClass] = []
    for least, most in card_ranges(architectures):
        if most == math.inf:
            needs = {"min_cuda_version": 1000 * major + 10 * minor}
        else:
            needs = {"max_nvidia_compcap": int(most), "min_cuda_version": 1000 * major}
        name = f"cuda_sm{least // 100}{least % 100}" if classes else "cuda"
        classes.append(PlanClass(name, "cuda", {"min_nvidia_compcap": least, **needs}))
    return classes


def plan_classes(manifest: dict[str, Any], files: list[bytes]) -> list[PlanClass]:
    """A GPU's package can search on a CPU too, but the CPU's own is the smaller download."""
    if "cuda" in manifest["backends"]:
        classes = cuda_classes(manifest["cuda"]["version"], manifest["cuda"]["architectures"])
    else:
        kinds = OPENCL_KINDS if "opencl" in manifest["backends"] else ["cpu"]
        classes = [PlanClass(kind, kind, {}) for kind in kinds]
    ending, glibc = CLASS_ENDINGS[manifest["platform"]], glibc_needs(files)
    return [
        PlanClass(f"starsift_{each.name}{ending}", each.kind, {**glibc, **each.needs}) for each in classes
    ]


def read_package(archive: Path) -> Package:
    try:
        files = files_in(archive)
        manifest = json.loads(files["manifest.json"])
        platform = manifest["platform"]
        ending = f"_{platform}.exe" if platform.startswith("windows") else f"_{platform}"
        major, minor = map(int, manifest["version"].split(".")[:2])
        program, libraries = with_unique_libraries(
            files[manifest["program"]], {name: files[name] for name in manifest["libraries"]}
        )
        files = {f"starsift_{major}.{minor:02}_{digest(program)}{ending}": program, **libraries}
        classes = plan_classes(manifest, list(files.values()))
        return Package(
            100 * major + minor, manifest["api_version"], platform, next(iter(files)), files, classes
        )
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError):
        raise TroubleError(
            f"{archive}: this is not a whole archive from this release's `make boinc-package`"
        ) from None
