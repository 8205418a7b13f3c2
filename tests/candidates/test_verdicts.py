"""The verdicts of `starsift candidates`, its ranks, and the barycentre."""

import gzip
import re
from datetime import datetime
from pathlib import Path

import pytest

SECONDS = 104.8576
GREEN_BANK, ARECIBO = (38.433121, -79.839835, 807.43), (18.3435, -66.7527, 497)
PLACES = {"A": (19.5, 30), "B": (19.57, 30), "C": (19.5, 31), "D": (19.43, 30)}


def seconds_to(utc):
    return (datetime.fromisoformat(utc) - datetime.fromisoformat("2024-11-17 02:00")).total_seconds()


def verdicts(rows):
    return [(round(row["hz"], -3), row["verdict"]) for row in rows]


@pytest.fixture
def barycentre(starsift, write):
    path = write("probe")
    if "no ERFA" in starsift("candidates", path).stderr:
        pytest.skip("built without ERFA")
    path.unlink()


@pytest.mark.parametrize("told", ["names", "places", "both"])
def test_a_cadence_keeps_what_only_its_target_has(write, rows, told):
    # Its frequency at the start, its drift, its significance, and the scans that have it.
    sources = [
        (1000, 0.2, 900, range(6)),
        (3000, -0.3, 500, [0]),
        (5000, 0.5, 80, [2, 3]),
        (7000, -0.4, 20, [0, 2, 4]),
    ]
    for scan, name in enumerate("ABACAD"):
        middle = 130 * scan + SECONDS / 2
        signals = [
            {
                "hz": hz + rate * middle,
                "chirp_rate": rate + 0.003 * (-1) ** scan,
                "significance": significance,
            }
            for hz, rate, significance, scans in sources
            if scan in scans
        ]
        sky = {"target": name} if told != "places" else {}
        sky |= {"place": PLACES[name], "beam": 0.15} if told != "names" else {}
        write(f"scan{scan}", signals, start=130 * scan, **sky)
    found = rows()
    assert verdicts(found) == [
        (7000, "candidate"),
        (3000, "candidate"),
        (1000, "interference"),
        (5000, "interference"),
    ]
    assert "in 3 of 3 scans of its target; not listed in 3 scans of other places" in found[0]["reason"]
    assert "in 1 of 3 scans" in found[1]["reason"]
    named = "seen at A, and also while pointing elsewhere, at C"
    assert found[3]["reason"] == ("also seen while pointing elsewhere" if told == "places" else named)


def test_two_names_for_one_place_and_a_made_up_pointing_reject_nothing(write, rows):
    skies = [{"target": "Vega", "place": (18.6, 38.8)}, {"target": "alf Lyr", "place": (18.6, 38.8)}, {}]
    for scan, sky in enumerate(skies):
        write(f"scan{scan}", [{"hz": 1000 + 130 * scan, "chirp_rate": 1}], start=130 * scan, **sky)
    assert verdicts(rows()) == [(1000, "candidate")]


def test_what_does_not_drift_is_interference(write, rows):
    wanderer = {"hz": 5000, "chirp_rate": 0.3, "width": 25}
    write("a", [{"hz": 1000, "chirp_rate": 0.004}, {"hz": 3000, "chirp_rate": 0.05}, wanderer])
    assert sorted(verdicts(rows())) == [(1000, "interference"), (3000, "candidate"), (5000, "interference")]
    assert rows()[1]["reason"].startswith("does not drift")


@pytest.mark.parametrize(
    "text",
    [
        b"# mine\n1420000500 1420001500 =radar\n1G 1.1G\n",
        b"\xef\xbb\xbflow,high,label\r\n1.4200005e9,1.4200015e9,=radar\r\n",
        '1420.0005 - 1420.0015 MHz  "=radar"\r1420.0009M:1420.00091M'.encode("utf-16"),
        gzip.compress(b"1420000.5k-1420001.5k\t=radar"),
    ],
    ids=["plain", "spreadsheet", "UTF-16 and nested", "gzip"],
)
def test_zones_are_read_as_people_save_them(write, rows, text):
    write("a", [{"hz": 1000, "chirp_rate": 1}, {"hz": 3000, "chirp_rate": 1}])
    Path("zones").write_bytes(text)
    found = rows("results", "--zones", "zones")
    assert verdicts(found) == [(3000, "candidate"), (1000, "interference")]
    assert found[1]["reason"] == "in the zone from 1420000500 to 1420001500 Hz: =radar"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1420M", "two frequencies"),
        ("2M 1M", "below its start"),
        ("1,5 1,6", "no comma"),
        ("1x 2x", "two freq"),
    ],
)
def test_a_bad_zone_is_refused_with_its_line(starsift, write, line, message):
    write("a")
    Path("zones").write_text(f"1 2\n{line}\n")
    said = starsift("candidates", "results", "--zones", "zones", status=2).stderr
    assert "zones: line 2" in said
    assert message in said


