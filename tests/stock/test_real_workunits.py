"""Real workunits against the stock program's results for them, and against each other on every back end."""

import os
import subprocess
from pathlib import Path

import pytest
from agreement import assert_agrees, signals_in
from folders import REFERENCES

WORKUNITS = sorted(path for path in REFERENCES.rglob("*.wu") if path.with_suffix(".sah").exists())
QUICK = [path for path in WORKUNITS if path.name.startswith("quick-")]
# A production workunit takes minutes on a CPU, so those are searched only for someone who names their folder.
NAMED = "STARSIFT_REFERENCES" in os.environ
ON_THE_CPU = [path for path in WORKUNITS if path not in QUICK and (NAMED or path.stem == "PG0444_v8")]


assert WORKUNITS or not NAMED, f"{REFERENCES} holds no NAME.wu with a NAME.sah beside it"


def for_each(workunits):
    absent = pytest.param(None, marks=pytest.mark.skip(reason=f"there are no such workunits in {REFERENCES}"))
    cases = [pytest.param(path, id=path.stem) for path in workunits]
    return pytest.mark.parametrize("workunit", cases or [absent])


@pytest.fixture
def search(starsift, workunit):
    """Gives the result's bytes, having checked them."""

    def run(*flags):
        result = starsift("run", workunit, "-o", "-", *flags, text=False, timeout=None).stdout
        assert_agrees(result, signals_in(workunit.with_suffix(".sah").read_bytes()))
        return result

    return run


@for_each(ON_THE_CPU)
def test_the_cpu_agrees(search):
    search("--backend", "cpu")


@for_each(QUICK)
def test_the_cpu_agrees_with_the_same_bytes_on_one_thread_and_several(search):
    assert search("--backend", "cpu", "--threads", 3) == search("--backend", "cpu", "--threads", 1)


@for_each(WORKUNITS)
def test_cuda_agrees_on_both_its_paths_with_the_bytes_of_the_cpu(gpu, search, workunit):
    result = search("--backend", "cuda")
    assert search("--backend", "cuda", "--portable") == result
    if workunit in QUICK or workunit.name.startswith("PG"):
        assert search("--backend", "cpu") == result


@for_each(QUICK[:1])
def test_two_screens_on_one_card_give_the_same_bytes_as_one(gpu, starsift, workunit):
    for folder, devices in (("one", "0"), ("two", "0,0")):
        done = starsift("run", workunit.parent, "-o", folder, "--backend", "cuda", "--device", devices)
    assert done.stderr.count("Searching on CUDA") == 2
    for path in Path("one").glob("*.sah"):
        assert Path("two", path.name).read_bytes() == path.read_bytes()


@for_each(WORKUNITS)
def test_the_stock_result_is_valid_and_like_no_other(build, starsift, workunit):
    result = workunit.with_suffix(".sah")
    starsift("audit", workunit, result)
    assert subprocess.call([build / "starsift-validator", result]) == 0
    other = WORKUNITS[WORKUNITS.index(workunit) - 1].with_suffix(".sah")
    starsift("compare", result, result)
    starsift("compare", result, other, status=int(other != result))
