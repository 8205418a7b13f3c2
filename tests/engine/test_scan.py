"""From recordings to a short list in one command."""

import csv
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

RATE, CENTRE, SECONDS = 32000, 1420e6, 8
TONE_HZ, DRIFT = 3000, 2.5
FLAGS = ["--rate", RATE, "--frequency", CENTRE, "--backend", "cpu"]
NIGHT = ["--start", "2026-03-01T22:00:00Z"]


def record(name, seed=1, power=0.005):
    t = np.arange(RATE * SECONDS) / RATE
    noise = np.random.default_rng(seed).normal(scale=0.5**0.5, size=2 * t.size).view(complex)
    samples = noise + power**0.5 * np.exp(2j * np.pi * (TONE_HZ + DRIFT * t / 2) * t)
    samples.astype(np.complex64).tofile(name)
    return name


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def names(folder, suffix):
    return {path.stem for path in Path(folder).rglob(f"*{suffix}")}


def candidates(folder):
    with Path(folder, "candidates.csv").open() as table:
        return [row for row in csv.DictReader(table) if row["verdict"] == "candidate"]


@pytest.fixture
def scan(starsift):
    if "scan" not in starsift("--help").stdout:
        pytest.skip("this build reads no recordings")
    return lambda *words, **keywords: starsift("scan", *FLAGS, *words, **keywords)


@pytest.fixture
def sky():
    return record("sky.cf32")


@pytest.fixture
def whole(scan, sky):
    """The files that one plain scan leaves."""
    scan(sky, "-o", "whole")
    return files_in("whole")


def test_a_tone_is_the_one_candidate(scan, sky):
    done = scan(sky, "-o", "out")
    (row,) = candidates("out")
    expected = CENTRE + TONE_HZ + DRIFT * float(row["seconds_into_scan"])
    assert float(row["detection_freq_hz"]) == pytest.approx(expected, abs=2)
    assert float(row["chirp_rate_hz_per_s"]) == pytest.approx(DRIFT, abs=0.2)
    assert "1 candidate," in done.stdout and "<html" in Path("out/report.html").read_text()
    assert names("out", ".wu") == {row["workunit"]} < names("out", ".sah")


def test_it_does_what_the_four_commands_do(starsift, scan, sky):
    scan(sky, "-o", "out", "--keep-workunits")
    starsift("split", sky, *FLAGS[:4], "--preset", "tracks", "--max-drift", 4, "-o", "apart/workunits")
    starsift("run", "apart/workunits", "-o", "apart/results", "--backend", "cpu")
    assert files_in("apart").items() < files_in("out").items()
    assert starsift("candidates", "apart", "--format", "csv").stdout == Path("out/candidates.csv").read_text()


def test_noise_leaves_no_samples_behind(scan):
    scan(record("noise.cf32", power=0), "-o", "out")
    assert names("out", ".sah") and not names("out", ".wu") and not candidates("out")


def test_a_stopped_scan_goes_on_to_the_same_files(scan, sky, whole):
    first, second, *others = sorted(Path("whole/results").glob("*.sah"))
    first.unlink()
    second.write_text("<result>")
    for path in [*Path("whole/workunits").iterdir(), Path("whole/report.html")]:
        path.unlink()
    assert f"2 searched, {len(others)} already done" in scan(sky, "-o", "whole").stderr
    assert files_in("whole") == whole


def test_shards_in_turn_leave_what_one_run_does(scan, sky, whole):
    for index in (2, 0, 1):
        assert not Path("out/candidates.csv").exists()
        assert " 0 already done" in scan(sky, "-o", "out", "--shard", f"{index}/3").stderr
    assert files_in("out") == whole


