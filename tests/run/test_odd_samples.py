"""Odd but lawful workunits finish, with the same result everywhere and no NaN."""

import cmath
import re
import struct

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


def replace_samples(data, change):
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
