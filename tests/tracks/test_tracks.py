"""The track search as users meet it: faint tones among interference, odds, limits and the audit."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

RATE, SECONDS = 2048, 64
TIME = np.arange(RATE * SECONDS) / RATE
FAINT = [(-800, 1.7), (850, -2.3)]  # Hz at the start, and Hz/s


def tone(db_hz, hz, drift=0):
    """`hz` may be a frequency for every sample."""
    return (10 ** (db_hz / 10) / RATE) ** 0.5 * np.exp(2j * np.pi * np.cumsum(hz + drift * TIME) / RATE)


def noise(rng):
    return rng.normal(size=(len(TIME), 2)) @ [1, 1j] / 2**0.5


def band(rng, low, high):
    hz = np.fft.fftfreq(len(TIME), 1 / RATE)
    return np.fft.ifft(np.fft.fft(noise(rng)) * ((hz > low) & (hz < high)))


@pytest.fixture(scope="module")
def header(starsift):
    words = ["--only-tracks", "--samples", len(TIME), "--bits", 8, "--encoding", "binary", "--drift-limit", 4]
    whole = starsift("synth", "-o", "-", *words, "--coherence", 2, text=False).stdout
    text = re.sub(
        "<sample_rate>[^<]*", f"<sample_rate>{RATE}", whole[: whole.index(b"<data length")].decode()
    )
    return re.sub("<samples_crc32>.*\n", "", text)


@pytest.fixture
def tracks_in(starsift, header):
    """Makes sky.wu of the samples, searches it, and gives its tracks."""

    def search(samples, **settings):
        text = header
        for name, value in settings.items():
            text = re.sub(f"<{name}>[^<]*", f"<{name}>{value}", text)
        gain = 30 / max(np.abs(samples).std() + np.abs(samples).mean(), 1.5)
        parts = np.clip(np.rint(gain * np.stack([-samples.imag, samples.real], axis=1)), -127, 127)
        payload = parts.astype(np.int8).tobytes()
        data = b'<data length=%d encoding="binary">%b</data>\n</workunit>\n' % (len(payload), payload)
        Path("sky.wu").write_bytes(text.encode() + data)
        starsift("run", "sky.wu", "-o", "sky.sah", "--backend", "cpu", "--threads", 1)
        return json.loads(starsift("inspect", "sky.sah", "--format", "json").stdout)

    return search


def is_tone(track, hz, drift):
    return abs(track["freq_hz"] - 1420e6 - hz) < 1 and abs(track["chirp_rate_hz_per_s"] - drift) < 0.02


INTERFERERS = {
    "a carrier of 60 dB-Hz": lambda rng: tone(60, 100.3, 0.2),
    "a wandering oscillator": lambda rng: tone(22, 25 * np.cos(TIME / 6), 1.1),
    "a faint wandering oscillator": lambda rng: tone(12, 25 * np.cos(TIME / 6)),
    "a random walk": lambda rng: tone(20, np.cumsum(rng.normal(size=len(TIME))) * 0.1),
    "a satellite that crosses both": lambda rng: tone(24, 950 + 0.1 * TIME**2, -35),
    "a keyed carrier": lambda rng: tone(25, 100, 0.1) * (TIME % 7 < 2),
    "a hopper": lambda rng: tone(25, np.repeat(rng.uniform(-600, 600, SECONDS), RATE)),
    "a comb of sidebands": lambda rng: tone(35, 90 * np.cos(2 * np.pi * 12 * TIME), 0.3),
    "a sweeper": lambda rng: tone(32, -500 + 125 * (TIME % 8)),
    "bursts of wide noise": lambda rng: 4 * band(rng, -200, 200) * (TIME % 30 < 9),
    "impulses": lambda rng: 30 * noise(rng) * (TIME % 0.37 < 0.002),
}


@pytest.mark.parametrize("interferer", INTERFERERS)
def test_an_interferer_is_recorded_a_few_times_and_hides_nothing_else(tracks_in, interferer):
    rng = np.random.default_rng(1)
    samples = noise(rng) + INTERFERERS[interferer](rng) + sum(tone(3, *each) for each in FAINT)
    sure = [track for track in tracks_in(samples) if track["significance"] > 6]
    for each in FAINT:
        assert [track["width_hz"] for track in sure if is_tone(track, *each)] == [0]
    assert (interferer != "impulses") <= len(sure) - len(FAINT) <= 3


def test_notches_and_cliffs_in_the_noise_make_no_tracks(tracks_in):
    hz = np.fft.fftfreq(len(TIME), 1 / RATE)
    is_low = (hz % 230 < np.interp(hz, [-1024, 1024], [5, 70])) | (hz > 800)
    samples = np.fft.ifft(np.fft.fft(noise(np.random.default_rng(8))) * np.where(is_low, 0.15, 1))
    assert max(track["significance"] for track in tracks_in(samples)) < 5


def test_gaps_and_a_restless_gain_make_no_tracks(tracks_in):
    rng = np.random.default_rng(2)
    slope = np.interp(np.fft.fftfreq(len(TIME)), [-0.5, -0.4, 0.2, 0.5], [0.2, 1, 1, 0.2])
    samples = np.fft.ifft(np.fft.fft(noise(rng) + tone(5, *FAINT[0])) * slope)
    samples *= np.where(TIME % 20 < 10, 1, 0.3) * ((TIME < 30) | (TIME > 42)) * (TIME % 9 > 0.05)
    assert [is_tone(track, *FAINT[0]) for track in tracks_in(samples) if track["significance"] > 6] == [True]


@pytest.mark.parametrize("db_hz", [3, 8, 10, 12, 16, 30])
def test_a_tone_of_any_strength_is_one_straight_track(tracks_in, db_hz):
    (track,) = tracks_in(noise(np.random.default_rng(db_hz)) + tone(db_hz, 123.4, -0.9), track_odds=1e-3)
    assert is_tone(track, 123.4, -0.9)
    assert track["width_hz"] == 0
    assert track["duration_s"] > 0.9 * SECONDS
    assert track["peak_power"] - 1 == pytest.approx(2 * 10 ** (db_hz / 10), rel=0.35)


@pytest.mark.parametrize("db_hz", [20, 33])
@pytest.mark.parametrize("crossing", ["satellite", "tone"])
def test_bright_things_that_cross_keep_their_own_lines(tracks_in, crossing, db_hz):
    other = tone(27, 950 + 0.1 * TIME**2, -35) if crossing == "satellite" else tone(21, 130, -2)
    tracks = tracks_in(noise(np.random.default_rng(7)) + tone(db_hz, 0, 2) + other, track_odds=1e-3)
    assert [track["width_hz"] for track in tracks if is_tone(track, 0, 2)] == [0]
    (drift,) = (track["chirp_rate_hz_per_s"] for track in tracks if not is_tone(track, 0, 2))
    assert drift == pytest.approx(-28.6 if crossing == "satellite" else -2, rel=0.02)


def test_a_brief_tone_has_its_own_time(tracks_in):
    samples = noise(np.random.default_rng(3)) + tone(7, -300, 0.8) * (abs(TIME - 30) < 9)
    (track,) = tracks_in(samples, track_odds=1e-3)
    assert is_tone(track, -300, 0.8)
    assert (track["time_jd"] - 2458849.5) * 86400 == pytest.approx(30, abs=3)
    assert track["duration_s"] == pytest.approx(18, abs=6)


def test_false_tracks_come_at_the_stated_odds(tracks_in):
    rng, workunits = np.random.default_rng(4), 25
    found = [track["significance"] for _ in range(workunits) for track in tracks_in(noise(rng), track_odds=5)]
    for odds in (4, 0.5):
        assert (
            1 / 2.5 < sum(significance > -np.log(odds) for significance in found) / (odds * workunits) < 2.5
        )


def test_past_the_cap_the_strongest_are_kept_and_the_rest_counted(tracks_in, starsift):
    samples = noise(np.random.default_rng(5)) + sum(tone(4 + 3 * i, 300 * i - 700, i - 2) for i in range(5))
    tracks = tracks_in(samples, track_most=2, track_odds=1e-3)
    assert [round(track["chirp_rate_hz_per_s"]) for track in tracks] == [2, 1]
    assert "3 weaker tracks were left out" in starsift("inspect", "sky.sah").stdout
    starsift("audit", "sky.wu", "sky.sah")


@pytest.mark.parametrize("value", [0, 1 + 1j])
def test_samples_without_noise_give_no_faint_tracks(tracks_in, value):
    tracks = tracks_in(np.full(len(TIME), value + 0j), track_odds=0.01)
    assert [round(track["freq_hz"] - 1420e6) for track in tracks] == ([0] if value else [])


FORGERIES = {
    "its chirp_rate is": lambda track: re.sub(r"(<chirp_rate>[-\d]+\.\d\d\d)\d*", r"\g<1>1", track),
    "its significance is": lambda track: track.replace("<significance>", "<significance>1"),
    "no such track": lambda track: track + track.replace("<freq>14199", "<freq>14198"),
    "leaves out the track": lambda track: "",
}


@pytest.mark.parametrize("reason", FORGERIES)
def test_a_forged_track_fails_the_audit(tracks_in, starsift, reason):
    tracks_in(noise(np.random.default_rng(6)) + tone(3, *FAINT[0]) + tone(20, 400), track_odds=1e-3)
    starsift("audit", "sky.wu", "sky.sah")
    honest = Path("sky.sah").read_text()
    faint = re.findall("<track>.*?</track>\n", honest, re.DOTALL)[1]
    Path("forged.sah").write_text(honest.replace(faint, FORGERIES[reason](faint)))
    assert reason in starsift("audit", "sky.wu", "forged.sah", status=1).stdout


def test_tracks_and_the_five_searches_leave_each_other_alone(starsift):
    words = ["--samples", 1 << 15, "--drift-limit", 2, "--tone", "power=0.1", "--set", "max_signals=5"]
    found = {}
    for flags in ("", "--tracks", "--only-tracks"):
        starsift("synth", "-o", "a.wu", *words, *flags.split())
        found[flags] = starsift("run", "a.wu", "-o", "-").stdout.split("</workunit_header>\n")[1]
    tracks = "".join(re.findall("<track>.*?</track>\n", found["--only-tracks"], re.DOTALL))
    assert tracks
    assert found[""].count("<spike>") == 5
    assert found["--tracks"] == tracks + found[""]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--only-tracks --coherence 0.001", "too short"),
        ("--only-tracks --coherence 100 --samples 4194304", "too long"),
        ("--only-tracks --drift-limit 1e6", "lower the drift or the coherence"),
        ("--only-tracks --set track_samples=100", "<track_samples> is 100"),
        ("--set track_odds=1", "needs --tracks"),
        ("--coherence 1", "needs --tracks"),
    ],
)
def test_what_cannot_be_searched_is_refused(starsift, flags, message):
    assert message in starsift("synth", "-o", "a.wu", *flags.split(), status=2).stderr
