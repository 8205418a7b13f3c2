import pytest
from result_edits import (
    forged,
    saved,
    search_small_workunit,
    signals,
    track,
    with_signals,
    with_value,
    without,
)


@pytest.fixture
def audit(starsift, sky):
    return lambda text, *words, status=1: (
        starsift("audit", sky.workunit, saved(text), *words, status=status).stdout
    )


def test_an_honest_result_passes(audit, sky):
    assert audit(sky.result, status=0).startswith("passed")


@pytest.mark.parametrize(
    ("kind", "field", "change", "reason"),
    [
        ("spike", "peak_power", lambda power: power * 1.02, "peak_power is "),
        ("best_autocorr", "peak_power", lambda power: power * 0.98, "peak_power is "),
        ("spike", "freq", lambda hz: hz + 100, ": freq is "),
        ("gaussian", "freq", lambda hz: hz + 0.05, "not that of any searched bin"),
        ("spike", "chirp_rate", lambda _: 99, "not in the plan"),
        ("spike", "fft_len", lambda _: 1 << 20, "not in the plan"),
        ("spike", "time", lambda day: day + 1, "any spectrum"),
        ("pulse", "period", lambda _: 1e300, "any fold"),
        ("triplet", "time", lambda _: -1e308, "no segment"),
    ],
)
def test_a_forgery_fails_with_its_reason(audit, sky, kind, field, change, reason):
    verdict, finding = audit(forged(sky.result, kind, field, change)).splitlines()
    assert verdict == "failed: the samples do not bear this result out"
    assert kind in finding
    assert reason in finding


@pytest.mark.parametrize(
    ("version", "words"),
    [
        ("<setiathome_version>7.00</setiathome_version>", "it states version 7.00"),
        ("", "it does not state version 8"),
    ],
)
def test_a_failure_of_another_version_is_not_blamed_on_the_samples(audit, validator, sky, version, words):
    older = sky.result.replace("<setiathome_version>8.00</setiathome_version>", version)
    assert "version" not in audit(older, status=0)
    assert audit(forged(older, "spike", "peak_power", lambda power: power * 0.98)).startswith(
        f"failed: {words}"
    )
    assert words in validator("--workunits", sky.folder, "result.sah", status=1).stderr


def test_an_invented_triplet_fails(audit, sky):
    true = signals(sky.result, "triplet")[0]
    bin_width = 9765.625 / int(true.split("<fft_len>")[1].split("<")[0])
    invented = with_value(true, "freq", lambda hz: hz - bin_width)
    assert "hold no triplet there" in audit(sky.result.replace(true, true + invented, 1))


def test_another_workunits_signals_fail(audit, starsift, sky, tmp_path):
    theirs = search_small_workunit(starsift, tmp_path / "sea.wu", seed=2)
    assert "another workunit" in audit(theirs)
    assert "the samples give" in audit(with_signals(sky.result, signals(theirs)))


def test_claiming_nothing_fails(audit, sky):
    assert "claims nothing" in audit(with_signals(sky.result, []))


def test_only_a_spot_check_sees_what_was_left_out(audit, sky):
    assert "nothing is missing from 3 of" in audit(sky.result, "--spot", 3, status=0)
    audit(without(sky.result, "pulse"), status=0)
    assert "left out: the pulse" in audit(without(sky.result, "pulse"), "--spot", 1_000_000)


def test_a_seed_repeats_a_spot_check(audit, sky):
    bare = with_signals(sky.result, signals(sky.result, "best_spike"))
    first, again, other = (audit(bare, "--spot", 4, "--seed", seed, status=None) for seed in (1, 1, 2))
    assert first == again
    assert first.splitlines()[2:] != other.splitlines()[2:]


@pytest.mark.parametrize("asking", ["--tracks", "--only-tracks"])
def test_tracks_are_audited_beside_the_other_kinds_or_alone(starsift, validator, sky, asking):
    def verdict(text, *words, status=1):
        return starsift("audit", "job.wu", saved(text), *words, status=status).stdout

    tones = [word for hz in (1000, -2000) for word in ("--tone", f"freq={hz},drift=1,power=0.004")]
    starsift("synth", "-o", "job.wu", "--name", "job", "--samples", 65536, "--drift-limit", 2, asking, *tones)
    honest = starsift("run", "job.wu", "-o", "-", "--backend", "cpu").stdout
    assert len(signals(honest, "track")) >= 2
    assert "nothing is missing" in verdict(honest, "--spot", 3, status=0)
    validator("--workunits", ".", "result.sah")

    assert "significance" in verdict(forged(honest, "track", "significance", lambda value: value * 1.001))
    assert "leaves out the track" in verdict(without(honest, "track"))
    validator("--workunits", ".", "result.sah", status=1)
    invented = honest.replace("</result>", signals(sky.result, "spike")[0] + "</result>")
    assert "spike at" in verdict(invented)
    only_tracks = with_signals(honest, signals(honest, "track"))
    assert ("but tracks" in verdict(only_tracks, status=None)) == (asking == "--tracks")


def test_tracks_that_were_not_asked_for_fail(audit, sky):
    assert "asks for none" in audit(with_signals(sky.result, [track(), *signals(sky.result)]))


def test_exchanged_files_are_trouble(starsift, sky):
    assert "result.sah" in starsift("audit", saved(sky.result), sky.workunit, status=2).stderr
