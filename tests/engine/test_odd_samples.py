"""Odd but lawful workunits finish, with the same result everywhere and no NaN."""

import cmath
import random
import re
import struct
from pathlib import Path

import pytest

SAMPLES, CHUNK = 1 << 16, 1 << 13


def carrier(cycles_a_sample):
    turns = (cmath.rect(127, 2 * cmath.pi * cycles_a_sample * n) for n in range(SAMPLES))
    return b"".join(struct.pack("bb", round(turn.imag), round(turn.real)) for turn in turns)


# Each takes a payload of noise, in which a sample is two signed bytes.
ODD_SAMPLES = {
    "all zero": lambda noise: bytes(len(noise)),
    "all the same": lambda noise: b"\x21" * len(noise),
    "all the lowest": lambda noise: b"\x80" * len(noise),
    "a dead chunk": lambda noise: noise[: 2 * CHUNK] + bytes(2 * CHUNK) + noise[4 * CHUNK :],
    "a stuck chunk": lambda noise: b"\x7f" * (2 * CHUNK) + noise[2 * CHUNK :],
    "one live sample": lambda noise: bytes(1000) + b"\x7f\x00" + bytes(len(noise) - 1002),
    "a full-scale carrier on a bin": lambda noise: carrier(1 / 4),
    "a full-scale carrier between bins": lambda noise: carrier(0.1234567),
}


# Values at the ends of their lawful ranges, or that lead off the usual ways through the screens.
ODD_SETTINGS = {
    "bsmooth_boxcar_length": [1, 2, 7],
    "spike_thresh": [1e-6, 3, 1e9],
    "spikes_per_spectrum": [3, 1024],
    "autocorr_thresh": [0.1, 5],
    "autocorr_fftlen": [0, 8, 64, 1024],
    "gauss_null_chi_sq_thresh": [0, 0.5, 1e9],
    "gauss_chi_sq_thresh": [1e-6, 3, 1e9],
    "gauss_power_thresh": [1e-6, 1.5],
    "gauss_peak_power_thresh": [1e-6, 1],
    "gauss_pot_length": [8, 128, 512],
    "pulse_thresh": [1, 6, 12, 1e9],
    "pulse_display_thresh": [0, 0.1, 1],
    "pulse_max": [16, 100, 700],
    "pulse_min": [8, 9],
    "pulse_beams": [0.6, 2.5, 1000],
    "triplet_thresh": [1, 3, 6],
    "triplet_min": [5],
    "pot_overlap_factor": [0, 0.9],
    "max_signals": [1, 300],
}


def replace_samples(data, change):
    data = re.sub(rb" *<samples_crc32>.*\n", b"", data, count=1)
    start = re.search(rb"<data [^>]*>", data).end()
    end = start + 2 * SAMPLES
    return data[:start] + change(data[start:end]) + data[end:]


def without_autocorrelations(data):
    older, count = re.subn(rb"\s*<(autocorr_\w+)>[^<]*</\1>", b"", data)
    assert count == 3
    return older


@pytest.fixture
def noise(synth):
    chunk = f"bsmooth_chunk_size={CHUNK}"
    return synth("odd.wu", "--samples", SAMPLES, "--bits", 8, "--encoding", "binary", "--set", chunk)


@pytest.fixture(params=[*ODD_SAMPLES, "before v7"])
def odd(request, noise):
    data = noise.read_bytes()
    change = ODD_SAMPLES.get(request.param)
    noise.write_bytes(replace_samples(data, change) if change else without_autocorrelations(data))
    return noise


def test_the_cpu_finishes_with_finite_numbers(odd, search):
    result = search(odd, "--backend", "cpu", "--threads", 1)
    assert result.endswith(b"</result>\n") and not re.search(rb">\s*-?(nan|inf)", result, re.IGNORECASE)
    assert search(odd, "--backend", "cpu", "--threads", 3) == result


def test_cuda_gives_the_bytes_of_the_cpu(cuda, odd, search):
    assert search(odd, *cuda) == search(odd, "--backend", "cpu")


def test_silence_yields_nothing(noise, search, signals_of, backend):
    noise.write_bytes(replace_samples(noise.read_bytes(), ODD_SAMPLES["all zero"]))
    assert signals_of(search(noise, *backend)) == []


def test_a_carrier_is_found_where_it_is(noise, search, signals_of, backend):
    noise.write_bytes(replace_samples(noise.read_bytes(), ODD_SAMPLES["a full-scale carrier between bins"]))
    spike = next(row for row in signals_of(search(noise, *backend)) if row["kind"] == "spike")
    assert spike["freq_hz"] - 1420e6 == pytest.approx(-0.1234567 * 9765.625, abs=9765.625 / spike["fft_len"])


def test_a_workunit_from_before_v7_loses_only_its_autocorrelations(synth, search, signals_of, backend):
    workunit = synth("both.wu", "--tone", "default", "--repeat", "period=0.05,power=0.2")
    rows = signals_of(search(workunit, *backend))
    assert {"spike", "autocorr"} <= {row["kind"] for row in rows if not row["best"]}
    workunit.write_bytes(without_autocorrelations(workunit.read_bytes()))
    assert signals_of(search(workunit, *backend)) == [row for row in rows if row["kind"] != "autocorr"]


@pytest.fixture
def medley(starsift):
    """Searches a folder of workunits with a few odd settings each, half of them with odd samples too."""
    chance = random.Random(1)
    Path("medley").mkdir()
    for seed in range(30):
        settings = [
            f"--set={name}={chance.choice(ODD_SETTINGS[name])}" for name in chance.sample([*ODD_SETTINGS], 4)
        ]
        shape = f"--samples {SAMPLES} --bits 8 --encoding binary --drift-limit 0.3 --seed {seed}".split()
        angle = chance.choice([0, 0.2, 0.42, 3])
        made = starsift(
            "synth", "-o", "-", "--angle-range", angle, *shape, *settings, text=False, status=None
        )
        if made.returncode == 0:  # some settings contradict each other
            change = chance.choice([*ODD_SAMPLES.values()]) if seed % 2 else bytes
            Path(f"medley/{seed}.wu").write_bytes(replace_samples(made.stdout, change))
    assert len(list(Path("medley").iterdir())) > 20

    def results(folder, *flags):
        assert "wrong numbers" not in starsift("run", "medley", "-o", folder, *flags).stderr
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}

    return results


def test_odd_settings_give_the_same_finite_numbers_at_every_cpu_level(medley):
    best = medley("best", "--backend", "cpu")
    assert not re.search(rb">\s*-?(nan|inf)", b"".join(best.values()), re.IGNORECASE)
    assert medley("portable", "--backend", "cpu", "--cpu-level", "portable") == best


def test_odd_settings_give_the_same_bytes_on_cuda(cuda, medley):
    assert medley("cuda", *cuda) == medley("cpu", "--backend", "cpu")
