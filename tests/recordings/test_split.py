"""The command line of `starsift split`: raw samples, flags, and what it says."""

import json
import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from radio import RAW, START, TUNING, lines_in, noise, small_integers, tone, write_raw

ONE = ("--keep", "1420M:1420.004M")


def plan_of(starsift, workunit):
    return json.loads(starsift("inspect", workunit.path, "--format", "json").stdout)[0]


@pytest.mark.parametrize(
    "datatype, dtype, zero", [("cu8", "u1", 127.5), ("ci8", "i1", 0), ("ci16", "<i2", 0)]
)
def test_raw_formats_from_a_file_and_a_pipe(split, datatype, dtype, zero):
    parts = small_integers(9) + zero % 1
    flags = (*RAW, "--keep-dc", "--samples", 32768)
    expected = [w.payload for w in split(write_raw(parts.view(complex)), *flags)]
    data = (parts + zero).astype(dtype).tobytes()
    Path(f"sky.{datatype}").write_bytes(data)
    assert len(expected) == 21
    assert [w.payload for w in split(f"sky.{datatype}", *flags)] == expected
    assert [
        w.payload for w in split("-", "--format", datatype, *flags, input=data + b"x", text=False)
    ] == expected


def test_the_name_can_tell_everything(split):
    sky = noise(4.4)
    workunits = split(write_raw(sky + tone(sky, 700, 0.01), "gqrx_20260301_221500_1420000000_48000_fc.raw"))
    assert lines_in(workunits) == [approx(700, abs=0.14)]
    assert workunits[0].start == approx(0.24, abs=0.001)


def test_the_forecast_comes_true_and_a_dry_run_writes_nothing(starsift, split):
    name = write_raw(noise(15))
    printed = starsift("split", name, *RAW, "--dry-run", "-o", "units").stdout
    assert not Path("units").exists()
    assert re.search(r"estimated at \d", printed)
    workunits = split(name, *RAW)
    assert f"{len(workunits)} workunits of {workunits[0].count} samples" in printed
    assert sorted(Path("units").iterdir()) == [w.path for w in workunits]


def test_the_length_that_is_asked_for_is_enough(split, refusal):
    needed = int(re.search(r"needs at least (\d+)", refusal(write_raw(noise(1)), *RAW))[1])
    assert "too short" in refusal(write_raw(noise(5)[: needed - 1]), *RAW)
    assert f"it has 2 samples (0.00 s), and a workunit needs at least {needed}" in refusal(
        "-", "--format", "cu8", *RAW, input="IQIQ"
    )
    assert [w.count for w in split(write_raw(noise(5)[:needed]), *RAW, *ONE)] == [32768]


def test_memory_does_not_grow_with_the_recording(build):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (40 << 20, 40 << 20))

    command = [build / "starsift", "split", "-", "--format", "ci8", "--rate", "1M", "--frequency", "1G"]
    minute = np.random.default_rng(1).bytes(2_000_000) * 60
    command += ["--keep", "1G:1.0001G", "--samples", "65536", "--threads", "2", "-o", "units"]
    subprocess.run(command, input=minute, preexec_fn=limit, check=True, capture_output=True)
    assert len(list(Path("units").iterdir())) > 100


def test_presets_drift_and_thresholds_reach_the_header(starsift, split):
    name = write_raw(noise(16))
    (full,) = split(name, *RAW, *ONE)
    full_pairs = plan_of(starsift, full)["pairs"]
    assert re.findall(r"<chirp_limit>(.*)<", full.text) == ["30", "100"]
    assert full["analysis_fft_lengths"] == 262136
    (quick,) = split(name, *RAW, *ONE, "--preset", "quick")
    assert plan_of(starsift, quick)["pairs"] < full_pairs / 30
    (own,) = split(name, *RAW, *ONE, "--max-drift", 2, "--spike-threshold", 30, "--set", "pulse_thresh=25")
    assert re.findall(r"<chirp_limit>(.*)<", own.text) == ["2", "2"]
    assert (own["spike_thresh"], own["pulse_thresh"]) == (30, 25)


