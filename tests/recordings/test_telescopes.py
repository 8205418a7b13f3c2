"""GUPPI RAW, VDIF and DADA. Most tests hold a file's workunits against those of the same samples, raw."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from radio import TUNING, lines_in, noise, payloads, tone, write_raw
from telescopes import RATE, TIMES, dada_part, guppi_blocks, vdif_frames, voltages, write

VALUES = voltages()
LONE = VALUES[:1]


@pytest.fixture
def as_raw(split):
    """The payloads that one channel's parts give."""

    def run(parts, *flags):
        samples = parts[:, 0] + (1j * parts[:, 1] if parts.shape[1] == 2 else 0)
        name = "sky.cf32" if parts.shape[1] == 2 else "sky.rf32"
        (samples.astype("c8") if parts.shape[1] == 2 else samples.astype("f4")).tofile(name)
        return payloads(split(name, "--rate", RATE, "--frequency", TUNING, *flags))

    return run


def two_bit_levels(values, outer):
    return np.where(abs(values) == 3, np.sign(values) * outer, values)


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"NBITS": 16},
        {"NBITS": 4},
        {"NBITS": 2},
        {"NPOL": 2, "padding": 0},
        {"padding": 1024},
        {"PKTFMT": "SIMPLE"},
        {"overlap": 512},
        {"PKTIDX": None},
    ],
    ids=str,
)
def test_each_form_of_guppi(split, as_raw, form):
    name = write("scan.raw", guppi_blocks(VALUES, **form))
    levels = two_bit_levels(VALUES, 3.335875) if form.get("NBITS") == 2 else VALUES
    count = 12 * TIMES - 11 * 512 if "overlap" in form else None
    assert payloads(split(name, "--channel", 0, "--polarisation", "Y")) == as_raw(levels[0, :count, 1])


@pytest.mark.parametrize("sign", [1, -1])
def test_every_channel_and_polarisation_at_its_frequency(split, sign):
    values = 8 * voltages(channels=3).astype(float)
    line = tone(values[0, :, 0], sign * 1000, 9, rate=RATE)
    values[0, :, 1] += np.column_stack([line.real, line.imag])
    workunits = split(
        write("scan.0000.raw", guppi_blocks(values.round().astype(int), OBSBW=sign * 3 * RATE / 1e6))
    )
    names = [w.path.name for w in workunits]
    assert names == [f"scan.{p}.000{w}.000{c}.wu" for p in "XY" for w in range(2) for c in range(3)]
    assert [w.low - TUNING for w in workunits[:3]] == approx([-1.5 * RATE, -0.5 * RATE, 0.5 * RATE])
    assert lines_in(workunits[:6]) == []
    assert lines_in(workunits[6:9]) == [approx(1000 - sign * RATE, abs=0.16)]
    first = workunits[0]
    assert first.start == approx(2048 / 10000, abs=1e-4)
    assert (first["start_ra"], first["start_dec"]) == approx((17.761111, -0.5))
    assert (first["cut_beam_degrees"], first["cut_longitude"], first["cut_whole_workunits"]) == (
        0.15,
        -79.839835,
        12,
    )
    for said in ("<cut_target>HIP 1<", "<cut_polarisation>X<", "<cut_pointing>J2000<"):
        assert said in first.text


def test_antennas_are_feeds_of_their_own(split, as_raw):
    name = write("array.raw", guppi_blocks(VALUES, NANTS=2, OBSBW=RATE / 1e6))
    assert payloads(split(name, "--polarisation", "1X")) == as_raw(VALUES[1, :, 0])


