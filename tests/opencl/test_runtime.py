"""The commands on a real OpenCL runtime. Without a GPU, searches run only if STARSIFT_SCREEN=opencl."""

import os
import re
from pathlib import Path

import pytest

TONE = "--tone freq=1000,drift=3,power=0.005 --set max_signals=500"
# The flags for synth, and the kinds that must be found. The second has enough rates to share transforms.
WORKUNITS = {
    "sweep": (
        f"--samples 32768 --drift-limit 30 {TONE} --beam default --pulses default --triplet default",
        ["spike", "gaussian", "pulse", "triplet"],
    ),
    "shared": (
        f"--samples 131072 --drift-limit 30 {TONE} --repeat default --set analysis_fft_lengths=16384",
        ["spike", "autocorr"],
    ),
    "tracks": (f"--samples 32768 --drift-limit 5 {TONE} --only-tracks --coherence 0.4", ["track"]),
}


@pytest.fixture(scope="session")
def device(starsift):
    """The name of OpenCL's first device."""
    found = re.search(r"--backend opencl +--device 0 +(.*)", starsift("devices").stdout)
    if not found:
        pytest.skip("there is no OpenCL device")
    return found[1]


@pytest.fixture
def tiny(starsift):
    starsift("synth", "-o", "tiny.wu", "--samples", 1 << 15, "--drift-limit", 1)
    return "tiny.wu"


@pytest.fixture
def search(starsift, device):
    """search(workunit, backend) gives the result."""
    if os.environ.get("STARSIFT_SCREEN") != "opencl" and device.startswith(("pthread", "cpu")):
        pytest.skip("PoCL is slow to compile, and STARSIFT_SCREEN is not opencl")

    def run(workunit, backend):
        done = starsift("run", workunit, "-o", "-", "--backend", backend)
        assert (device in done.stderr) == (backend == "opencl")
        return done.stdout

    return run


@pytest.mark.parametrize("name", WORKUNITS)
def test_a_whole_workunit_gives_the_cpus_bytes(starsift, search, name):
    flags, kinds = WORKUNITS[name]
    starsift("synth", "-o", "small.wu", *flags.split())
    result = search("small.wu", "opencl")
    assert result == search("small.wu", "cpu")
    assert [kind for kind in kinds if f"<{kind}>" not in result] == []


def test_a_damaged_cache_is_harmless(search, tiny, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path.cwd()))
    result = search(tiny, "opencl")
    damaged, *others = sorted(Path("starsift").iterdir())
    size, times = damaged.stat().st_size, [path.stat().st_mtime_ns for path in others]
    os.truncate(damaged, size // 2)
    assert search(tiny, "opencl") == result
    assert damaged.stat().st_size > size // 2
    assert [path.stat().st_mtime_ns for path in others] == times


def test_a_cpus_runtime_is_not_taken_unasked(starsift, device, tiny, monkeypatch):
    pocl = Path("/etc/OpenCL/vendors/pocl.icd")
    if not pocl.exists():
        pytest.skip("PoCL is not installed")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(pocl))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "--backend opencl --device 0" in starsift("devices").stdout
    assert "Searching on CPU" in starsift("run", tiny).stderr


def test_without_a_driver_it_says_so(starsift, device, tiny, monkeypatch):
    Path("none").mkdir()
    monkeypatch.setenv("OCL_ICD_VENDORS", str(Path("none").resolve()))
    done = starsift("run", tiny, "--backend", "opencl", status=None)
    assert done.returncode != 0
    assert "no OpenCL driver is installed" in done.stderr
