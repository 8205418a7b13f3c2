"""SigMF recordings, and the annotations that lead back to them."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from radio import (
    RATE,
    RAW,
    TUNING,
    lines_in,
    metadata,
    noise,
    payloads,
    small_integers,
    tone,
    write_raw,
    write_sigmf,
)

ONE = ("--keep", "1420.001M:1420.003M")
PARTS = small_integers()
FLOATS = PARTS.astype("<f4").tobytes()
COUNT = len(PARTS) // 2
NUMBERS = ["i8", "u8"] + [
    f"{n}_{order}" for n in ("i16", "u16", "i32", "u32", "f32", "f64") for order in ("le", "be")
]


@pytest.fixture
def expected(split):
    return payloads(split(write_raw(PARTS.view(complex)), *RAW, *ONE))


@pytest.fixture
def with_sigmf_package(build):
    """Runs Python code that may import the package, which `./quickstart check` puts in build/python."""
    environment = {**os.environ, "PYTHONPATH": str(build / "python")}

    def run(code, check=True):
        return subprocess.run([sys.executable, "-c", f"import sigmf\n{code}"], env=environment, check=check)

    if run("", check=False).returncode != 0:
        pytest.skip("the Python package sigmf is not installed")
    return run


@pytest.mark.parametrize("number", NUMBERS)
@pytest.mark.parametrize("kind", "cr")
def test_every_datatype(split, kind, number):
    bits = int(number[1:].split("_")[0])
    unsigned = number[0] == "u"
    stored = (PARTS + unsigned * 2.0 ** (bits - 1)).astype(
        f"{'>' if '_be' in number else '<'}{number[0]}{bits // 8}"
    )
    meant = PARTS + unsigned * 0.5
    name = write_raw(meant.view(complex)) if kind == "c" else write_raw(meant + 0j)
    expected = payloads(split(name, *RAW, *ONE))
    assert payloads(split(write_sigmf(stored.tobytes(), kind + number), *ONE)) == expected


def test_real_samples_have_one_side(split):
    sky = noise(4.4)
    name = write_sigmf((sky + tone(sky, 13000, 0.01)).real.astype("<f4").tobytes(), "rf32_le")
    assert lines_in(split(name)) == [approx(13000, abs=0.14)]
    assert lines_in(split(name, "--swap-iq")) == [approx(-13000, abs=0.14)]


def test_either_file_or_their_stem(split, expected):
    write_sigmf(FLOATS)
    for name in ("sky.sigmf-meta", "sky.sigmf-data", "sky"):
        assert payloads(split(name, *ONE)) == expected


@pytest.mark.parametrize("packing", ["tar", "gztar", "xztar", "zip"])
def test_archives(split, refusal, expected, packing):
    write_sigmf(FLOATS)
    Path("café").mkdir()
    for half in ("meta", "data"):
        shutil.move(f"sky.sigmf-{half}", f"café/ciel é.sigmf-{half}")
    Path("café/._ciel é.sigmf-meta").write_text("macOS")
    shutil.move(shutil.make_archive("packed", packing, ".", "café"), "sky.sigmf")
    assert payloads(split("sky.sigmf", *ONE)) == expected
    os.truncate("sky.sigmf", 60000)
    assert "sky.sigmf: " in refusal("sky.sigmf", *ONE)


def test_a_chosen_channel(split, expected):
    channels = np.zeros((COUNT, 3), np.complex64)
    channels[:, 2] = PARTS.view(complex)
    assert payloads(split(write_sigmf(channels.tobytes(), num_channels=3), *ONE, "--channel", 2)) == expected


@pytest.mark.parametrize("offset", [0, 5000])
def test_a_named_dataset_with_headers_and_a_trailer(split, expected, offset):
    data = b"\xff" * 7 + FLOATS[:8000] + b"\xff" * 5 + FLOATS[8000:] + b"\xff" * 100_000
    captures = [
        {"sample_start": offset, "header_bytes": 7},
        {"sample_start": offset + 1000, "header_bytes": 5},
    ]
    name = write_sigmf(
        data, captures=captures, dataset="capture 1.dat", trailing_bytes=100_000, offset=offset
    )
    workunits = split(name, *ONE)
    assert payloads(workunits) == expected
    assert workunits[0]["cut_capture_start"] == offset


@pytest.mark.parametrize(
    "second, seconds_late, retuned",
    [
        ({"frequency": TUNING + 500}, 0, 500),
        ({"global_index": COUNT + 4800}, 0.1, 0),
        ({"datetime": "2026-03-01T22:16:04.5Z"}, 60, 0),
    ],
)
def test_a_retune_or_a_gap_ends_a_workunit(split, second, seconds_late, retuned):
    sky = noise(9)
    data = (sky + tone(sky, 2000, 0.01)).astype(np.complex64).tobytes()
    before, after = split(write_sigmf(data, captures=[{}, {"sample_start": COUNT, **second}]), *ONE)
    assert before["cut_first_sample"] + before["cut_sample_count"] <= COUNT <= after["cut_first_sample"]
    assert after.start - before.start == approx(4.5 + seconds_late, abs=1e-3)
    assert lines_in([before, after]) == approx([2000, 2000 + retuned], abs=0.14)


def test_captures_that_carry_on_are_joined_and_short_ones_passed_over(split, expected):
    captures = [
        {"frequency": 1e6},
        {"sample_start": 24000, "frequency": TUNING, "datetime": "2026-03-01T22:15:10Z"},
        {"sample_start": 96000, "frequency": TUNING, "datetime": "2026-03-01T22:15:11Z"},
        {"sample_start": 120000, "global_index": 120000},
    ]
    assert payloads(split(write_sigmf(bytes(8 * 24000) + FLOATS, captures=captures), *ONE)) == expected


def test_what_is_missing_is_asked_for(split, refusal, expected):
    name = write_sigmf(FLOATS, captures=[{"frequency": None}], sample_rate=None)
    assert "--rate HZ and --frequency HZ" in refusal(name)
    assert payloads(split(name, *RAW, *ONE)) == expected


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: ("// note\n" + text).replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "comments": lambda text: text.replace("{\n", '{ // a "note"\n\n# more\n/* and\n} */').encode(),
    "trailing commas": lambda text: (
        text.replace("\n  }", ",\n  }").replace("\n  ]", ", // end\n  ]").encode()
    ),
    "quoted numbers": lambda text: (
        text.replace("48000", '"48e3"').replace('start": 0', 'start": 0.0').encode()
    ),
    "Python's NaN": lambda text: text.replace(
        "[]", '[{"x:snr": NaN, "x:top": -Infinity, "x:id": 1e30}]'
    ).encode(),
    "local time": lambda text: text.replace("T22:15:00Z", " 23:15:00.000000000+01:00").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_metadata_as_people_save_it(split, form):
    name = write_sigmf(FLOATS, dataset="café.iq")
    clean = [w.text for w in split(name, *ONE)]
    fields = metadata(dataset="café.iq", description='see http://a/*b "#1",]')
    Path(name).write_bytes(SAVED_AS[form](json.dumps(fields, indent=2, ensure_ascii=False)))
    assert [w.text for w in split(name, *ONE)] == clean


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("48000", "48000,5", "line 4 is not JSON"),
        ("48000", '"48,000"', 'core:sample_rate is "48,000"'),
        ("48000", "NaN", 'core:sample_rate is "NaN"'),
        ("48000", "-1", "the sample rate is -1"),
        ("48000", '48000, "core:sample_rate": 1', "duplicate"),
        ("48000", '48000, "core:num_channels": 0', "core:num_channels is 0"),
        ("48000", '48000, "core:dataset": "../sky.sigmf-data"', "beside the metadata"),
        ("48000", '48000, "core:dataset": "lost.iq"', "lost.iq: No such file"),
        ("48000", '48000, "core:trailing_bytes": 1e9', "core:trailing_bytes"),
        ("48000", '48000, "core:metadata_only": true', "no samples"),
        ("cf32_le", "cf16_le", 'core:datatype is "cf16_le"'),
        ("global", "collection", 'no "global"'),
        ("2026-03-01T", "03/01/2026 ", "capture 1: core:datetime"),
        ('start": 0', 'start": 9}, {"core:sample_start": 5', "capture 2: core:sample_start goes back"),
        ('start": 0', 'start": 0}, {"core:sample_start": 9999999', "may be cut short"),
    ],
)
def test_bad_metadata_is_refused(refusal, old, new, cause):
    path = Path(write_sigmf(FLOATS))
    path.write_text(path.read_text().replace(old, new))
    message = refusal(path)
    assert "sky.sigmf-meta: " in message
    assert cause in message


def test_a_gzip_bomb_and_a_lost_half_are_refused(refusal):
    Path(write_sigmf(FLOATS)).write_bytes(gzip.compress(b" " * 2**20) * 2000)
    assert "limit" in refusal("sky.sigmf-meta")
    os.remove("sky.sigmf-meta")
    assert "sky.sigmf-meta" in refusal("sky.sigmf-data")


def annotate(starsift, split, name, *flags):
    spikes_only = ("--max-drift", 0, "--set", "analysis_fft_lengths=4096")
    split(name, *flags, *spikes_only)
    starsift("run", "units", "-o", "results", "--backend", "cpu", "--threads", 1)
    return starsift("inspect", "results", "--format", "sigmf").stdout


@pytest.mark.parametrize("flags", [(), ("--swap-iq", "--ppm", 40, "--frequency", "10G")])
def test_annotations_point_into_the_recording_once(starsift, split, flags):
    sky = noise(9)
    sky[300_000:312_000] += tone(sky, 4002, 0.03)[:12_000]  # where two subbands see it
    captures = [{}, {"sample_start": COUNT, "frequency": TUNING + 1e6}]
    found = json.loads(
        annotate(starsift, split, write_sigmf(sky.astype(np.complex64).tobytes(), captures=captures), *flags)
    )
    assert [(c["core:sample_start"], c["core:frequency"]) for c in found["captures"]] == [
        (0, TUNING),
        (COUNT, TUNING + 1e6),
    ]
    (spike,) = (
        a
        for a in found["annotations"]
        if a["core:sample_start"] <= 306_000 < a["core:sample_start"] + a["core:sample_count"]
    )
    table = json.loads(starsift("inspect", "results", "--format", "json").stdout)
    assert sorted(s["in_margin"] for s in table if s["best"] and s["peak_power"] > 100) == [False, True]
    assert (spike["core:label"], spike["core:sample_count"]) == ("spike", RATE * 0.48)
    assert (
        spike["core:freq_lower_edge"]
        < TUNING + 1e6 + 4002
        < spike["core:freq_upper_edge"]
        < spike["core:freq_lower_edge"] + 2.1
    )


def test_only_results_of_one_recording_are_annotated(starsift, split):
    annotate(starsift, split, write_sigmf(FLOATS), *ONE)
    split(write_raw(PARTS.view(complex), "other.cf32"), *RAW, *ONE, "--max-drift", 0)
    starsift("synth", "-o", "units/synthetic.wu", "--samples", 32768, "--drift-limit", 0)
    starsift("run", "units", "-o", "results", "--backend", "cpu")
    complaints = starsift("inspect", "results", "--format", "sigmf", status=2).stderr
    assert "one recording at a time" in complaints
    assert "not made by `starsift split`" in complaints


def test_with_the_sigmf_package(starsift, split, with_sigmf_package):
    sky = noise(4.4)
    write_raw(sky + tone(sky, -7000, 0.005), "theirs.sigmf-data")
    with_sigmf_package(f"""
made = sigmf.SigMFFile(data_file="theirs.sigmf-data", global_info={metadata()["global"]})
made.add_capture(0, metadata={{"core:frequency": {TUNING}}})
made.tofile("theirs")
made.archive("packed.sigmf")""")
    for name in ("theirs.sigmf-meta", "packed.sigmf"):
        assert lines_in(split(name)) == [approx(-7000, abs=0.14)]
    Path("found.sigmf-meta").write_text(annotate(starsift, split, "packed.sigmf"))
    with_sigmf_package("""
found = sigmf.fromfile("found.sigmf-meta")
found.validate()
assert len(found.get_annotations()) >= 8""")
