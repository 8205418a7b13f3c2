"""Metadata that is doubtful, stale or at odds with itself is never misread in silence."""

import bz2
import gzip
import json
import lzma
import os
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from radio import (
    RATE,
    RAW,
    TUNING,
    chunk,
    fmt,
    lines_in,
    noise,
    payloads,
    small_integers,
    tone,
    write_raw,
    write_sigmf,
    write_wav,
)

ONE = ("--keep", "1420.001M:1420.003M")
PCM = small_integers().astype("<i2").tobytes()


@pytest.fixture
def summary(starsift):
    """All that a dry run says, warnings included."""

    def run(*words):
        done = starsift("split", *words, "--dry-run", "--preset", "tracks")
        return done.stdout + done.stderr

    return run


def hollow(name, size=4 * 40 * RATE):
    with open(name, "ab") as file:
        file.truncate(size)
    return name


def auxi(hour, hz):
    return chunk(b"auxi", struct.pack("<8H16xI128x", 2026, 3, 0, 1, hour, 15, 0, 0, hz % 2**32))


def test_each_value_says_where_it_came_from(summary, refusal):
    said = summary(hollow("fm_99p1MHz_0p048Msps.cs32"), "--start", "20260301T221500Z")
    for words in (
        "48000 samples a second, by its name",
        "99100000 Hz, by its name",
        "22:15:00.000Z, by --start",
    ):
        assert words in said
    assert "pointing unknown; site unknown" in said
    assert "part of a longer number" in refusal(hollow("RTL-433_92MHz-48KSps.cu8"))
    assert "433920000 Hz, by --frequency" in summary("RTL-433_92MHz-48KSps.cu8", "--frequency", "433.92M")


@pytest.mark.parametrize(
    "name, hour, hz, said",
    [
        ("rec_2026-03-01T21_15_00_000.wav", 22, 7e6, "from 2026-03-01T21:15:00.000Z, by its name"),
        ("SDRuno_20260301_221500Z_7000kHz.wav", 22, 7e6, "from 2026-03-01T22:15:00.000Z, by its auxi"),
        ("sky.wav", 22, 7e6, "22:15:00.000 in an unknown time zone"),
        ("sky_10368MHz.wav", 22, 10368.1e6, "tuned to 10368100000 Hz"),
        ("sky_14MHz.wav", 22, 7e6, "its name says 14000000 Hz and its auxi chunk 7000000"),
        ("sky_96ksps.wav", 22, 7e6, "its name says 96000 samples a second and its header 48000"),
    ],
)
def test_a_name_and_a_header_that_disagree(summary, name, hour, hz, said):
    assert said in summary(write_wav(fmt(), auxi(hour, int(hz)), chunk(b"data", PCM), name=name))


def test_what_is_unknown_is_marked_so(split):
    zoneless = write_sigmf(PCM, "ci16_le", [{"datetime": "2026-03-01T22:15:00"}])
    (workunit,) = split(zoneless, *ONE, "--ra", 5)
    assert "<cut_date>unknown<" in workunit.text
    assert "<cut_pointing>unknown<" in workunit.text
    assert "<cut_site>" not in workunit.text
    assert "<cut_date>" not in split(zoneless, *ONE, "--start", "2026-03-01 21:15 UTC")[0].text


def test_one_real_track_that_calls_itself_iq(split, refusal):
    sky = noise(4.5)
    data = chunk(b"data", (2000 * (sky + tone(sky, RATE / 4 - 1000, 0.01)).real).astype("<i2").tobytes())
    workunits = split(write_wav(fmt(tracks=1), data, name="AirSpy_20260301_221500Z_1420000kHz_IQ.wav"))
    assert lines_in(workunits) == [approx(1000, abs=0.14)]
    assert "<cut_date>unknown<" in workunits[0].text
    assert "one real track" in refusal(write_wav(fmt(tracks=1), data, name="other_1420000kHz_IQ.wav"))


@pytest.mark.parametrize("stale", [[0, 358742.5], [7, 7, 7, 7, 7], [100 + i * 512 / RATE for i in range(6)]])
def test_a_kiwis_stale_stamps(summary, stale):
    first = 4 * 86400 + 6 * 3600 + 52 * 60 + 20.184 + 18
    stamps = stale + [first + i * 512 / RATE for i in range(len(stale), 420)]
    chunks = (
        chunk(b"kiwi", struct.pack("<BBII", 2, 0, int(s), round(s % 1 * 1e9))) + chunk(b"data", PCM[:2048])
        for s in stamps
    )
    said = summary(write_wav(fmt(), *chunks, name="20200813T065220Z_77500_station_iq.wav"))
    assert "from 2020-08-13T06:52:20.184Z, by its GPS stamps" in said
    assert "stretches" not in said


JITTER = np.random.default_rng(5).uniform(size=32)


