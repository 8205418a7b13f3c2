"""Noise stays noise, whatever its shape and its level, and tones stay as they were."""

import json

import numpy as np
import pytest
from pytest import approx
from radio import TUNING, lines_in, noise, payloads, tone, write_raw

RATE = 9375  # one subband
RAW = ("--rate", RATE, "--frequency", TUNING)
WHITE = noise(13.7, RATE)
T, HZ = np.arange(len(WHITE)) / RATE, np.fft.fftfreq(len(WHITE), 1 / RATE)
FAINT = tone(WHITE, 1234.5, 8e-4, -0.8, RATE)


def shaped(db, samples=WHITE + FAINT):
    return np.fft.ifft(np.fft.fft(samples) * 10 ** (db / 20))


def holed(samples, where, value=0):
    return np.where(where, value, samples)


ROLL_OFF = np.interp(abs(HZ), [2500, 4000], [0, -50])
TROUBLES = {
    "none": (lambda: WHITE + FAINT, ""),
    "droop": (lambda: shaped(-4 * (2 * HZ / RATE) ** 2), "Passband"),
    "roll-off": (lambda: shaped(ROLL_OFF), "Passband"),
    "brick wall": (lambda: shaped(np.where(HZ > -1000, -40, 0)), "Passband"),
    "ripple": (lambda: shaped(2 * np.sin(HZ / 150)), "Passband"),
    "hump": (lambda: shaped(15 * np.exp(-(((HZ + 900) / 120) ** 2))), "Passband"),
    "step": (lambda: (WHITE + FAINT) * np.where(T > 5.03, 10, 1), "Level"),
    "flutter": (lambda: (WHITE + FAINT) * (1 + 0.3 * np.sin(20 * T)), ""),
    "zeros": (lambda: holed(WHITE + FAINT + 2, T % 4 > 3.8), "Dropouts"),
    "stuck": (lambda: holed(shaped(ROLL_OFF), abs(T - 7) < 0.2, -9 - 9j), "Passband Dropouts"),
    "late start": (lambda: holed(shaped(ROLL_OFF), T < 1.5), "Passband Dropouts"),
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_only_the_tone_stands_out(starsift, split, trouble):
    make, said = TROUBLES[trouble]
    (workunit,) = split(write_raw(make()), *RAW)
    first_words = [line.split()[0] for line in split.printed.splitlines()]
    assert [word for word in first_words if word in ("Passband", "Level", "Dropouts")] == said.split()
    hz, power = workunit.strongest(drift=-0.8)
    assert (hz - TUNING, power) == (approx(1234.5 - 0.8 * 0.2048, abs=0.08), approx(80, rel=0.4))

    samples = workunit.samples()
    for length in (64, 2048):
        power = abs(np.fft.fft(samples.reshape(-1, length))) ** 2
        assert (power > 6 * power.mean()).mean() < 1.25 * np.exp(-6)
    for series in (
        abs(np.fft.fft(samples)) ** 2,
        abs(samples) ** 2,
    ):  # autocorrelations, and broadband pulses
        assert (abs(np.fft.rfft(series / series.std()))[1:] ** 2 / len(series)).max() < 17.8


def test_the_search_finds_the_tone_and_nothing_else(starsift, split):
    name = write_raw(holed(shaped(ROLL_OFF) * np.where(T > 9, 3, 1), abs(T - 4) < 0.15))
    split(
        name,
        *RAW,
        "--preset",
        "quick",
        "--max-drift",
        0.85,
        "--spike-threshold",
        28,
        "--set",
        "max_signals=99",
    )
    starsift("run", "units", "-o", "results", "--backend", "cpu", "--threads", 1)
    signals = [
        s for s in json.loads(starsift("inspect", "results", "--format", "json").stdout) if not s["best"]
    ]
    assert {(s["kind"], round(s["freq_hz"] - TUNING, -1)) for s in signals} == {("spike", 1230)}


def test_a_brief_tone_keeps_its_energy_and_a_broadband_pulse_can_be_kept(split):
    sky = WHITE * np.where(abs(T - 3) < 0.1, 2, 1) + tone(WHITE, 1250, 0.3, rate=RATE) * (
        abs(T - 9.0048) < 0.0256
    )
    for flags, pulse in (((), 1), (("--keep-level",), 4)):
        samples = split(write_raw(sky), *RAW, "--bits", 8, *flags)[0].samples()
        samples /= samples[40000:80000].std()
        assert samples[27200:28700].var() == approx(pulse, rel=0.15)
        assert (abs(np.fft.fft(samples[88000 - 256 : 88000 + 256], 2048)) ** 2).max() / 512 == approx(
            144, rel=0.35
        )


def tracks_of(split, sky, *flags):
    return split(write_raw(sky), "--rate", 48000, "--frequency", TUNING, "--preset", "tracks", *flags)


def test_a_track_is_whole_in_the_subband_that_holds_its_middle(split):
    sky = noise(20)
    workunits = tracks_of(
        split, sky + tone(sky, -290, 0.01, 30), "--max-drift", 32, "--keep-dc", "--coherence", 1
    )
    assert [w.low for w in workunits] + [TUNING + 24000] == [TUNING - 24000] + [w.high for w in workunits]
    (owner,) = (w for w in workunits if w.low == TUNING)
    assert (owner["track_drift_limit"], owner["track_coherence"], owner["analysis_fft_lengths"]) == (32, 1, 0)
    seconds, began = owner["track_samples"] / owner.rate, owner["cut_first_sample"] / 48000
    assert seconds > 19.4
    assert not owner.samples()[int(owner["track_samples"]) :].any()
    hz, power = owner.strongest(drift=30)
    assert hz - TUNING == approx(-290 + 30 * began, abs=0.03)
    assert power > 0.4 * 0.01 * 48000 * seconds  # the least that falling between two bins leaves


@pytest.mark.parametrize("power, flags", [(20, ()), (1e6, ()), (20, ("--preset", "quick", "--tracks"))])
def test_a_bright_carrier_makes_no_ghosts(split, power, flags):
    sky = noise(10)
    sky += tone(sky, 5000.3, power) + tone(sky, 6200, power / 4)
    for workunit in tracks_of(split, sky, *flags):
        hz, powers = workunit.spectrum(tapered=True)
        assert powers[(abs(hz - TUNING - 5000.3) > 3) & (abs(hz - TUNING - 6200) > 3)].max() < 20


def test_for_tracks_a_dropout_is_zeros_and_a_notch_is_stated(split):
    sky = noise(10)
    sky[240_000:288_000] = 0
    (workunit,) = tracks_of(split, sky, "--keep", "1420.001:1420.002M", "--notch", "1420.0015M")
    zeros = np.flatnonzero(
        np.convolve(abs(workunit.samples()[: int(workunit["track_samples"])]), np.ones(4), "same") == 0
    )
    assert workunit["cut_first_sample"] / 48000 + zeros[[0, -1]] / workunit.rate == approx([5, 6], abs=0.01)
    assert (workunit["cut_edge_low_hz"], workunit["cut_edge_high_hz"]) == approx(
        (TUNING + 1475, TUNING + 1525), abs=10
    )


def test_the_noise_does_not_rise_beside_a_notch(split):
    spacing = 250
    notches = [word for hz in range(-4000, 4000, spacing) for word in ("--notch", TUNING + hz + 0.3)]
    (workunit,) = split(write_raw(noise(53, RATE)), *RAW, "--bits", 8, "--keep-dc", *notches)
    hz, power = workunit.spectrum()
    inside = abs(hz - TUNING + 125) < 4000
    folded = np.bincount(((hz[inside] - TUNING) % spacing // 2.5).astype(int), power[inside])
    assert (folded / np.median(folded)).max() < 1.06
    assert (folded / np.median(folded))[[-2, -1, 0, 1]].mean() > 0.9


def test_a_pipe_gives_tracks_too(split):
    sky = noise(12, RATE)
    data = (sky + tone(sky, 700, 0.01, rate=RATE)).astype("c8").tobytes()
    (workunit,) = split("-", "--format", "cf32", *RAW, "--preset", "tracks", input=data, text=False)
    assert workunit["track_samples"] / workunit.rate > 11
    assert lines_in([workunit]) == [approx(700, abs=0.1)]


@pytest.mark.parametrize("preset", ["quick", "tracks"])
def test_workunits_do_not_depend_on_threads_or_shards(split, preset):
    sky = noise(4.5, 96000)
    sky[100_000:110_000] = 0
    flags = (write_raw(sky), "--rate", 96000, "--frequency", TUNING, "--preset", preset)
    whole = [w.text for w in split(*flags, "--threads", 1)]
    assert len(set(payloads(split(*flags, "--threads", 3)))) == len(whole)
    shards = [w.text for i in range(3) for w in split(*flags, "--threads", i + 2, "--shard", f"{i}/3")]
    assert sorted(shards) == sorted(whole)
