"""The OpenCL package under Debian's BOINC client, which takes PoCL or the Oclgrind simulator for a GPU."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from waiting import wait_for

SIMULATOR = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")


@pytest.fixture
def client_with(opencl_package, new_client, monkeypatch):
    """client_with(driver) gives a client that has the package, and no other OpenCL driver."""

    def make(driver):
        Path("drivers").mkdir()
        Path("drivers/only.icd").write_text(f"{driver}\n")
        monkeypatch.setenv("OCL_ICD_VENDORS", str(Path("drivers").resolve()))
        client = new_client("volunteer")
        client.open_account()
        client.install(opencl_package)
        return client

    return make


def wait_for_end(client, task):
    wait_for(lambda: task.exit_status is not None or "postponed" in client.log(), "its end", 1200, step=1)


@pytest.mark.skipif("STARSIFT_BIG_CASES" not in os.environ, reason="STARSIFT_BIG_CASES is not set")
@pytest.mark.skipif(not SIMULATOR.exists(), reason="Oclgrind is not installed")
def test_a_device_that_fails_its_self_test_postpones_the_task(client_with, project, small, monkeypatch):
    monkeypatch.setenv("OCLGRIND_QUICK", "1")  # then it runs only a kernel's first and last blocks
    client = client_with(SIMULATOR)
    info = client.project_folder / "app_info.xml"
    versions = re.findall(r" *<app_version>.*?</app_version>\n", info.read_text(), re.DOTALL)
    own = versions[0].replace("opencl_ati", "opencl").replace(">ATI<", ">Oclgrind Simulator<")
    info.write_text(info.read_text().replace("".join(versions), own))
    (client.project_folder / "app_config.xml").unlink()
    (task,) = project.add_workunit("scan", small.path)
    client.start()
    wait_for_end(client, task)
    assert re.search(r"postponed .*\(Oclgrind Simulator\) failed its self-test", client.log())
    assert client.view(task)["state"] == "downloaded"


@pytest.mark.skipif(
    os.environ.get("STARSIFT_SCREEN") != "opencl",
    reason="PoCL is slow to compile, and STARSIFT_SCREEN is not opencl",
)
def test_the_assigned_device_gives_the_right_bytes(client_with, project, small, source, tmp_path):
    driver = tmp_path / "disguise.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", driver, source / "tests/boinc/gpu_disguise.c"], check=True
    )
    client = client_with(driver)
    (task,) = project.add_workunit("scan", small.path)
    client.start()
    assert "OpenCL: Intel GPU 0" in client.log()
    wait_for_end(client, task)
    assert (task.exit_status, task.upload) == (0, small.result), task.stderr + client.log()
    assert "device: OpenCL device 0 (" in task.stderr
    assert list(client.project_folder.glob("opencl-*.bin")), "the kernels are kept for the next task"
