import gzip
import json
import re
from pathlib import Path

import pytest

SMALL = ["--samples", 32768]
CENTRE_HZ = 1420e6


def made(starsift, *options):
    return starsift("synth", "-o", "-", *SMALL, *options, text=False).stdout


def found(starsift, *options):
    starsift("synth", "-o", "a.wu", *SMALL, "--set", "max_signals=1000", *options)
    starsift("run", "a.wu", "-o", "a.sah", "--backend", "cpu", "--threads", 1)
    signals = json.loads(starsift("inspect", "a.sah", "--format", "json").stdout)
    return [signal for signal in signals if not signal["best"]]


def test_the_seed_alone_decides_the_noise(starsift):
    first, again, other = (made(starsift, "--seed", seed, "--name", "x") for seed in (5, 5, 6))
    assert first == again != other


def test_noise_alone_gives_nothing(starsift):
    assert found(starsift, "--drift-limit", 5) == []


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
@pytest.mark.parametrize(
    ("option", "kind"),
    [
        ("tone", "spike"),
        ("beam", "gaussian"),
        ("pulses", "pulse"),
        ("triplet", "triplet"),
        ("repeat", "autocorr"),
    ],
)
def test_a_default_signal_is_found_as_its_kind(starsift, option, kind, bits):
    signals = found(starsift, "--drift-limit", 0, "--bits", bits, f"--{option}", "default")
    assert kind in {signal["kind"] for signal in signals}


def test_a_tone_is_where_it_was_put(starsift):
    signals = found(starsift, "--tone", "freq=-1234.5,drift=20,power=0.03")
    top = max(
        (signal for signal in signals if signal["kind"] == "spike"), key=lambda spike: spike["peak_power"]
    )
    seconds = (top["time_jd"] - 2458849.5) * 86400
    assert top["detection_freq_hz"] - CENTRE_HZ == pytest.approx(-1234.5 + 20 * seconds, abs=2.4)
    assert top["chirp_rate_hz_per_s"] == pytest.approx(20, abs=6)


def test_times_and_periods_are_as_given(starsift):
    options = [
        "--beam",
        "time=2.2",
        "--triplet",
        "time=1.1,period=0.05,width=0.005,power=3",
        "--repeat",
        "period=0.04",
    ]
    signals = {signal["kind"]: signal for signal in found(starsift, "--drift-limit", 0, *options)}
    assert (signals["gaussian"]["time_jd"] - 2458849.5) * 86400 == pytest.approx(2.2, abs=0.2)
    assert (signals["triplet"]["time_jd"] - 2458849.5) * 86400 == pytest.approx(1.1, abs=0.02)
    assert signals["triplet"]["period_s"] == pytest.approx(0.05, abs=0.005)
    assert signals["autocorr"]["delay_s"] == pytest.approx(2 * 0.04, abs=0.001)


def test_every_way_of_storing_holds_the_same_samples(starsift):
    options = ["--drift-limit", 0, "--tone", "default"]
    assert gzip.decompress(made(starsift, "--gzip")) == made(starsift)
    starsift("synth", "-o", "a.wu.gz", *SMALL)
    assert gzip.decompress(Path("a.wu.gz").read_bytes()) == made(starsift)
    assert b'encoding="binary">' in made(starsift, "--encoding", "binary")
    assert found(starsift, *options, "--encoding", "binary") == found(starsift, *options) != []


def test_the_header_says_what_was_asked(starsift):
    asked = ["--name", "a <b> & é", "--bits", 4, "--angle-range", 300, "--set", "pulse_thresh=12.5"]
    shown = starsift("inspect", "-", "--format", "json", input=made(starsift, *asked), text=False).stdout
    [header] = json.loads(shown)
    names = ["workunit", "bits", "angle_range_deg", "pulse_thresh"]
    assert [header[name] for name in names] == ["a <b> & é", 4, 300, 12.5]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--samples", 50000], "power of two"),
        (["--set", "spike=3"], 'no setting "spike"'),
        (["--set", "spike_thresh"], "NAME=VALUE"),
        (["--set", "gauss_pot_length=7"], "<gauss_pot_length> is 7"),
        (["--drift-limit", 1e9], "pairs"),
        (["--tone", "period=1"], "--tone: .*freq, drift, power"),
        (["--tone", "freq=5000"], "--tone: freq is"),
        (["--pulses", "period=0.1,width=0.2"], "less than the period"),
        (["--name", "x" * 256], "limit of 255"),
    ],
)
def test_what_makes_no_sense_is_refused(starsift, options, cause):
    assert re.search(cause, starsift("synth", "-o", "a.wu", *options, status=2).stderr)
    assert not any(Path().iterdir())
