"""Real workunits against their official results, and against each other on every back end."""

import subprocess
import sys
from pathlib import Path

import pytest
from folders import SHARED

QUICK = ["fast-slew", "injected-8bit", "interference", "overflow", "stare", "sweep"]
QUICK = [f"quick/quick-{name}" for name in QUICK]
SHORT = [f"short/PG{name}_v8" for name in ("0009", "0395", "0444", "1327")]


@pytest.fixture
def workunit(shared):
    return lambda name: shared / "workunits" / f"{name}.wu"


def assert_agrees(result, workunit):
    Path("result.sah").write_bytes(result)
    command = [sys.executable, SHARED / "tools/agree", "result.sah", workunit.with_suffix(".sah")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{workunit.name}: {done.stdout}{done.stderr}"


def test_the_cpu_agrees_on_a_benchmark_workunit(search, workunit):
    path = workunit("short/PG0444_v8")
    assert_agrees(search(path, "--backend", "cpu"), path)


@pytest.mark.parametrize("name", QUICK)
def test_the_cpu_agrees_with_the_same_bytes_on_one_thread_and_several(search, workunit, name):
    result = search(workunit(name), "--backend", "cpu", "--threads", 3)
    assert_agrees(result, workunit(name))
    assert search(workunit(name), "--backend", "cpu", "--threads", 1) == result


@pytest.mark.parametrize("name", QUICK + SHORT)
def test_cuda_gives_the_bytes_of_the_cpu(gpu, search, workunit, name):
    result = search(workunit(name), "--backend", "cpu")
    assert_agrees(result, workunit(name))
    assert search(workunit(name), "--backend", "cuda") == result
    assert search(workunit(name), "--backend", "cuda", "--portable") == result


def test_two_screens_on_one_card_give_the_same_bytes_as_one(gpu, starsift, search, shared, workunit):
    done = starsift("run", shared / "workunits/quick", "-o", "out", "--backend", "cuda", "--device", "0,0")
    assert done.stderr.count("Searching on CUDA") == 2
    for path in map(workunit, QUICK):
        assert Path("out", f"{path.stem}.sah").read_bytes() == search(path, "--backend", "cuda")


def test_cuda_agrees_on_the_full_workunits(cuda, starsift, shared):
    starsift("run", shared / "workunits/full", "-o", "out", *cuda)
    for path in (shared / "workunits/full").glob("*.wu"):
        assert_agrees(Path("out", f"{path.stem}.sah").read_bytes(), path)
