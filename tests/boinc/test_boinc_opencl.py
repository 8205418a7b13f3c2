"""The OpenCL package under Debian's BOINC client, which takes the Oclgrind simulator for a GPU.

The simulator is very slow over the self-test (see docs/opencl.md), so these need STARSIFT_BIG_CASES=1.
"""

import os
import re
from pathlib import Path

import pytest
from waiting import wait_for

SIMULATOR = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")

pytestmark = pytest.mark.skipif(
    "STARSIFT_BIG_CASES" not in os.environ, reason="STARSIFT_BIG_CASES is not set"
)


@pytest.fixture
def client(opencl_package, new_client, monkeypatch):
    """It has the package, which is told that the simulator is its kind of GPU."""
    if not SIMULATOR.exists():
        pytest.skip("Oclgrind is not installed")
    Path("drivers").mkdir()
    Path("drivers/oclgrind.icd").write_text(f"{SIMULATOR}\n")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(Path("drivers").resolve()))

    client = new_client("volunteer")
    client.open_account()
    client.install(opencl_package)
    info = client.project_folder / "app_info.xml"
    versions = re.findall(r" *<app_version>.*?</app_version>\n", info.read_text(), re.DOTALL)
    own = versions[0].replace("opencl_ati", "opencl").replace(">ATI<", ">Oclgrind Simulator<")
    info.write_text(info.read_text().replace("".join(versions), own))
    (client.project_folder / "app_config.xml").unlink()
    return client


def wait_for_end(client, task):
    wait_for(lambda: task.exit_status is not None or "postponed" in client.log(), "its end", 14400, step=1)


def test_a_device_that_fails_its_self_test_postpones_the_task(client, project, small, monkeypatch):
    monkeypatch.setenv("OCLGRIND_QUICK", "1")  # then it runs only a kernel's first and last blocks
    (task,) = project.add_workunit("scan", small.path)
    client.start()
    wait_for_end(client, task)
    assert re.search(r"postponed .*\(Oclgrind Simulator\) failed its self-test", client.log())
    assert client.view(task)["state"] == "downloaded"


def test_the_assigned_device_gives_the_right_bytes(client, project, make_workunit, solve):
    lengths = ["--set", "analysis_fft_lengths=4608", "--set", "max_signals=500"]
    solved = solve(make_workunit(1, "--tone", "default", "--beam", "default", *lengths, samples=1 << 15))
    (task,) = project.add_workunit("scan", solved.path)
    client.start()
    wait_for_end(client, task)
    assert (task.exit_status, task.upload) == (0, solved.result), task.stderr
    assert b"<spike>" in task.upload
    assert "device: OpenCL device 0 (Oclgrind Simulator)" in task.stderr
    assert list(client.project_folder.glob("opencl-*.bin")), "the kernels are kept for the next task"
