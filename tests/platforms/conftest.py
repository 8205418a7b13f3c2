"""Fixtures for another system's programs, which scripts/check-windows and scripts/check-arm build."""

import json
import shutil
import subprocess

import pytest
from unit_programs import CROSS_BUILD, EMULATOR, ON_WINDOWS, program_in

SETTINGS = [
    "spike_thresh=14",
    "autocorr_thresh=8",
    "pulse_thresh=11",
    "triplet_thresh=6.5",
    "max_signals=500",
]


@pytest.fixture(scope="session")
def cross_build():
    if not CROSS_BUILD:
        pytest.skip("scripts/check-windows and scripts/check-arm run these")
    return CROSS_BUILD


@pytest.fixture(scope="session")
def windows(cross_build):
    if not ON_WINDOWS:
        pytest.skip("only for Windows")


@pytest.fixture(scope="session")
def foreign_command(cross_build):
    return [*EMULATOR, program_in(cross_build, "starsift")]


@pytest.fixture(scope="session")
def foreign(foreign_command):
    """As the fixture `starsift`, but the output stays bytes."""

    def run(*words, status=0, **keywords):
        command = [*foreign_command, *map(str, words)]
        done = subprocess.run(command, capture_output=True, check=False, timeout=600, **keywords)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def synth_flags():
    """A small workunit that gives signals of every kind."""
    flags = [
        "--name",
        "small",
        "--samples",
        1 << 18,
        "--drift-limit",
        1,
        "--beam",
        "freq=-2441.4,drift=-1,power=0.01",
    ]
    return flags + [word for setting in SETTINGS for word in ("--set", setting)]


@pytest.fixture(scope="session")
def solve(cross_build, starsift, tmp_path_factory):
    """solve(synth's flags) gives the bytes of a workunit and of this system's result."""

    def run(*flags):
        path = tmp_path_factory.mktemp("native") / "made.wu"
        starsift("synth", "-o", path, *flags)
        starsift("run", path, "-o", path.with_suffix(".sah"), "--backend", "cpu")
        return path.read_bytes(), path.with_suffix(".sah").read_bytes()

    return run


@pytest.fixture(scope="session")
def small(solve, synth_flags):
    return solve(*synth_flags)


@pytest.fixture(scope="session")
def tiny(solve):
    """For tests that are not about the search, which an emulator makes slow."""
    return solve("--samples", 1 << 15, "--drift-limit", 1, "--tone", "default")


@pytest.fixture(scope="session")
def lengthy(solve):
    """Takes long enough to be stopped on the way."""
    return solve("--samples", 1 << 17, "--drift-limit", 100, "--angle-range", 0, "--tone", "drift=20")


@pytest.fixture(scope="session")
def package(cross_build, tmp_path_factory):
    """package(kind) gives the unpacked folder and its manifest."""

    def make(kind):
        folder = tmp_path_factory.mktemp("package")
        subprocess.run(
            ["make", "-sC", cross_build, f"boinc-package-{kind}", f"PACKAGE_FOLDER={folder}"], check=True
        )
        (archive,) = folder.iterdir()
        shutil.unpack_archive(archive, folder)
        (manifest,) = folder.glob("*/manifest.json")
        return manifest.parent, json.loads(manifest.read_text())

    return make
