"""Suspend, quit, abort and progress."""

import shutil
import subprocess
import time

import pytest
from progress_log import assert_progress_keeps_step, resumed_at
from waiting import wait_for

ABORTED_BY_CLIENT = 194


def searching(slot):
    slot.wait_for_log("angle range")
    started = slot.cpu_seconds()
    wait_for(lambda: slot.cpu_seconds() > started + 0.1, "work")
    return slot


def test_suspend_stops_every_thread_within_a_second(new_slot, application, endless):
    slot = searching(new_slot(endless).start(application, ncpus=4))
    assert "4 threads" in slot.log()
    slot.order("suspend")
    time.sleep(0.9)
    used = slot.cpu_seconds()
    time.sleep(1)
    assert slot.cpu_seconds() - used < 0.025  # two ticks of the clock
    slot.order("resume")
    searching(slot)


@pytest.mark.parametrize("suspended", [False, True])
@pytest.mark.parametrize(("order", "status"), [("quit", 0), ("abort", ABORTED_BY_CLIENT), ("vanish", 0)])
def test_ends_within_two_seconds(new_slot, application, endless, order, status, suspended):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        slot = searching(new_slot(endless).start(application, ncpus=2, client_pid=client.pid))
        if suspended:
            slot.order("suspend")
            time.sleep(0.2)
        told = time.monotonic()
        if order == "vanish":
            client.communicate()
        else:
            slot.order(order)
        assert slot.wait() == status
        assert time.monotonic() - told < 2
    assert slot.checkpoint.exists()
    assert not slot.finished()


def test_quits_although_the_gpu_hangs(new_slot, mock_application, small):
    slot = new_slot(small.path).start(mock_application, gpu_device_num=0, env={"MOCK_FAULT": "hung"})
    slot.wait_for_log("hangs")
    told = time.monotonic()
    slot.order("quit")
    assert slot.wait() == 0
    assert time.monotonic() - told < 2
    assert not slot.finished()


def test_quits_although_the_clock_steps_back(new_slot, mock_application, endless):
    slot = searching(new_slot(endless).start(mock_application, gpu_device_num=0, env={"MOCK_FAULT": "clock"}))
    slot.order("quit")
    assert slot.process.wait(20) == 0
    assert slot.checkpoint.exists()


def test_throttling_changes_nothing(new_slot, application, make_workunit, solve):
    workunit = solve(make_workunit(60))
    slot = new_slot(workunit.path).start(application, ncpus=2)
    pauses = 0
    while not slot.result.exists() and slot.process.poll() is None:
        slot.order("suspend")
        slot.order("resume")
        pauses += 1
    assert slot.delivery() == workunit.result
    assert pauses >= 2


def test_progress_never_falls_below_the_checkpoint(new_slot, application, mock_application, endless):
    slot, reported = new_slot(endless), [0]
    for program, device in ((mock_application, 0), (application, -1)):
        slot.start(program, gpu_device_num=device)
        for _ in range(2):
            reported.append(wait_for(lambda: (slot.status() or {}).get("fraction_done"), "progress"))
        slot.order("quit")
        assert slot.wait() == 0
    assert reported == sorted(reported)
    assert reported[1] < reported[-1] < 1
    assert resumed_at(slot.log()) >= 100 * reported[2] - 0.01


@pytest.mark.parametrize(("angle_range", "drift_limit"), [(0.42, 100), (0, 60)])
def test_progress_keeps_step_with_time(application, make_workunit, angle_range, drift_limit):
    # With fewer samples the autocorrelations share too little to be like a real workunit's.
    shutil.copy(make_workunit(drift_limit, "--angle-range", angle_range, samples=1 << 18), "work_unit.sah")
    assert_progress_keeps_step([application, "--nthreads", "1"], clock="cpu")