def test_a_scan_in_many_files_with_a_lost_block_and_a_short_one(starsift, split, as_raw):
    blocks = list(guppi_blocks(voltages(1, 1, 14 * TIMES)))
    files = [
        write("scan.0003.raw", blocks[2:6]),
        write("scan.0004.raw", blocks[7:10]),
        write("scan.0005.raw", [*blocks[10:13], blocks[13][:-1]]),
    ]
    write("scan.0002.raw", blocks[:2])
    kept = voltages(1, 1, 14 * TIMES)[0, :, 0]
    kept[6 * TIMES : 7 * TIMES] = 0
    expected = as_raw(kept[2 * TIMES : 13 * TIMES])
    workunits = split(files[0])
    assert payloads(workunits) == expected
    assert workunits[0].start == approx(2 * TIMES / RATE + 0.2048, abs=1e-4)
    assert payloads(split(*files[::-1])) == expected
    said = starsift("split", files[0], "-n").stderr
    assert "1 of its 11 blocks were lost" in said
    assert "scan.0005.raw is cut short" in said


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"NBITS": 1}, "NBITS = 1"),
        ({"PKTFMT": "VDIF"}, "PKTFMT = VDIF"),
        ({"OBSNCHAN": 3}, "does not fit"),
        ({"OBSNCHAN": None}, "no OBSNCHAN"),
        ({"OBSFREQ": None}, "give --frequency"),
        ({"OBSFREQ": "1,42"}, 'OBSFREQ is "1,42"'),
        ({"OBSBW": 0}, "no OBSBW"),
    ],
)
def test_guppi_that_cannot_be_read_is_refused_by_name(refusal, changes, cause):
    assert cause in refusal(write("scan.raw", guppi_blocks(VALUES, **changes)))


def test_guppi_that_changes_or_goes_back_is_refused(refusal):
    blocks, retuned = list(guppi_blocks(LONE)), list(guppi_blocks(LONE, OBSFREQ=1421))
    assert "OBSFREQ changes" in refusal(write("scan.raw", blocks[:5] + retuned[5:]))
    assert "PKTIDX goes from" in refusal(write("scan.raw", blocks[5:] + blocks[:5]))
    assert "damaged at byte" in refusal(write("scan.raw", [*blocks[:5], bytes(80), *blocks[5:]]))
    assert "leave out --format" in refusal(write("scan.bin", blocks), "--format", "ci8")


def test_flags_overrule_a_telescope(split):
    name = write("scan.raw", guppi_blocks(LONE, OBSFREQ="?", STT_IMJD="?"))
    flags = [
        "--frequency",
        "2G",
        "--start",
        "2026-03-01 22:15:10 UTC",
        "--target",
        "<A&B>",
        "--polarisation",
        0,
    ]
    first = split(name, *flags, "--site", "-33,148,400", "--ra", "1h30m", "--dec", "-29d00m36s")[0]
    assert (first["cut_tuned_hz"], first["cut_latitude"], first["start_ra"]) == (2e9, -33, 1.5)
    assert (first["start_dec"], first.start) == approx((-29.01, 10.2048), abs=1e-4)
    assert "<cut_target>&lt;A&amp;B&gt;<" in first.text


@pytest.mark.parametrize("bits, parts", [(8, 2), (4, 2), (2, 2), (2, 1)])
def test_vdif(split, as_raw, bits, parts):
    values = voltages(32, 2, 45000)[..., :parts]
    name = write("scan", vdif_frames(values, bits, threads=(7, 2)))
    levels = {8: values + 0.5, 4: values, 2: two_bit_levels(values, 3.316505)}[bits]
    expected = as_raw(levels[0, :, 0], "--keep-dc")
    workunits = split(name, "--frequency", "1G", "--channel", 0, "--polarisation", "T7", "--keep-dc")
    assert workunits[0].low == 1e9 - (16 * RATE if parts == 2 else 0)
    assert workunits[0].start == approx(0.2048, abs=1e-4)
    assert payloads(workunits) == expected


