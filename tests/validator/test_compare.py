import gzip

import pytest
from result_edits import KINDS, forged, saved, signals, track, with_signals, with_tracks, with_value, without


@pytest.fixture
def compare(starsift, validator):
    """Returns what is printed, having checked that both orders and both programs agree."""

    def run(first, second, verdict):
        paths = saved(first, "a.sah"), saved(second, "b.sah")
        status = 0 if verdict == "strongly similar" else 1
        forward, backward = (
            starsift("compare", *order, status=status).stdout for order in (paths, paths[::-1])
        )
        assert forward.startswith(verdict)
        assert backward.startswith(verdict)
        validator(*paths, status=status)
        return forward

    return run


def test_a_result_matches_its_gzipped_and_windows_copies(compare, sky):
    printed = compare(sky.result, gzip.compress(sky.result.encode()), "strongly similar")
    assert "Q = 100.00%" in printed
    rows = [line.split() for line in printed.splitlines()]
    assert all([kind, *[str(len(signals(sky.result, kind)))] * 4] in rows for kind in KINDS)
    compare(sky.result, sky.result.replace("\n", "\r\n"), "strongly similar")


ABSOLUTE = [("spike", "ra", 0.00066), ("spike", "decl", 0.01), ("spike", "time", 1 / 86400)]
ABSOLUTE += [("spike", "freq", 0.01), ("spike", "chirp_rate", 0.01), ("pulse", "period", 0.01)]
RELATIVE = [(kind, "peak_power") for kind in KINDS] + [("autocorr", "delay"), ("triplet", "period")]
RELATIVE += [(kind, "mean_power") for kind in ("gaussian", "pulse", "triplet")]
RELATIVE += [("gaussian", "sigma"), ("gaussian", "chisqr"), ("pulse", "snr"), ("pulse", "thresh")]


@pytest.mark.parametrize(("kind", "field", "tolerance"), ABSOLUTE + [(*row, None) for row in RELATIVE])
def test_each_tolerance(compare, sky, kind, field, tolerance):
    def moved(share):
        return lambda value: value + share * tolerance if tolerance else value * (1 - share / 100)

    alone = with_signals(sky.result, signals(sky.result, kind)[:1] + signals(sky.result, "best_spike"))
    within = compare(alone, forged(alone, kind, field, moved(0.9)), "strongly similar")
    assert float(within.split("Q = ")[1].split("%")[0]) == pytest.approx(10, abs=1)
    assert f"{field} is " in compare(alone, forged(alone, kind, field, moved(1.1)), "weakly similar")


def test_lengths_must_be_equal_and_a_best_is_a_kind_of_its_own(compare, sky):
    spike = signals(sky.result, "spike")[0]
    alone = with_signals(sky.result, [spike])
    assert "fft_len is " in compare(alone, forged(alone, "spike", "fft_len", lambda n: n * 2), "different")
    as_best = with_signals(sky.result, [spike.replace("spike", "best_spike")])
    assert "none of this kind" in compare(alone, as_best, "different")


def test_right_ascension_wraps(compare, sky):
    before, after = (forged(sky.result, "spike", "ra", lambda _, ra=ra: ra) for ra in (23.9999, 0.0001))
    compare(before, after, "strongly similar")


def test_half_of_each_must_match_for_weak_similarity(compare, sky):
    one_of_each = [signals(sky.result, kind)[0] for kind in KINDS]
    whole = with_signals(sky.result, one_of_each)
    compare(whole, with_signals(sky.result, one_of_each[:3]), "weakly similar")
    compare(whole, with_signals(sky.result, one_of_each[:2]), "different")
    assert "best_pulse (" in compare(sky.result, without(sky.result, "best_pulse"), "weakly similar")


def test_empty_results_and_other_workunits_do_not_match(compare, sky):
    empty = with_signals(sky.result, [])
    assert "nothing to agree on" in compare(empty, empty, "different")
    for other in (
        sky.result.replace("<name>sky<", "<name>sea<"),
        with_value(sky.result, "center", lambda f: f + 1),
    ):
        assert "different workunits" in compare(sky.result, other, "different")


@pytest.mark.parametrize(
    ("field", "value"), [("duration", 3.2), ("width", 8.2), ("significance", 31), ("fft_len", 2401)]
)
def test_tracks_must_match(compare, sky, field, value):
    ours = with_tracks(sky.result, track())
    assert ["track", "1", "1", "1", "1"] in map(
        str.split, compare(ours, ours, "strongly similar").splitlines()
    )
    assert f"{field} is " in compare(ours, with_tracks(sky.result, track(**{field: value})), "weakly similar")


def test_a_search_for_tracks_alone_may_find_nothing(compare, sky):
    nothing = with_tracks(with_signals(sky.result, []))
    compare(nothing, nothing, "strongly similar")
    one = with_tracks(with_signals(sky.result, []), track())
    compare(nothing, one, "different")
    more = one.replace("</track>", "</track><tracks_left_out><count>3</count></tracks_left_out>")
    assert "left out" in compare(one, more, "different")


def test_an_unreadable_result_is_trouble(starsift, sky):
    cut = saved(sky.result[: len(sky.result) // 2], "cut.sah")
    assert "cut.sah" in starsift("compare", saved(sky.result), cut, status=2).stderr
    assert "absent.sah" in starsift("compare", "absent.sah", "result.sah", status=2).stderr


def test_thousands_of_signals_all_alike(validator, sky):
    spike = signals(sky.result, "spike")[0]
    alike = saved(with_signals(sky.result, [spike] * 20_000))
    weaker = saved(
        with_signals(sky.result, [with_value(spike, "peak_power", lambda p: p / 2)] * 20_000), "weaker.sah"
    )
    assert "20000 and 20000 unmatched" in validator(alike, weaker, status=1).stderr
