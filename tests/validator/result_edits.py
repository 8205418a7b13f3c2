"""Makes results, and edits them as a forger would."""

import re
from pathlib import Path

SIGNAL = re.compile(r"<((?:best_)?(?:spike|autocorr|gaussian|pulse|triplet|track))>.*?</\1>\n", re.DOTALL)
KINDS = ("spike", "autocorr", "gaussian", "pulse", "triplet")

# Low enough for the noise and the injections of a small workunit to give every kind.
SETTINGS = {
    "autocorr_thresh": 9,
    "triplet_thresh": 6.5,
    "gauss_peak_power_thresh": 2,
    "gauss_null_chi_sq_thresh": 1.5,
    "gauss_chi_sq_thresh": 3,
    "max_signals": 1000,
}


def search_small_workunit(starsift, path, seed=1, **settings):
    """Writes the workunit, whose name is its file's, and returns the text of its result."""
    words = ["--samples", 32768, "--drift-limit", 20, "--seed", seed, "--name", path.stem]
    for injection in ("tone", "beam", "pulses", "triplet", "repeat"):
        words += [f"--{injection}", "default"]
    for name, value in {**SETTINGS, **settings}.items():
        words += ["--set", f"{name}={value}"]
    starsift("synth", "-o", path, *words)
    starsift("run", path, "-o", path.with_suffix(".sah"), "--backend", "cpu", "--threads", 1)
    return path.with_suffix(".sah").read_text()


TRACK_SETTINGS = {"coherence": 0.25, "drift_limit": 4, "odds": 0.01, "most": 2, "samples": 0}
TRACK = {
    "peak_power": 3,
    "mean_power": 1,
    "time": 2458849.50002,
    "ra": 5,
    "decl": 20,
    "freq": 1420001000,
    "detection_freq": 1420001003.4,
    "fft_len": 2400,
    "chirp_rate": 2,
    "duration": 3.3,
    "width": 8,
    "significance": 30,
}


def element(name, fields, prefix=""):
    inner = "".join(f"<{prefix}{field}>{value}</{prefix}{field}>\n" for field, value in fields.items())
    return f"<{name}>\n{inner}</{name}>\n"


def track(**changes):
    return element("track", {**TRACK, **changes})


def with_tracks(text, *tracks):
    """The result as if its header had asked for tracks, and these had been found."""
    end = "</workunit_header>\n"
    return text.replace(end, element("track_cfg", TRACK_SETTINGS, "track_") + end + "".join(tracks))


def saved(text, name="result.sah"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def signals(text, *kinds):
    return [found[0] for found in SIGNAL.finditer(text) if not kinds or found[1] in kinds]


def with_signals(text, blocks):
    """The same header and ending around other signals."""
    found = list(SIGNAL.finditer(text))
    return text[: found[0].start()] + "".join(blocks) + text[found[-1].end() :]


def with_value(text, field, change):
    """Changes the first such field."""
    return re.sub(rf"(?<=<{field}>)[^<]*", lambda old: f"{change(float(old[0])):.14g}", text, count=1)


def forged(text, kind, field, change):
    """Changes one field of the first signal of a kind."""
    block = signals(text, kind)[0]
    return text.replace(block, with_value(block, field, change), 1)


def without(text, kind):
    """Drops the first signal of a kind."""
    return text.replace(signals(text, kind)[0], "", 1)
