"""What `starsift split` does to signals and to noise."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from radio import RATE, RAW, START, TUNING, lines_in, noise, tone, write_raw

SHORT = 4.4  # seconds that make one workunit of each subband


def spikes_in(starsift, folder):
    starsift("run", folder, "-o", "results", "--backend", "cpu", "--threads", 1)
    signals = json.loads(starsift("inspect", "results", "--format", "json").stdout)
    return [s for s in signals if s["kind"] == "spike" and not s["best"]]


@pytest.mark.parametrize("hz, drift", [(1000, 2), (-1000, -2), (4012, 2), (3978, 2), (-23900, 2)])
def test_a_drifting_tone_is_reported_where_it_is_and_once(starsift, split, hz, drift):
    sky = noise(SHORT)
    only_long_spectra = ("--set", "analysis_fft_lengths=32768", "--max-drift", 2.5, "--spike-threshold", 40)
    split(write_raw(sky + tone(sky, hz, 5e-4, drift)), *RAW, "--start", START, *only_long_spectra)
    spikes = spikes_in(starsift, "units")
    assert len({spike["workunit"] for spike in spikes}) == 1
    best = max(spikes, key=lambda spike: spike["peak_power"])
    seconds = float(best["time_utc"][17:-1])
    assert best["chirp_rate_hz_per_s"] == approx(drift, abs=0.06)
    assert best["detection_freq_hz"] - TUNING == approx(hz + drift * seconds, abs=0.3)


@pytest.mark.parametrize("hz", [3975, 4025, 8000, 1234.5, -11970, 23950, -23950])
def test_a_very_strong_tone_has_no_alias(split, hz):
    sky = noise(SHORT)
    workunits = split(write_raw(sky + tone(sky, hz, 10)), *RAW, "--bits", 8)
    assert lines_in(workunits) == [approx(hz, abs=0.14)]


@pytest.mark.parametrize("bins", [-8, 0, 5])
def test_a_tone_on_an_edge_keeps_its_strength_and_its_frequency(split, bins):
    sky, hz = noise(SHORT), 4000 + bins / 3.84
    workunits = split(write_raw(sky + tone(sky, hz, 0.01)), *RAW, "--bits", 8)
    (owner,) = (w for w in workunits if w.low <= TUNING + hz < w.high)
    assert owner.strongest() == (approx(TUNING + hz, abs=0.01), approx(0.01 * RATE * 3.84, rel=0.15))
    assert lines_in(workunits) == [approx(hz, abs=0.01)] * 2


@pytest.mark.parametrize("rate", [8000, 12001, 20000, 96000, 250000])
def test_subbands_of_about_10_khz_tile_the_band(split, rate):
    sky = noise(5, rate)
    name = write_raw(sky + tone(sky, 0.37 * rate, 50 / rate, rate=rate))
    workunits = split(name, "--rate", rate, "--frequency", TUNING)
    first = [w for w in workunits if ".0000." in w.path.name[:9]]
    assert 7000 < first[0].rate < 14200
    assert [w.low for w in first] + [TUNING + rate / 2] == [TUNING - rate / 2] + [w.high for w in first]
    assert lines_in(first) == [approx(0.37 * rate, abs=0.22)]


def test_noise_stays_flat_through_margins_and_notches(split):
    workunits = split(write_raw(noise(16)), *RAW, "--bits", 8, "--notch", "1420.001M:1420.003M")
    power = np.array([np.append(w.spectrum()[1], 1) for w in workunits])
    assert power.shape == (7, 2**17)
    assert abs(power.reshape(7, 64, -1).mean(axis=2) - 1).max() < 0.1
    assert (power > 8).sum() == approx(power.size * np.exp(-8), rel=0.25)


@pytest.mark.parametrize("bits, kept", [(1, 2 / np.pi), (2, 0.88), (4, 0.99), (8, 1)])
def test_each_depth_keeps_what_theory_allows(split, bits, kept):
    sky = noise(16)
    (workunit,) = split(
        write_raw(sky + tone(sky, 1000, 0.005)), *RAW, "--bits", bits, "--keep", "1419.996M:1420.004M"
    )
    assert workunit["wu_bits_per_sample"] == 2 * bits
    assert workunit.strongest()[1] == approx(kept * 0.005 * RATE * 15.36, rel=0.07)


def test_the_quantiser_follows_the_gain(split):
    sky = noise(16) * np.linspace(1, 30, 16 * RATE)
    samples = split(write_raw(sky), *RAW, "--keep", "1420M:1420.004M")[0].samples()
    outer_share = (abs(samples.real) > 1).reshape(8, -1).mean(axis=1)
    assert outer_share == approx([0.326] * 8, abs=0.03)


def test_dc_is_removed_unless_it_is_wanted(split):
    sky = noise(SHORT)
    name = write_raw(sky + 10 + tone(sky, 30, 1e-3))
    assert lines_in(split(name, *RAW)) == [approx(30, abs=0.14)]
    assert lines_in(split(name, *RAW, "--keep-dc")) == [approx(0, abs=0.01)]


def test_notches_and_kept_ranges(split):
    sky = noise(SHORT)
    name = write_raw(sky + tone(sky, 1001.3, 10) + tone(sky, 1100, 1e-3) + tone(sky, 9000, 1))
    assert lines_in(split(name, *RAW, "--notch", 1420001001, "--notch", "1420.008M:1420.01M")) == [
        approx(1100, abs=0.14)
    ]
    (kept,) = split(name, *RAW, "--keep", "1420001050:1420002000")
    assert (kept.low - TUNING, kept.high - TUNING) == (1050, 2000)
    assert lines_in([kept]) == [approx(1100, abs=0.14)]


def test_a_faint_spur_hides_a_signal_until_steady_lines_are_notched(starsift, split):
    sky = noise(16)
    name = write_raw(sky + tone(sky, -2000.3, 7e-4) + tone(sky, 1000, 4e-4, drift=1))
    flags = (*RAW, "--keep", "1419.996M:1420.004M", "--max-drift", 1.1, "--set", "analysis_fft_lengths=32768")

    def found(*more):
        split(name, *flags, *more)
        return {round(spike["freq_hz"] - TUNING, -2) for spike in spikes_in(starsift, "units")}

    assert found("--name", "naive") == {-2000}
    for result in Path("results").iterdir():
        result.unlink()
    assert found("--notch-steady") == {1000}


def test_only_steady_lines_are_notched(starsift):
    sky = noise(32)
    sky += (
        tone(sky, 5000.02, 4e-5)
        + tone(sky, -9000, 3)
        + tone(sky, 13000, 0.01, 0.05)
        + tone(sky, -15000, 1, -2)
    )
    printed = starsift("split", write_raw(sky), *RAW, "--notch-steady", "-o", "units").stdout
    notches = [float(line.split()[1]) - TUNING for line in printed.splitlines() if "--notch " in line]
    assert notches == approx([-9000, 5000], abs=0.2)


def test_swapped_iq_and_the_tuners_error(split):
    sky = noise(SHORT)
    sky += tone(sky, 10000, 0.01)
    assert lines_in(split(write_raw(sky.imag + 1j * sky.real), *RAW, "--swap-iq")) == [
        approx(10000, abs=0.14)
    ]
    true_hz = (TUNING + 10000) * (1 + 60e-6)
    assert lines_in(split(write_raw(sky), *RAW, "--ppm", 60)) == [approx(true_hz - TUNING, abs=0.14)]


def test_windows_overlap_reach_the_end_and_know_their_time(split):
    sky = noise(13)
    sky[round(7.2 * RATE) :][:24] += 30
    workunits = split(
        write_raw(sky),
        *RAW,
        "--start",
        START,
        "--samples",
        32768,
        "--bits",
        8,
        "--keep",
        "1420.004M:1420.012M",
    )
    starts = [w.start for w in workunits]
    assert starts == approx([0.24, 3.6, 6.96, 8.88], abs=0.001)
    assert [w["cut_first_sample"] / RATE for w in workunits] == approx(starts, abs=1e-4)
    for workunit in workunits[1:3]:
        loud = np.flatnonzero(abs(workunit.samples()) > 120)
        assert workunit.start + loud.mean() / workunit.rate == approx(7.20025, abs=3e-4)
    assert (workunits[1].samples()[-4096:] == workunits[2].samples()[:4096]).all()


def test_silence_makes_workunits_that_hold_nothing(starsift, split):
    split(write_raw(0 * noise(SHORT)), *RAW, "--keep", "1420M:1420.001M", "--max-drift", 0)
    assert spikes_in(starsift, "units") == []