def test_vdif_frames_that_are_lost_invalid_or_late(starsift, split, as_raw):
    values = voltages(4, 1, 45000)
    frames = list(vdif_frames(values, threads=(0,)))
    frames[20] = frames[20][:3] + b"\x80" + frames[20][4:]
    frames[30], frames[33] = frames[33], frames[30]
    del frames[21]
    name = write("scan.vdif", frames)
    kept = values[0, :, 0] + 0.5
    kept[20 * 625 : 22 * 625] = 0
    assert payloads(split(name, "--frequency", "1G", "--channel", 0)) == as_raw(kept)
    assert "left out 1 invalid frame" in starsift("split", name, "--frequency", "1G", "-n").stderr


def test_what_vdif_does_not_state_is_asked_for(starsift, refusal):
    frames = list(vdif_frames(voltages(4, 1, 45000), threads=(0,)))
    assert "give --frequency" in refusal(write("scan.vdif", frames))
    assert "give --rate" in refusal(write("scan.vdif", frames[:9]), "--frequency", "1G")
    assert "right --rate" in refusal("scan.vdif", "--frequency", "1G", "--rate", 1250)
    write("scan.vdif", vdif_frames(voltages(4, 1, 45000), threads=(0,), rate_field=20))
    assert (
        "numbered for 9375 samples a second"
        in starsift("split", "scan.vdif", "--frequency", "1G", "-n").stderr
    )
    assert "byte 15096" in refusal(write("scan.vdif", [*frames[:3], bytes(len(frames[0])), *frames[4:]]))
    assert "does not begin as a .vdif" in refusal(write("scan.vdif", frames[1:2] * 9), "--format", "cu8")


@pytest.mark.parametrize("parts, sign", [(2, 1), (2, -1), (1, 1), (1, -1)])
def test_dada(split, as_raw, parts, sign):
    values = LONE[..., :parts]
    expected = as_raw(values[0, :, 1], *["--swap-iq"][: sign < 0])
    workunits = split(write("scan", [dada_part(values, BW=sign * RATE * parts / 2e6)]), "--polarisation", 1)
    assert payloads(workunits) == expected
    assert (workunits[0].low, workunits[0].high) == approx(
        (TUNING - RATE * parts / 4, TUNING + RATE * parts / 4), abs=1e-3
    )
    assert workunits[0]["start_dec"] == approx(21.583083)


def test_dada_in_several_files_or_parts(split, as_raw):
    parts = [dada_part(LONE, first, 15000) for first in (1000, 16000, 31000)]
    expected = as_raw(LONE[0, 1000:, 0])
    workunits = split(write("b.dada", parts[1:]), write("a.dada", parts[:1]), "--polarisation", "X")
    assert payloads(workunits) == expected
    assert workunits[0].start == approx(1000 / RATE + 0.2048, abs=1e-4)


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"NCHAN": 4}, "NCHAN 4"),
        ({"NBIT": 2}, "NBIT 2"),
        ({"INSTRUMENT": "MKBF"}, "MKBF"),
        ({"UTC_START": "soon"}, "--start"),
        ({"FREQ": "unset"}, "--frequency"),
    ],
)
def test_dada_that_cannot_be_read_is_refused_by_name(refusal, changes, cause):
    assert cause in refusal(write("scan.dada", [dada_part(LONE, **changes)]))


@pytest.mark.parametrize(
    "name, flags, count, rate, start",
    [
        ("sample_puppi.raw", (), 3904, 250, "2018-01-14T14:11:33.000Z"),
        ("sample_blc.raw", (), 0, 2929687.5, "2024-11-17T02:05:19.784Z"),
        ("sample_vegas.raw", (), 0, 3125000, "2021-04-28T22:15:37.000Z"),
        ("sample.dada", (), 16000, 16000000, "2013-07-02T01:39:20.000Z"),
        ("sample_meerkat.dada", (), 14336, 800000000, "2022-01-17T07:02:23.638Z"),
        ("sample.vdif", ("--frequency", "1G"), 40000, 32000000, "2014-06-16T05:56:07.000Z"),
        (
            "sample_arochime.vdif",
            ("--frequency", "1G", "--rate", 390625),
            5,
            390625,
            "2016-04-22T08:45:31.789Z",
        ),
    ],
)
def test_real_files_are_read_as_baseband_reads_them(starsift, shared, name, flags, count, rate, start):
    done = starsift("split", shared / "recordings/telescopes" / name, *flags, "-n", status=2)
    assert f"too short: it has {count} samples" in done.stderr
    assert f" {rate} samples a second" in done.stdout
    assert start in done.stdout


