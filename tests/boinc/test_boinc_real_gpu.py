"""The CUDA and OpenCL packages on a real card of NVIDIA's. Without one, all of this is skipped."""

import shutil
import subprocess
import time
from pathlib import Path

import pytest
from progress_log import STEP, assert_progress_keeps_step, resumed_at
from stand_in_project import main_program
from waiting import wait_for

FULL_SIZE = 1 << 20


@pytest.fixture
def program(gpu, cuda_package):
    return main_program(cuda_package)


@pytest.mark.parametrize("angle_range", [0.42, 0])
def test_progress_keeps_step_with_time(program, make_workunit, angle_range):
    # Four times the usual range: a tenth of a usual search is no more than the stripes in flight.
    workunit = make_workunit(400, "--angle-range", angle_range, "--set", "max_signals=500", samples=FULL_SIZE)
    shutil.copy(workunit, "work_unit.sah")
    assert_progress_keeps_step([program], clock="wall")


@pytest.mark.parametrize("kind", ["CUDA", "OpenCL"])
def test_under_the_real_client(gpu, project, new_client, request, kind, small):
    tasks = [project.add_workunit(name, small.path)[0] for name in ("first", "second")]
    client = new_client("volunteer")
    client.open_account()
    client.install(request.getfixturevalue(f"{kind.lower()}_package"))
    client.start()
    assert f"{kind}: NVIDIA GPU 0" in client.log()
    client.wait_for_reports(*tasks)
    for task in tasks:
        assert (task.exit_status, task.upload) == (0, small.result), task.stderr
        assert f"device: {kind} device " in task.stderr


def test_uses_the_assigned_device_or_none(program, new_slot, small):
    cards = len(subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=True).stdout.splitlines())
    slot = new_slot(small.path)
    assert f"cannot use GPU {cards}" in slot.start(program, gpu_device_num=cards).postponement()[1]
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert "cannot use GPU 0" in slot.start(program, gpu_device_num=0, env=hidden).postponement()[1]
    assert slot.start(program, "--device", "99", gpu_device_num=cards - 1).delivery() == small.result
    assert f"device: CUDA device {cards - 1} " in slot.log()


def test_its_checkpoint_gives_the_same_bytes_on_the_cpu(program, application, make_workunit):
    signals = ["--tone", "freq=1000,drift=2", "--pulses", "freq=-2000,drift=27", "--set", "max_signals=500"]
    shutil.copy(make_workunit(30, *signals, samples=FULL_SIZE), "work_unit.sah")
    subprocess.run([program], check=True)
    unbroken = Path("result.sah").rename("unbroken.sah").read_bytes()

    with subprocess.Popen(
        [program, "--verbose", "--checkpoint-every", "0"], stderr=subprocess.PIPE, text=True
    ) as process:
        assert any(float(step["done"]) >= 70 for line in process.stderr for step in STEP.finditer(line))
        process.kill()
    log = subprocess.run([application, "--nthreads", "16"], capture_output=True, text=True, check=True).stderr
    assert "device: CPU" in log
    assert 0 < resumed_at(log) < 100
    assert Path("result.sah").read_bytes() == unbroken


def test_suspends_and_quits_in_time(program, new_slot, make_workunit):
    slot = new_slot(make_workunit(2000, "--set", "max_signals=5000", samples=FULL_SIZE))
    slot.start(program, "--checkpoint-every", "0", gpu_device_num=0)
    wait_for(slot.checkpoint.exists, "the search to start")
    slot.order("suspend")
    time.sleep(0.9)
    used, saved = slot.cpu_seconds(), slot.checkpoint.read_bytes()
    time.sleep(1)
    assert slot.cpu_seconds() - used < 0.05
    assert slot.checkpoint.read_bytes() == saved
    slot.order("resume")
    wait_for(lambda: slot.checkpoint.read_bytes() != saved, "the search to go on")
    told = time.monotonic()
    slot.order("quit")
    assert slot.wait() == 0
    assert time.monotonic() - told < 2
    assert "saved a checkpoint" in slot.log()