def test_shards_at_once_do_too_even_if_some_are_empty(build, sky, whole):
    command = [build / "starsift", "scan", sky, *map(str, FLAGS), "-o", "out", "--shard"]
    shards = [subprocess.Popen([*command, f"{i}/6"], stdout=subprocess.PIPE, text=True) for i in range(6)]
    assert sum("Wrote" in shard.communicate()[0] for shard in shards) == 1
    assert [shard.returncode for shard in shards] == [0] * 6
    assert files_in("out") == whole


def test_one_run_finishes_what_shards_began(scan, sky, whole):
    scan(sky, "-o", "out", "--shard", "0/2")
    assert " 0 already done" not in scan(sky, "-o", "out").stderr
    assert files_in("out") == whole


def test_a_shard_of_other_flags_does_not_count(scan, sky):
    scan(sky, "-o", "out", "--shard", "0/2", "--max-drift", 1)
    scan(sky, "-o", "out", "--shard", "1/2")
    assert not Path("out/candidates.csv").exists()


def test_other_flags_leave_nothing_stale(scan, sky, whole):
    scan(sky, "-o", "out", "--samples", 1 << 15, "--max-drift", 1, "--keep-workunits")
    assert names("out", ".sah") > names("whole", ".sah")
    assert "Removed" in scan(sky, "-o", "out").stderr
    assert files_in("out") == whole


def test_another_recording_joins_the_folder_unless_its_name_is_taken(scan, sky):
    scan(record("sky.2.cf32", seed=2), "-o", "out", *NIGHT)
    earlier = files_in("out/results")
    scan(sky, "-o", "out", *NIGHT)
    both = files_in("out")
    assert earlier.items() < files_in("out/results").items()
    done = scan(sky, "-o", "out", "--start", "2026-03-02T22:00:00Z", status=2)
    assert done.stderr.count("another recording") == 1 and files_in("out") == both


def test_it_goes_on_past_a_bad_file(scan, sky):
    Path("brief.cf32").write_bytes(bytes(800))
    spoilt = np.fromfile(record("spoilt.cf32"), np.float32)
    spoilt[-RATE * 4] = np.nan
    spoilt.tofile("spoilt.cf32")
    done = scan("absent.cf32", "brief.cf32", "spoilt.cf32", sky, "-o", "out", status=2)
    assert all(done.stderr.count(name) == 1 for name in ("absent.cf32", "brief.cf32", "spoilt.cf32"))
    assert len(candidates("out")) == 1


def test_a_pipe(scan, sky):
    scan("-", "--format", "cf32", "-o", "out", input=Path(sky).read_bytes(), text=False)
    (row,) = candidates("out")
    assert names("out", ".wu") == {row["workunit"]}


def test_the_samples_of_a_scan_that_points_elsewhere_are_kept_as_evidence(scan, sky):
    scan(sky, "-o", "out", *NIGHT, "--target", "A", "--ra", 1, "--dec", 10)
    off = [record("off.cf32", seed=2, power=0), "--start", "2026-03-01T22:00:10Z"]
    off += ["-o", "out", "--target", "B", "--ra", 5, "--dec", 40]
    assert "Cutting evidence" in scan(*off).stderr
    assert "Cutting evidence" not in scan(*off).stderr
    (row,) = candidates("out")
    assert row["scans_off"] == "1"
    assert names("out", ".wu") == {row["workunit"], row["workunit"].replace("sky", "off")}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "-o DIR"),
        (["-o", "out", "--zones", "absent"], "absent"),
        (["-o", "out", "--shard", "3/3"], "--shard takes"),
        (["-o", "out", "--cpu-level", "z80"], "z80"),
        (["-o", "sky.cf32"], "cannot make this folder"),
    ],
)
def test_a_mistake_shows_before_any_work(scan, sky, flags, cause):
    message = scan(sky, *flags, status=2).stderr
    assert cause in message and message.count("\n") == 1 and not files_in("out")


def test_a_full_disk_stops_it(scan, sky):
    def leave_no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert "0 searched" in scan(sky, "-o", "out", status=2, preexec_fn=leave_no_room).stderr
    assert not files_in("out")