def test_zones_in_the_wrong_unit_are_remarked_on(starsift, write):
    write("a")
    Path("zones").write_text("1420.0 1420.1\n")
    assert "no zone touches" in starsift("candidates", "results", "--zones", "zones").stderr


def test_a_frequency_or_period_all_over_the_sky_is_interference(write, rows):
    for day in range(4):
        tracks = [{"hz": 1000 + 7 * day, "chirp_rate": 1}, {"hz": 3000 + 400 * day, "chirp_rate": 1}]
        pulse = {"kind": "pulse", "hz": 8500 + 2000 * day, "period": 0.6, "chirp_rate": 5}
        write(f"day{day}", tracks, start=86400 * day, place=(3 * day + 1, 10))
        write(f"day{day}", [pulse], subband=1, start=86400 * day, place=(3 * day + 1, 10))
    reasons = [row["reason"][:20] for row in sorted(rows(), key=lambda row: row["hz"])]
    assert reasons == 4 * ["its frequency recurs"] + 4 * ["drifts; no scan of a"] + 4 * [
        "its period recurs at"
    ]


@pytest.mark.usefixtures("barycentre")
@pytest.mark.parametrize(
    ("site", "utc", "place", "shift"),
    [
        (GREEN_BANK, "2018-10-14 23:52:52", (17.6072, 68.339), -5964.59),
        (GREEN_BANK, "2024-11-17 02:00:00", (19.5, 30), 83533.66),
        (ARECIBO, "2018-12-16 10:12:15", (10.8141, 12.183), -137481.74),
    ],
)
def test_barycentric_frequencies_agree_with_astropy(write, rows, site, utc, place, shift):
    at = seconds_to(utc)
    write("a", [{"hz": 0, "at": at}], start=at - SECONDS / 2, site=site, place=place)
    assert float(rows()[0]["barycentric_freq_hz"]) == pytest.approx(1420e6 + shift, abs=0.3)


@pytest.mark.usefixtures("barycentre")
def test_seti_at_home_sites_are_read_as_they_were_meant(write, rows):
    def seti_row(site, utc, place):
        path = write("a", [{"hz": 0, "at": seconds_to(utc)}], start=seconds_to(utc) - 50, place=place)
        receiver = "<receiver_cfg><latitude>{}</latitude><longitude>{}</longitude><elevation>{}</elevation>"
        text = re.sub("<cut_from>.*</cut_from>", "", path.read_text())
        path.write_text(text.replace("<receiver_cfg>", receiver.format(*site)))
        return rows()[0]

    west = seti_row((38.433121, 79.839835, 807.43), "2024-11-17 02:00:00", (19.5, 30))
    assert float(west["barycentric_freq_hz"]) == pytest.approx(1420e6 + 83533.66, abs=0.3)
    # Astropy precesses the check value's J2000 place to this one.
    of_date = seti_row(ARECIBO, "2018-12-16 10:12:15", (10.8307508, 12.0824437))
    assert float(of_date["ra_hours"]) == pytest.approx(10.8141, abs=1e-5)
    assert float(of_date["barycentric_freq_hz"]) == pytest.approx(1420e6 - 137481.74, abs=0.3)


@pytest.mark.parametrize(
    "known", [{"site": GREEN_BANK}, {"place": (1, 2)}, {"site": GREEN_BANK, "place": (1, 2), "undated": True}]
)
def test_what_is_not_known_is_left_empty(write, rows, known):
    write("a", [{"hz": 1000}], **known)
    (row,) = rows()
    assert row["barycentric_freq_hz"] == ""
    assert (row["ra_hours"] != "", row["time_utc"] == "") == ("place" in known, "undated" in known)


@pytest.mark.usefixtures("barycentre")
def test_a_source_that_returns_is_one_row_and_ranks_first(write, rows):
    sky, later = {"site": GREEN_BANK, "place": PLACES["A"]}, 3 * 86400
    write("first", [{"hz": 1000, "chirp_rate": -0.1, "significance": 20}], **sky)
    write("later", [{"hz": 1000, "chirp_rate": -0.1, "significance": 900}], start=later, **sky)
    moved, returned = (float(row["barycentric_freq_hz"]) for row in rows())
    hz = 1000 + returned - moved
    assert abs(hz - 1000) > 500
    write("again", [{"hz": hz, "chirp_rate": -0.1, "significance": 15}], int(hz // 8000), later, **sky)
    assert [(row["days"], row["workunit"]) for row in rows()] == [("2", "first.0"), ("1", "later.0")]