@pytest.mark.parametrize(
    "late, stretches",
    [
        (0.005 * JITTER, 1),
        (0.1 * JITTER, 1),
        (np.where(np.arange(32) == 9, 3.5, 0.001), 1),
        (0.001 - np.arange(32), 1),
        (0.005 * JITTER + 0.05 * (np.arange(32) > 15), 2),
        (0.001 + 0.3 * (np.arange(32) // 8), 4),
    ],
    ids=["jitter", "more jitter", "one wild", "all stale", "a gap", "gaps"],
)
def test_only_lasting_jumps_in_the_stamps_are_gaps(summary, late, stretches):
    captures = [
        {"sample_start": i * RATE, "datetime": f"2026-03-01T22:15:{i + s:09.6f}Z"} for i, s in enumerate(late)
    ]
    name = write_sigmf(b"", "ci16_le", captures)
    hollow("sky.sigmf-data")
    said = summary(name)
    assert f"in {stretches} stretches" in said if stretches > 1 else "stretches" not in said


def test_a_change_of_rate_is_followed(split, refusal):
    fast = noise(4.4, 2 * RATE)
    data = np.concatenate([noise(1), fast + tone(fast, 2000, 0.01, rate=2 * RATE)]).astype("c8").tobytes()
    path = Path(write_sigmf(data, captures=[{}, {"sample_start": RATE, "rate": 2 * RATE}]))
    path.write_text(path.read_text().replace("core:rate", "sdrangel:sample_rate"))
    first = split(path, *ONE)[0]
    assert (lines_in([first]), first.start) == ([approx(2000, abs=0.16)], approx(1.2, abs=0.01))
    faster = fmt().replace(struct.pack("<I", RATE), struct.pack("<I", 2 * RATE))
    assert "changes the rate" in refusal(write_wav(fmt(), chunk(b"data", PCM), faster, chunk(b"data", PCM)))


def test_flags_overrule_fields_that_are_wrong_or_unreadable(split):
    clean = split(write_sigmf(PCM, "ci16_le"), *ONE)[0]
    name = write_sigmf(PCM, "int16", [{"frequency": "L band", "datetime": "today"}], sample_rate="48,000")
    assert split(name, *ONE, *RAW, "--format", "ci16", "--start", "2026-03-01T22:15Z")[0].text == clean.text


def test_a_range_outside_the_band_is_refused(refusal):
    name = write_sigmf(PCM, "ci16_le")
    assert "--notch 1000 lies outside its band" in refusal(name, "--notch", 1000)
    assert "--keep 1420:1421 lies outside" in refusal(name, *ONE, "--keep", "1420:1421")


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: b"RIFF0000WAVE" + data]
)
def test_a_pipe_must_bring_raw_samples(starsift, pack):
    data = pack(PCM[:20000])
    done = starsift("split", "-", "--format", "cu8", *RAW, "-o", "units", input=data, text=False, status=2)
    assert b"these are not" in done.stderr


@pytest.mark.parametrize("packing", ["gztar", "zip"])
def test_an_archive_that_fails_its_checksum(refusal, packing):
    Path("sky").mkdir()
    write_sigmf(np.random.default_rng(1).bytes(500_000), "cu8")
    for half in ("meta", "data"):
        shutil.move(f"sky.sigmf-{half}", "sky")
    with open(shutil.make_archive("packed", packing, "sky"), "r+b") as file:
        file.seek(200_000)
        file.write(bytes(8))
    assert "checksum" in refusal(file.name)


def test_upper_case_pairs_collections_and_leading_nans(split, refusal):
    expected = payloads(split(write_sigmf(PCM, "ci16_le"), *ONE))
    for half in ("meta", "data"):
        os.rename(f"sky.sigmf-{half}", f"SKY.SIGMF-{half.upper()}")
    for names in (["SKY.SIGMF-META"], ["SKY.SIGMF-DATA"], ["SKY.SIGMF-DATA", "SKY.SIGMF-META"]):
        assert payloads(split(*names, *ONE)) == expected
    Path("all.sigmf-collection").write_text('{"collection": {}}')
    assert "SigMF collection" in refusal("all.sigmf-collection")
    sky = noise(4.4)
    sky[:37] = np.nan
    assert "37 leading NaN samples" in refusal(write_raw(sky), *RAW)


def test_annotations_of_24_bits_have_a_datatype_that_sigmf_knows(starsift, split):
    data = np.frombuffer(PCM, "<i2").astype("<i4").view("u1").reshape(-1, 4)[:, :3].tobytes()
    split(
        write_wav(fmt(24), chunk(b"data", data)), *ONE, "--max-drift", 0, "--set", "analysis_fft_lengths=4096"
    )
    starsift("run", "units", "-o", "results", "--backend", "cpu", "--threads", 1)
    assert (
        json.loads(starsift("inspect", "results", "--format", "sigmf").stdout)["global"]["core:datatype"]
        == "ci32_le"
    )


def test_several_recordings_get_distinct_names_and_a_bad_one_stops_nothing(starsift):
    long = "x" * 150
    names = ["a/sky.ci16", "b/sky.ci16", "lost.ci16", f"{long}1.ci16", f"{long}2.ci16"]
    for name in names[:2] + names[3:]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(PCM)
    assert "lost.ci16" in starsift("split", *names, *RAW, *ONE, "-o", "units", status=2).stderr
    made = sorted(os.listdir("units"))
    assert len(made) == 4
    assert max(map(len, made)) <= 100
    starsift("split", *names[::-1], *RAW, *ONE, "-o", "again", status=2)
    assert sorted(os.listdir("again")) == made


def test_closed_standard_streams_do_not_reach_a_workunit(build, split):
    name = write_wav(fmt(), chunk(b"data", PCM, 2 * len(PCM)))  # which gets a warning
    expected = split(name, *ONE)[0].text
    subprocess.run(
        ["sh", "-c", '"$@" <&- 2>&- >/dev/null', "sh", build / "starsift", "split", name, *ONE, "-o", "shut"],
        check=True,
    )
    assert [path.read_text() for path in Path("shut").iterdir()] == [expected]


def test_release_1_0_0s_workunit_and_result_still_open(starsift, source):
    frozen = source / "tests/recordings"
    starsift("run", frozen / "cut-1.0.0.wu.gz", "-o", "again.sah", "--backend", "cpu", "--threads", 1)
    starsift("compare", frozen / "cut-1.0.0.sah", "again.sah")
    (spike,) = json.loads(starsift("inspect", frozen / "cut-1.0.0.sah", "--format", "sigmf").stdout)[
        "annotations"
    ]
    assert spike["core:freq_lower_edge"] < TUNING + 2000 < spike["core:freq_upper_edge"]
