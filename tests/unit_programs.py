"""A pytest plug-in that runs the cmocka program built from each NAME_test.c."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from folders import BUILD, SOURCE

# scripts/check-windows and scripts/check-arm name a build for another system, and what runs its programs.
CROSS_BUILD = Path(os.environ["STARSIFT_CROSS_BUILD"]) if "STARSIFT_CROSS_BUILD" in os.environ else None
EMULATOR = os.environ.get("STARSIFT_EMULATOR", "").split()
ON_WINDOWS = EMULATOR == ["wine"]


def program_in(build, name):
    return build / f"{name}{'.exe' if ON_WINDOWS else ''}"


def pytest_collect_file(file_path, parent):
    return UnitSource.from_parent(parent, path=file_path) if file_path.name.endswith("_test.c") else None


class UnitSource(pytest.File):
    def collect(self):
        yield pytest.Function.from_parent(self, name=self.path.stem, callobj=runner_of(self.path))


def runner_of(source):
    name = source.resolve().relative_to(SOURCE).with_suffix("")

    def run(tmp_path, record_property):
        program = program_in(CROSS_BUILD or BUILD, name)
        if not program.exists():
            assert is_listed(name), f"no local.mk lists {name}"
            pytest.skip("not built in this configuration")
        done = subprocess.run(
            [*EMULATOR, program],
            cwd=tmp_path,
            env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "stdout", "STARSIFT_SOURCE": str(SOURCE)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=900,
            check=False,
        )
        cases = count_cases(done.stdout)
        record_property("cases", cases)
        if done.returncode != 0 or cases["failed"] or not any(cases.values()):
            pytest.fail(f"{name} ended with status {done.returncode}:\n{done.stdout}", pytrace=False)
        if not cases["passed"]:
            pytest.skip("every case in it skipped itself")

    return run


def is_listed(name):
    return any(str(name) in makefile.read_text() for makefile in (SOURCE / "tests").rglob("*.mk"))


def count_cases(output):
    """Each case's verdict is the first one after its RUN line: cmocka repeats some at the end."""
    verdicts = re.findall(r"\[ RUN +\].*?\[ +(OK|SKIPPED|FAILED) +\]", output, re.DOTALL)
    return {
        "passed": verdicts.count("OK"),
        "failed": verdicts.count("FAILED"),
        "skipped": verdicts.count("SKIPPED"),
    }
