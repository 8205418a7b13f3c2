"""Fixtures for the BOINC application: programs, packages, workunits, a pretend client and a real one."""

import shutil
import subprocess
import tarfile
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from loopback import Loopback
from real_client import Client
from slot import Slot
from stand_in_project import Project


@dataclass
class Solved:
    """A workunit, and the result that `starsift run` gives for it."""

    path: Path
    result: bytes


def built(path):
    if not path.exists():
        pytest.skip(f"{path.name} is not built in this configuration")
    return path


@pytest.fixture(scope="session")
def application(build):
    return built(build / "starsift-boinc")


@pytest.fixture(scope="session")
def mock_application(build):
    """The application with the GPUs of mock_gpu.c."""
    return built(build / "tests/boinc/starsift-boinc-mock")


@pytest.fixture(scope="session")
def cpu_package(build, application, tmp_path_factory):
    """The CPU archive, made by make and unpacked."""
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(["make", "-sC", build, "boinc-package-cpu", f"PACKAGE_FOLDER={folder}"], check=True)
    (archive,) = folder.iterdir()
    with tarfile.open(archive) as opened:
        opened.extractall(folder)
    return folder / archive.name.removesuffix(".tar.gz")


def unpacked_package(kind, build, tmp_path_factory):
    """What an archive holds. It is not packed, since cuFFT is hundreds of megabytes."""
    built(build / f"boinc/starsift-boinc-{kind}")
    folder = tmp_path_factory.mktemp("package")
    settings = [f"PACKAGE_FOLDER={folder}", "PACKAGE_FLAGS=--unpacked"]
    subprocess.run(["make", "-sC", build, f"boinc-package-{kind}", *settings], check=True)
    yield next(folder.iterdir())
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def cuda_package(build, tmp_path_factory):
    yield from unpacked_package("cuda", build, tmp_path_factory)


@pytest.fixture(scope="session")
def opencl_package(build, tmp_path_factory):
    yield from unpacked_package("opencl", build, tmp_path_factory)


@pytest.fixture(scope="session")
def make_workunit(starsift, tmp_path_factory):
    """make_workunit(drift_limit, more flags for synth...) gives a path."""

    def make(drift_limit, *flags, samples=1 << 17):
        path = tmp_path_factory.mktemp("workunit") / "test.wu"
        starsift("synth", "-o", path, "--samples", samples, "--drift-limit", drift_limit, *flags)
        return path

    return make


@pytest.fixture(scope="session")
def solve(starsift):
    def run(path):
        starsift("run", path, "-o", path.with_suffix(".sah"), "--backend", "cpu", "--threads", 1)
        return Solved(path, path.with_suffix(".sah").read_bytes())

    return run


@pytest.fixture(scope="session")
def small(make_workunit, solve):
    """Some 400 pairs, with signals all along the way."""
    signals = ["--tone", "freq=1000,drift=30,power=0.005", "--beam", "freq=3000,drift=60,power=0.02"]
    signals += ["--pulses", "freq=-2000,drift=-100"]
    return solve(make_workunit(200, *signals, "--set", "max_signals=500", samples=1 << 15))


@pytest.fixture(scope="session")
def endless(make_workunit):
    """For tests that stop the search long before its end."""
    return make_workunit(10000, "--set", "max_signals=500")


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def new_slot(cleanup, tmp_path):
    return lambda workunit, folder=tmp_path: cleanup(Slot(folder, workunit))


@pytest.fixture
def network(cleanup):
    return cleanup(Loopback())


@pytest.fixture
def project(cleanup, network, tmp_path):
    return cleanup(Project(tmp_path / "project", network))


@pytest.fixture
def new_client(cleanup, network, project, tmp_path):
    """new_client(name, ...) gives a real client for the stand-in project, not yet started."""
    if not shutil.which("boinc"):
        pytest.skip("the BOINC client is not installed")
    return lambda name, **settings: cleanup(Client(tmp_path / name, network, project, **settings))