def run_with(package, code):
    """In a process of its own, so that its imports are paid for only when it is there."""
    python = os.environ.get("STARSIFT_PYTHON", sys.executable)
    look = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec('{package}'))"
    if subprocess.run([python, "-c", look], check=False).returncode:
        pytest.skip(f"the Python package {package} is not installed; see docs/recordings.md")
    subprocess.run([python, "-c", code], check=True)


def test_files_that_baseband_writes(split):
    sky = noise(4.8, 10000)
    write_raw(sky + tone(sky, 1234, 0.02, rate=10000))
    run_with(
        "baseband",
        """
import numpy as np, astropy.units as u
from astropy.time import Time
from baseband import dada, guppi, vdif
sky = np.fromfile("sky.cf32", "c8")
both = np.stack([sky[::-1].conj() * 1j ** np.arange(len(sky)), sky], axis=1)
common = dict(sample_rate=10 * u.kHz, time=Time("2026-03-01T22:15"), samples_per_frame=2000)
with vdif.open("a.vdif", "ws", edv=1, nthread=2, bps=2, nchan=1, complex_data=True, **common) as file:
    file.write(both)
with dada.open("a.dada", "ws", npol=2, nchan=1, bps=8, complex_data=True, **common) as file:
    file.write(20 * both)
with guppi.open("a.raw", "ws", npol=2, nchan=2, bps=8, pktsize=1000, sideband=True, **common) as file:
    file.write(20 * np.stack([both, both], axis=2))
""",
    )
    for name, hz in (("a.vdif", 1234), ("a.dada", 1234), ("a.raw", 1234 - 5000)):
        first = split(name, "--frequency", TUNING, "--channel", 0, "--polarisation", 1)[0]
        assert lines_in([first]) == [approx(hz, abs=0.17)]
        assert first.start == approx(0.192, abs=1e-4)


@pytest.mark.parametrize("ascending, bits", [(True, 8), (False, 4)])
def test_a_tone_that_setigen_writes(split, ascending, bits):
    run_with(
        "setigen",
        f"""
import setigen.voltage as v
antenna = v.Antenna(sample_rate=160e3, fch1=1420e6, ascending={ascending}, num_pols=2, seed=1)
for stream in antenna.streams:
    stream.add_noise(v_mean=0, v_std=1)
    stream.add_constant_signal(f_start=1420e6 + {1 if ascending else -1} * 31234, drift_rate=-2, level=0.05)
backend = v.RawVoltageBackend(
    antenna, digitizer=v.RealQuantizer(target_fwhm=32, num_bits=8),
    filterbank=v.PolyphaseFilterbank(num_taps=8, num_branches=16),
    requantizer=v.ComplexQuantizer(target_fwhm={32 if bits == 8 else 5}, num_bits={bits}),
    start_chan=2, num_chans=3, block_size={8192 * 3 * bits // 2}, blocks_per_file=4, num_subblocks=1)
backend.record("made", num_blocks=6, length_mode="num_blocks", verbose=False, load_template=False)
""",
    )
    assert Path("made.0001.raw").exists()
    hz = TUNING + (31234 if ascending else -31234)
    workunit = next(w for w in split("made.0000.raw", "--bits", 8) if w.low < hz < w.high)
    began = workunit["cut_first_sample"] / 10000
    assert workunit.strongest(drift=-2)[0] == approx(hz - 2 * began, abs=0.2)
    assert workunit.strongest(drift=-2)[1] > 5 * workunit.strongest(drift=2)[1]
