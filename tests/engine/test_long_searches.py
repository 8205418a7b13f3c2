"""Long searches: their progress, and going on from a checkpoint to the same bytes."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

CHECKPOINT = Path("state")


@pytest.fixture
def workunit(synth):
    return synth(
        "long.wu", "--samples", 1 << 17, "--drift-limit", 100, "--angle-range", 0, "--tone", "drift=20"
    )


@pytest.fixture
def interrupt(build, workunit):
    """Sends a signal once the search has begun, and gives the rest of standard error."""

    def run(number):
        command = [
            build / "starsift",
            "run",
            workunit,
            "--backend",
            "cpu",
            "--threads",
            "1",
            "--checkpoint",
            CHECKPOINT,
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr.readline().startswith("Searching on")
            # Twice, as `timeout` sends it.
            os.kill(process.pid, number)
            os.kill(process.pid, number)
            message = process.stderr.read()
        assert process.returncode == 2
        return message

    return run


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_search(interrupt, number):
    assert re.search(r"interrupted; [\d.]+% is saved in state", interrupt(number))
    assert CHECKPOINT.exists() and not Path("long.sah").exists()


def test_a_killed_search_goes_on_to_the_same_bytes(build, starsift, search, workunit, backend):
    flags = ["--checkpoint", CHECKPOINT, "--checkpoint-every", "0"]
    with subprocess.Popen(
        [build / "starsift", "run", workunit, "--backend", "cpu", "--threads", "1", *flags]
    ) as process:
        while process.poll() is None and not CHECKPOINT.exists():
            time.sleep(0.002)
        process.kill()
    done = starsift("run", workunit, *flags, *backend)
    assert float(re.search(r"Resuming from the checkpoint at ([\d.]+)%", done.stderr)[1]) > 0
    assert Path("long.sah").read_bytes() == search(workunit, *backend)
    assert not CHECKPOINT.exists()


def test_the_checkpoint_of_another_search_is_named_and_not_used(interrupt, starsift, search, synth):
    interrupt(signal.SIGINT)
    other = synth("other.wu", "--tone", "default")
    assert re.search("state: .*starting again", starsift("run", other, "--checkpoint", CHECKPOINT).stderr)
    assert Path("other.sah").read_bytes() == search(other)


def test_a_terminal_shows_a_bar_with_the_time_left(build, synth, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    workunit = synth("full.wu", "--samples", 1 << 20, "--drift-limit", 100)
    terminal, line = pty.openpty()
    with subprocess.Popen([build / "starsift", "run", workunit, "--backend", "cpu"], stderr=line) as process:
        os.close(line)
        shown = b""
        while b"left" not in shown:
            shown += os.read(terminal, 1000)
        process.send_signal(signal.SIGTERM)
    os.close(terminal)
    assert re.search(rb"\r\[[#-]+\] +\d+%, \d[^\r]* left", shown)
    assert process.returncode == -signal.SIGTERM and os.listdir() == ["full.wu"]
