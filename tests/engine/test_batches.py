"""Where results go, what is skipped, and what is printed."""

import os
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest


@pytest.fixture
def folder(synth):
    """Three workunits with a tone in each."""
    for seed, name in enumerate(["a.wu", "b.wu.gz", "c é.wu"]):
        synth(f"in/{name}", "--seed", seed, "--tone", "default")
    return Path("in")


def results_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("name", "flags", "result"),
    [
        ("in/a.wu", [], "a.sah"),
        ("in/a.WU.gz", [], "a.sah"),
        ("21no18aa.19740.27", [], "21no18aa.19740.27.sah"),
        ("work_unit.sah", [], "work_unit.sah.sah"),
        ("a.wu", ["-o", "found"], "found"),
        ("a.wu", ["-o", "new/deep/"], "new/deep/a.sah"),
        ("in/a.wu", ["-o", "in"], "in/a.sah"),
    ],
)
def test_where_a_result_goes(starsift, synth, name, flags, result):
    starsift("run", synth(name, "--angle-range", 0), *flags)
    assert {str(path) for path in Path().rglob("*") if path.is_file()} == {name, result}


def test_a_pipe_carries_the_result_alone(starsift, synth):
    workunit = synth("a.wu", "--tone", "default")
    starsift("run", workunit)
    for output in ("-", "/dev/stdout"):
        done = starsift("run", "-", "-o", output, input=workunit.read_text())
        assert done.stdout == Path("a.sah").read_text() and "best spike" in done.stderr


@pytest.mark.parametrize("devices", ["0", "all", "0,0"])
def test_a_batch_gives_the_results_of_single_runs(starsift, search, folder, backend, devices):
    done = starsift("run", folder, "-o", "out", "--device", devices, *backend)
    expected = {
        f"{path.name.split('.')[0]}.sah": search(path, "--backend", "cpu") for path in folder.iterdir()
    }
    assert results_in("out") == expected
    assert "3 searched, 0 already done, 0 failed" in done.stderr
    assert devices == "all" or done.stderr.count("Searching on") == len(devices.split(","))


def test_a_batch_goes_on_past_a_bad_workunit(starsift, folder):
    (folder / "b.wu.gz").write_text("rubbish")
    done = starsift("run", "absent.wu", folder, "-o", "out", status=2)
    assert set(results_in("out")) == {"a.sah", "c é.sah"}
    assert "absent.wu" in done.stderr and "in/b.wu.gz" in done.stderr
    assert "2 searched, 0 already done, 2 failed" in done.stderr


def test_a_second_run_does_only_what_is_unfinished(starsift, folder):
    starsift("run", folder, "-o", "out")
    whole = results_in("out")
    done = starsift("run", folder, "-o", "out")
    assert done.stderr.startswith("0 searched, 3 already done") and not done.stdout

    Path("out/a.sah").unlink()
    Path("out/b.sah").write_bytes(whole["b.sah"][:-500])
    assert "2 searched, 1 already done" in starsift("run", folder, "-o", "out").stderr
    assert results_in("out") == whole


def test_a_result_is_made_again_for_new_samples_or_a_new_limit(starsift, synth, folder):
    starsift("run", folder, "-o", "out", "--max-signals", 1)
    assert "3 already done" in starsift("run", folder, "-o", "out", "--max-signals", 1).stderr
    assert "3 searched" in starsift("run", folder, "-o", "out").stderr
    assert "3 already done" in starsift("run", folder, "-o", "out", "--max-signals", 1000).stderr

    synth("in/a.wu", "--seed", 0)
    assert "in/a.wu -> out/a.sah: 0 signals" in starsift("run", folder, "-o", "out").stdout


def test_results_go_by_samples_and_never_by_times(starsift, synth, folder):
    starsift("run", folder, "-o", "out")
    shutil.copytree(folder, "copy", copy_function=shutil.copy)
    for result in Path("out").iterdir():
        os.utime(result, (0, 0))
    assert "0 searched, 3 already done" in starsift("run", "copy", "-o", "out").stderr

    os.utime(synth("copy/a.wu", "--seed", 0), (0, 0))
    os.utime(synth("copy/b.wu.gz", "--seed", 1, "--tone", "default", "--set", "pulse_beams=2"), (0, 0))
    shutil.copytree("out", "stale", copy_function=shutil.copy)
    assert "2 searched, 1 already done" in starsift("run", "copy", "-o", "stale").stderr


@pytest.mark.parametrize("command", ["audit", "refine", "report"])
def test_no_command_takes_the_result_of_other_samples(starsift, synth, command):
    starsift("run", synth("a.wu", "--tone", "default"))
    output = ["-o", "page.html"] if command == "report" else []
    done = starsift(command, synth("a.wu"), "a.sah", *output, status=None)
    assert done.returncode != 0 and "the samples differ" in done.stdout + done.stderr


