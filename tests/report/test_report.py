"""What `starsift report` puts into a page, and what it refuses."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

KINDS = ["spike", "autocorr", "gaussian", "pulse", "triplet"]


def check_evidence(data):
    """The figures are made from the samples, so they must lead back to the powers that the result states."""
    for detection in data["detections"]:
        curve = data["evidence"][str(detection["id"])]["curve"]
        marked = [value for _, value in curve["marks"]]
        assert max(marked or curve["fit"]) == pytest.approx(detection["power"], rel=2e-3), detection
        assert max(curve["values"]) >= max(marked, default=1)
        if detection["reported"]:
            assert min(marked, default=0) >= curve["threshold"], detection
        if detection["kind"] == "triplet":
            first, _, last = (time for time, _ in curve["marks"])
            assert last - first == pytest.approx(2 * detection["period"], rel=1e-3)
        if detection["kind"] == "gaussian":
            assert sum(curve["values"]) == pytest.approx(sum(curve["fit"]), rel=0.3)


def test_every_signal_is_there_with_its_evidence(page_data, all_kinds, stated):
    data = page_data(*all_kinds, "--figures", 1000)
    kinds = Counter(detection["kind"] for detection in data["detections"])
    assert kinds == Counter(signal["kind"] for signal in stated(all_kinds[1]))
    assert set(kinds) == set(KINDS)
    check_evidence(data)


@pytest.mark.parametrize("name", ["quick-sweep", "quick-fast-slew", "quick-stare"])
def test_official_results_have_their_evidence(page_data, shared, name):
    case = shared / "workunits" / "quick" / name
    check_evidence(page_data(case.with_suffix(".wu"), case.with_suffix(".sah")))


def test_a_search_that_found_nothing_shows_its_nearest_misses(page_data, searched):
    data = page_data(*searched())
    assert {"spike", "autocorr", "pulse"} <= {detection["kind"] for detection in data["detections"]}
    assert not any(detection["reported"] for detection in data["detections"])
    check_evidence(data)


def test_the_odds_match_what_noise_gives(page_data, crowded):
    """In noise, the nth strongest of a kind should be one that noise gives about n times."""
    detections = page_data(*crowded, "--figures", 0)["detections"]
    for kind in KINDS:
        expected = sorted(detection["expected"] for detection in detections if detection["kind"] == kind)
        assert len(expected) >= 200, kind
        for rank in (100, len(expected)):
            assert rank / 2 < expected[rank - 1] < rank * 2, (kind, rank)


def test_thousands_of_signals_make_a_small_page(page_data, crowded, stated):
    data = page_data(*crowded)
    assert len(data["detections"]) == len(stated(crowded[1])) > 3000
    assert len(data["evidence"]) == 120
    assert Path("page.html").stat().st_size < 800_000 + 110 * len(data["detections"])


def test_the_page_is_the_same_wherever_it_goes(starsift, all_kinds):
    starsift("report", *all_kinds)
    piped = starsift("report", all_kinds[0], "-", "-o", "-", input=all_kinds[1].read_bytes(), text=False)
    assert piped.stdout == Path("sky.html").read_bytes()


def spikes_of_clear_sources(data):
    groups = {}
    for detection in data["detections"]:
        if detection["kind"] == "spike" and str(detection["group"]) in data["verdicts"]:
            groups.setdefault(detection["group"], []).append(detection)
    return groups.values()


@pytest.mark.parametrize("with_workunits", [True, False])
def test_an_overview_has_each_tone_once(page_data, recording, with_workunits):
    data = page_data(*(recording if with_workunits else recording[1:]))
    assert len(data["verdicts"]) == 2
    steady, drifting = sorted(spikes_of_clear_sources(data), key=lambda group: group[0]["freq"])
    assert all(abs(found["freq"] - (100e6 - 3210)) < 25 for found in steady)
    assert all(abs(found["freq"] - (100e6 + 4980 + 4 * found["time"])) < 25 for found in drifting)
    windows = {workunit["start"] for workunit in data["workunits"]}
    assert len({found["workunit"] for found in steady}) == len(windows) > 2
    assert len({tuple(data["workunits"][found["workunit"]]["band"]) for found in drifting}) == 2
    assert bool(data["evidence"]) == bool(data["tones"]) == with_workunits


def test_scans_that_do_not_list_a_candidate_are_looked_into(page_data, cadence):
    unchecked = [row["reason"] for row in page_data(cadence / "results")["verdicts"].values()]
    assert unchecked == 2 * ["drifts; in 1 of 2 scans of its target; not listed in 1 scan of other places"]

    data = page_data(cadence)
    assert {round(row["rate"], 1): row["reason"] for row in data["verdicts"].values()} == {
        -0.7: "drifts; in 2 of 2 scans of its target; no trace in 1 scan of other places",
        0.5: "seen at A, and also below the threshold while pointing elsewhere, at B",
    }
    for stack in (data["stacks"][best] for best in data["verdicts"]):
        assert [(scan["target"], scan["elsewhere"]) for scan in stack["scans"]] == list(zip("ABA", [0, 1, 0]))
        spectrum = stack["curve"]["values"]
        assert spectrum.index(max(spectrum)) == len(spectrum) // 2


def test_the_workunits_that_are_wanted_are_those_on_the_sources_paths(starsift, cadence):
    shutil.copytree(cadence, "all")
    starsift(
        "synth", "-o", "all/workunits/idle.wu", "--samples", 1 << 15, "--only-tracks", "--drift-limit", 1
    )
    starsift("run", "all/workunits/idle.wu", "-o", "all/results", "--backend", "cpu")
    wanted = starsift("candidates", "all", "--format", "workunits").stdout.split()
    assert sorted(map(Path, wanted)) == sorted(Path("all/workunits").glob("scan*"))


def test_a_track_has_its_evidence_on_the_page_of_one_workunit(starsift, page_data, cadence):
    pair = [next((cadence / part).glob("scan0*")) for part in ("workunits", "results")]
    data = page_data(*pair)
    for best in data["detections"][:2]:
        assert max(data["stacks"][str(best["id"])]["curve"]["values"]) == pytest.approx(
            best["power"], rel=0.2
        )
    assert "0 spikes" in starsift("refine", *pair).stdout


def test_a_bad_result_is_named_and_left_out_of_an_overview(starsift, page_data, recording):
    shutil.copytree(recording[1], "results")
    good, bad = sorted(Path("results").iterdir())[:2]
    bad.write_text(good.read_text()[:900])
    assert str(bad) in starsift("report", "results", status=2).stderr
    data = page_data("results", status=2)
    assert (len(data["workunits"]), data["unreadable"]) == (len(list(recording[1].iterdir())) - 1, 1)


def test_a_wrong_workunit_is_named_and_left_out_of_an_overview(starsift, recording, all_kinds):
    shutil.copytree(recording[0], "units")
    for workunit in sorted(Path("units").iterdir())[:3]:
        shutil.copy(all_kinds[0], workunit)
    assert starsift("report", "units", recording[1], status=2).stderr.count("is not a result of") == 3
    assert '"unreadable": 3' in Path("overview.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["refine", "report"])
def test_what_does_not_belong_together_is_refused(starsift, all_kinds, crowded, command):
    workunit, result = all_kinds
    assert "is not a result of" in starsift(command, workunit, crowded[1], status=2).stderr
    assert str(result) in starsift(command, result, workunit, status=2).stderr
    Path("odd.sah").write_text(re.sub(r"<chirp_rate>[^<]*", "<chirp_rate>1e300", result.read_text(), count=1))
    assert "odd.sah: signal 1: chirp_rate" in starsift(command, workunit, "odd.sah", status=2).stderr
    assert not list(Path().glob("*.html"))


def test_a_senseless_time_is_refused_without_the_workunit_too(starsift, all_kinds):
    text = re.sub(
        r"(<spike>.*?<time>)[^<]*", r"\g<1>1e300", all_kinds[1].read_text(), count=1, flags=re.DOTALL
    )
    Path("odd.sah").write_text(text)
    assert "odd.sah: a spike at time 1e+300" in starsift("report", ".", status=2).stderr


def test_operands_that_make_no_page_are_explained(starsift, all_kinds):
    assert "give a workunit and its result" in starsift("report", all_kinds[1], status=2).stderr
    assert "no .sah files" in starsift("report", ".", status=2).stderr


def test_an_input_is_never_overwritten(starsift, all_kinds):
    workunit, result = (Path(shutil.copy(path, ".")) for path in all_kinds)
    for operands in ([workunit, result], ["."]):
        for target in (workunit, result):
            assert "would overwrite" in starsift("report", *operands, "-o", target, status=2).stderr
    assert [workunit.read_bytes(), result.read_bytes()] == [path.read_bytes() for path in all_kinds]
