"""What `starsift candidates` reads and prints, and what it says was not searched."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest

COLUMNS = (
    "rank verdict reason kind target time_utc detection_freq_hz chirp_rate_hz_per_s odds barycentric_freq_hz"
)
TRACKS = [{"hz": 1000.25, "chirp_rate": -1.5}, {"hz": 3000}, {"hz": 5000, "significance": 1}]


def test_the_four_formats_tell_the_same(starsift, write, rows):
    write("a", TRACKS, target="A", place=(19.5, -0.5))
    table = rows()
    assert list(table[0])[:10] == COLUMNS.split()
    assert [row["verdict"] for row in table] == ["candidate", "interference", "noise"]
    assert (table[0]["time_utc"], table[0]["hz"]) == ("2024-11-17T02:00:52.429Z", 1000.25)

    for row, record in zip(
        table, json.loads(starsift("candidates", "results", "--format", "json").stdout), strict=True
    ):
        for name, value in record.items():
            assert row[name] == (value or "") if isinstance(value, str | None) else float(row[name]) == value

    text = starsift("candidates", "results").stdout
    assert all(word in text for word in ["1420001000.25", "-1.500", table[1]["reason"], "1 like noise"])
    assert "Not searched" not in text

    lines = starsift("candidates", "results", "--format", "dat").stdout.splitlines()
    assert lines[3:5] == ["# Source:A", "# MJD: 60631.083333333\tRA: 19h30m00.0s\tDEC: -0d30m00.0s"]
    first, _ = (line.split() for line in lines[9:])
    assert (len(first), float(first[1])) == (12, -1.5)
    assert float(first[3]) * 1e6 == pytest.approx(1420001000.25 + 1.5 * 52.4288, abs=0.01)


def test_text_from_a_header_stays_text(starsift, write, rows):
    name = '=cmd|"x",</script>\x1b[2J'
    for scan, target in enumerate(["A", name]):
        write(f"scan{scan}", [{"hz": 1000, "significance": 50 + scan}], start=130 * scan, target=target)
    shown = '=cmd|"x",</script>?[2J'
    assert rows()[0]["target"] == f"'{shown}"
    assert json.loads(starsift("candidates", "results", "--format", "json").stdout)[0]["target"] == shown
    assert shown in starsift("candidates", "results").stdout


def test_it_says_what_was_not_searched(starsift, write):
    spikes = [{"kind": "spike", "hz": 100 + i, "chirp_rate": -0.01 * i} for i in range(30)]
    write("a", spikes, subband=0, subbands=6, overflow=True)
    write("a", subband=1, subbands=6, notch=(1420009000, 1420009500))
    write("a", subband=4, subbands=6, more="<tracks_left_out><count>17</count></tracks_left_out>")
    text = starsift("candidates", "results").stdout
    said = text[text.index("Not searched") :]
    assert (
        "3 workunits with no result\n    1420016000 to 1420032000 Hz\n    1420040000 to 1420048000 Hz" in said
    )
    assert "1420000000 to 1420008000 Hz: reached a drift of 0.29 of 1 Hz/s, in a.0" in said
    assert "1420009000 to 1420009500 Hz" in said
    assert "17 tracks" in said
    assert starsift("candidates", "results", "--format", "csv").stderr.startswith(said)


def test_a_workunit_with_no_result_is_named(starsift, write):
    write("a")
    starsift("synth", "-o", "results/lost.wu", "--samples", 1 << 15, "--name", "lost")
    assert (
        "1 workunit with no result\n    1419995117 to 1420004883 Hz, in lost"
        in starsift("candidates", "results").stdout
    )


def test_a_bad_result_is_named_and_the_rest_are_listed(starsift, write, rows):
    write("a", TRACKS)
    write("b", [{"hz": 1000, "duration": -1}])
    Path("results/c.sah").write_text("<result>")
    assert len(rows(status=2)) == 3
    done = starsift("candidates", "results", status=2)
    assert ["b.0.sah" in done.stderr, "c.sah" in done.stderr, "2 files could not" in done.stdout] == 3 * [
        True
    ]


def test_what_is_not_a_survey_is_refused(starsift):
    Path("notes.txt").write_text("words")
    for place, message in [
        (".", "no .sah files"),
        ("gone", "no such"),
        ("notes.txt", "not a folder of results"),
    ]:
        assert message in starsift("candidates", place, status=2).stderr


def test_a_database_gives_what_its_results_do(starsift, build, write, rows, source):
    if not (build / "starsift-assimilator").exists():
        pytest.skip("built without SQLite")
    for scan, name in enumerate("AB"):
        path = write(name, TRACKS[scan:], start=130 * scan, target=name, place=(1, scan), site=(50, 7, 300))
        subprocess.run([build / "starsift-assimilator", "--database", "signals.sqlite", path], check=True)
    assert rows("signals.sqlite") == rows()

    Path("old.sqlite").write_bytes(
        gzip.decompress((source / "tests/validator/schema-1.sqlite.gz").read_bytes())
    )
    clear = [row["kind"] for row in rows("old.sqlite") if row["verdict"] != "noise"]
    assert {"gaussian", "autocorr", "spike", "pulse"} == set(clear)
    text = starsift("candidates", "old.sqlite").stdout
    assert "1 workunit with no result" in text
    assert "reached a drift of 0.95 Hz/s" in text  # and not "of 100", which is only the usual limit
