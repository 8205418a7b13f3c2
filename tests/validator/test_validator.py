import gzip
import os
import random
import re
import shutil
from pathlib import Path

import pytest
from result_edits import (
    KINDS,
    forged,
    saved,
    search_small_workunit,
    signals,
    track,
    with_signals,
    with_tracks,
    with_value,
    without,
)

INVALID, TRY_AGAIN = 1, 3


def test_a_forgery_that_is_possible_takes_an_audit(validator, sky):
    forgery = saved(forged(sky.result, "spike", "peak_power", lambda power: power * 0.98))
    validator(forgery)
    assert "peak_power" in validator("--workunits", sky.folder, forgery, status=INVALID).stderr
    validator(forgery, status=INVALID, env={"STARSIFT_WORKUNITS": str(sky.folder)})
    validator("--workunits", sky.folder, saved(gzip.compress(sky.result.encode())))


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [
        ("spike", "peak_power", 5),
        ("best_spike", "peak_power", 1e6),
        ("spike", "freq", 1e9),
        ("spike", "detection_freq", 0),
        ("spike", "time", 2400000),
        ("spike", "chirp_rate", -500),
        ("spike", "fft_len", 1 << 20),
        ("spike", "ra", 25),
        ("spike", "decl", -95),
        ("autocorr", "delay", 100),
        ("gaussian", "chisqr", 50),
        ("pulse", "snr", 0.1),
        ("triplet", "period", -1),
    ],
)
def test_the_impossible_is_invalid(validator, sky, kind, field, value):
    impossible = saved(forged(sky.result, kind, field, lambda _: value))
    assert f": {field} " in validator(impossible, status=INVALID).stderr


def test_no_signal_beats_its_best(validator, sky):
    assert "no best_spike" in validator(saved(without(sky.result, "best_spike")), status=INVALID).stderr
    weak = forged(sky.result, "best_spike", "peak_power", lambda _: 3)
    assert "stronger than best_spike" in validator(saved(weak), status=INVALID).stderr


def test_an_overflow_is_whole_only_at_its_full_count(validator, starsift, tmp_path):
    overflow = search_small_workunit(starsift, tmp_path / "loud.wu", max_signals=5)
    for ending in ("</result>", ""):
        text = overflow.replace("</result>", ending)
        validator("--workunits", ".", saved(text))
        validator(saved(with_signals(text, signals(text)[:4])), status=INVALID)
        validator(saved(with_signals(text, signals(text) * 2)), status=INVALID)
    stopped_early = with_value(with_signals(overflow, signals(overflow)[:4]), "max_signals", lambda _: 4)
    assert "max_signals" in validator("--workunits", ".", saved(stopped_early), status=INVALID).stderr


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("chirp_rate", -90_000),
        ("duration", 4),
        ("width", 1e5),
        ("fft_len", 40_000),
        ("detection_freq", 1420005000),
        ("freq", 1421000000),
        ("peak_power", -1),
    ],
)
def test_an_impossible_track_is_invalid(validator, sky, field, value):
    impossible = saved(with_tracks(sky.result, track(**{field: value})))
    assert f": {field} " in validator(impossible, status=INVALID).stderr


def test_tracks_come_first_as_many_as_were_asked_for_and_outside_the_overflow(validator, sky):
    def refusal(text):
        return validator(saved(text), status=INVALID).stderr

    left_out = "<tracks_left_out><count>3</count></tracks_left_out>\n"
    spike = signals(sky.result, "spike")[0]
    validator(saved(with_tracks(sky.result, track(), track(), left_out)))
    validator(saved(with_signals(with_tracks(sky.result), [track()])))
    nearly_full = with_value(sky.result, "max_signals", lambda _: len(signals(sky.result, *KINDS)) + 1)
    validator(saved(with_tracks(nearly_full, track(), track())))
    assert "at most 2" in refusal(with_tracks(sky.result, *[track()] * 3))
    assert "at most 0" in refusal(with_signals(sky.result, [track(), *signals(sky.result)]))
    assert "tracks come first" in refusal(with_tracks(sky.result, spike, track()))
    validator(saved(with_tracks(sky.result, track(significance=-3))))
    assert "significance is 4" in refusal(with_tracks(sky.result, track(), track(significance=4)))


