"""Each kind of signal comes back where it was put, and noise alone gives none."""

import pytest
from pytest import approx

SAMPLES, RATE = 1 << 17, 9765.625
BASE_HZ, START_JD = 1420e6, 2458849.5
FINE = ["--drift-limit", 3, "--fine-drift-limit", 3]
COARSE = ["--fine-drift-limit", 0, "--drift-limit"]


@pytest.fixture
def strongest(synth, search, signals_of, backend):
    """Injects one signal, and gives the strongest report of a kind, with its frequency at time 0."""

    def find(kind, measure, *flags):
        workunit = synth("signal.wu", "--samples", SAMPLES, *flags)
        rows = signals_of(search(workunit, "--max-signals", 10000, *backend))
        reported = [row for row in rows if row["kind"] == kind and not row["best"]]
        assert reported and not rows[0]["overflow"]
        row = max(reported, key=lambda row: row[measure])
        return {
            **row,
            "freq": row["freq_hz"] - BASE_HZ,
            "drift": row["chirp_rate_hz_per_s"],
            "time": (row["time_jd"] - START_JD) * 86400,
            "bin_hz": RATE / row["fft_len"],
            "spectrum_s": row["fft_len"] / RATE,
        }

    return find


def assert_on_track(found, freq, drift):
    """A short FFT hardly tells drift rates apart, but must put the signal in the right bin at its time."""
    assert found["freq"] + found["drift"] * found["time"] == approx(
        freq + drift * found["time"], abs=found["bin_hz"]
    )


@pytest.mark.parametrize(("freq", "drift"), [(1234.5, -1.5), (-3210.0, 1.5)])
def test_a_drifting_tone_is_a_spike(strongest, freq, drift):
    spike = strongest("spike", "peak_power", *FINE, "--tone", f"freq={freq},drift={drift},power=0.01")
    assert spike["fft_len"] == SAMPLES // 8
    assert spike["drift"] == approx(drift, abs=0.4)
    assert_on_track(spike, freq, drift)


def test_a_short_tone_is_a_spike_at_its_time(strongest):
    spike = strongest("spike", "peak_power", *FINE, "--beam", "freq=700,drift=1,time=9,width=1,power=0.05")
    assert spike["time"] == approx(9, abs=spike["spectrum_s"])
    assert_on_track(spike, 700, 1)


def test_a_beam_crossing_is_a_gaussian(strongest):
    signal = "freq=-2500,drift=-15,time=5,power=0.006"
    gaussian = strongest("gaussian", "null_chisqr", *COARSE, 20, "--beam", signal)
    assert gaussian["time"] == approx(5, abs=0.7)
    assert gaussian["drift"] == approx(-15, abs=5)
    assert_on_track(gaussian, -2500, -15)


def test_a_pulse_train_is_a_pulse(strongest):
    signal = "freq=3000,drift=-60,period=0.9,width=0.013,power=0.1"
    pulse = strongest("pulse", "snr", *COARSE, 80, "--angle-range", 0, "--pulses", signal)
    assert pulse["period_s"] == approx(0.9, abs=0.01)
    assert pulse["drift"] == approx(-60, abs=15)
    assert_on_track(pulse, 3000, -60)


def test_three_bursts_are_a_triplet(strongest):
    signal = "freq=-1220,drift=60,time=8,period=4.194,width=0.013,power=0.3"
    triplet = strongest("triplet", "peak_power", *COARSE, 80, "--angle-range", 0, "--triplet", signal)
    assert triplet["time"] == approx(8, abs=triplet["spectrum_s"])
    assert triplet["period_s"] == approx(4.194, abs=triplet["spectrum_s"])
    assert triplet["drift"] == approx(60, abs=15)
    assert_on_track(triplet, -1220, 60)


def test_a_repeated_waveform_is_an_autocorrelation(strongest):
    autocorrelation = strongest(
        "autocorr", "peak_power", *FINE, "--repeat", "period=0.25,drift=-1.5,power=0.1"
    )
    # The search's cosine transform counts in half samples, so a delay is twice the period.
    assert autocorrelation["delay_s"] == approx(2 * 0.25, abs=4 / RATE)
    assert autocorrelation["drift"] == approx(-1.5, abs=0.6)


@pytest.mark.parametrize("angle_range", [0, 0.42, 1.5])
@pytest.mark.parametrize("bits", [1, 2])
def test_noise_gives_only_bests(synth, search, signals_of, backend, angle_range, bits):
    workunit = synth("noise.wu", "--samples", SAMPLES, "--angle-range", angle_range, "--bits", bits)
    rows = signals_of(search(workunit, *backend))
    assert rows and all(row["best"] for row in rows)