def test_a_wide_beam_leaves_the_plan_as_it_is(starsift, split):
    name, pointing = write_raw(noise(16)), ("--ra", 5.5, "--dec", 60, "--start", START)
    (stare,) = split(name, *RAW, *ONE, *pointing)
    pairs = plan_of(starsift, stare)["pairs"]
    assert [stare[tag] for tag in ("start_ra", "end_ra", "start_dec", "true_angle_range")] == [
        5.5,
        5.5,
        60,
        0,
    ]
    (scan,) = split(name, *RAW, *ONE, *pointing, "--drift-scan", 10)
    assert plan_of(starsift, scan)["pairs"] == pairs
    hours = 15.36 / 3590.17  # a sidereal hour is shorter
    assert scan["end_ra"] - scan["start_ra"] == approx(hours, rel=1e-4)
    assert scan["true_angle_range"] / scan["beam_width"] == approx(15 * hours * 0.5 / 10, rel=1e-4)


def test_baseband_has_negative_frequencies(split):
    sky = noise(4.4)
    workunits = split(write_raw(sky + tone(sky, -9000, 0.01)), "--rate", "48k", "--frequency", 0)
    assert lines_in(workunits) == [approx(-9000 - TUNING, abs=0.14)]


@pytest.mark.parametrize(
    "flags, cause",
    [
        ((), "give --rate HZ and --frequency HZ"),
        (("--rate", 48000), "give --frequency HZ"),
        (("--frequency", "1G"), "give --rate HZ"),
        (("--frequency", "1G", "--rate", "0"), "the sample rate is 0 Hz"),
        (("--frequency", "1,42G", "--rate", "48k"), '--frequency is "1,42G"'),
        ((*RAW, "--format", "cf16"), "no such --format"),
        ((*RAW, "--channel", 1), "no --channel 1"),
        ((*RAW, "--start", "01/03/2026"), "--start"),
        ((*RAW, "--keep", "1M:2M"), "leave nothing"),
        ((*RAW, "--keep", "2M:1M"), "LOW:HIGH"),
        ((*RAW, "--samples", 40000), "power of two"),
        ((*RAW, "--set", "spike=3"), "no setting"),
        ((*RAW, "--max-drift", 1e6), "--max-drift"),
        ((*RAW, "--name", "../up"), "no slash"),
    ],
)
def test_bad_flags_are_refused(refusal, flags, cause):
    assert cause in refusal(write_raw(noise(4.4)), *flags)


def test_bad_samples_are_refused(refusal):
    sky = noise(4.4)
    sky[12345] = np.nan
    assert "sky.cf32: sample 12345 is NaN" in refusal(write_raw(sky), *RAW)
    Path("sky.cu8").write_bytes(b"\x1f\x8b\x08\x00" + bytes(500_000))
    assert "compressed" in refusal("sky.cu8", *RAW)
    assert "No such file" in refusal("absent.cu8", *RAW)
    assert "pipe" in refusal("-", "--format", "cu8", *RAW, "--notch-steady", input="")


def test_a_files_name_stays_text(starsift):
    name = write_raw(noise(4.4), ".<spike> é\x1b[2J.cf32")
    assert "\x1b" not in starsift("split", name, *RAW, *ONE, "-o", "my units").stdout
    (path,) = Path("my units").iterdir()
    assert path.name == "_<spike> é?[2J.0000.0003.wu"
    assert "<spike>" not in path.read_text().split("<data ")[0]


def test_dcf77_comes_out_at_77500_hz(starsift, split, shared):
    kiwi = shared / "recordings/20171127T104156Z_77500_HB9RYZ_iq.wav"
    workunits = split(kiwi, "--keep-dc", "--max-drift", 0, "--set", "analysis_fft_lengths=131072")
    assert [w.count for w in workunits] == [2**18] * 2
    starsift("run", workunits[0].path, "-o", "dcf.sah", "--backend", "cpu")
    spike = json.loads(starsift("inspect", "dcf.sah", "--format", "json").stdout)[0]
    assert spike["freq_hz"] == approx(77500, abs=0.1)
    assert spike["time_utc"].startswith("2017-11-27T10:42:01")
    assert abs(split(kiwi)[0].strongest()[0] - 77500) > 10


def test_the_other_real_recordings(split, refusal, shared):
    folder = shared / "recordings"
    assert "it has 81600 samples" in refusal(folder / "dmr_call_48k.sigmf-meta")
    assert "--format" in refusal(folder / "modes1.bin")
    assert "it has 356868 samples" in refusal(
        folder / "modes1.bin", "--format", "cu8", "--rate", "2M", "--frequency", "1090M"
    )
    assert "--frequency" in refusal(folder / "sigmf_logo.sigmf-meta")
    logo = split(folder / "sigmf_logo.sigmf-meta", "--frequency", 0, "--channel", 1)
    assert (logo[0].low, logo[-1].high) == (0, 24000)