def test_a_lost_upload_is_final(validator, sky):
    os.mkdir("upload")
    assert "upload/job_0_r1_0" in validator("upload/job_0_r1_0", status=INVALID).stderr
    validator(saved(sky.result), "upload/job_0_r1_0", status=INVALID)
    validator("job_0_r1_0", "result.sah", status=INVALID)


def test_the_servers_own_troubles_mean_try_again(validator, sky):
    good = saved(sky.result)
    validator("unmounted/absent.sah", status=TRY_AGAIN)
    validator("--workunits", "unmounted", good, status=TRY_AGAIN)
    validator("--no-such-flag", good, status=TRY_AGAIN)
    validator(status=TRY_AGAIN)
    for other in (good, saved("rubbish", "rubbish.sah")):
        validator(other, "unmounted/absent.sah", status=TRY_AGAIN)
        validator("unmounted/absent.sah", other, status=TRY_AGAIN)
    assert (
        "no workunit 'lost'"
        in validator("--workunits", ".", saved(sky.result, "lost_0_r1_0"), status=TRY_AGAIN).stderr
    )
    saved(sky.workunit.read_bytes()[:-1000], "sky.wu")
    validator("--workunits", ".", good, status=TRY_AGAIN)


def test_an_upload_is_audited_against_the_workunit_that_was_sent(validator, starsift, sky):
    for folder in ("download/3fa", "download/7"):
        os.makedirs(folder)
    shutil.copy(sky.workunit, "download/3fa/job_1.wu")
    starsift("synth", "-o", "download/7/job_2.wu.gz", "--samples", 32768)
    validator("--workunits", "download", saved(sky.result, "job_1_0_r123_0"))
    refusal = validator("--workunits", "download", saved(sky.result, "job_2_1_r456_0"), status=INVALID)
    assert "another workunit" in refusal.stderr


@pytest.mark.parametrize("name", ["../sky", "{outside}/sky", "inner/../../sky", "..", "", "sky", "x" * 255])
def test_no_name_leads_out_of_the_folder(validator, sky, tmp_path, name):
    """The workunit outside bears that very name, so reading it would make the result valid."""
    renamed = f"<name>{name.format(outside=tmp_path)}</name>"
    os.makedirs("folder/inner")
    saved(sky.workunit.read_bytes().replace(b"<name>sky</name>", renamed.encode(), 1), "sky.wu")
    result = saved(sky.result.replace("<name>sky</name>", renamed, 1))
    assert "workunit" in validator("--workunits", "folder", result, status=INVALID).stderr


def test_a_file_that_unpacks_past_the_limit_is_invalid(validator):
    assert "limit" in validator(saved(gzip.compress(b" " * (1 << 20)) * 129), status=INVALID).stderr


def test_damage_gets_a_verdict(validator, sky):
    """Numbers are replaced by awkward ones, or the bytes are cut or scrambled."""
    dice = random.Random(5)
    text = with_signals(sky.result, dice.sample(signals(sky.result, "gaussian", "pulse", "triplet"), 6))
    text = with_signals(text, signals(text) + re.findall(r"<best_.*</best_\w+>\n", sky.result, re.DOTALL))
    numbers = list(re.finditer(r"(?<=>)[-\d.e+]+(?=<)", text))
    awkward = ["0", "-1", "1e308", "-1e308", "1e-320", "4294967295", "16777216", "nan", "", "8"]
    verdicts = set()
    for trial in range(100):
        at, cut = dice.choice(numbers), dice.randrange(len(text) - len("</result>\n"))
        damaged = [text[:cut], text[:cut] + dice.choice("<>/\0&") + text[cut + 1 :]]
        damaged += [text[: at.start()] + dice.choice(awkward) + text[at.end() :]] * 3
        Path("result.sah").write_text(damaged[trial % 5])
        verdicts.add(
            validator(
                "--workunits", sky.folder, "result.sah", status=None if trial % 5 else INVALID
            ).returncode
        )
    assert verdicts == {0, INVALID}
