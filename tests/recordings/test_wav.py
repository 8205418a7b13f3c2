"""I/Q WAV files as radio programs write them."""

import os
import struct

import numpy as np
import pytest
from pytest import approx
from radio import RATE, RAW, TUNING, chunk, fmt, payloads, small_integers, write_raw, write_wav

ONE = ("--keep", "1420.001M:1420.003M")
PARTS = small_integers()
PCM = PARTS.astype("<i2").tobytes()
TAGS = chunk(b"LIST", b"INFOISFT\3\0\0\0abc")


def kiwi_chunks(data, seconds_at):
    for index, at in enumerate(range(0, len(data), 2048)):
        whole, part = divmod(seconds_at(index), 1)
        yield chunk(b"kiwi", struct.pack("<BBII", 2, 0, int(whole), int(part * 1e9)))
        yield chunk(b"data", data[at : at + 2048])


EXTENSIBLE = struct.pack("<HHIH", 22, 24, 3, 1) + bytes(14)
SAME_SAMPLES = {
    "16 bits": lambda: [fmt(), chunk(b"data", PCM)],
    "24 bits": lambda: [
        fmt(24),
        chunk(b"data", PARTS.astype("<i4").view("u1").reshape(-1, 4)[:, :3].tobytes()),
    ],
    "24 bits in 32": lambda: [
        fmt(32, 0xFFFE, extra=EXTENSIBLE),
        chunk(b"data", (256 * PARTS).astype("<i4").tobytes()),
    ],
    "floats": lambda: [fmt(32, 3), chunk(b"data", (PARTS / 128).astype("<f4").tobytes())],
    "doubles": lambda: [fmt(64, 3), chunk(b"data", PARTS.tobytes())],
    "other chunks": lambda: [TAGS, fmt(), chunk(b"JUNK", bytes(28)), chunk(b"data", PCM), TAGS],
    "no padding": lambda: [TAGS[:-1], fmt(), chunk(b"data", PCM)],
    "format last": lambda: [chunk(b"data", PCM), fmt()],
    "size 0": lambda: [fmt(), chunk(b"data", PCM, 0)],
    "size unknown": lambda: [fmt(), chunk(b"data", PCM, 2**32 - 1)],
    "size stale": lambda: [fmt(), chunk(b"data", PCM, 4000)],
    "cut short": lambda: [fmt(), chunk(b"data", PCM, 2 * len(PCM))],
    "chunks that cut samples": lambda: [
        fmt(),
        chunk(b"data", PCM[:1002]),
        chunk(b"data", b""),
        chunk(b"data", PCM[1002:]),
    ],
    "kiwi": lambda: [fmt(), *kiwi_chunks(PCM, lambda i: 9000 + i * 512 / RATE if i else 17)],
    "kiwi with no GPS": lambda: [fmt(), *kiwi_chunks(PCM, lambda i: 0)],
    "kiwi with a wild clock": lambda: [fmt(), *kiwi_chunks(PCM, lambda i: i)],
}


@pytest.mark.parametrize("form", SAME_SAMPLES)
def test_each_form_gives_the_same_workunits(split, form):
    expected = payloads(split(write_raw(PARTS.view(complex)), *RAW, *ONE))
    assert payloads(split(write_wav(*SAME_SAMPLES[form]()), *ONE)) == expected


def test_8_bits_are_unsigned(split):
    expected = payloads(split(write_raw((PARTS + 0.5).view(complex)), *RAW, *ONE))
    assert (
        payloads(split(write_wav(fmt(8), chunk(b"data", (PARTS + 128).astype("u1").tobytes())), *ONE))
        == expected
    )


def test_a_second_pair_of_tracks_is_a_channel(split):
    both = np.column_stack([np.zeros(len(PCM) // 4, "<i4"), np.frombuffer(PCM, "<i4")]).tobytes()
    expected = payloads(split(write_wav(fmt(), chunk(b"data", PCM)), *ONE))
    assert payloads(split(write_wav(fmt(tracks=4), chunk(b"data", both)), *ONE, "--channel", 1)) == expected


@pytest.mark.parametrize("kind", [b"RIFF", b"RF64"])
def test_more_than_4_gib(starsift, kind):
    size = 2**32 + 4000
    ds64 = chunk(b"ds64", struct.pack("<QQQI", 0, size, size // 4, 0))
    heads = (
        [ds64, fmt(), chunk(b"data", b"", 2**32 - 1)]
        if kind == b"RF64"
        else [fmt(), chunk(b"data", b"", 4000)]
    )
    with open(write_wav(*heads, kind=kind), "r+b") as file:
        file.seek(size, os.SEEK_END)  # leaves a hole, which takes no room
        file.write(TAGS)
    assert f" {size // 4} samples" in starsift("split", file.name, "--dry-run").stdout


SYSTEM_TIME = struct.pack("<8H", 2026, 3, 0, 1, 22, 15, 0, 0)
XML = '<?xml version="1.0"?><Definition RadioCenterFreq="1420000000" UTCSeconds="1772403300"/>'


@pytest.mark.parametrize(
    "name, auxi",
    [
        ("wrong_7MHz.wav", 2 * SYSTEM_TIME + struct.pack("<I", 1420000000) + bytes(128)),
        ("console.wav", XML.encode("utf-16-le") + bytes(9)),
        ("HDSDR_20260301_221500Z_1420000kHz_RF.wav", bytes(164)),
        ("20260301T221500Z_1420000000_HOME_iq.wav", b""),
    ],
    ids=["fields", "xml", "name", "kiwi name"],
)
def test_frequency_and_time(split, name, auxi):
    (workunit,) = split(write_wav(fmt(), chunk(b"auxi", auxi), chunk(b"data", PCM), name=name), *ONE)
    assert workunit["cut_tuned_hz"] == TUNING
    assert workunit.start == approx(0.24, abs=0.001)


def test_chunks_that_a_kiwi_lost_end_a_workunit(split):
    chunks = kiwi_chunks(2 * PCM, lambda i: 9000 + (i + 3 * (i >= 420)) * 512 / RATE)
    first, second = split(write_wav(fmt(), *chunks, name="20260301T221500Z_1420000000_iq.wav"), *ONE)
    assert second["cut_capture_start"] == 420 * 512
    assert second.start - first.start == approx(423 * 512 / RATE, abs=1e-3)


def test_a_file_that_is_cut_short_gets_a_warning(starsift):
    assert (
        "warning: a data chunk claims"
        in starsift("split", write_wav(*SAME_SAMPLES["cut short"]()), "-n").stderr
    )


@pytest.mark.parametrize(
    "chunks, cause",
    [
        (lambda: [fmt()], "no data chunk"),
        (lambda: [chunk(b"data", PCM)], "no fmt chunk"),
        (lambda: [fmt(4, 17), chunk(b"data", PCM)], "encoding 17"),
        (lambda: [fmt(tracks=0), chunk(b"data", PCM)], "no channels"),
        (lambda: [fmt(), chunk(b"data", PCM), chunk(b"data", PCM[:8]), bytes(9000)], "damaged at byte"),
        (lambda: [fmt(), chunk(b"data", PCM), chunk(b"kiwi", PCM, 2**31)], "damaged at byte"),
    ],
)
def test_refusals(refusal, chunks, cause):
    assert cause in refusal(write_wav(*chunks()))


def test_a_name_with_no_frequency_asks_for_the_flag(refusal):
    assert "--frequency" in refusal(write_wav(fmt(), chunk(b"data", PCM), name="sky.wav"))
