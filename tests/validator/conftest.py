import subprocess
from types import SimpleNamespace

import pytest
from result_edits import KINDS, search_small_workunit, signals


@pytest.fixture(scope="session")
def sky(starsift, tmp_path_factory):
    """A small workunit, alone in its `folder`, and its `result`, which has every kind of signal."""
    path = tmp_path_factory.mktemp("workunits") / "sky.wu"
    result = search_small_workunit(starsift, path)
    assert all(signals(result, kind) for kind in KINDS)
    return SimpleNamespace(folder=path.parent, workunit=path, result=result)


def program(path):
    def run(*words, status=0, **keywords):
        command = [path, *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **keywords)
        assert status is None or done.returncode == status, f"exit status {done.returncode}: {done.stderr}"
        return done

    return run


@pytest.fixture(scope="session")
def validator(build):
    return program(build / "starsift-validator")


@pytest.fixture(scope="session")
def assimilator(build):
    return program(build / "starsift-assimilator")
