"""Kills, checkpoints that move or rot, and a full disk."""

import gzip
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from progress_log import resumed_at
from waiting import wait_for

CHECKPOINT, RESULT = Path("starsift.checkpoint"), Path("result.sah")
SMALLEST_CHECKPOINT = 90


def kill_at_some_moment(command, chance):
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        for _ in range(chance.randrange(12)):
            process.stderr.readline()
        time.sleep(chance.uniform(0, 0.01))
        process.kill()
    return process.returncode


def kill_at_byte(command, size):
    """The kernel kills a process that writes past its limit, which cuts a file at an exact byte."""

    def set_limits():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    earlier = set(Path().glob(".starsift-*"))
    assert (
        subprocess.run(command, preexec_fn=set_limits, capture_output=True, check=False).returncode
        == -signal.SIGXFSZ
    )
    (cut,) = set(Path().glob(".starsift-*")) - earlier
    return "in the result" if cut.read_bytes().startswith(b"<") else "in a checkpoint"


def test_a_hundred_kills_change_nothing(application, mock_application, small):
    shutil.copy(small.path, "work_unit.sah")
    Path("stderr.txt").symlink_to("/dev/null")
    chance, kills, checkpoints = random.Random(4), Counter(), set()
    while sum(kills.values()) < 100:
        program = chance.choice([[application, "--nthreads", "2"], [mock_application], [mock_application]])
        command, draw = [*program, "--verbose", "--checkpoint-every", "0"], chance.random()
        if draw < 0.1:
            kills[kill_at_byte(command, chance.randrange(len(small.result) // 2, len(small.result)))] += 1
        elif draw < 0.3:
            most = CHECKPOINT.stat().st_size if CHECKPOINT.exists() else SMALLEST_CHECKPOINT
            kills[kill_at_byte(command, chance.randrange(1, most))] += 1
        elif kill_at_some_moment(command, chance) == -signal.SIGKILL:
            kills["at some moment"] += 1
        if CHECKPOINT.exists():
            checkpoints.add(CHECKPOINT.read_bytes())
        if RESULT.exists():
            assert RESULT.read_bytes() == small.result
            RESULT.unlink()
    assert min(kills["in the result"], kills["in a checkpoint"], kills["at some moment"]) >= 5
    assert len(checkpoints) >= 10
    assert (
        "warning" not in subprocess.run([mock_application], capture_output=True, text=True, check=True).stderr
    )
    assert RESULT.read_bytes() == small.result
    assert {path.name for path in Path().iterdir()} == {"work_unit.sah", "result.sah", "stderr.txt"}


def lose_gpu_at(pair):
    return {"MOCK_FAULT": "lost", "MOCK_FAULT_PAIR": str(pair)}


def test_moves_to_another_card_and_to_the_cpu(new_slot, application, mock_application, small):
    slot = new_slot(small.path)
    slot.start(mock_application, gpu_device_num=0, env=lose_gpu_at(30)).postponement()
    slot.start(mock_application, gpu_device_num=1, env=lose_gpu_at(200)).postponement()
    on_second_card = resumed_at(slot.log())
    assert slot.start(application, ncpus=3).delivery() == small.result
    assert 0 < on_second_card < resumed_at(slot.log()) < 100


@pytest.fixture
def half_done(mock_application, small):
    """Leaves the small workunit and a checkpoint of it in the test's folder."""
    shutil.copy(small.path, "work_unit.sah")
    assert subprocess.run([mock_application], env=lose_gpu_at(200), check=False).returncode == 2


def test_the_command_takes_up_its_checkpoint(half_done, starsift, small):
    Path("other.wu").write_bytes(gzip.compress(small.path.read_bytes().replace(b"\n", b"\r\n")))
    log = starsift("run", "other.wu", "--checkpoint", CHECKPOINT).stderr
    assert re.search("resum", log, re.IGNORECASE)
    assert Path("other.sah").read_bytes() == small.result


def run_to_the_end(application):
    return subprocess.run([application, "--nthreads", "1"], capture_output=True, text=True, check=True).stderr


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda saved: saved[:60] + b"rot" + saved[63:], "the checkpoint is damaged"),
        (lambda saved: b"<ncfft>1234</ncfft>\n", "this is not a starsift checkpoint"),
    ],
)
def test_a_damaged_checkpoint_is_named(half_done, application, small, spoil, complaint):
    CHECKPOINT.write_bytes(spoil(CHECKPOINT.read_bytes()))
    assert f"starsift.checkpoint: {complaint}; starting again" in run_to_the_end(application)
    assert RESULT.read_bytes() == small.result


def test_a_foreign_checkpoint_is_named(half_done, application, make_workunit, solve):
    other = solve(make_workunit(1, "--seed", 9))
    shutil.copy(other.path, "work_unit.sah")
    assert "belongs to another workunit; starting again" in run_to_the_end(application)
    assert RESULT.read_bytes() == other.result


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 1 MiB. Only its keeper has it mounted, so the path leads through that process."""
    script = 'mount -t tmpfs -o size=1m none "$0" && echo mounted && cat'
    command = ["unshare", "--mount", "--map-root-user", "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        if not keeper.stdout.readline():
            pytest.skip("this system lets no test mount a small disk")
        yield Path(f"/proc/{keeper.pid}/root{tmp_path}")


def test_a_full_disk_postpones_and_keeps_the_checkpoint(small_disk, new_slot, application, endless):
    slot = new_slot(endless, small_disk).start(application)
    wait_for(slot.checkpoint.exists, "a checkpoint")
    slot.order("suspend")
    time.sleep(1)
    saved = slot.checkpoint.read_bytes()
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(1 << 20))
    slot.order("resume")
    assert re.match("starsift.checkpoint: .*the disk is full", slot.postponement()[1])
    assert "the disk is full" in slot.log()
    assert "the disk is full" in slot.start(application).postponement()[1]
    assert slot.checkpoint.read_bytes() == saved
    assert not list(slot.folder.glob(".starsift-*"))

    (small_disk / "filler").unlink()
    slot.start(application).wait_for_log("resuming at")


def test_a_result_that_does_not_fit_is_not_searched_for_again(new_slot, application, small):
    slot = new_slot(small.path)
    link = slot.folder / "result.sah"
    link.write_text("<soft_link>/dev/full</soft_link>\n")
    assert "the disk is full" in slot.start(application).postponement()[1]
    link.unlink()
    link.symlink_to("../project/output")  # as a project may ask the client to do
    assert slot.start(application).delivery() == small.result
    assert resumed_at(slot.log()) == 100


def test_nothing_lingers_after_the_finish(new_slot, mock_application, small):
    slot = new_slot(small.path)
    with subprocess.Popen(["true"]) as killed_writer:
        (slot.project / f".starsift-{killed_writer.pid}-0.tmp").write_text("<result>")
    (slot.project / ".starsift-1-0.tmp").write_text("a live task's")
    slot.start(mock_application, gpu_device_num=0)
    wait_for(slot.finished, "the finish file")
    assert slot.process.wait(2) == 0
    assert slot.log().index("mock GPU 0 is released") < slot.log().index("called boinc_finish(0)")
    assert {path.name for path in slot.project.iterdir()} == {"input", "output", ".starsift-1-0.tmp"}
    assert not (slot.folder / "boinc_lockfile").exists()


def test_a_bad_workunit_fails_the_task(new_slot, application, small):
    slot = new_slot(small.path)
    (slot.project / "input").write_text("<html>404</html>")
    assert slot.start(application).wait() == 2
    assert (slot.folder / "boinc_finish_called").read_text().startswith("2\n../project/input: ")
    assert not slot.result.exists()
