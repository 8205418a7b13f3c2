"""Which detections `starsift candidates` takes for one source, and the odds that it gives them."""

import math

import pytest

SECONDS = 104.8576


def sizes(rows):
    return [int(row["detections"]) for row in sorted(rows, key=lambda row: row["hz"])]


def tone(hz, rate, start=0, **fields):
    return {"hz": hz + rate * (start + SECONDS / 2), "chirp_rate": rate, **fields}


def spike(at, hz, rate, **fields):
    return {"kind": "spike", "at": at, "hz": hz, "chirp_rate": rate, "peak_power": 60, **fields}


def test_a_tone_is_one_row_across_subbands_windows_polarisations_and_kinds(write, rows):
    write("x", [tone(7850, 2), spike(20, 7890, 2)], polarisation="X")
    write("x", [tone(7850.2, 2.004)], subband=1, polarisation="X")
    write("y", [tone(7849.9, 1.997)], subband=1, polarisation="Y")
    write("later", [tone(7850, 2, start=400)], subband=1, start=400)
    assert [(row["kind"], row["detections"]) for row in rows()] == [("track", "5")]


def test_tones_that_cross_or_run_side_by_side_stay_apart(write, rows):
    for name in "xy":
        crossing = [{"hz": 3000, "chirp_rate": 1}, {"hz": 3000.1, "chirp_rate": -1}]
        write(name, [*crossing, tone(5000, 0.5), tone(5006, 0.5)], polarisation=name)
    assert sizes(rows()) == [2, 2, 2, 2]


@pytest.mark.parametrize("bend", [0.05, 0.2, -0.6])
def test_a_curve_is_followed_through_subbands_and_windows_and_spares_what_it_crosses(write, rows, bend):
    def curve(time):
        return 45000 - 90 * time + bend * time**2 / 2

    pieces = 0
    for window, start in enumerate([0, SECONDS]):
        times = [start + SECONDS * i / 200 for i in range(201)]
        for subband in range(6):
            inside = [time for time in times if -1000 <= curve(time) - 8000 * subband < 9000]
            if not any(0 <= curve(time) - 8000 * subband < 8000 for time in inside):
                continue
            at, span = (inside[0] + inside[-1]) / 2, inside[-1] - inside[0]
            piece = {"at": at, "hz": curve(at), "chirp_rate": bend * at - 90, "duration": span}
            faint = [tone(43000, 1.7)] if (window, subband) == (0, 5) else []
            write(f"w{window}", [piece | {"width": abs(bend) * span**2 / 8}, *faint], subband, start)
            pieces += 1
    assert pieces > 3
    assert sorted(sizes(rows())) == [1, pieces]


def test_a_tangle_of_interference_does_not_swallow_a_tone_within_its_width(write, rows):
    tangle = {"hz": 4000, "chirp_rate": -3, "width": 3500, "significance": 5000}
    write("a", [tangle, tone(3000, 2), tone(5000, 1, duration=20), {"hz": 4050, "chirp_rate": -3}])
    assert sizes(rows()) == [1, 2, 1]


def test_sidebands_belong_to_their_carrier_but_equal_tones_in_a_row_do_not(write, rows):
    carrier = tone(2000, 0.5, peak_power=400, significance=900)
    write("a", [carrier, *(tone(hz, 0.5) for hz in (1900, 1950, 2050, 2100, 5000, 6000, 7000))])
    assert sizes(rows()) == [5, 1, 1, 1]


def test_spikes_are_followed_across_gaps_but_not_for_ever(write, rows):
    write("a", [spike(10, 1000, 5)])
    write("b", [spike(200, 1950, 5), spike(200, 1960, 5), spike(200, 1949.9, -5)], start=150)
    write("c", [spike(400, 2950.3, 5.001)], start=350)
    write("d", [spike(1300, 7450, 5)], start=1250)
    assert sorted(sizes(rows())) == [1, 1, 1, 3]


def test_a_wide_bin_does_not_weld_two_tones(write, rows):
    wide = [spike(10, hz, 0, fft_len=128, peak_power=50) for hz in (990, 1050)]
    write("a", [spike(10, 1000, 0), spike(10, 1040, 0), *wide])
    assert sizes(rows()) == [2, 2]


def test_a_passing_tone_that_lights_one_bin_after_another_is_one_row_that_drifts(write, rows):
    lit = {"kind": "triplet", "fft_len": 512, "peak_power": 80}
    write(
        "a",
        [lit | {"at": 10 + 0.4 * i, "hz": 4000 - 19.5 * i, "period": 0.15 + i % 3 * 0.03} for i in range(12)],
    )
    (row,) = rows()
    assert float(row["chirp_rate_hz_per_s"]) == pytest.approx(-48.75, abs=1)


@pytest.mark.parametrize("in_order", [True, False])
def test_scattered_bursts_are_a_satellite_only_if_they_lie_on_a_curve(write, rows, in_order):
    times = [5, 13, 31, 42, 49, 53, 72, 90]
    places = [7500 - 48 * time + 0.1 * time**2 for time in times]
    times = times if in_order else [times[i] for i in (3, 6, 0, 5, 1, 7, 2, 4)]
    burst = {"kind": "triplet", "fft_len": 64, "peak_power": 80, "period": 0.2}
    write("a", [burst | {"at": at, "hz": 156.25 * round(hz / 156.25)} for at, hz in zip(times, places)])
    rates = [float(row["chirp_rate_hz_per_s"]) for row in rows()]
    assert rates == [pytest.approx(-38.5, abs=2)] if in_order else set(rates) == {0}


def test_pulses_far_apart_need_related_periods(write, rows):
    for name, start, period in [("a", 0, 0.9), ("b", 220, 0.4501), ("c", -220, 0.7)]:
        write(name, [{"kind": "pulse", "hz": 3000, "period": period}], start=start)
    assert sorted(sizes(rows())) == [1, 2]


def test_echoes_need_the_same_delay(write, rows):
    echo = {"kind": "autocorr", "hz": 4000, "delay": 0.5}
    write("a", [echo | {"at": 7}, echo | {"at": 60, "chirp_rate": -0.2}, echo | {"delay": 0.501}])
    write("a", [echo | {"hz": 12000}], subband=1)
    assert sorted(sizes(rows())) == [1, 3]


def test_the_odds_are_for_all_that_was_searched(write, rows):
    write("a", [tone(1000, 1, significance=7), tone(3000, 1, significance=6.8)])
    assert [row["verdict"] for row in rows()] == ["candidate", "candidate"]
    for subband in range(1, 10):
        write("a", subband=subband)
    assert [row["verdict"] for row in rows()] == ["candidate", "noise"]
    assert float(rows()[0]["odds"]) == pytest.approx(10 * math.exp(-7), rel=1e-3)


def test_a_second_sighting_counts_only_if_it_is_in_other_noise(write, rows):
    faint = tone(7950, 0.5, significance=3)
    write("x", [faint], polarisation="X")
    write("x", [faint], subband=1, polarisation="X")
    assert [(row["verdict"], row["detections"]) for row in rows()] == [("noise", "2")]
    write("y", [faint | {"hz": faint["hz"] + 1.5}], polarisation="Y")
    assert [(row["verdict"], row["detections"]) for row in rows()] == [("noise", "3")]
    write("y", [faint], polarisation="Y")
    assert [(row["verdict"], row["detections"]) for row in rows()] == [("candidate", "3")]


def test_a_result_that_is_given_twice_counts_once(write, rows):
    path = write("a", [tone(1000, 1, significance=7)])
    assert rows("results", path, "results") == rows()
