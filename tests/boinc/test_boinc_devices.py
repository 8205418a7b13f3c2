"""Which processor is used, and what happens when a GPU misbehaves. The GPUs are those of mock_gpu.c."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

WRONG_NUMBERS = {
    "false-peaks": "was screened as 99",
    "zeros": "hold 0 times the power",
    "nan": "hold nan times the power",
    "one-dark-pair": "hold 0 times the power",
    "wrong-bins": "a spot check",
}


@pytest.mark.parametrize(
    ("assignment", "flags", "used"),
    [
        ({"gpu_device_num": 1, "gpu_type": "NVIDIA"}, [], "mock GPU 1"),
        ({"gpu_device_num": 0}, ["--device", "1"], "mock GPU 0"),
        ({}, ["--device", "1"], "mock GPU 1"),
        ({"gpu_device_num": 1}, ["--backend", "cuda"], "mock GPU 1"),
        ({"gpu_device_num": 1}, ["--backend=cpu"], "1 thread"),
        ({"ncpus": 3.5}, ["--nthreads", "2"], "3 threads"),
        ({"ncpus": 0.1}, ["--nthreads", "2"], "2 threads"),
        ({"ncpus": 0.1}, [], "1 thread"),
    ],
)
def test_the_client_chooses_before_the_command_line(
    new_slot, mock_application, endless, assignment, flags, used
):
    slot = new_slot(endless).start(mock_application, *flags, **assignment)
    slot.wait_for_log("angle range")
    assert used in re.search("device: .*", slot.log())[0]
    assert re.findall("(.*) is opened", slot.log()) == ([used] if "GPU" in used else [])


@pytest.mark.parametrize(
    ("assignment", "fault", "reason"),
    [
        ({"gpu_device_num": 2}, "", "cannot use GPU 2: there is no such mock GPU"),
        ({"gpu_device_num": 0, "gpu_type": "ATI"}, "", "a GPU of type ATI"),
        ({"gpu_device_num": 0}, "full", "out of memory"),
        ({"gpu_device_num": 0}, "lost", "fallen off the bus"),
    ],
)
def test_an_unusable_gpu_postpones_the_task(new_slot, mock_application, small, assignment, fault, reason):
    slot = new_slot(small.path)
    slot.start(mock_application, env={"MOCK_FAULT": fault, "MOCK_FAULT_PAIR": "30"}, **assignment)
    seconds, given = slot.postponement()
    assert seconds == 600
    assert reason in given
    assert slot.log().count("is opened") == slot.log().count("is released") == bool(fault)


@pytest.mark.parametrize("flag", ["--nthreads", "--backend"])
def test_a_mistyped_flag_postpones_the_task(new_slot, application, small, flag):
    assert f"{flag} takes" in new_slot(small.path).start(application, flag, "two").postponement()[1]


@pytest.mark.parametrize("fault", WRONG_NUMBERS)
def test_a_stripe_that_is_wrong_once_is_redone(mock_application, small, fault):
    shutil.copy(small.path, "work_unit.sah")
    environment = {"MOCK_FAULT": fault, "MOCK_FAULT_PAIR": "30", "MOCK_FAULT_TIMES": "1"}
    done = subprocess.run([mock_application], env=environment, capture_output=True, text=True, check=True)
    assert "stripes redone: 1\n" in done.stderr
    assert Path("result.sah").read_bytes() == small.result


def test_a_stripe_that_is_wrong_twice_postpones_the_task_and_leaves_no_trace(
    new_slot, mock_application, small
):
    slot = new_slot(small.path)
    for number, (fault, symptom) in enumerate(WRONG_NUMBERS.items(), start=1):
        environment = {"MOCK_FAULT": fault, "MOCK_FAULT_PAIR": str(20 * number), "MOCK_FAULT_TIMES": "2"}
        _, reason = slot.start(mock_application, gpu_device_num=1, env=environment).postponement()
        assert reason.startswith("mock GPU 1 returns wrong numbers: ")
        assert symptom in reason
    assert slot.start(mock_application, gpu_device_num=1).delivery() == small.result
    assert "resuming at" in slot.log()
