"""The application with no client, as benchmark scripts run it."""

import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

RESULT = Path("result.sah")


@pytest.fixture
def run(application):
    def run_application(*flags, status=0):
        done = subprocess.run([application, *flags], capture_output=True, text=True, check=False, timeout=600)
        assert done.returncode == status, done.stderr
        return done

    return run_application


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-standalone --nographics -device 0 -verbose -v 2 -version",
        "--standalone -nographics --device=0 --v 0 --version",
    ],
)
def test_leaves_the_result_and_a_summary(run, small, flags):
    shutil.copy(small.path, "work_unit.sah")
    log = run(*flags.split()).stderr
    assert RESULT.read_bytes() == small.result
    assert {path.name for path in Path().iterdir()} == {"work_unit.sah", "result.sah", "stderr.txt"}
    assert Path("stderr.txt").read_text() == log
    assert re.search(r"^device: .+\nangle range: 0\.42", log, re.MULTILINE)
    assert f"spikes: {small.result.count(b'<spike>')}, " in log
    assert f"pulses: {small.result.count(b'<pulse>')}, " in log
    assert ("progress: " in log) == ("-verbose" in flags)
    assert "ignoring" not in log
    assert "result_overflow" not in log


def test_warns_of_other_programs_flags(run, small):
    shutil.copy(small.path, "work_unit.sah")
    log = run("-sbs", "256", "-nobs", "-tune", "1", "64", "-1", "--nthreads", "2", "--\x1b[2J").stderr
    assert re.findall(r"warning: ignoring (\S+),", log) == ["-sbs", "-nobs", "-tune", "--?[2J"]
    assert "2 threads" in log
    assert RESULT.read_bytes() == small.result


def test_finds_no_client_behind_a_copied_init_data_file(run, small):
    shutil.copy(small.path, "work_unit.sah")
    Path("init_data.xml").write_text(
        "<app_init_data>\n<client_pid>1</client_pid>\n<shm_key>-1</shm_key>\n</app_init_data>\n"
    )
    assert "spikes: " in run().stderr
    assert RESULT.read_bytes() == small.result


def test_tells_of_an_overflow(run, make_workunit, solve):
    loud = solve(make_workunit(1, "--tone", "default", "--set", "max_signals=2"))
    shutil.copy(loud.path, "work_unit.sah")
    assert "\nresult_overflow" in run().stderr
    assert RESULT.read_bytes() == loud.result


def test_version_and_help_need_no_workunit(run):
    assert re.fullmatch(r"starsift-boinc \d+\.\d+\.\d+\n", run("-version").stdout)
    assert "--nthreads N" in run("--help").stdout
    assert not list(Path().iterdir())


def test_trouble_is_named(run, small):
    assert "work_unit.sah: cannot open" in run(status=2).stderr
    Path("work_unit.sah").write_bytes(small.path.read_bytes()[:-5000])
    assert "starsift-boinc: work_unit.sah: " in run(status=2).stderr
    assert '--device takes a whole number from 0 to 1023, not "-1"' in run("-device", "-1", status=2).stderr
    assert "--nthreads takes a whole number" in run("--nthreads", status=2).stderr
    assert not RESULT.exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_a_checkpoint(application, endless, stop):
    shutil.copy(endless, "work_unit.sah")
    for expected in ("angle range", "resuming at"):
        with subprocess.Popen([application], stderr=subprocess.PIPE, text=True) as process:
            assert any(expected in line for line in process.stderr)
            process.send_signal(stop)
            assert "saved a checkpoint" in process.stderr.read()
        assert process.returncode == 2
