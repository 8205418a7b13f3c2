"""`starsift refine`, from a workunit with injected tones to its lines."""

import csv
import json

import pytest

BASE_HZ = 1420e6
FINEST_BIN_HZ = 9765.625 / 8192


@pytest.fixture
def refine(starsift):
    return lambda paths: json.loads(starsift("refine", *paths, "--format", "json").stdout)


def assert_is_tone(line, freq, drift):
    assert line["freq_hz"] == pytest.approx(BASE_HZ + freq, abs=FINEST_BIN_HZ / 10)
    assert line["chirp_rate_hz_per_s"] == pytest.approx(drift, abs=FINEST_BIN_HZ**2 / 10)


@pytest.mark.parametrize(
    ("freq", "drift", "bits"),
    [(1234.56, 0.37, 2), (-3000.21, -1.43, 1), (4879.9, 1.1, 4)],
    ids=["upward", "downward in 1 bit", "out of the band's edge"],
)
def test_a_strong_tone_is_one_line_within_a_tenth_of_a_bin(searched, refine, stated, freq, drift, bits):
    paths = searched("--tone", f"freq={freq},drift={drift},power=0.03", "--bits", bits)
    (line,) = refine(paths)
    assert_is_tone(line, freq, drift)
    spikes = [signal for signal in stated(paths[1]) if signal["kind"] == "spike"]
    assert line["detections"] == len(spikes) > 30
    assert line["shortest_fft_len"] < line["longest_fft_len"]
    assert line["peak_power"] > max(spike["peak_power"] for spike in spikes)


def test_the_true_drift_is_found_though_the_search_overflowed_at_rate_0(searched, refine, stated):
    paths = searched("--tone", "freq=-777.7,drift=42.5,power=0.3", limit=30)
    assert {signal["chirp_rate_hz_per_s"] for signal in stated(paths[1])} == {0}
    (line,) = refine(paths)
    assert_is_tone(line, -777.7, 42.5)


def test_tones_a_few_bins_apart_stay_apart(searched, refine):
    tones = ["--tone", "freq=500.2,drift=0.3,power=0.012", "--tone", "freq=506.9,drift=0.3,power=0.012"]
    lower, upper = sorted(refine(searched(*tones)), key=lambda line: line["freq_hz"])
    assert_is_tone(lower, 500.2, 0.3)
    assert_is_tone(upper, 506.9, 0.3)


def test_text_and_csv_say_what_json_does(starsift, refine, all_kinds):
    lines = refine(all_kinds)
    rows = csv.DictReader(starsift("refine", *all_kinds, "--format", "csv").stdout.splitlines())
    assert [float(row["freq_hz"]) for row in rows] == [line["freq_hz"] for line in lines]
    assert f"{lines[0]['freq_hz']:.4f}" in starsift("refine", *all_kinds).stdout


def test_a_result_without_spikes_has_no_lines(starsift, searched, refine):
    paths = searched("--set", "spike_thresh=40")
    assert refine(paths) == []
    assert "0 spikes in 0 lines" in starsift("refine", *paths).stdout


def test_an_official_result_is_refined(shared, refine):
    case = shared / "workunits" / "quick" / "quick-injected-8bit"
    (line,) = refine([case.with_suffix(".wu"), case.with_suffix(".sah")])
    assert line["freq_hz"] == pytest.approx(1419531250 + 1234.5, abs=3 * line["freq_error_hz"])
    assert line["chirp_rate_hz_per_s"] == pytest.approx(0.1, abs=3 * line["chirp_rate_error_hz_per_s"])