def test_shards_cover_the_work_once_in_any_order(starsift, folder):
    starsift("run", folder, "-o", "whole")
    searched = [
        starsift("run", folder, "-o", "out", "--shard", f"{i}/2").stdout.count(" -> ") for i in (1, 0)
    ]
    assert searched == [1, 2] and results_in("out") == results_in("whole")
    assert "0 searched, 0 already done, 0 failed" in starsift("run", folder, "--shard", "7/8").stderr


@pytest.mark.parametrize("shard", ["2/2", "0/0", "1", "-1/2", "0/2/3", "/2", "0/"])
def test_a_senseless_shard(starsift, shard):
    assert "--shard takes I/N" in starsift("run", "a.wu", "--shard", shard, status=2).stderr


def test_a_batch_stops_at_the_first_result_that_does_not_fit(starsift, folder):
    def leave_no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (folder / "z.wu").write_text("never read")
    flags = ["--backend", "cpu", "--threads", 1]
    done = starsift("run", folder, "-o", "out", *flags, status=2, preexec_fn=leave_no_room)
    assert done.stderr.count("cannot write") == 1 and "z.wu" not in done.stderr
    assert not results_in("out")


def test_the_next_run_sweeps_up_after_a_kill(build, starsift, folder):
    def die_in_mid_write():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    command = [build / "starsift", "run", folder, "-o", "out", "--threads", "1"]
    subprocess.run(command, preexec_fn=die_in_mid_write, capture_output=True, check=False)
    assert list(Path("out").glob(".starsift-*"))
    starsift("run", folder, "-o", "out")
    assert set(results_in("out")) == {"a.sah", "b.sah", "c é.sah"}


def test_an_ignored_sigint_stays_ignored(build, synth):
    """A shell ignores SIGINT for a script's background jobs."""
    workunit = synth("a.wu", "--drift-limit", 100)
    with subprocess.Popen(
        [build / "starsift", "run", workunit, "--backend", "cpu", "--checkpoint", "state"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # noqa: PLW1509
    ) as process:
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            time.sleep(0.002)
    assert process.returncode == 0 and Path("a.sah").exists()


def test_days_of_work_are_announced_before_they_begin(build, synth):
    workunit = synth("vast.wu", "--samples", 1 << 21, "--drift-limit", 4000, "--angle-range", 0)
    command = [build / "starsift", "run", workunit, "--backend", "cpu", "--threads", "1"]
    with subprocess.Popen(
        [*command, "--cpu-level", "portable"], stderr=subprocess.PIPE, text=True
    ) as process:
        lines = [process.stderr.readline() for _ in range(2)]
        process.kill()
    assert re.search(r"vast.wu: warning: .* about \d+ h \d+ min of work on CPU.*--checkpoint", lines[1])


def test_the_result_of_another_workunit_is_kept_and_named(starsift, synth, folder):
    starsift("run", folder, "-o", "out")
    before = results_in("out")
    other = synth("other/a.wu", "--seed", 99)
    assert (
        "out/a.sah is the result of another workunit"
        in starsift("run", other.parent, "-o", "out", status=2).stderr
    )
    assert results_in("out") == before


def test_an_overflow_keeps_the_first_signals_and_says_so(starsift, synth, search, signals_of, backend):
    workunit = synth("loud.wu", "--tone", "power=0.05")
    done = starsift("run", workunit, *backend)
    assert "result_overflow" in done.stderr and "30 signals" in done.stdout
    first = signals_of(Path("loud.sah").read_bytes())
    lifted = signals_of(search(workunit, "--max-signals", 5000, *backend))
    assert len(lifted) > 35 and not lifted[0]["overflow"]
    assert [{**row, "overflow": True} for row in lifted[:30]] == first


def test_the_table_and_the_profile(starsift, synth, backend):
    done = starsift("run", synth("a.wu", "--tone", "freq=1220.703"), "--profile", *backend)
    assert re.search(r"^spike .* 1420001220\.703 ", done.stdout, re.MULTILINE)
    for stage in ("read", "smooth and plan", "spectra and spikes", "Gaussians", "pulses", "judge", "total"):
        assert re.search(rf"^ *{stage} +\d+\.\d{{3}}$", done.stdout, re.MULTILINE), stage
    assert "result_overflow" not in done.stderr


def test_a_name_cannot_control_the_terminal(starsift, synth):
    done = starsift("run", synth("a\x1b[2J.wu"), "b\x1b[2J.wu", status=2)
    assert "a?[2J.wu" in done.stdout and "\x1b" not in done.stdout + done.stderr
    assert Path("a\x1b[2J.sah").exists()
